"""An OpenCode database of many sessions, of which one grows."""

import shutil
import tempfile
import time
from pathlib import Path
from unittest import mock

from sessionbrowser import Environment, Library
from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.repository.clients.opencode.reader import OpenCodeReader


def refreshing(bench):
    original, truth = bench.home(1, opencode=bench.sessions, session_kb=10)
    job = f"{bench.sessions:,} OpenCode sessions, one changed"
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        home = shutil.copytree(original, Path(folder) / "home")
        scribe = scribe_for("opencode")(home, "/home/dev/code/live", time.time(), seed="live")
        scribe.prompt("Follow this")
        assert (
            bench.run(home, "sessionbrowser", "index", "--json").json()["sessions"] == truth["sessions"] + 1
        )
        prompts = 1

        def lists_the_change():
            nonlocal prompts
            scribe.prompt("And again")
            prompts += 1
            run = bench.run(home, "sessionbrowser", "list", "--json", "--limit", "1")
            assert (run.json()[0]["id"], run.json()[0]["user_prompts"]) == (scribe.id, prompts)
            return run.seconds

        bench.time(f"{job}: `list`", lists_the_change, 0.3)
        with Library(Environment(bench.variables(home), home)) as library:
            library.refresh()
            scribe.prompt("Once more")
            with mock.patch.object(
                OpenCodeReader, "read", autospec=True, side_effect=OpenCodeReader.read
            ) as read:
                assert library.refresh()
        ids = [call.args[2].details[1] for call in read.call_args_list]
        bench.confirm(f"{job}: sessions read", str(len(ids)), ids == [scribe.id])
