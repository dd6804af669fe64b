"""An installed `sessionbrowser` in a real pseudo-terminal."""

import os
import re
import select
import struct
import subprocess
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
def terminal(home, *arguments, typed_ahead="", program=PROGRAM, **variables):
    keyboard, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
    modes = termios.tcgetattr(device)[:4]
    os.write(keyboard, typed_ahead.encode())
    process = subprocess.Popen(
        [program, *arguments],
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
