"""agent-cli: a teaching agent's plain log of Messages API values, which the `Recorder` writes too."""

from sessionbrowser.repository.clients.agent_cli.store import AgentCliStore

__all__ = ["AgentCliStore"]
