"""The command line."""

from sessionbrowser.cli.main import main

__all__ = ["main"]
