"""Codex CLI's sessions, which it calls rollouts."""

from sessionbrowser.repository.clients.codex.store import CodexStore

__all__ = ["CodexStore"]
