"""What commands share: the library, the usual options, and ways to print."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from sessionbrowser.cli import completion
from sessionbrowser.library import Library
from sessionbrowser.model.encoding import encode_json
from sessionbrowser.model.search import Filters
from sessionbrowser.text import one_line

if TYPE_CHECKING:
    from rich.console import Console

Command = Callable[..., None]


def open_library() -> Library:
    """On a terminal, it shows the progress of any indexing that a command has to wait for."""
    library = Library()
    if sys.stderr.isatty():
        from sessionbrowser.cli.progress import show_progress

        library.on_progress = show_progress
    if context := click.get_current_context(silent=True):
        context.call_on_close(lambda: _warn_of_user_data(library))
    return library


def _warn_of_user_data(library: Library) -> None:
    """The command did its work, but without tags and titles. One that failed says why itself."""
    if (problem := library.user_data_problem()) and not sys.exception():
        warn(f"sessionbrowser: {problem}")


complete_session, complete_tag, complete_client = completion.sessions, completion.tags, completion.clients

session_argument = click.argument("id", shell_complete=complete_session)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
limit_option = click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Show at most N.")

_FILTER_OPTIONS = (
    click.option(
        "--project",
        metavar="PATH",
        shell_complete=completion.paths,
        help="Only this folder; . is this repository.",
    ),
    click.option("--client", metavar="NAME", shell_complete=complete_client, help="Only this client."),
    click.option("--agent", metavar="NAME", shell_complete=completion.agents, help="Only this agent."),
    click.option(
        "--model",
        metavar="NAME",
        shell_complete=completion.models,
        help="Only models with this in their name.",
    ),
    click.option("--tag", metavar="TAG", shell_complete=complete_tag, help="Only sessions with this tag."),
    click.option(
        "--file",
        metavar="PATH",
        shell_complete=completion.paths,
        help="Only sessions that changed this file.",
    ),
    click.option("--from", "from_date", metavar="DATE", help="From 2026-01-24, an ISO time, today, 3d, 2w…"),
    click.option("--to", "to_date", metavar="DATE", help="Up to and including this date."),
)


def filter_options(command: Command) -> Command:
    """Adds the filter options, and hands them to the command as one argument, `filters`."""

    @wraps(command)
    def with_filters(**arguments: Any) -> None:
        filters = Filters(**{name: arguments.pop(name) for name in Filters._fields})
        command(filters=filters, **arguments)

    decorated: Command = with_filters
    for option in reversed(_FILTER_OPTIONS):
        decorated = option(decorated)
    return decorated


def print_json(value: object) -> None:
    print_bytes(encode_json(value, indent=sys.stdout.isatty()) + b"\n")


def print_bytes(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)


def say(text: str) -> None:
    """One line of the answer. Transcript text in it stays text."""
    click.echo(one_line(text))


def warn(text: str) -> None:
    """One line on standard error, so that it never mixes with the answer."""
    click.echo(one_line(text), err=True)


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
