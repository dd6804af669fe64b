"""Running a real client, or any other command, where it can reach nothing but a model on loopback.

@pytest.mark.real_client
@pytest.mark.parametrize("name", ADAPTERS)
def test_it(home, name):
    client = RealClient(home, name)            # Skips the test if the clients are not installed.
    client.sessionbrowser("list", "--json")    # With the client on the PATH.
    run = client.ask("Find it", script=[Call("session_search", {"query": "login"}), "Found it."])
    assert "login" in run.last.text("tool")

Inside, the scratch home is also /home/dev, where the projects of tests/recordings were.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from tests.clients.adapters import ADAPTERS
from tests.clients.isolated import RECORDED_HOME
from tests.clients.protocols import protocol_for
from tests.support.recordings import CHECKOUT

VARIABLE = "SESSIONBROWSER_TEST_CLIENTS"
PROMPT = "Where did we get to?"
SYSTEM_PATH = "/usr/bin:/bin"
_TIMEOUT_SECONDS = 300
# Looked up on import, before a test's scratch home replaces the PATH.
_UNSHARE, _NODE = shutil.which("unshare"), shutil.which("node")


class Request:
    """One request that the model received."""

    def __init__(self, path, body):
        protocol = protocol_for(path)
        self.path, self.body, self.tools = path, body, protocol.tools(body)
        self.parts = [part for part in protocol.parts(body) if part.text or part.call_id]

    def text(self, *roles):
        """What was said in these roles, or in all. Clients add text of their own, even as the user."""
        return "\n".join(part.text for part in self.parts if not roles or part.role in roles)


@dataclass
class Run:
    status: int | None  # None if it ran out of time.
    stdout: str
    stderr: str
    requests: list[Request]
    faults: list[str]  # Why the model refused requests, as the real API would have.

    @property
    def conversation(self):
        """The requests of the agent itself, without side requests such as for a title."""
        return [request for request in self.requests if request.tools and "count_tokens" not in request.path]

    @property
    def last(self):
        assert self.conversation, f"The model received no prompt:\n{self.stdout}{self.stderr}"
        return self.conversation[-1]

    def json(self):
        return json.loads(self.stdout)


@cache
def _unshare():
    for flags in ("-nmpf", "-rnmpf") if _UNSHARE else ():
        command = [_UNSHARE, flags, "--mount-proc", "--kill-child"]
        if subprocess.run([*command, sys.executable, "-c", ""], capture_output=True).returncode == 0:
            return command
    return None


class RealClient:
    def __init__(self, home, name):
        if not os.environ.get(VARIABLE):
            pytest.skip(f"set {VARIABLE} to a folder made by `python -m tests.clients.install FOLDER`")
        self.home, self.adapter, self.clients = home, ADAPTERS[name](), CHECKOUT / os.environ[VARIABLE]
        self.program = self.clients / name / "node_modules" / ".bin" / self.adapter.program
        assert self.program.exists(), f"{name} is missing: run python -m tests.clients.install {self.clients}"
        if not _unshare():
            pytest.skip("`unshare` cannot make a private network here")
        self._scratch = home.path.with_name(f"{home.path.name}-{name}")
        own_bin, temporary = self._scratch / "bin", self._scratch / "tmp"
        for folder in (own_bin, temporary):
            folder.mkdir(parents=True, exist_ok=True)
        own_node = self.clients / "node" / "bin" / "node"
        node = own_node if own_node.exists() else _NODE
        for link, target in ((self.adapter.program, self.program), ("node", node)):
            if target and not (own_bin / link).exists():
                (own_bin / link).symlink_to(target)
        # A client starts MCP servers and hooks with few of its own variables.
        product = f"sys.path.insert(0, {str(CHECKOUT)!r})\nfrom sessionbrowser.cli import main\nmain()"
        home.add_program("sessionbrowser", f"import sys\n{product}")
        self._needed = [
            str(path) for path in (CHECKOUT, self.clients, home.path, node, sys.prefix, sys.base_prefix)
        ]
        self.variables = (
            home.variables
            | {"PATH": f"{own_bin}:{home.bin}:{SYSTEM_PATH}", "NO_COLOR": "1"}
            | {"TMPDIR": str(temporary), "CLAUDE_CODE_TMPDIR": str(temporary)}
            | self.adapter.variables
        )

    def add_recording(self, name=None):
        """Copy a recorded home, by default this client's, and make its projects' folders."""
        self.home.add_recording(name or self.adapter.recording)
        with self.home.library() as library:
            for project in {Path(s.project) for s in library.sessions(all=True) if s.project}:
                if project.is_relative_to(RECORDED_HOME):
                    (self.home.path / project.relative_to(RECORDED_HOME)).mkdir(parents=True, exist_ok=True)

    def run(self, *argv, cwd=None, script=(), summary=None, variables=None, input="", check=True):
        """Run any command. The model gives the answers of `script` in turn: a text or a `Call`."""
        cwd = str(cwd or self.home.project())
        job = {
            "argv": [str(word) for word in argv],
            "cwd": cwd,
            "variables": self.variables | {"PWD": cwd} | (variables or {}),
            "input": input,
            "script": script,
            "summary": summary,
            "timeout": _TIMEOUT_SECONDS,
            "staging": str(self._scratch / "homes"),
            "needed": self._needed,
        }
        inside = subprocess.run(
            [*_unshare(), sys.executable, "-m", "tests.clients.isolated"],
            cwd=CHECKOUT,
            env={"PATH": SYSTEM_PATH, "LANG": "C.UTF-8"},
            input=json.dumps(job),
            capture_output=True,
            encoding="utf-8",
        )
        assert inside.returncode == 0, inside.stderr
        report = json.loads(inside.stdout)
        run = Run(**report | {"requests": [Request(**request) for request in report["requests"]]})
        if check:
            assert not run.faults, f"The model refused a request: {run.faults[0]}"
            assert run.status == 0, (
                f"{argv} ended with {run.status}:\n{run.stdout[-2000:]}{run.stderr[-2000:]}"
            )
        return run

    def sessionbrowser(self, *arguments, **options):
        return self.run("sessionbrowser", *arguments, **options)

    def ask(self, prompt=PROMPT, *, resume=None, arguments=(), **options):
        """Send one prompt to a new session, or to the one with the id `resume`. Options: see `run`."""
        self.adapter.prepare(self.home.path)
        return self.run(self.program, *self.adapter.arguments(prompt, resume), *arguments, **options)
