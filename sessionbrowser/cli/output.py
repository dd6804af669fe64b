"""Ways to print, and a library that tells of its progress and troubles."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.setting_names import unknown_settings
from sessionbrowser.base.text import one_line
from sessionbrowser.cli.errors import after_success
from sessionbrowser.cli.progress import show_progress
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.library import Library

if TYPE_CHECKING:
    from rich.console import Console


def open_library(*, keep_all: bool = False) -> Library:
    """On a terminal, it shows the progress of any indexing that a command has to wait for."""
    library = Library()
    for problem in unknown_settings(library.workspace.settings):
        warn(f"sessionbrowser: {problem}")
    if sys.stderr.isatty():
        library.workspace.on_progress = show_progress
    after_success.append(lambda: _warn_of_troubles(library))
    keep_afterwards(library, keep_all)
    return library


def keep_afterwards(library: Library, keep_all: bool = False) -> None:
    """Once the command has answered, copy the sessions that are soon due, or every one."""
    after_success.append(lambda: _keep(library, keep_all))


def _keep(library: Library, keep_all: bool) -> None:
    try:
        if not library.keep_policy.has_chores():
            return
        automatic = library.copies.automatic
        report = automatic.copy_all() if keep_all else automatic.copy_due()
        told = [report.problem(library.environment.tilde), *automatic.take_news()]
        if report.files_copied and keep_all:
            told.append(library.keep_status().warning)
    except (SessionBrowserError, OSError) as error:  # The command itself has succeeded.
        is_known = cause(error) == library.workspace.user_data_problem()
        told = [] if is_known else [f"sessionbrowser: Sessions are not being kept. {cause(error)}"]
    for text in filter(None, told):
        warn(text)


def _warn_of_troubles(library: Library) -> None:
    """The command did its work, but without tags and titles, or slowly. One that failed says why itself."""
    if problem := library.workspace.user_data_problem():
        warn(f"sessionbrowser: {problem}")
    if problem := library.workspace.index.problem():
        warn(f"sessionbrowser: {problem} Until then, every command builds a temporary one.")


def library_for(query: str) -> Library:
    library = open_library()
    for note in library.finder.query_notes(query) if query else ():
        warn(note)
    return library


def print_json(value: object) -> None:
    print_bytes(encode_json(value, indent=sys.stdout.isatty()) + b"\n")


def print_bytes(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)


def say(text: str) -> None:
    """One line of the answer. Transcript text in it stays text."""
    print(one_line(text), flush=True)


def warn(text: str) -> None:
    """One line on standard error, so that it never mixes with the answer."""
    if sys.stderr:
        print(one_line(text), file=sys.stderr, flush=True)


def can_ask() -> bool:
    """Whether a person is there to answer. A closed stream is None."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def console() -> Console:
    """A Rich console that reads no markup. Clean transcript text before it goes in."""
    from rich.console import Console

    class Quiet(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    return Quiet(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)
