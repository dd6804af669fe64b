"""Timing a full-screen program in a pseudo-terminal.

Output is only collected while the clock runs. It is drawn afterwards, to find the moment at which
the screen first showed what was wanted, so that the emulator's own slowness is not measured.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from pathlib import Path

import pyte

COLUMNS, LINES = 160, 45
ENTER, ESCAPE, BACKSPACE, PAGE_DOWN, F4 = "\r", "\x1b", "\x7f", "\x1b[6~", "\x1bOS"
CTRL_D, CTRL_S, CTRL_U = "\x04", "\x13", "\x15"
_ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62;22c"}


class Terminal:
    def __init__(self, argv, variables, cwd):
        self._screen = pyte.Screen(COLUMNS, LINES)
        self._stream = pyte.ByteStream(self._screen)
        self._chunks = []
        self._since = time.perf_counter()
        self.pid, self._fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
            os.chdir(cwd)
            os.execve(argv[0], argv, variables)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.pid, signal.SIGKILL)  # With its workers.
        os.waitpid(self.pid, 0)
        os.close(self._fd)

    def type(self, keys):
        self.restart_clock()
        os.write(self._fd, keys.encode())

    def restart_clock(self):
        self._since = time.perf_counter()

    def collect(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._fd], [], [], left)[0]:
                try:
                    data = os.read(self._fd, 1 << 20)
                except OSError:
                    self.rest(0)
                    raise AssertionError(f"The program has ended:\n{self.text()}") from None
                self._chunks.append((time.perf_counter(), data))
                os.write(self._fd, b"".join(answer for ask, answer in _ANSWERS.items() if ask in data))

    def seconds_until(self, wanted, collect=1.0, patience=120):
        """From the launch or the last keys until the screen shows `wanted`: text, or a test of the screen."""
        shown = wanted if callable(wanted) else lambda screen: wanted in screen
        give_up = time.perf_counter() + patience
        while time.perf_counter() < give_up:
            self.collect(collect)
            while self._chunks:
                arrived, data = self._chunks.pop(0)
                self._stream.feed(data)
                if arrived >= self._since and shown(self.text()):
                    return arrived - self._since
        raise AssertionError(f"The screen never showed {wanted!r}:\n{self.text()}")

    def settle(self, patience=300):
        """Wait until the program has nothing left to do."""
        for _ in range(patience * 4):
            before = self.cpu_seconds()
            self.rest(0.25)
            if self.cpu_seconds() - before < 0.01:
                return
        raise AssertionError(f"The program never came to rest:\n{self.text()}")

    def rest(self, seconds=1.0):
        self.collect(seconds)
        while self._chunks:
            self._stream.feed(self._chunks.pop(0)[1])

    def text(self):
        rows = (self._screen.buffer[line] for line in range(LINES))
        return "\n".join("".join(row[column].data for column in range(COLUMNS)) for row in rows)

    def cpu_seconds(self):
        """Of all its threads, to the nanosecond. The number is Linux's for another process's clock."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def peak_mb(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1e3
