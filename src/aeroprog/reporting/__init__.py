"""HTML pages, the plot style and the verdicts on claims."""
