"""Flight recordings: their files, their clocks, and the kinds of their channels."""
