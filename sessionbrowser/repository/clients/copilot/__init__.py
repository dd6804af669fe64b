"""GitHub Copilot CLI."""

from sessionbrowser.repository.clients.copilot.store import CopilotStore

__all__ = ["CopilotStore"]
