"""`state`."""

import click

from sessionbrowser.base.text import plural
from sessionbrowser.cli.options import complete_session, json_option
from sessionbrowser.cli.output import open_library, print_json, say, warn
from sessionbrowser.library import Library
from sessionbrowser.model.state.views import render
from sessionbrowser.model.state.working_state import VIEWS


@click.command()
@click.argument("id", required=False, shell_complete=complete_session)
@click.option("--view", type=click.Choice(VIEWS), default="full", help="How much to show, and in what form.")
@click.option("--save", is_flag=True, help="Also write .session-state/ID.json in the session's project.")
@click.option("--refine", is_flag=True, help="Ask the model that is switched on, even without auto_summary.")
@click.option("--clean", is_flag=True, help="Remove our state files that were not updated for 30 days.")
@json_option
def state(id: str | None, view: str, save: bool, refine: bool, clean: bool, as_json: bool) -> None:
    """Show a session's goal, decisions, pending tasks and open errors."""
    if clean:
        if id or save or refine:
            raise click.UsageError("--clean takes no ID, --save or --refine.")
        _clean(open_library(), as_json)
        return
    if id is None:
        raise click.UsageError("Give a session's ID, or --clean.")
    library = open_library()
    session = library.session(id)
    found = library.states.refine_state(session) if refine else library.state(session, refine=True)
    if save:
        warn(f"Saved {library.save_state(session)}")
    if as_json:
        print_json(found.to_json())
    else:
        click.echo(render(found, view, tokens=library.states.state_settings.max_tokens))
    for note in found.notes:
        warn(note)


def _clean(library: Library, as_json: bool) -> None:
    removed = [str(path) for path in library.clean_state()]
    if as_json:
        print_json({"removed": removed})
        return
    for path in removed:
        say(path)
    say(f"Removed {plural(len(removed), 'state file')} not updated for 30 days.")
