"""Aider."""

from sessionbrowser.repository.clients.aider.store import AiderStore

__all__ = ["AiderStore"]
