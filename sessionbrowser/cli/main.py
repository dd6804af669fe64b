"""The entry point. The table of commands is in `program`."""

import sys

from sessionbrowser.base import drafts
from sessionbrowser.base.config import Environment
from sessionbrowser.cli import hook


def main() -> None:
    # Even wrong usage must end a hook with status 0: to a client, 2 means "block this prompt".
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        hook.run(" ".join(sys.argv[2:]))
    from sessionbrowser.cli import program

    cache_dir = Environment().cache_dir
    drafts.clear_leftovers(cache_dir)
    drafts.clear_when_stopped(cache_dir)
    program.run()
