"""`blame` and `commits`."""

import os
import re

import click

from sessionbrowser.cli import completion
from sessionbrowser.cli.options import json_option, session_argument
from sessionbrowser.cli.output import open_library, print_json, warn
from sessionbrowser.cli.views.blame import print_blame, print_commits


@click.command()
@click.argument("file", shell_complete=completion.paths)
@click.option("-L", "--lines", metavar="A,B", help="Only these lines: 10,20 or 10,+5 or 10.")
@json_option
def blame(file: str, lines: str | None, as_json: bool) -> None:
    """Show the session, turn and prompt behind each line of a file.

    A line that a person wrote, or that cannot be told, has no session. FILE:12 is FILE -L 12.
    """
    if (
        lines is None
        and not os.path.lexists(file)
        and (found := re.fullmatch(r"(.+?):(\d+(?:-\d+)?)(:\d+)?", file))
    ):
        file, lines = found[1], found[2]
    library = open_library()
    blamed = library.provenance.blame(file, lines)
    if as_json:
        print_json(blamed.to_json())
    else:
        print_blame(library, blamed)
    if blamed.note:
        warn(blamed.note)


@click.command()
@session_argument
@json_option
def commits(id: str, as_json: bool) -> None:
    """List the commits that a session made, or whose lines it wrote.

    Oldest first, on any branch. `list --commit HASH` goes the other way.
    """
    work = open_library().provenance.commits(id)
    if as_json:
        print_json([commit.to_json() for commit in work.commits])
    else:
        print_commits(work)
    if work.note:
        warn(work.note)
