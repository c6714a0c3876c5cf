"""The contracts between the runner and the studies."""
