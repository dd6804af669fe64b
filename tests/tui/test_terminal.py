"""The installed program in a real pseudo-terminal, through to the client."""

import json
import os
import re
import select
import struct
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pyte
import pytest

from tests.support.screen import DEADLINE

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

PROGRAM = Path(sysconfig.get_path("scripts")) / "sessionbrowser"
COLUMNS, LINES = 120, 30
CLIENT = """
import json, os, sys, termios
facts = {"cwd": os.getcwd(), "argv": sys.argv[1:], "pid": os.getpid(), "modes": termios.tcgetattr(0)[:4]}
open(os.path.expanduser("~/client.json"), "w").write(json.dumps(facts))
print("The client says:", input("Client ready> "))
"""


class Terminal:
    def __init__(self, keyboard, process, modes):
        self.keyboard, self.process, self.modes = keyboard, process, modes
        self.output = b""
        self._screen = pyte.Screen(COLUMNS, LINES)
        self._stream = pyte.ByteStream(self._screen)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def read(self):
        with suppress(OSError):  # The program has closed its end.
            while select.select([self.keyboard], [], [], 0.05)[0] and (
                data := os.read(self.keyboard, 65_536)
            ):
                self.output += data
                self._stream.feed(re.sub(rb"\x1b\[[<>=]\d*u", b"", data))  # pyte lacks the kitty protocol.

    def until(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert time.monotonic() < deadline, "\n".join(self._screen.display)
            self.read()

    def see(self, text):
        self.until(lambda: any(text in line for line in self._screen.display))

    def exit_status(self):
        self.until(lambda: self.process.poll() is not None)
        self.read()
        return self.process.returncode

    def is_clean(self):
        """The alternate screen, mouse reports and bracketed paste are off, and the cursor is shown."""
        last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        return {mode for mode, state in last.items() if state == b"h"} - {b"7"} == {b"25"} and b"1049" in last


@contextmanager
def terminal(home, *arguments, typed_ahead="", **variables):
    keyboard, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
    modes = termios.tcgetattr(device)[:4]
    os.write(keyboard, typed_ahead.encode())
    process = subprocess.Popen(
        [PROGRAM, *arguments],
        stdin=device,
        stdout=device,
        stderr=device,
        cwd=home.path,
        env=home.variables | {"TERM": "xterm-256color"} | variables,
        start_new_session=True,
    )
    os.close(device)
    try:
        yield Terminal(keyboard, process, modes)
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)


def test_from_launch_to_the_resumed_client_with_a_clean_terminal(home):
    home.add_program("claude", CLIENT)
    wanted = home.add_session("Why do deliveries pile up?", "The webhook retries broke.", project="my api")
    home.add_session("Tidy the docs")
    with terminal(home, typed_ahead="webh") as session:
        session.see("/ webh")
        session.type("ook")
        session.see("1 of 2")
        session.see("The webhook retries broke.")
        session.type("\x12")
        session.see("Client ready>")
        assert session.is_clean()
        session.type("hello\r")
        session.see("The client says: hello")
        assert session.exit_status() == 0
    assert json.loads((home.path / "client.json").read_text()) == {
        "cwd": str(home.project("my api")),
        "argv": ["--resume", wanted.id],
        "pid": session.process.pid,
        "modes": session.modes,
    }


@pytest.mark.parametrize(
    ("variables", "unwanted"),
    [({"NO_COLOR": "1"}, rb"\x1b\[(?:\d+;)*(?:[34][0-8]|9\d|10\d)(?:;\d+)*m"), ({}, rb"[34]8;2;")],
    ids=["no colour", "256 colours"],
)
def test_it_uses_only_the_colours_that_the_terminal_takes(home, variables, unwanted):
    home.add_session("Tidy the docs", "All tidy.")
    with terminal(home, **variables) as session:
        session.see("❯")
        session.see("All tidy.")
        session.type("\x03")
        assert session.exit_status() == 0
    assert session.is_clean()
    assert not re.search(unwanted, session.output)


def test_the_first_frame_imports_nothing_that_it_does_not_need(home):
    script = "import sys, sessionbrowser.tui.app; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"markdown_it", "pygments", "watchfiles", "rapidfuzz", "genai_prices"} & set(modules)
    screens = {
        name.rpartition(".")[2]
        for name in modules
        if re.match(r"sessionbrowser\.tui\.(screens|dialogs)\.", name)
    }
    assert screens == {"base", "sessions"}
