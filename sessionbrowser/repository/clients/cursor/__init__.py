"""Cursor: the editor's chats, the CLI's, and the transcripts that both write."""
