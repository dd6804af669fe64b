"""Running indexing jobs in other processes.

multiprocessing would fork a program that has threads, or import the caller's `__main__` again, and
neither is safe inside the browser or someone's script. A worker here is a fresh interpreter that
reads jobs from a pipe, and it ends when the pipe closes, even if its parent was killed.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from sessionbrowser.index.database import Cancelled, Interrupted

Job = tuple[Any, ...]


def run_lanes(
    function: Callable[..., Any], lanes: Sequence[deque[Job]], cancelled: Cancelled
) -> Iterator[tuple[Job, Any]]:
    """Call `function(*job)` for every job, with one process for each lane. Lanes may be the same queue.

    Yields each job with its result, and raises what a job raised.
    """
    finished: SimpleQueue[tuple[Job, bool, Any] | None] = SimpleQueue()
    processes = []
    try:
        for lane in lanes:
            with suppress(OSError):  # No process to be had: its jobs are done here, below.
                processes.append(process := _start())
                threading.Thread(target=_feed, args=(process, function, lane, finished), daemon=True).start()
        busy = len(processes)
        while busy:
            if cancelled():
                raise Interrupted
            with suppress(Empty):
                outcome = finished.get(timeout=0.05)
                if outcome is None:
                    busy -= 1
                elif outcome[1]:
                    yield outcome[0], outcome[2]
                else:
                    raise outcome[2]
    finally:
        for process in processes:
            process.kill()
            process.wait()
    for lane in lanes:
        yield from run_here(function, lane, cancelled)


def run_here(
    function: Callable[..., Any], jobs: deque[Job], cancelled: Cancelled
) -> Iterator[tuple[Job, Any]]:
    while jobs:
        if cancelled():
            raise Interrupted
        job = jobs.popleft()
        yield job, function(*job)


def _start() -> subprocess.Popen[bytes]:
    # The same packages as here; -P keeps whatever lies in the working folder from being imported.
    package_parent = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    paths = [*(path for path in sys.path if os.path.isabs(path)), package_parent]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    )


def _feed(
    process: subprocess.Popen[bytes],
    function: Callable[..., Any],
    lane: deque[Job],
    finished: SimpleQueue[Any],
) -> None:
    assert process.stdin and process.stdout
    try:
        with suppress(IndexError, OSError), process.stdin, process.stdout:
            while job := lane.popleft():
                try:
                    process.stdin.write(pickle.dumps((function, job)))
                    process.stdin.flush()
                    finished.put((job, *pickle.load(process.stdout)))
                except Exception:  # It died, or the job cannot be pickled. Someone else must do it.
                    lane.appendleft(job)
                    break
    finally:
        finished.put(None)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C, and stops us.
    if hasattr(os, "nice"):
        os.nice(5)  # Typing comes first.
    gc.set_threshold(100_000)  # Records hold no cycles, and collecting them costs a tenth of the time.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs: SimpleQueue[tuple[Callable[..., Any], Job]] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        function, job = jobs.get()
        try:
            answer = (True, function(*job))
        except Exception as error:
            answer = (False, error)
        answers.write(pickle.dumps(answer))
        answers.flush()


def _listen(jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)  # At once, in mid-job: the parent's lock is gone with it.
