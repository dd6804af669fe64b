"""`diff` and `compare`."""

import sys

import click

from sessionbrowser.cli.options import complete_session, json_option, session_argument
from sessionbrowser.cli.output import open_library, print_bytes, print_json, warn
from sessionbrowser.model.diffs.changes import Diff
from sessionbrowser.model.git.snapshot import name_changes


@click.command()
@session_argument
@click.option("--file", metavar="PATH", help="Only this file or folder.")
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Only the changes of this turn.")
@click.option("--by-turn", is_flag=True, help="Each edit in order, instead of the net change.")
@click.option("--subagents", is_flag=True, help="Add the subagents' edits.")
@click.option("--stat", is_flag=True, help="Only list the files, with their line counts.")
@json_option
def diff(
    id: str, file: str | None, turn: int | None, by_turn: bool, subagents: bool, stat: bool, as_json: bool
) -> None:
    """Show a session's net change to each file.

    When piped it is a plain patch, for `git apply` in the session's project.
    """
    library = open_library()
    session = library.session(id)
    changes = (library.edits if by_turn else library.diff)(session, file=file, subagents=subagents, turn=turn)
    if as_json:
        print_json(changes.to_json())
        return
    if changes.files:
        _print_diff(changes, stat)
    elif changes.unchanged:
        warn("No net change: the edits cancel out. --by-turn shows them.")
    else:
        warn(f"No recorded edit{f' to {file}' if file else 's'} in this {'turn' if turn else 'session'}.")
    if unrecorded := [c for c in library.provenance.unrecorded_changes(session) if turn in (None, c.turn)]:
        warn(f"Not shown: what these commands changed: {name_changes(unrecorded)}.")
    if not subagents and library.diffs.subagents_edited(session):
        warn("Its subagents changed files. --subagents adds their edits.")


@click.command()
@click.argument("a", metavar="ID", shell_complete=complete_session)
@click.argument("b", metavar="ID", shell_complete=complete_session)
@click.option("--patch", is_flag=True, help="Show the diff from the first one's results to the second's.")
@json_option
def compare(a: str, b: str, patch: bool, as_json: bool) -> None:
    """Show where two sessions part, and their files, tokens and tools."""
    library = open_library()
    comparison = library.compare(a, b)
    if as_json:
        print_json(comparison.to_json())
    elif not patch:
        from sessionbrowser.cli.views.diffs import print_comparison

        print_comparison(library, comparison)
    elif differences := [file.difference for file in comparison.files if file.difference]:
        _print_diff(Diff(differences))
    else:
        warn("No file that both sessions changed differs.")


def _print_diff(changes: Diff, stat: bool = False) -> None:
    if stat or sys.stdout.isatty():
        from sessionbrowser.cli.views.diffs import print_changes

        print_changes(changes, hunks=not stat)
        return
    print_bytes(changes.patch.encode(errors="replace"))
    notes = [f"{file.path}: {note}" for file in changes.files for note in file.notes]
    notes += [
        f"{f.path}: Outside the project, so only a comment." for f in changes.files if f.outside_project
    ]
    for note in dict.fromkeys(notes):
        warn(note)
