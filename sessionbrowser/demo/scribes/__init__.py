"""Scribes write made-up sessions as a client would. The demo, the tests and the benchmark use them."""

from sessionbrowser.demo.scribes.agent_cli import AgentCliScribe
from sessionbrowser.demo.scribes.claude_code import ClaudeCodeScribe
from sessionbrowser.demo.scribes.codex import CodexScribe
from sessionbrowser.demo.scribes.gemini import GeminiScribe
from sessionbrowser.demo.scribes.opencode import OpenCodeScribe
from sessionbrowser.demo.scribes.pi import PiScribe
from sessionbrowser.demo.scribes.scribe import Scribe

_SCRIBES = (ClaudeCodeScribe, CodexScribe, GeminiScribe, OpenCodeScribe, PiScribe, AgentCliScribe)


def scribe_for(client: str) -> type[Scribe]:
    return {scribe.client: scribe for scribe in _SCRIBES}[client]
