"""The screen of what a session changed."""
