"""Ten times the history, beside one of the usual count with sessions of the same size."""

import re
import statistics

from tests.benchmarks.bench import Row, forget_index
from tests.benchmarks.browser import idle_share, newest_title, opened, rare_words, seconds_to_find
from tests.benchmarks.make_history import SESSION_KB
from tests.benchmarks.terminal import CTRL_U

NO_FASTER = 1.2  # Single runs differ by about this much.
COMMON_WORDS = ("con", "err", "the")
_COUNT = re.compile(r"([\d,]+) of [\d,]+( so far)? ─╯")


def scale(bench):
    options = {} if bench.scale_kb == SESSION_KB else {"session_kb": bench.scale_kb}
    usual, large = bench.home(**options), bench.home(10 * bench.sessions, **options)
    job = f"{large[1]['sessions']:,} sessions, {large[1]['bytes'] / 1e9:.1f} GB"
    figures = zip(_index(bench, *large), _index(bench, *usual), strict=True)
    for (name, unit), (ours, theirs) in zip(
        (("indexing", "s/GB"), ("its processor time", "s/GB"), ("its memory", "MB")), figures, strict=True
    ):
        limit = 150 / theirs if unit == "MB" else NO_FASTER
        cells = (
            f"{ours:.1f} {unit}",
            f"{bench.sessions:,} sessions",
            f"{theirs:.1f} {unit}",
            f"{ours / theirs:.2f}",
        )
        bench.add(
            Row(f"{job}: {name}", *cells, "150 MB" if unit == "MB" else str(limit), ours / theirs <= limit)
        )
    browsing(bench, *large, job)


def _index(bench, home, truth):
    forget_index(home)
    run, gigabytes = bench.run(home, "sessionbrowser", "index", "--json"), truth["bytes"] / 1e9
    assert run.json()["sessions"] == truth["sessions"]
    return run.seconds / gigabytes, run.cpu_seconds / gigabytes, run.peak_mb


def browsing(bench, home, truth, job):
    newest, words = newest_title(bench, home), rare_words(bench, home, truth)
    with opened(bench, home) as terminal:
        bench.state(f"{job}: idle, share of a core", idle_share(terminal), 1, "%")
        rare = [seconds_to_find(terminal, word, title, newest) for word, title in words]
        bench.state(f"{job}: a typed word to its hits", statistics.median(rare), 0.1, "s")
        keys = [delay for word in COMMON_WORDS for delay in _keystrokes(terminal, word)]
        bench.state(
            f"{job}: a key of a common word to first results, median", statistics.median(keys), 0.1, "s"
        )
        bench.state(f"{job}: the same, slowest", max(keys), 0.1, "s")
        bench.state(f"{job}: the browser's memory", terminal.peak_mb(), 150, "MB")


def _keystrokes(terminal, word):
    """A key has its first results when the count under the list changes."""

    def count(screen):
        return (found := _COUNT.search(screen)) and found[0]

    for letter in word:
        before = count(terminal.text())
        terminal.type(letter)
        yield terminal.seconds_until(
            lambda screen, before=before: count(screen) not in (None, before), 0.3, 20
        )
        terminal.settle()
    terminal.type(CTRL_U)
    terminal.settle()
