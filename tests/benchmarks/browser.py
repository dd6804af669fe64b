"""The browser in a terminal. A time counts only once the screen shows the right answer."""

import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle

from sessionbrowser.demo.scribes import scribe_for
from tests.benchmarks.terminal import BACKSPACE, CTRL_S, CTRL_U, ENTER

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Ready")

Empty().run()
"""
INDEXING = ("Reading sessions", "Indexing tool output")
TITLE_START = 12  # Characters: enough to tell titles apart, and few enough for any list's column.
IDLE_SECONDS = 10


def browser(bench):
    home, truth = bench.home()
    racing(bench)
    _early_keys(bench, home, *rare_words(bench, home, truth)[0])
    _analytics(bench, home, truth)
    with opened(bench, home) as terminal:
        _appended_line(bench, home, terminal)
    _typing_while_indexing(bench, home)


def racing(bench):
    home, truth = bench.home()
    bench.run(home, "sessionbrowser", "index")
    bench.run(home, "fr", "--json")
    newest = newest_title(bench, home)
    _first_rows(bench, home, newest)
    _typed_word(bench, home, newest, rare_words(bench, home, truth))
    with opened(bench, home) as terminal:
        bench.state("browser: idle, share of a core", idle_share(terminal), 1, "%")


@contextmanager
def opened(bench, home, *arguments):
    """The browser, once it has nothing left to do."""
    with bench.terminal(home, "sessionbrowser", *arguments) as terminal:
        terminal.seconds_until("❯", collect=0.2)
        terminal.rest(1.0)
        terminal.settle()
        yield terminal


def newest_title(bench, home):
    return bench.run(home, "sessionbrowser", "list", "--json", "--limit", "1").json()[0]["title"][
        :TITLE_START
    ]


def rare_words(bench, home, truth):
    """Words of the conversations, each with the title of the one session that holds it."""

    def title(id):
        shown = bench.run(home, "sessionbrowser", "show", id, "--json", "--limit", "1")
        return shown.json()["session"]["title"][:TITLE_START]

    planted = [needle for needle in truth["needles"] if needle["kind"] in ("prompt", "assistant")]
    return [(needle["query"], title(needle["session_id"])) for needle in planted]


def chosen(title):
    """A test of the screen: the cursor, ours or fast-resume's, is on a row with this title."""
    return lambda screen: any(line[1] in "❯▸" and title in line[:95] for line in screen.split("\n"))


def seconds_to_find(terminal, word, title, newest):
    terminal.type(word)
    seconds = terminal.seconds_until(chosen(title), collect=0.3)
    terminal.settle()
    terminal.type(CTRL_U)
    terminal.seconds_until(chosen(newest), collect=0.2)
    terminal.settle()
    return seconds


def idle_share(terminal):
    before = terminal.cpu_seconds()
    terminal.rest(IDLE_SECONDS)
    return 100 * (terminal.cpu_seconds() - before) / IDLE_SECONDS


def _first_rows(bench, home, newest):
    def launch(wanted, *argv):
        time.sleep(0.25)  # The empty app leaves the processor idle and ours busy, which sways the next run.
        with bench.terminal(home, *argv) as terminal:
            return terminal.seconds_until(wanted, collect=0.7)

    bench.race(
        "browser: launch to first rows",
        lambda: launch(chosen(newest), "sessionbrowser"),
        "an empty Textual app",
        lambda: launch("Ready", "python", "-c", EMPTY_APP),
        1.4,
    )


def _early_keys(bench, home, word, title):
    """All at the very start, and then spread ever more widely over start-up."""
    pauses, kept = (0, 0.02, 0.05, 0.08, 0.12), 0
    for pause in pauses:
        with bench.terminal(home, "sessionbrowser") as terminal:
            for letter in word:
                terminal.type(letter)
                terminal.collect(pause)
            terminal.seconds_until("Sessions", collect=0.5)
            terminal.settle()
            kept += f"/ {word} " in terminal.text() and chosen(title)(terminal.text())
    seen = f"kept in {kept} of {len(pauses)} launches"
    bench.row("browser: keys typed during start-up", seen, met=kept == len(pauses))


def _typed_word(bench, home, newest, words):
    with opened(bench, home) as ours, bench.terminal(home, "fr", "--no-images", "--theme", "dark") as theirs:
        theirs.seconds_until(chosen(newest))
        theirs.settle()
        our_words, their_words = cycle(words), cycle(words)
        bench.race(
            "browser: a typed word to its hits",
            lambda: seconds_to_find(ours, *next(our_words), newest),
            "fast-resume",
            lambda: seconds_to_find(theirs, *next(their_words), newest),
            1,
        )


def _analytics(bench, home, truth):
    def first_opening():
        with opened(bench, home) as terminal:
            terminal.type(CTRL_S)
            wanted = (f" {truth['sessions']:,} ", "Cost by model", "gpt-5", "┤")
            return terminal.seconds_until(lambda screen: all(part in screen for part in wanted), collect=0.5)

    bench.time("browser: analytics opens", first_opening, None)


def _appended_line(bench, home, terminal):
    scribe = scribe_for("claude-code")(home, "/home/dev/code/live-benchmark", time.time(), seed="live")
    numbers = iter(range(bench.runs))

    def append():
        text = f"Live line {next(numbers)}."
        terminal.settle()
        terminal.restart_clock()
        scribe.reply(text)
        return terminal.seconds_until(text, collect=0.5)

    try:
        terminal.restart_clock()
        scribe.prompt("Follow this")
        terminal.seconds_until("Follow this")
        terminal.type("project:live-benchmark")
        terminal.seconds_until(chosen("Follow this"))
        terminal.type(ENTER)
        terminal.seconds_until("Find")
        bench.time("browser: an appended line shows", append, 1)
    finally:
        shutil.rmtree(scribe.path.parent)


def _typing_while_indexing(bench, home):
    """Six keys a second, each starting a search, from the first frame until all text is indexed."""
    keys, typed, delays = cycle("error" + BACKSPACE * 4 + "xpect" + BACKSPACE * 6), "", []
    with (
        tempfile.TemporaryDirectory(dir=bench.scratch) as cache,
        bench.terminal(home, "sessionbrowser", XDG_CACHE_HOME=cache) as terminal,
    ):
        terminal.seconds_until(INDEXING[0], collect=0.1)
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < 1:  # The bar goes for a moment between the stages.
            key = next(keys)
            typed = typed[:-1] if key == BACKSPACE else typed + key
            terminal.type(key)
            delay = terminal.seconds_until(f"/ {typed or 'Search'} ", collect=0.15)
            terminal.rest(0)
            if any(stage in terminal.text() for stage in INDEXING):
                delays.append(delay)
                last_seen = time.monotonic()
    job = "browser: a key's echo while the first index is built, 95th percentile"
    bench.state(job, percentile(delays, 95), 0.1, "s")


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]
