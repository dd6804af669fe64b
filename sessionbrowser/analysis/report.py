"""Putting a report together from sessions' transcripts, working states and usage."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from sessionbrowser.analysis.cost.totals import Ledger
from sessionbrowser.base.text import one_line
from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.state.working_state import WorkingState, standing
from sessionbrowser.model.totals.report import (
    PAUSE_MINUTES,
    BranchReport,
    ProjectReport,
    Report,
    Span,
    Work,
    seconds_in,
)
from sessionbrowser.model.totals.stats import Group, Switch

_SUMMARY_CHARACTERS = 160
_BARE_CHARACTERS = 12
_SPOKEN = [kind for kind in Kind if kind not in ASIDES]


def branches_of_turns(
    transcript: Transcript, switches: Sequence[Switch], counted: Sequence[str | None]
) -> dict[int, str | None]:
    """The one on which each turn ended. It is always one of those that the session is `counted` under."""
    names = [switches[0].old if switches else transcript.session.branch, *(each.new for each in switches)]
    names = [name if name in counted else counted[0] for name in names]
    times, spoken = [each.time for each in switches], map(transcript.peek, transcript.positions(_SPOKEN))
    return {each.turn: names[bisect_right(times, each.time or 0)] for each in spoken}


def work_in(
    transcript: Transcript,
    state: WorkingState,
    branches: Mapping[int, str | None],
    since: float | None,
    until: float | None,
    inherited: int = 0,
) -> list[Work]:
    """For each branch. The first `inherited` turns are the work of the session that it was forked from."""
    session, start, end = transcript.session, since or 0.0, math.inf if until is None else until
    messages = {at: transcript.peek(at) for at in transcript.positions(_SPOKEN)}
    messages = {at: each for at, each in messages.items() if not inherited or each.turn > inherited}
    within = {at: each for at, each in messages.items() if start <= (each.time or session.created) <= end}
    moments = sorted((each.time, each.turn) for each in within.values() if each.time)
    turns = sorted({each.turn for each in within.values()})
    outcomes = [each for each in state.outcomes if each.turn > inherited and each.kind]
    outcomes = [each for each in outcomes if each.time and start <= each.time <= end]
    left = [
        each for each in (*state.errors, *state.pending) if inherited < each.turn <= max(turns, default=0)
    ]
    edited = {at: paths for at, paths in transcript.edited_paths().items() if at in within}

    def on(branch: str | None, own: set[int]) -> Work:
        episodes = [each for each in state.episodes if any(each.turn <= n <= each.last_turn for n in own)]
        steps = ((before, after) for (before, _), (after, turn) in pairwise(moments) if turn in own)
        return Work(
            session,
            branch,
            _spans(steps) or [(time, time) for time, turn in moments if turn in own][:1],
            summary=next((_first_sentence(e.summary) for e in episodes[-1:] if e.last_turn in own), ""),
            topics=[] if len(state.episodes) == 1 else [each.title for each in episodes],
            files=sorted({path for at, paths in edited.items() if within[at].turn in own for path in paths}),
            outcomes=[each for each in outcomes if each.turn in own],
            # What an earlier period left open goes with this one's first turn.
            open=[each for each in left if max(each.turn, turns[0]) in own],
        )

    by_branch = defaultdict(set)
    for turn in range(turns[0], turns[-1] + 1) if turns else ():
        by_branch[branches.get(turn, branches[turns[0]])].add(turn)
    return [on(branch, own) for branch, own in by_branch.items()]


def _first_sentence(text: str) -> str:
    """With the next one too, after a bare "Done." or "Fixed:"."""
    ends = (each.start() for each in re.finditer(r"(?<=[.!?。]) |(?<=\w\w): ", text))
    end = next((at for at in ends if at > _BARE_CHARACTERS), None)
    return one_line(text[:end], _SUMMARY_CHARACTERS)


def _spans(steps: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for before, after in steps:
        if after - before <= PAUSE_MINUTES * 60:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == before else before, after))
    return spans


def assemble(
    ledger: Ledger, since: float | None, until: float | None, work: Mapping[str, Sequence[Work]]
) -> Report:
    """Its figures are those of `stats`, as they come from the same ledger. `work` is by session key."""
    total, projects = ledger.total(), []

    def work_by(group: Group) -> list[Work]:
        return [part for session in group.sessions for part in work.get(session.key, ())]

    for project in ledger.grouped("project"):
        branches = [_branch(each, work_by(each)) for each in ledger.only(project.sessions).grouped("branch")]
        branches.sort(key=lambda each: -each.active_s)
        projects.append(ProjectReport(project, _active(work_by(project)), branches))
    projects.sort(key=lambda each: -each.active_s)
    return Report(since, until, total, _active(work_by(total)), projects)


def _branch(total: Group, work: Sequence[Work]) -> BranchReport:
    work = [each for each in work if each.branch == total.key]
    told = _with_subagents_folded(work)
    # A fork repeats what its original did.
    outcomes = {(outcome.text, outcome.time): outcome for each in told for outcome in each.outcomes}
    left = {item.text: item for each in told for item in each.open}
    in_order = sorted(outcomes.values(), key=lambda outcome: outcome.time or 0)
    return BranchReport(total, _active(work), told, standing(in_order), list(left.values()))


def _with_subagents_folded(work: Sequence[Work]) -> list[Work]:
    by_key = {each.session.key: each for each in work}
    key_of = {f"{each.session.client}:{each.session.id}": each.session.key for each in work}
    subagents = (each.session for each in work if each.session.relation == "subagent")
    for session in sorted(subagents, key=lambda session: -session.created):  # The innermost first.
        above = key_of.get(session.parent_key or "", "")
        if above != session.key and (parent := by_key.get(above)):
            part = by_key.pop(session.key)
            by_key[above] = replace(
                parent,
                active=[*parent.active, *part.active],
                files=sorted({*parent.files, *part.files}),
                outcomes=[*parent.outcomes, *part.outcomes],
            )
    # A subagent without its parent, such as a client's warm-up, is worth a line only if it changed files.
    told = [
        each
        for each in by_key.values()
        if not each.session.throwaway and (each.session.relation != "subagent" or each.files or each.outcomes)
    ]
    return sorted(told, key=lambda each: min(each.active, default=(each.session.created, 0)))


def _active(work: Iterable[Work]) -> int:
    return seconds_in([span for each in work for span in each.active])
