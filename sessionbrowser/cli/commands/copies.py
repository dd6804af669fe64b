"""`keep`, `restore` and `forget`."""

from collections.abc import Sequence

import click

from sessionbrowser.base.text import plural
from sessionbrowser.cli.commands.resume import resume_session
from sessionbrowser.cli.options import complete_session, json_option, session_argument
from sessionbrowser.cli.output import can_ask, open_library, print_json, say, warn
from sessionbrowser.errors import SessionBrowserError


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]…", shell_complete=complete_session)
@click.option("--status", "only_status", is_flag=True, help="Show the space used, and copy nothing.")
@click.option("--automatic/--no-automatic", default=None, help="Whether sessions are kept without asking.")
@json_option
def keep(ids: Sequence[str], only_status: bool, automatic: bool | None, as_json: bool) -> None:
    """Copy the sessions that their client would delete.

    With IDs it copies just those, and keeps them from then on.
    """
    if ids and only_status:
        raise click.UsageError("--status copies nothing, so it takes no ID.")
    library = open_library()
    if automatic is not None:
        library.copies.policy.set_automatic(automatic)
    report = None if only_status or (automatic is False and not ids) else library.keep(ids)
    status, tilde = library.keep_status(), library.environment.tilde
    if as_json:
        print_json(status.to_json() | (report.to_json() if report else {}))
    else:
        if report:
            sessions, files = plural(report.sessions, "session"), plural(report.files_copied, "file")
            say(f"Kept {sessions}: {files} new or changed.")
        say(status.summary())
        if only_status or automatic is not None:
            say(f"Sessions are {'' if status.automatic else 'not '}kept automatically.")
    for folder in report.set_aside if report else ():
        warn(f"A file was rewritten. Its copy from before is in {tilde(folder)}.")
    if status.warning:
        warn(status.warning)
    if report and (problem := report.problem(tilde)):
        raise SessionBrowserError(problem)


@click.command()
@session_argument
@click.option("--resume", "then_resume", is_flag=True, help="Then open it in its client.")
@json_option
def restore(id: str, then_resume: bool, as_json: bool) -> None:
    """Put a kept session back where its client looks for it."""
    library = open_library()
    restored = library.restore(id)
    if as_json:
        print_json(restored.to_json())
    else:
        where = library.environment.tilde(restored.session.path)
        say(f"Restored {where} ({plural(len(restored.files), 'file')}).")
    if restored.warning and not then_resume:
        warn(restored.warning)
        if can_ask() and not as_json:
            then_resume = click.confirm("Resume it now?", err=True)
        else:
            warn(f"To resume it now: sessionbrowser resume {restored.session.key}")
    if then_resume:
        resume_session(library, restored.session)


@click.command()
@session_argument
@json_option
def forget(id: str, as_json: bool) -> None:
    """Take a session out of every file of ours, and keep it no more.

    It also takes the id of one that is gone already. The client's own file is never touched.
    """
    library = open_library()
    forgotten = library.forget(id)
    if as_json:
        print_json(forgotten.to_json())
    else:
        say(forgotten.summary(library.clients[forgotten.session.client].label))
