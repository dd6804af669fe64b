"""Cline: the editor extension and the CLI."""

from sessionbrowser.repository.clients.cline.store import ClineStore

__all__ = ["ClineStore"]
