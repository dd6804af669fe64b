"""Gemini CLI keeps each session as a log of changes to a list of messages, or once as one document."""
