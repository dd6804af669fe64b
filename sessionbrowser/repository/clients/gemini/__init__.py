"""Gemini CLI keeps each session as a log of changes to a list of messages, or once as one document."""

from sessionbrowser.repository.clients.gemini.store import GeminiStore

__all__ = ["GeminiStore"]
