"""Find, review and carry on the saved sessions of every AI coding agent."""

__version__ = "0.1.0"
