"""Crush: a SQLite database in each project, and a list of those projects in its own folder."""
