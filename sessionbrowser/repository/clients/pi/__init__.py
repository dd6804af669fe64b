"""Pi keeps each session as a tree of entries in one file of JSON lines."""

from sessionbrowser.repository.clients.pi.store import PiStore

__all__ = ["PiStore"]
