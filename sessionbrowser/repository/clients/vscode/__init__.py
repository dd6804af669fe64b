"""VS Code's chat, where GitHub Copilot Chat keeps its sessions."""
