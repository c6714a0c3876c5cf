"""From a published claim to a verdict."""
