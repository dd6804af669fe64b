"""Which session a process has open, where its client does not say: the rule for every client."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sessionbrowser.errors import StoreError
from sessionbrowser.live.processes import Process
from sessionbrowser.model import Session
from sessionbrowser.model.session import folder_name
from sessionbrowser.repository.activity import CLOCK_SLACK, first_record
from sessionbrowser.repository.fields import as_object, as_time

_CONTINUE_WORDS = ("--continue", "-c", "--last", "--resume", "-r", "resume", "--resume=latest", "latest")
_STARTING_SECONDS = 60  # How long a client may take to begin a session by itself, with nobody typing.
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
            header = as_object(header.get("payload")) or header
            opened = as_time(header.get("startTime") or header.get("timestamp")) or opened
    return Candidate(session, opened)


def pair_up(
    processes: Sequence[Process], candidates: Sequence[Candidate], title_of: Callable[[Process], str]
) -> Iterator[Pair]:
    """For one client's processes in one folder, and that folder's sessions, the latest first."""
    free, newest_first = list(candidates), sorted(processes, key=lambda process: -process.started)
    for process in processes:
        if found := _is_titled(title_of(process), free):
            free.remove(found)
            newest_first.remove(process)
            yield Pair(process, found.session, is_certain=True)
    chosen: dict[Process, Candidate] = {}
    certain: set[Process] = set()
    for rule in (_has_open, _names, _began, _wrote_to, _continues):
        matched = {}
        for process in newest_first:
            if process not in chosen and (found := rule(process, free)):
                matched[process] = found
                free.remove(found)
        sessions = sorted(matched.values(), key=lambda each: each.opened)
        for process, found in reversed(matched.items()):
            chosen[process] = sessions.pop(0) if rule is _began else found  # In the order that both began.
            rivals = (other for other in newest_first if other is not process and other not in certain)
            if rule in (_has_open, _names) or not any(_is_rival(p, process, chosen[process]) for p in rivals):
                certain.add(process)
    used = {process: process.terminal_used or float("inf") for process in newest_first}
    for process in sorted(chosen, key=lambda process: -used[process]):
        if later := _went_on_to(process, chosen[process], free):
            free.remove(later)
            is_alone = sum(time >= later.session.updated for time in used.values()) == 1
            yield Pair(process, later.session, is_alone)
        else:
            yield Pair(process, chosen[process].session, process in certain)


def is_named(session: Session, process: Process) -> bool:
    words = (word.rpartition("=")[2] for word in process.arguments)
    return any(
        word in (session.id, session.path if session.path.endswith(".jsonl") else None)
        or (len(word) >= _SHORTEST_ID and session.id.startswith(word))
        for word in words
    )


def _is_titled(title: str, free: list[Candidate]) -> Candidate | None:
    """As in `OC | Fix the login`."""
    parts = title.split(" | ") if " | " in title else []
    found = [each for each in free if each.session.title in set(parts) - {folder_name(each.session.project)}]
    return found[0] if len(found) == 1 else None


def _has_open(process: Process, free: list[Candidate]) -> Candidate | None:
    logs = [each for each in free if each.session.path.endswith(".jsonl")]  # A database holds them all.
    files = process.files_at_first_look if logs else ()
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
    """A session that began just as one process did is not that of another which began long before."""
    if found.opened < process.started:
        return other.started < found.session.updated
    was_there = other.started <= found.opened
    at_its_start = found.opened < found.session.created and found.opened - other.started > _STARTING_SECONDS
    return was_there and not at_its_start
