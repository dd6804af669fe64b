"""What the shell offers after Tab. It uses the index as it stands, so that it never makes anyone wait."""

from __future__ import annotations

from collections.abc import Sequence

from click.shell_completion import CompletionItem

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.text import one_line

_MOST_SESSIONS = 200


def _listed() -> Sequence[Session]:
    try:
        return Library(auto_refresh=False).every_session()
    except SessionBrowserError:
        return ()


def sessions(typed: str) -> list[CompletionItem]:
    found = [s for s in _listed() if s.id.startswith(typed) and (typed or s.relation != "subagent")]
    return [CompletionItem(one_line(s.id), help=one_line(s.title, 60)) for s in found[:_MOST_SESSIONS]]


def tags(typed: str) -> list[CompletionItem]:
    known = {one_line(tag) for session in _listed() for tag in session.tags}
    return [CompletionItem(tag) for tag in sorted(known) if tag.startswith(typed)]
