"""The scores of the test predictions, and the report."""
