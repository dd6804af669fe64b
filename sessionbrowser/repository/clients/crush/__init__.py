"""Crush: a SQLite database in each project, and a list of those projects in its own folder."""

from sessionbrowser.repository.clients.crush.store import CrushStore

__all__ = ["CrushStore"]
