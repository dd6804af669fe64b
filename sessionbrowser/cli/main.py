"""The entry point. The table of commands is in `program`."""

import sys

from sessionbrowser.cli import hook, program


def main() -> None:
    # Even wrong usage must end a hook with status 0: to a client, 2 means "block this prompt".
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        hook.run(" ".join(sys.argv[2:]))
    program.run()
