"""python -m tests.benchmarks SCRATCH: install the peers there, race them with no network, print a table."""

import argparse
import os
import platform
import sqlite3
import sys
from pathlib import Path

from tests.benchmarks import blame, browser, commands, giant, hook, meaning, scale
from tests.benchmarks.bench import Bench

PARTS = {
    "counting": commands.counting,
    "indexing": commands.indexing,
    "asking": commands.asking,
    "keeping": commands.keeping,
    "browser": browser.browser,
    "giant": giant.giant,
    "diff": giant.long_diff,
    "hook": hook.hook,
    "blame": blame.speed,
    "meaning": meaning.meaning,
    "scale": scale.scale,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder of 4 GB for the peers and the histories")
    parser.add_argument("--sessions", type=int, default=2_000, help="2,000 come to 1 GB")
    parser.add_argument("--runs", type=int, default=25, help="for each quick job; a slow one gets a fifth")
    usual = [name for name in PARTS if name != "scale"]
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=usual, help="default: all but scale, which adds 14 GB"
    )
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    bench = Bench(options.scratch.resolve(), options.sessions, options.runs)
    if not options.offline:
        bench.scratch.mkdir(parents=True, exist_ok=True)
        bench.install()
        isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, "-m", __package__]
        os.execvp("unshare", [*isolated, *sys.argv[1:], "--offline"])
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    cores = len(os.sched_getaffinity(0))
    print(f"{bench.sessions:,} sessions; {cores} cores, {platform.machine()}; {versions}\n")
    print("| job | ours | peer | theirs | ratio | limit | met |\n" + "| --- " * 7 + "|")
    for name in options.only:
        PARTS[name](bench)
    bench.state_memory()


main()
