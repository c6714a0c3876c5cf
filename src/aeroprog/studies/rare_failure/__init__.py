"""Warn of rare component removals from maintenance messages (Dangut et al., 2023)."""
