"""python -m tests.benchmarks SCRATCH: install the peers there, race them with no network, print the table."""

import argparse
import os
import platform
import sqlite3
import sys
from pathlib import Path

from tests.benchmarks import blame, browser, commands, giant, hook, meaning, opencode, scale
from tests.benchmarks.bench import Bench
from tests.benchmarks.make_history import SESSION_KB

PARTS = {
    "indexing": commands.indexing,
    "small": commands.small_history,
    "asking": commands.asking,
    "hook": hook.hook,
    "browser": browser.browser,
    "giant": giant.giant,
    "diff": giant.long_diff,
    "blame": blame.speed,
    "opencode": opencode.refreshing,
    "meaning": meaning.meaning,
    "scale": scale.scale,
}
ONLY_BY_NAME = ("scale",)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder for the peers and the histories (about 3 GB)")
    parser.add_argument("--sessions", type=int, default=2_000, help="2,000 come to 1 GB")
    parser.add_argument("--runs", type=int, default=45, help="for each quick job")
    usual = [name for name in PARTS if name not in ONLY_BY_NAME]
    parser.add_argument("--only", nargs="+", choices=PARTS, default=usual, help="default: all but scale")
    parser.add_argument(
        "--scale-kb", type=int, default=SESSION_KB, help="the mean session in scale; the default needs 13 GB"
    )
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    bench = Bench(options.scratch.resolve(), options.sessions, options.runs, options.scale_kb)
    if not options.offline:
        bench.scratch.mkdir(parents=True, exist_ok=True)
        bench.install()
        isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-m", __package__]
        os.execvp("unshare", [*isolated, *sys.argv[1:], "--offline"])
    for name in options.only:
        PARTS[name](bench)
    if bench.peaks:
        job = max(bench.peaks, key=bench.peaks.get)
        bench.state(f"memory of the largest process ({job})", bench.peaks[job], 150, "MB")
    print_table(bench)


def print_table(bench):
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    cores = len(os.sched_getaffinity(0))
    print(f"{bench.sessions:,} sessions; {cores} cores, {platform.machine()}; {versions}\n")
    print(
        "| job | ours | peer | theirs | ratio | at most | met |\n| --- | --- | --- | --- | --- | --- | --- |"
    )
    for row in bench.rows:
        met = {True: "yes", False: "no", None: ""}[row.met]
        cells = (row.job, row.ours, row.peer, row.theirs, row.result, row.limit, met)
        print(f"| {' | '.join(cells)} |")


main()
