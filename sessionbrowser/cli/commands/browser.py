"""Opening the browser, on a person's own history or on the demo."""

import sys

import click

from sessionbrowser.cli.commands.resume import start
from sessionbrowser.cli.output import keep_afterwards, say
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model import Launch, Session
from sessionbrowser.tui.app import run_browser


def browse(query: str = "", *, picker: bool = False) -> None:
    library = Library(auto_refresh=False)
    outcome = _run(library, query, picker)
    keep_afterwards(library)  # It may have closed before its own copying was done.
    if isinstance(outcome, Launch):
        start(outcome)
    elif outcome is not None:
        browse_demo("")


@click.command()
@click.option("-q", "--query", default="", help="Open it with this search.")
def demo(query: str) -> None:
    """Open the browser on a made-up history. It touches none of your own."""
    browse_demo(query)


def browse_demo(query: str) -> None:
    with Library.demo(auto_refresh=False, git=True) as library:
        library.board.make_up()
        outcome = _run(library, query, picker=False)
    if isinstance(outcome, Launch):
        say(f"That session is made up. With a real one, this would now run: {' '.join(outcome.argv)}")


def read(library: Library, session: Session) -> None:
    _run(library, "", picker=False, opened=session)


def _run(library: Library, query: str, picker: bool, opened: Session | None = None) -> Launch | str | None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise SessionBrowserError("The browser needs a terminal. In a script, use `list` or `search`.")

    return run_browser(library, query, picker=picker, opened=opened)
