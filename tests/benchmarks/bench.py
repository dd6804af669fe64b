"""The scratch folder of a benchmark run: histories, peers, and timing a command in one of its homes."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.benchmarks.terminal import Terminal
from tests.support.recordings import CHECKOUT

FAST_RESUME = "fast-resume==2.14.*"
NETWORK_VARIABLES = ("HF_", "SSL_", "HTTPS_PROXY", "https_proxy")
CCUSAGE = "ccusage@20.0.24"
MOST_MB = 200


@dataclass
class Run:
    seconds: float
    output: bytes
    peak_mb: float  # Of the largest process, workers included.

    def json(self):
        return json.loads(self.output)


@dataclass
class Bench:
    scratch: Path
    sessions: int
    runs: int
    label: str = ""  # Before each job's name.
    peaks: dict[str, float] = field(default_factory=dict)

    @property
    def few_runs(self):
        return max(1, self.runs // 5)

    def install(self):
        """The only step that needs a network. We are installed as a person would have us, from a wheel."""
        for name, packages in (("peers", [FAST_RESUME]), ("ours", [f"{CHECKOUT}[meaning]"])):
            if not (self.scratch / name).exists():
                subprocess.run([sys.executable, "-m", "venv", self.scratch / name], check=True)
            subprocess.run([self.scratch / name / "bin/pip", "install", "-q", *packages], check=True)
        empty = self.scratch / "model"  # As a home, it has no session to index.
        variables = {name: value for name, value in os.environ.items() if name.startswith(NETWORK_VARIABLES)}
        command = [self.program("sessionbrowser"), "meaning", "on"]
        subprocess.run(command, env=variables | {"HOME": str(empty)}, stdout=sys.stderr, check=True)
        if not (self.scratch / "node_modules/ccusage").exists():
            subprocess.run(["npm", "install", "--silent", "--prefix", self.scratch, CCUSAGE], check=True)

    def program(self, name):
        places = {
            "sessionbrowser": "ours/bin/sessionbrowser",
            "python": "ours/bin/python",
            "fr": "peers/bin/fr",
            "ccusage": "node_modules/.bin/ccusage",
        }
        found = str(self.scratch / places[name]) if name in places else shutil.which(name)
        return found or sys.exit(f"The benchmark needs {name} on the PATH.")

    def home(self, sessions=None, giant_mb=0):
        """A history, written once and kept in the scratch folder, and what is true of it."""
        sessions = sessions or self.sessions
        home = self.scratch / f"home-{sessions}-{giant_mb}"
        if not (home / "truth.json").exists():
            shutil.rmtree(home, ignore_errors=True)
            flags = [f"--sessions={sessions}", f"--giant-mb={giant_mb}"]
            # Not in this process: Linux counts its peak memory into that of every command that it starts.
            writer = [sys.executable, "-m", "tests.benchmarks.make_history", home, *flags]
            subprocess.run(writer, cwd=CHECKOUT, stdout=sys.stderr, check=True)
        return home, json.loads((home / "truth.json").read_text(encoding="utf-8"))

    def variables(self, home):
        node = self.scratch / "node-only"  # For ccusage. Nothing else of this machine is on the PATH.
        if not node.exists():
            node.mkdir()
            (node / "node").symlink_to(self.program("node"))
        return {
            "HOME": str(home),
            "SESSIONBROWSER_NO_KEEP": "1",
            "PATH": str(node),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
        }

    def run(self, home, program, *arguments, given=b"", **variables):
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.write(given)
            stdin.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(
                [self.program(program), *arguments],
                cwd=home,
                env=self.variables(home) | variables,
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.DEVNULL,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
            assert process.returncode == 0, f"{program} {arguments} ended with status {process.returncode}"
            stdout.seek(0)
            run = Run(seconds, stdout.read(), usage.ru_maxrss / 1e3)
        if program == "sessionbrowser":
            self.note_peak(arguments[0], run.peak_mb)
        return run

    @contextmanager
    def terminal(self, home, program, *arguments, **variables):
        with Terminal(
            [self.program(program), *arguments], self.variables(home) | variables, home
        ) as terminal:
            yield terminal
            if program == "sessionbrowser":
                self.note_peak("the browser", terminal.peak_mb())

    def note_peak(self, job, megabytes):
        self.peaks[job] = max(self.peaks.get(job, 0), megabytes)

    def race(self, job, ours, peer, theirs, limit, runs=None):
        """Time two callables in turn. Each returns its seconds, having checked its answer."""
        self.compare(job, peer, [(ours(), theirs()) for _ in range(runs or self.runs)], limit)

    def compare(self, job, peer, pairs, limit):
        ours, theirs = (f"{statistics.median(side):.3f} s" for side in zip(*pairs, strict=True))
        # Of each pair, as the machine may change its speed between one side's median and the other's.
        ratio = statistics.median(own / peers for own, peers in pairs)
        self.row(job, ours, peer, theirs, f"{ratio:.2f}", limit, limit and ratio <= limit)

    def time(self, job, ours, limit):
        self.state(job, statistics.median(ours() for _ in range(self.few_runs)), limit, "s")

    def state(self, job, value, limit, unit):
        shown = f"{value:.3f}" if unit == "s" else f"{value:.1f}"
        self.row(job, f"{shown} {unit}", limit=limit and f"{limit} {unit}", met=limit and value <= limit)

    def state_memory(self):
        if self.peaks:
            job = max(self.peaks, key=self.peaks.get)
            self.state(f"memory of the largest process ({job})", self.peaks[job], MOST_MB, "MB")

    def row(self, job, ours, peer="", theirs="", ratio="", limit=None, met=None):
        verdict = {True: "yes", False: "no", None: ""}[met]
        cells = (self.label + job, ours, peer, theirs, ratio, str(limit or ""), verdict)
        print(f"| {' | '.join(cells)} |", flush=True)


def forget_index(home, program="sessionbrowser"):
    shutil.rmtree(home / ".cache" / program, ignore_errors=True)
