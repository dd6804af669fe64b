"""`tag`, `rename`, `pin`, `unpin`, `hide`, `unhide` and `link`."""

from collections.abc import Sequence

import click

from sessionbrowser.base.text import plural
from sessionbrowser.cli.options import complete_session, complete_tag, json_option, session_argument
from sessionbrowser.cli.output import open_library, print_json, say, warn
from sessionbrowser.errors import UserDataError
from sessionbrowser.model import Session

tags_argument = click.argument("tags", nargs=-1, required=True, metavar="TAG…", shell_complete=complete_tag)
ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID…", shell_complete=complete_session)
project_option = click.option("--project", metavar="PATH", help="Use the links file of this folder.")


@click.group()
def tag() -> None:
    """Add, remove and list tags."""


@tag.command("add")
@session_argument
@tags_argument
@json_option
def add_tags(id: str, tags: Sequence[str], as_json: bool) -> None:
    """Tag one session, or several: ID ID TAG. A tag has up to 100 characters, in any script."""
    notes = open_library().notes
    sessions, tags = notes.sessions_and_tags(id, tags)
    _print_tags(notes.organise(sessions, add_tags=tags), as_json)


@tag.command("remove")
@session_argument
@tags_argument
@json_option
def remove_tags(id: str, tags: Sequence[str], as_json: bool) -> None:
    """Take tags off one session, or several."""
    notes = open_library().notes
    sessions, tags = notes.sessions_and_tags(id, tags)
    _print_tags(notes.organise(sessions, remove_tags=tags), as_json)


def _print_tags(sessions: Sequence[Session], as_json: bool) -> None:
    if as_json:
        print_json(list(dict.fromkeys(tag for session in sessions for tag in session.tags)))
        return
    for session in sessions:
        tags = f"Tags: {', '.join(session.tags)}" if session.tags else "The session has no tags."
        say(f"{session.title} · {tags}" if len(sessions) > 1 else tags)


@tag.command("list")
@click.argument("id", required=False, shell_complete=complete_session)
@json_option
def list_tags(id: str | None, as_json: bool) -> None:
    """List a session's tags, or all that are in use."""
    tags = open_library().tags(id)
    if as_json:
        print_json(tags)
    else:
        for name in tags:
            say(name)


@click.command()
@session_argument
@click.argument("title")
@json_option
def rename(id: str, title: str, as_json: bool) -> None:
    """Give a session your own title. An empty one ("") goes back to the client's."""
    session = open_library().rename(id, title)
    if as_json:
        print_json(session.to_json())
    else:
        say(f"The title is now: {session.title}")


@click.command()
@ids_argument
@json_option
def pin(ids: Sequence[str], as_json: bool) -> None:
    """Put sessions at the top of the browser's list."""
    _print_sessions(open_library().pin(ids), "Pinned", as_json)


@click.command()
@ids_argument
@json_option
def unpin(ids: Sequence[str], as_json: bool) -> None:
    """Put pinned sessions back among the others."""
    _print_sessions(open_library().unpin(ids), "Unpinned", as_json)


@click.command()
@ids_argument
@json_option
def hide(ids: Sequence[str], as_json: bool) -> None:
    """Take sessions out of the list. They stay in `list --all`, in searches and in totals."""
    _print_sessions(open_library().hide(ids), "Hidden", as_json)


@click.command()
@ids_argument
@json_option
def unhide(ids: Sequence[str], as_json: bool) -> None:
    """Put hidden sessions back. `search is:hidden` finds them."""
    library = open_library()
    named = [library.session(id) for id in ids]
    for session in named:
        if not session.hidden:
            warn(f"{session.key} was not hidden. `sessionbrowser search is:hidden` lists those that are.")
    was_hidden = {session.key for session in named if session.hidden}
    changed = [session for session in library.unhide(named) if as_json or session.key in was_hidden]
    _print_sessions(changed, "Listed again", as_json)


def _print_sessions(sessions: Sequence[Session], done: str, as_json: bool) -> None:
    if as_json:
        print_json([session.to_json() for session in sessions])
    else:
        for session in sessions:
            say(f"{done}: {session.title}")


@click.group()
def link() -> None:
    """Link tasks to sessions, in the project's .rolebox/state/session-links.json."""


@link.command("add")
@click.argument("task")
@session_argument
@project_option
@json_option
def add_link(task: str, id: str, project: str | None, as_json: bool) -> None:
    """Link a task to a session."""
    library = open_library()
    made = library.link(task, id, project=project)
    if as_json:
        print_json([made.to_json()])
    else:
        say(f"Linked {made.task_id} to {made.session_id} in {library.environment.tilde(made.file)}")


@link.command("remove")
@click.argument("task")
@session_argument
@project_option
@json_option
def remove_link(task: str, id: str, project: str | None, as_json: bool) -> None:
    """Remove the link between a task and a session."""
    removed = open_library().unlink(task, id, project=project)
    if as_json:
        print_json([each.to_json() for each in removed])
    else:
        say(f"Removed {plural(len(removed), 'link')}." if removed else "They were not linked.")


@link.command("list")
@click.option("--task", metavar="TASK", help="Only this task's.")
@click.option("--session", metavar="ID", shell_complete=complete_session, help="Only this session's.")
@project_option
@json_option
def list_links(task: str | None, session: str | None, project: str | None, as_json: bool) -> None:
    """List the links in every project."""
    library, problems = open_library(), list[str]()
    links = library.links(task=task, session=session, project=project, on_problem=problems.append)
    if problems and not links:
        raise UserDataError(" ".join(problems))
    for problem in problems:
        warn(problem)
    if as_json:
        print_json([each.to_json() for each in links])
        return
    for each in links:
        titles = {found.id: found.title for found in library.catalog.starting_with(each.session_id, 1)}
        say(f"{each.task_id} → {each.session_id} {titles.get(each.session_id, '(not found)')}")
