"""Mistral Vibe."""

from sessionbrowser.repository.clients.vibe.store import VibeStore

__all__ = ["VibeStore"]
