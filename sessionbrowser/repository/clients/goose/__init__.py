"""Goose: one SQLite database, and before release 1.10 a file of JSON lines for each session."""
