"""What the shell offers after Tab. It uses the index as it stands, so that it never makes anyone wait."""

import os
import shlex
from collections.abc import Iterable

from click import Context, Parameter
from click.shell_completion import CompletionItem

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library

_MOST_SESSIONS = 200


def sessions(context: Context, parameter: Parameter, typed: str) -> list[CompletionItem]:
    try:
        found = Library(auto_refresh=False).catalog.starting_with(typed, _MOST_SESSIONS)
    except SessionBrowserError:
        return []
    named = ((session.key if ":" in typed else session.id, session) for session in found)
    return [CompletionItem(_word(name), help=one_line(session.title, 60)) for name, session in named]


def tags(context: Context, parameter: Parameter, typed: str) -> list[str]:
    return _starting(typed, _in_use("tags"))


def models(context: Context, parameter: Parameter, typed: str) -> list[str]:
    return _starting(typed, _in_use("models"))


def agents(context: Context, parameter: Parameter, typed: str) -> list[str]:
    return _starting(typed, _in_use("agent"))


def clients(context: Context, parameter: Parameter, typed: str) -> list[str]:
    try:
        return _starting(typed, Library(auto_refresh=False).workspace.installed_clients())
    except SessionBrowserError:
        return []


def paths(context: Context, parameter: Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def _starting(typed: str, names: Iterable[str]) -> list[str]:
    return [_word(name) for name in sorted(set(names)) if name.startswith(typed)]


def _word(name: str) -> str:
    """Names come from session files, and bash, unlike zsh and fish, inserts what it is given unquoted."""
    in_bash = os.environ.get("_SESSIONBROWSER_COMPLETE", "").startswith("bash")
    return shlex.quote(one_line(name)) if in_bash else one_line(name)


def _in_use(column: str) -> Iterable[str]:
    try:
        return Library(auto_refresh=False).catalog.in_use(column)
    except SessionBrowserError:
        return ()
