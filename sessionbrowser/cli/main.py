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
        if sys.argv[1:] or "_SESSIONBROWSER_COMPLETE" in os.environ:
            from sessionbrowser.cli import program

            program.run()
        else:  # With nothing to parse, the browser need not wait for click to load.
            from sessionbrowser.cli.running import run_command

            run_command(_browse)
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise


def _browse() -> None:
    from sessionbrowser.cli.browsing import browse

    browse()
