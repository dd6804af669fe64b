"""The entry point. The table of commands is in `program`."""

import atexit
import os
import sys


def main() -> None:
    # Even wrong usage must end a hook with status 0: to a client, 2 means "block this prompt".
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from sessionbrowser.cli import hook

        hook.run(" ".join(sys.argv[2:]))
    status = 1
    # Registered first, so run last. Python would go on to free every object, a sixth of a command's time.
    atexit.register(lambda: os._exit(status))
    try:
        _run(sys.argv[1:])
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise


def _run(arguments: list[str]) -> None:
    from sessionbrowser.cli.running import run_command
    from sessionbrowser.cli.shortcut import plain_command

    plain = plain_command(arguments) if arguments else _browse
    if plain and "_SESSIONBROWSER_COMPLETE" not in os.environ:
        run_command(plain)
    else:
        from sessionbrowser.cli import program

        program.run()


def _browse() -> None:
    from sessionbrowser.cli.browsing import browse

    browse()
