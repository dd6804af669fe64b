"""Claude Code: a file of JSON lines for each session and each subagent, below `projects`."""

from sessionbrowser.repository.clients.claude_code.store import ClaudeCodeStore

__all__ = ["ClaudeCodeStore"]
