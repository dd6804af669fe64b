"""Composing a session's edits into what it changed."""
