"""A genetic search over any settings, with random search as its control."""
