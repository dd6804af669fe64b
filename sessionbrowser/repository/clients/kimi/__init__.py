"""Kimi Code, and the Kimi CLI that it replaced. Both are started as `kimi`."""

from sessionbrowser.repository.clients.kimi.store import KimiStore

__all__ = ["KimiStore"]
