"""Find, review and carry on the saved sessions of every AI coding agent."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sessionbrowser.version import VERSION

if TYPE_CHECKING:
    from sessionbrowser.base.config import Environment
    from sessionbrowser.errors import SessionBrowserError
    from sessionbrowser.library import Library
    from sessionbrowser.model import Kind, Message, Session, Transcript
    from sessionbrowser.model.search import Filters
    from sessionbrowser.repository.clients.agent_cli.recorder import Recorder

__version__ = VERSION
__all__ = [
    "Environment",
    "Filters",
    "Kind",
    "Library",
    "Message",
    "Recorder",
    "Session",
    "SessionBrowserError",
    "Transcript",
]

# Imported on first use, so that a worker or a hook pays only for what it needs.
_HOMES = {
    "Environment": "base.config",
    "Filters": "model.search",
    "Library": "library",
    "Recorder": "repository.clients.agent_cli.recorder",
    "SessionBrowserError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'model')}"), name)
