"""`secrets`."""

import click
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.cli.options import filter_options, json_option
from sessionbrowser.cli.output import console, open_library, print_json, say
from sessionbrowser.library import Library
from sessionbrowser.model.search import Filters
from sessionbrowser.model.secrets import Exposure


@click.command()
@filter_options
@json_option
def secrets(filters: Filters, as_json: bool) -> None:
    """List the sessions that hold keys or passwords, masked.

    Rotate what it finds: the session's provider has seen it. It deletes nothing, but says how to.
    """
    library = open_library()
    found = library.secrets(filters)
    if as_json:
        print_json([each.to_json() for each in found])
    elif found:
        _print(library, found)
    else:
        say("No session holds a secret that the patterns know.")


def _print(library: Library, found: list[Exposure]) -> None:
    out, short = console(), library.catalog.short_ids([each.session for each in found])
    for each in found:
        session = each.session
        facts = f"{one_line(short[session.id])} · {session.client}"
        title = Text(one_line(session.title, 80), "bold")
        title.truncate(max(out.width - len(facts) - 2, 20), overflow="ellipsis")
        out.print(Text.assemble(title, "  ", (facts, "dim")), soft_wrap=True)
        table = Table.grid(padding=(0, 2))
        for secret in each.secrets:
            table.add_row(f"turn {secret.turn}", secret.kind, secret.masked)
        out.print(Padding.indent(table, 2))
        out.print(f"  {one_line(_way_to_delete(library, each))}\n", style="dim", soft_wrap=True)
    count = plural(sum(len(each.secrets) for each in found), "secret")
    out.print(
        f"{count} in {plural(len(found), 'session')}. Rotate them. After deleting a session,"
        " run `sessionbrowser forget ID` to take it out of our files too.",
    )


def _way_to_delete(library: Library, exposure: Exposure) -> str:
    session, path = exposure.session, library.environment.tilde(exposure.session.path)
    if exposure.delete_command:
        return f"To delete it: {exposure.delete_command}"
    if exposure.has_own_file:
        return f"Its file: {path}"
    return f"Delete it in {library.clients[session.client].label}: {path} holds other sessions too."
