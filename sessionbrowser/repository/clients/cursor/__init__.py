"""Cursor: the editor's chats, the CLI's, and the transcripts that both write."""

from sessionbrowser.repository.clients.cursor.store import CursorStore

__all__ = ["CursorStore"]
