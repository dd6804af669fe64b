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

from tests.benchmarks.make_history import SESSION_KB
from tests.benchmarks.terminal import Terminal
from tests.support.recordings import CHECKOUT

PYPI_PEERS = ("fast-resume==2.14.*", "agentsview==0.46.*")
NETWORK_VARIABLES = ("HF_", "SSL_", "HTTPS_PROXY", "https_proxy")
CCUSAGE = "ccusage@20.0.24"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    output: bytes
    peak_mb: float  # Of the largest process, workers included.

    def json(self):
        return json.loads(self.output)


@dataclass
class Row:
    job: str
    ours: str
    peer: str = ""
    theirs: str = ""
    result: str = ""
    limit: str = ""
    met: bool | None = True  # None where there is no target.


@dataclass
class Bench:
    scratch: Path
    sessions: int
    runs: int
    scale_kb: int = SESSION_KB
    rows: list[Row] = field(default_factory=list)
    peaks: dict[str, float] = field(default_factory=dict)

    def install(self):
        """The only step that needs a network. We are installed as a person would have us, from a wheel."""
        for name, packages in (("peers", PYPI_PEERS), ("ours", [f"{CHECKOUT}[meaning]"])):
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
            "agentsview": "peers/bin/agentsview",
            "ccusage": "node_modules/.bin/ccusage",
        }
        found = str(self.scratch / places[name]) if name in places else shutil.which(name)
        return found or sys.exit(f"The benchmark needs {name} on the PATH.")

    def home(self, sessions=None, giant_mb=0, **options):
        """A history, written once and kept in the scratch folder, and what is true of it."""
        sessions = sessions or self.sessions
        extras = "".join(f"-{name}{value}" for name, value in sorted(options.items()))
        home = self.scratch / f"home-{sessions}-{giant_mb}{extras}"
        if not (home / "truth.json").exists():
            shutil.rmtree(home, ignore_errors=True)
            options |= {"sessions": sessions, "giant_mb": giant_mb}
            flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
            # Not in this process: Linux counts its peak memory into that of every command that it starts.
            writer = [sys.executable, "-m", "tests.benchmarks.make_history", home, *flags]
            subprocess.run(writer, cwd=CHECKOUT, stdout=sys.stderr, check=True)
        return home, json.loads((home / "truth.json").read_text(encoding="utf-8"))

    def variables(self, home):
        node = self.scratch / "node-only"  # For ccusage. Nothing else of this machine is on the PATH.
        if not node.exists():
            node.mkdir()
            (node / "node").symlink_to(self.program("node"))
        settings = self.scratch / "config" / "sessionbrowser" / "config.toml"
        if not settings.exists():  # No peer copies sessions.
            settings.parent.mkdir(parents=True)
            settings.write_text("[keep]\nautomatic = false\n", encoding="utf-8")
        return {
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(settings.parent.parent),
            "PATH": str(node),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "AGENTSVIEW_NO_DAEMON": "1",
        }

    def run(self, home, program, *arguments, given=b""):
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.write(given)
            stdin.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(
                [self.program(program), *arguments],
                cwd=home,
                env=self.variables(home),
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.DEVNULL,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
            assert process.returncode == 0, f"{program} {arguments} ended with status {process.returncode}"
            stdout.seek(0)
            run = Run(seconds, usage.ru_utime + usage.ru_stime, stdout.read(), usage.ru_maxrss / 1e3)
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
        pairs = [(ours(), theirs()) for _ in range(runs or self.runs)]
        mine, other = map(statistics.median, zip(*pairs, strict=True))
        # Of each pair, as the machine may change its speed between one side's median and the other's.
        ratio = statistics.median(own / peers for own, peers in pairs)
        self.add(
            Row(job, f"{mine:.3f} s", peer, f"{other:.3f} s", f"{ratio:.2f}", f"{limit}", ratio <= limit)
        )

    def time(self, job, ours, limit, runs=None):
        self.state(job, statistics.median(ours() for _ in range(runs or self.runs)), limit, "s")

    def state(self, job, value, limit, unit):
        shown = f"{value:.3f}" if unit == "s" else f"{value:.1f}"
        if limit is None:
            self.add(Row(job, f"{shown} {unit}", met=None))
        else:
            self.add(Row(job, f"{shown} {unit}", limit=f"{limit} {unit}", met=value <= limit))

    def confirm(self, job, seen, met):
        self.add(Row(job, seen, met=met))

    def add(self, row):
        self.rows.append(row)
        print(f"  {row.job}: {row.ours} {row.result}", file=sys.stderr)


def forget_index(home, program="sessionbrowser"):
    shutil.rmtree(home / ".cache" / program, ignore_errors=True)
