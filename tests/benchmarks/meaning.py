"""Search by meaning: building its vectors, their size, and a question typed into the browser."""

import shutil
import statistics
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

import psutil

from tests.benchmarks.browser import chosen, newest_title, opened, rare_words
from tests.benchmarks.commands import index_share
from tests.benchmarks.terminal import CTRL_U

MODELS = ".local/share/sessionbrowser/models"
QUESTION = "the {} step that made the database connection slow"


def meaning(bench):
    bench = replace(bench, peaks={})  # The limit for a process leaves the model aside.
    home, truth = bench.home()
    bench.run(home, "sessionbrowser", "index")
    shutil.copytree(bench.scratch / "model" / MODELS, home / MODELS, dirs_exist_ok=True)
    try:
        seconds, megabytes = _build(bench, home)
        bench.state("meaning: building the vectors", seconds, 600, "s")
        bench.state("meaning: memory of all its processes", megabytes, 500, "MB")
        bench.state("meaning: index, as a share of the history", index_share(home, truth), 30, "%")
        bench.state("meaning: a warm question in the browser", _question(bench, home, truth), 0.3, "s")
    finally:
        bench.run(home, "sessionbrowser", "meaning", "off")


def _build(bench, home):
    started, peak = time.perf_counter(), 0
    command = [bench.program("sessionbrowser"), "index"]
    with psutil.Popen(command, env=bench.variables(home), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children())))
            time.sleep(0.1)
    assert bench.run(home, "sessionbrowser", "meaning", "--json").json()["sessions_waiting"] == 0
    return time.perf_counter() - started, peak / 1e6


def _question(bench, home, truth):
    """To the final answer. The first question loads the model, and is left out."""
    newest, words, times = newest_title(bench, home), rare_words(bench, home, truth), []
    with opened(bench, home) as terminal:
        for word, title in words * 3:
            question = QUESTION.format(word)

            def answered(screen, question=question, title=title):
                return question in screen and chosen(title)(screen) and "so far" not in screen

            terminal.type(question)
            times.append(terminal.seconds_until(answered, collect=1.5))
            terminal.type(CTRL_U)
            terminal.seconds_until(chosen(newest), collect=0.2)
            terminal.settle()
    return statistics.median(times[1:])
