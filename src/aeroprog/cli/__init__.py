"""The command line."""

from aeroprog.cli.arguments import main

__all__ = ["main"]
