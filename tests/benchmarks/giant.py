"""One very long session, and one very long diff."""

import json
import os
import random
import re
import statistics
import tempfile
import uuid
from pathlib import Path

from sessionbrowser.demo.scribes import scribe_for
from tests.benchmarks.browser import chosen, opened, percentile
from tests.benchmarks.made_up_sessions import LAST_START
from tests.benchmarks.made_up_text import GIANT_NEEDLE, Language, Project
from tests.benchmarks.terminal import CTRL_D, CTRL_U, ENTER, F4, PAGE_DOWN

GIANT_MB = 200
DIFF_LINES = 10_000
FRAME_MS = 16.7
JOB = f"a {GIANT_MB} MB session"
READ_OUTLINE = """
import time
from sessionbrowser import Library
from sessionbrowser.repository.transcript import read_transcripts

store = Library().workspace.stores[0]
source = max(store.scan([]), key=lambda source: source.size)
started = time.perf_counter()
(transcript,) = read_transcripts(store, source)
print(len(transcript.turns), time.perf_counter() - started)
"""


def giant(bench):
    home, truth = bench.home(20, GIANT_MB)
    show = ("show", truth["giant_id"], "--limit", "1", "--json")

    def outline():
        count, taken = bench.run(home, "python", "-c", READ_OUTLINE).output.split()
        assert int(count) == turns
        return float(taken)

    bench.run(home, "sessionbrowser", "index")
    turns = bench.run(home, "sessionbrowser", *show).json()["session"]["turns"]
    bench.time(f"{JOB}: its whole outline, read from the file", outline, 1.5)
    (path,) = home.glob(f".claude/projects/*/{truth['giant_id']}.jsonl")
    with path.open("rb") as file:
        title = json.loads(file.readline())["message"]["content"][:12]

    def choose(terminal, query):
        """Without the preview, which would have read the session already."""
        terminal.type(F4 + CTRL_U + query)
        terminal.seconds_until(chosen(title), collect=0.3)
        terminal.settle()

    def seconds(terminal, keys, *wanted):
        terminal.type(keys)
        return terminal.seconds_until(lambda screen: all(part in screen for part in wanted), collect=0.4)

    first_screens, jumps = [], []
    for _ in range(bench.few_runs):
        with opened(bench, home, "-q", "marzipan") as terminal:
            choose(terminal, truth["giant_id"])
            first_screens.append(seconds(terminal, ENTER, "Find", f"turn 1 of {turns:,}", title))
        with opened(bench, home, "-q", "marzipan") as terminal:
            choose(terminal, GIANT_NEEDLE.query)
            jumps.append(seconds(terminal, ENTER, "Find", GIANT_NEEDLE.text))
    bench.state(
        f"{JOB}: first screen, with the outline of its turns", statistics.median(first_screens), 0.15, "s"
    )
    bench.state(f"{JOB}: opens at a match near its end", statistics.median(jumps), 0.15, "s")
    with opened(bench, home, "-q", truth["giant_id"]) as terminal:
        seconds(terminal, ENTER, "Find")
        terminal.type("G")
        _follow(bench, terminal, path)


def _follow(bench, terminal, path):
    size, delays = path.stat().st_size, []
    with path.open("rb") as file:
        file.seek(-100_000, os.SEEK_END)
        last = json.loads(file.readlines()[-1])
    try:
        for number in range(bench.few_runs):
            text = f"Live line {number}."
            message = last["message"] | {"id": f"msg_{number}", "content": [{"type": "text", "text": text}]}
            last = last | {"parentUuid": last["uuid"], "uuid": str(uuid.uuid4()), "message": message}
            terminal.settle()
            terminal.restart_clock()
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps(last), file=file)
            delays.append(terminal.seconds_until(text, collect=0.5))
    finally:
        os.truncate(path, size)  # The history is kept for the next run.
    bench.state(f"{JOB}: an appended line shows", statistics.median(delays), 1, "s")


def long_diff(bench):
    """The work of a step is the processor time of all threads, from one key to the next."""
    rng = random.Random(1)
    source = Project(rng, Language(rng), "long-diff", DIFF_LINES).source
    half = DIFF_LINES // 2
    before, after = "\n".join(source[:half]), "\n".join([*source[half:], "# The last line"])
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        scribe = scribe_for("opencode")(Path(folder), "/home/dev/code/long-diff", LAST_START, seed="diff")
        scribe.prompt("Rewrite the module")
        scribe.edit("module.py", before, after)
        with opened(bench, Path(folder)) as terminal:
            terminal.type(CTRL_D)
            counts = re.compile(r"\+([\d,]+) -([\d,]+)")
            terminal.seconds_until(counts.search)
            terminal.settle()
            pages = []
            while "# The last line" not in terminal.text():
                pages.append(_step(terminal, PAGE_DOWN))
    job = f"a {DIFF_LINES:,}-line diff: work to scroll a page, 99th percentile"
    bench.state(job, percentile(pages, 99), FRAME_MS, "ms")


def _step(terminal, key):
    shown, before = terminal.text(), terminal.cpu_seconds()
    terminal.type(key)
    terminal.seconds_until(lambda screen: screen != shown, collect=0.033, patience=10)
    terminal.rest(0)
    return 1_000 * (terminal.cpu_seconds() - before)
