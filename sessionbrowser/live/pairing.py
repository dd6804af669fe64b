"""Which session a process has open, where its client does not say: the rule for every client."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sessionbrowser.errors import StoreError
from sessionbrowser.live.processes import Process
from sessionbrowser.model import Session
from sessionbrowser.repository.activity import CLOCK_SLACK, first_record
from sessionbrowser.repository.fields import as_time

_CONTINUE_WORDS = ("--continue", "-c", "--last", "--resume", "-r", "resume", "--resume=latest", "latest")
_STARTING_SECONDS = 60  # A prompt on the command line can start a session with nobody typing.
_SHORTEST_ID = 8


class Candidate(NamedTuple):
    session: Session
    opened: float  # Some clients date a session from their own start, before its first prompt.


class Pair(NamedTuple):
    process: Process
    session: Session
    is_certain: bool  # False if it may as well be another of the processes that has this session.


def candidate(session: Session) -> Candidate:
    opened = session.created
    if session.path.endswith(".jsonl"):
        with suppress(OSError, StoreError):
            header = first_record(session.path)
            opened = as_time(header.get("startTime") or header.get("timestamp")) or opened
    return Candidate(session, opened)


def pair_up(processes: Sequence[Process], candidates: Sequence[Candidate]) -> Iterator[Pair]:
    """For one client's processes in one folder, and that folder's sessions, the latest first."""
    free, newest_first = list(candidates), sorted(processes, key=lambda process: -process.started)
    chosen: dict[Process, Candidate] = {}
    certain = set()
    for rule in (_has_open, _names, _began, _wrote_to, _continues):
        for process in newest_first:
            if process not in chosen and (found := rule(process, free)):
                chosen[process] = found
                free.remove(found)
                rivals = [other for other in processes if other is not process and other not in certain]
                if rule in (_has_open, _names) or not any(_is_rival(p, process, found) for p in rivals):
                    certain.add(process)
    for process, found in chosen.items():
        if later := _went_on_to(process, found, free):
            free.remove(later)
        is_certain = process in certain and not (later and len(processes) > 1)
        yield Pair(process, (later or found).session, is_certain)


def is_named(session: Session, process: Process) -> bool:
    words = (word.rpartition("=")[2] for word in process.arguments)
    return any(
        word in (session.id, session.path if session.path.endswith(".jsonl") else None)
        or (len(word) >= _SHORTEST_ID and session.id.startswith(word))
        for word in words
    )


def _has_open(process: Process, free: list[Candidate]) -> Candidate | None:
    logs = [each for each in free if each.session.path.endswith(".jsonl")]  # A database holds them all.
    files = process.open_files() if logs else ()
    return next((each for each in logs if files and os.path.realpath(each.session.path) in files), None)


def _names(process: Process, free: list[Candidate]) -> Candidate | None:
    if any(word in ("fork", "--fork", "--fork-session") for word in process.arguments):
        return None
    return next((each for each in free if is_named(each.session, process)), None)


def _began(process: Process, free: list[Candidate]) -> Candidate | None:
    """The first that began after it did, and while its terminal was in use."""
    latest = max(process.started + _STARTING_SECONDS, process.terminal_used or float("inf"))
    born = [each for each in free if process.started <= each.opened + 1 and each.opened <= latest]
    # Some clients give times only to the second, so one from just before will do if there is no other.
    return min(born, key=lambda each: (each.opened < process.started, each.opened), default=None)


def _wrote_to(process: Process, free: list[Candidate]) -> Candidate | None:
    """By its messages, not by its file: a client that starts may add a summary to an old one."""
    used = max(process.started + _STARTING_SECONDS, process.terminal_used or float("inf"))
    return next((each for each in free if each.opened < process.started < each.session.updated <= used), None)


def _continues(process: Process, free: list[Candidate]) -> Candidate | None:
    for word, following in zip(process.arguments, [*process.arguments[1:], "-"], strict=False):
        if word in _CONTINUE_WORDS and following.startswith("-"):
            return next((each for each in free if each.opened < process.started), None)
    return None


def _went_on_to(process: Process, first: Candidate, free: list[Candidate]) -> Candidate | None:
    """After `/new` or `/resume`. One that was written to while this terminal lay still is another's."""
    left, used = max(first.session.updated, process.started), process.terminal_used or float("inf")
    for each in free:
        overlaps = process.started < each.opened < left - CLOCK_SLACK
        if left < each.session.updated <= used and not overlaps:
            return each
    return None


def _is_rival(other: Process, process: Process, found: Candidate) -> bool:
    """A session that began just as one process did is not that of another which began earlier."""
    if found.opened < process.started:
        return other.started < found.session.updated
    was_there = other.started <= found.opened
    at_its_start = found.opened < found.session.created and process.started - other.started > CLOCK_SLACK
    return was_there and not at_its_start
