"""Layers, losses and the one Lightning set-up."""
