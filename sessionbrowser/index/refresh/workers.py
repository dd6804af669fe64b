"""Running indexing jobs in other processes.

multiprocessing would fork a program that has threads, or import the caller's `__main__` again, and
neither is safe inside the browser or someone's script. A worker here is a fresh interpreter that
reads jobs from a pipe, and it ends when the pipe closes, even if its parent was killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from sessionbrowser.index.db.database import Cancelled, Interrupted

Job = tuple[Any, ...]
Worker = subprocess.Popen[bytes]


def drawn_from(jobs: deque[Job]) -> Iterator[Job]:
    """A lane that shares these jobs with others."""
    with suppress(IndexError):
        while True:
            yield jobs.popleft()


def run_lanes(
    function: Callable[..., Any], lanes: Sequence[Iterable[Job]], cancelled: Cancelled
) -> Iterator[tuple[Job, Any]]:
    """Call `function(*job)` for every job, with one process for each lane that has any.

    Yields each job with its result, and raises what a job raised.
    """
    finished: SimpleQueue[tuple[Job, bool, Any] | None] = SimpleQueue()
    processes = []
    left: list[Iterator[Job]] = []  # For want of a process, these are done here, below.
    try:
        for lane in map(iter, lanes):
            if (first := next(lane, None)) is None:
                continue
            jobs = chain([first], lane)
            try:
                processes.append(process := _start())
            except OSError:
                left.append(jobs)
                continue
            threading.Thread(
                target=_feed, args=(process, function, jobs, finished, left), daemon=True
            ).start()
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
        _stop(processes)
    yield from run_here(function, chain(*left), cancelled)


def run_here(
    function: Callable[..., Any], jobs: Iterable[Job], cancelled: Cancelled
) -> Iterator[tuple[Job, Any]]:
    for job in jobs:
        if cancelled():
            raise Interrupted
        yield job, function(*job)


def _stop(processes: Sequence[Worker]) -> None:
    for process in processes:
        process.kill()
    for process in processes:
        with suppress(OSError), process:  # Closes its pipes, and waits.
            pass


def _start() -> Worker:
    # The same packages as here; -P keeps whatever lies in the working folder from being imported.
    package_parent = str(Path(__file__).parents[3])
    paths = [*(path for path in sys.path if os.path.isabs(path)), package_parent]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    )


def _feed(
    process: Worker,
    function: Callable[..., Any],
    lane: Iterator[Job],
    finished: SimpleQueue[Any],
    left: list[Iterator[Job]],
) -> None:
    assert process.stdin and process.stdout
    try:
        for job in lane:
            try:
                process.stdin.write(pickle.dumps((function, job)))
                process.stdin.flush()
                finished.put((job, *pickle.load(process.stdout)))
            except Exception:  # It died, or the job cannot be pickled. Someone else must do it.
                left.append(chain([job], lane))
                break
    finally:
        finished.put(None)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C, and stops us.
    if hasattr(os, "nice"):
        os.nice(5)  # Typing comes first.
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
