"""Cline: the editor extension and the CLI."""
