"""`meaning`."""

import click

from sessionbrowser.base.text import plural, short_size
from sessionbrowser.cli.options import json_option
from sessionbrowser.cli.output import open_library, print_json, say, warn


@click.command()
@click.argument("switch", type=click.Choice(["on", "off"]), required=False)
@json_option
def meaning(switch: str | None, as_json: bool) -> None:
    """Turn search by meaning on or off, or say how it stands.

    `on` fetches a 24 MB model from Hugging Face, once, and indexes the conversations with it. The model runs
    on this machine, and no text leaves. `off` deletes the model and its vectors.
    """
    library = open_library()
    status = library.meaning.status()
    size = short_size(status.download_bytes)
    if switch == "on":
        if not status.on and not library.meaning.why_not_on():
            warn(f"Fetching {status.model} ({size}) from Hugging Face.")
        library.meaning.turn_on()
        library.update_index()
    elif switch == "off":
        library.meaning.turn_off()
    else:
        library.refresh()
    status = library.meaning.status()
    if as_json:
        print_json(status._asdict())
    elif not status.on:
        say(f"Search by meaning is off. `sessionbrowser meaning on` fetches its model ({size}).")
    else:
        say(f"Search by meaning is on, with {status.model}.")
        if status.sessions_waiting:
            say(f"It lacks {plural(status.sessions_waiting, 'session')}, which `sessionbrowser index` adds.")
