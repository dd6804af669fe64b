"""`list`, `search` and `show`."""

import shlex
import sys
from collections.abc import Iterable

import click

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.cli.options import (
    complete_session,
    csv_option,
    filter_options,
    json_option,
    limit_option,
    session_argument,
)
from sessionbrowser.cli.output import library_for, open_library, print_bytes, print_json, warn
from sessionbrowser.cli.views.csv_rows import print_csv, session_rows
from sessionbrowser.library import Library
from sessionbrowser.library.sessions import MESSAGE_TYPES
from sessionbrowser.model import Message, Session
from sessionbrowser.model.search import Filters


class _List(click.Command):
    allow_extra_args = True

    def invoke(self, ctx: click.Context) -> object:
        if ctx.args:
            raise click.UsageError(
                f"list takes no query. Run: sessionbrowser search {shlex.join(ctx.args)}", ctx
            )
        return super().invoke(ctx)


@click.command("list", cls=_List)
@filter_options
@click.option("--all", "everything", is_flag=True, help="Add subagents, and archived and hidden sessions.")
@limit_option
@json_option
@csv_option
def list_sessions(filters: Filters, everything: bool, limit: int | None, as_json: bool, as_csv: bool) -> None:
    """List sessions, the most recent first."""
    library = open_library()
    sessions = library.sessions(filters, all=everything, limit=limit)
    if as_json:
        print_json([session.to_json() for session in sessions])
    elif as_csv:
        print_csv(*session_rows(sessions))
    else:
        from sessionbrowser.cli.views.sessions import print_sessions

        print_sessions(library, sessions)


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-word` is part of the query, while a mistyped `--option` is still an error."""
        known = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        for word in args[: args.index("--")] if "--" in args else args:
            if word.startswith("--") and " " not in word and word.partition("=")[0] not in known:
                raise click.NoSuchOption(
                    word, f"No such option: {word}. To search for it, put -- first.", ctx=ctx
                )
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)


@click.command(
    cls=_Search, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("query", nargs=-1, required=True)
@filter_options
@click.option("--session", metavar="ID", shell_complete=complete_session, help="Every match in this session.")
@click.option(
    "--exact", is_flag=True, help="Only sessions with every word as typed, and each fork by itself."
)
@click.option("--case-sensitive", is_flag=True, help="Match case and accents exactly.")
@click.option(
    "--context", type=click.IntRange(min=0), default=0, metavar="N", help="Add N messages each side."
)
@limit_option
@json_option
def search(
    query: tuple[str, ...],
    filters: Filters,
    session: str | None,
    exact: bool,
    case_sensitive: bool,
    context: int,
    limit: int | None,
    as_json: bool,
) -> None:
    """Search everything in every session, best first.

    QUERY is words or a question, "a phrase", -word, and filters such as client:codex, date:3d, in:prompt or
    cost:>5. A session that lacks a word ranks lower, and says which.
    """
    typed = " ".join(query)
    library = library_for(typed)
    hits = library.search(
        typed,
        filters,
        session=session,
        exact=exact,
        case_sensitive=case_sensitive,
        context=context,
        limit=limit,
    )
    if as_json:
        print_json([hit.to_json() for hit in hits])
    else:
        from sessionbrowser.cli.views.sessions import print_hits

        print_hits(library, hits)
    if not hits and session is None and limit != 0:
        for advice in library.finder.elsewhere(typed, filters, exact=exact, case_sensitive=case_sensitive):
            warn(advice)
    if library.meaning.problem:
        warn(library.meaning.problem)


@click.command()
@session_argument
@click.option("--type", type=click.Choice(MESSAGE_TYPES), default="all", help="Only messages of this role.")
@click.option("--turns", metavar="RANGE", help="Only these turns: 3, 5-9, 4- or -2.")
@click.option("--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip N messages.")
@limit_option
@click.option("--rewound", is_flag=True, help="Add the branches that were taken back.")
@click.option("--full", is_flag=True, help="Unfold tool calls, thinking and injected text.")
@json_option
def show(
    id: str,
    type: str,
    turns: str | None,
    offset: int,
    limit: int | None,
    rewound: bool,
    full: bool,
    as_json: bool,
) -> None:
    """Print a session's transcript."""
    library = open_library()
    messages = library.messages(
        session := library.session(id), type, offset=offset, limit=limit, rewound=rewound, turns=turns
    )
    _print_messages(library, session, messages, full or type == "tool", as_json)


@click.command("open")
@click.argument("file", type=click.Path(readable=False))
@json_option
def open_file(file: str, as_json: bool) -> None:
    """Read a session file or a JSON export that somebody sent.

    On a terminal it opens in the browser. Elsewhere it is printed, as by show.
    """
    with Library.open(file) as library:
        session, *others = library.sessions() or library.sessions(all=True)
        if as_json or not sys.stdout.isatty():
            if others:
                warn(f"This is the latest of {len(others) + 1} sessions. A terminal shows the others too.")
            _print_messages(library, session, library.messages(session), False, as_json)
        else:
            from sessionbrowser.cli.commands.browser import read

            read(library, session)


def _print_messages(
    library: Library, session: Session, messages: Iterable[Message], full: bool, as_json: bool
) -> None:
    from sessionbrowser.cli.views.transcript import print_transcript

    todos = library.transcript(session).todos
    if not as_json:
        print_transcript(library, session, messages, todos, full=full)
        return
    # Message by message, so that a huge session never has to fit in memory.
    print_bytes(b'{"session":' + encode_json(session.to_json()) + b',"messages":[')
    for number, message in enumerate(messages):
        print_bytes(b"," * bool(number) + encode_json(message.to_json()))
    print_bytes(b'],"todos":' + encode_json([todo.to_json() for todo in todos]) + b"}\n")
