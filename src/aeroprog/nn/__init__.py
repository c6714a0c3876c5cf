"""Drop-in layers, losses, and training with Lightning."""
