"""VS Code's chat, where GitHub Copilot Chat keeps its sessions."""

from sessionbrowser.repository.clients.vscode.store import VSCodeStore

__all__ = ["VSCodeStore"]
