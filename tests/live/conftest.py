import subprocess
import sys
import time

import psutil
import pytest

_BODY = """import os, sys
held = [open(path, "a") for path in os.environ.get("HOLD", "").split(os.pathsep) if path]
print(flush=True)
for command in sys.stdin:
    import subprocess
    child = subprocess.Popen([sys.executable, "-c", "input()", *command.split()], stdin=subprocess.PIPE)
    print(flush=True)
"""


class StandIn:
    """A process that bears a client's name, and does nothing."""

    def __init__(self, home, program, arguments, project, variables):
        script = home.bin / program
        script.write_text(_BODY)
        self._process = subprocess.Popen(
            [sys.executable, "-S", script, *arguments],
            cwd=home.project(project),
            env=home.variables | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._process.stdout.readline()
        self.pid, self.started = self._process.pid, psutil.Process(self._process.pid).create_time()

    def run(self, command):
        self._process.stdin.write(command.encode() + b"\n")
        self._process.stdin.flush()
        self._process.stdout.readline()

    def kill(self):
        if self._process.returncode is None:
            self._process.kill()
            self._process.communicate()


@pytest.fixture
def start(home):
    started = []

    def start(program, *arguments, project="shop", **variables):
        started.append(StandIn(home, program, arguments, project, variables))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture
def begin(home):
    """A session that begins now, and has had its first prompt."""

    def begin(client, prompt="Tidy the docs", **options):
        scribe = home.scribe(client, start=time.time(), **options)
        scribe.prompt(prompt)
        return scribe

    return begin
