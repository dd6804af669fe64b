"""Putting a report together from sessions' transcripts, working states and usage."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Kind, Session, Tokens, Transcript
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.state.working_state import WorkingState, standing
from sessionbrowser.model.totals.report import BranchReport, ProjectReport, Report, Span, Work, seconds_in
from sessionbrowser.model.totals.stats import Group, Stats

T = TypeVar("T")
Entry = tuple[Group, Work]  # One session's usage, and its work.

PAUSE_SECONDS = 15 * 60  # A longer gap between two messages is not active time.
_SUMMARY_CHARACTERS = 160
_BARE_CHARACTERS = 12
_SPOKEN = [kind for kind in Kind if kind not in ASIDES]


def work_in(
    transcript: Transcript, state: WorkingState, since: float | None, until: float | None, inherited: int = 0
) -> Work:
    """The first `inherited` turns are the work of the session that it was forked from."""
    session, end = transcript.session, math.inf if until is None else until
    start = since or 0.0
    messages = {at: transcript.peek(at) for at in transcript.positions(_SPOKEN)}
    messages = {at: each for at, each in messages.items() if not inherited or each.turn > inherited}
    within = {at: each for at, each in messages.items() if start <= (each.time or session.created) <= end}
    turns = {each.turn for each in within.values()}
    first, last = min(turns, default=0), max(turns, default=0)
    times = sorted(each.time for each in within.values() if each.time)
    episodes = [each for each in state.episodes if each.turn <= last and each.last_turn >= first]
    outcomes = [each for each in state.outcomes if each.turn > inherited]
    is_all_of_it = len(state.episodes) == 1
    return Work(
        session,
        _spans(times) or [(moment, moment) for moment in times[:1]],
        summary=next((_first_sentence(each.summary) for each in episodes[-1:] if each.last_turn <= last), ""),
        topics=[] if is_all_of_it else [each.title for each in episodes],
        files=sorted({p for at, paths in transcript.edited_paths().items() if at in within for p in paths}),
        outcomes=[each for each in outcomes if each.kind and each.time and start <= each.time <= end],
        open=[each for each in (*state.errors, *state.pending) if inherited < each.turn <= last],
    )


def _first_sentence(text: str) -> str:
    """With the next one too, after a bare "Done." or "Fixed:"."""
    ends = (each.start() for each in re.finditer(r"(?<=[.!?。]) |(?<=\w\w): ", text))
    end = next((at for at in ends if at > _BARE_CHARACTERS), None)
    return one_line(text[:end], _SUMMARY_CHARACTERS)


def _spans(times: Sequence[float]) -> list[Span]:
    spans: list[Span] = []
    for before, after in pairwise(times):
        if after - before <= PAUSE_SECONDS:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == before else before, after))
    return spans


def assemble(stats: Stats, work_of: Callable[[Session], Work]) -> Report:
    """`stats` is grouped by session. Every figure is a sum of its groups, so the totals are its own."""
    entries = [(group, work_of(group.sessions[0])) for group in stats.groups]
    projects = [
        ProjectReport(_summed(name, own), _active(own), _branches(own))
        for name, own in _split(entries, lambda session: session.project_root)
    ]
    projects.sort(key=lambda each: -each.active_s)
    return Report(stats.since, stats.until, stats.total, _active(entries), projects)


def _branches(entries: Sequence[Entry]) -> list[BranchReport]:
    branches = []
    for name, own in _split(entries, lambda session: session.branch):
        work = _with_subagents_folded([each for _, each in own])
        # A fork repeats what its original did.
        outcomes = _distinct((o for each in work for o in each.outcomes), lambda o: (o.text, o.time))
        left = _distinct((item for each in work for item in each.open), lambda item: item.text)
        outcomes.sort(key=lambda outcome: outcome.time or 0)
        branches.append(BranchReport(_summed(name, own), _active(own), work, standing(outcomes), left))
    return sorted(branches, key=lambda each: -each.active_s)


def _with_subagents_folded(work: Sequence[Work]) -> list[Work]:
    by_id = {(each.session.client, each.session.id): each for each in work}
    subagents = (each.session for each in work if each.session.relation == "subagent")
    for session in sorted(subagents, key=lambda session: -session.created):  # The innermost first.
        own, above = (session.client, session.id), (session.client, session.parent_id or "")
        if above in by_id and (part := by_id.pop(own, None)) and (parent := by_id.get(above)):
            by_id[above] = replace(
                parent,
                active=[*parent.active, *part.active],
                files=sorted({*parent.files, *part.files}),
                outcomes=[*parent.outcomes, *part.outcomes],
            )
    # A subagent without its parent, such as a client's warm-up, is worth a line only if it changed files.
    told = (
        each for each in by_id.values() if each.session.relation != "subagent" or each.files or each.outcomes
    )
    told = (each for each in told if not each.session.throwaway)
    return sorted(told, key=lambda each: min(each.active, default=(each.session.created, 0)))


def _split(
    entries: Sequence[Entry], key: Callable[[Session], str | None]
) -> Iterable[tuple[str | None, list[Entry]]]:
    parts = defaultdict(list)
    for entry in entries:
        parts[key(entry[1].session)].append(entry)
    return parts.items()


def _distinct(items: Iterable[T], key: Callable[[T], object]) -> list[T]:
    return list({key(item): item for item in items}.values())


def _active(entries: Sequence[Entry]) -> int:
    return seconds_in([span for _, work in entries for span in work.active])


def _summed(key: str | None, entries: Sequence[Entry]) -> Group:
    groups = [group for group, _ in entries]
    # As in `stats`, a session that spent nothing does not turn the others' unknown into 0.
    spent = [group for group in groups if group.requests]
    counted = spent or groups * all(group.tokens for group in groups)
    costs = [group.cost_usd for group in counted if group.cost_usd is not None]
    return Group(
        key,
        [session for group in groups for session in group.sessions],
        sum(group.requests for group in groups),
        sum((group.tokens or Tokens() for group in counted), Tokens()) if counted else None,
        round(sum(costs), 10) if costs else None,
        any(group.cost_estimated for group in groups),
        sorted({model for group in groups for model in group.unpriced_models}),
    )
