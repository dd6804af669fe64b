"""Reading a session's edits, a few files at a time, and making diffs of them."""

import heapq
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sessionbrowser.analysis.changes.file_history import Step, Trail, trace
from sessionbrowser.analysis.changes.net_change import Composition
from sessionbrowser.model import FileEdit, Transcript
from sessionbrowser.model.diffs.changes import Diff, FileChange, Origin
from sessionbrowser.model.transcript import project_path

PathTest = Callable[[str], bool]
Edits = Iterable[tuple[Origin, FileEdit]]


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call that changed files. Its content is not loaded yet."""

    transcript: Transcript
    origin: Origin
    paths: Sequence[str]


def edit_calls(transcript: Transcript, subagents: Sequence[tuple[Transcript, int | None]] = ()) -> list[Call]:
    """In the order made. Each subagent comes with the turn that started it, if that is known."""
    project = transcript.session.project

    def timed(own: Transcript, turn: int | None) -> Iterator[tuple[float, Call]]:
        subagent = None if own is transcript else own.session
        time = own.session.created
        for position, paths in own.edited_paths().items():
            message = own.peek(position)
            time = message.time or time
            number = (turn or transcript.turn_during(time)) if subagent else message.turn
            paths = [_rebase(path, own, project) for path in paths]
            yield time, Call(own, Origin(0, number, position, subagent), paths)

    streams = [timed(own, turn) for own, turn in [(transcript, None), *subagents]]
    merged = heapq.merge(*streams, key=lambda pair: pair[0])
    return [replace(call, origin=replace(call.origin, sequence=n)) for n, (_, call) in enumerate(merged)]


def related_edits(calls: Sequence[Call], project: str | None, wanted: PathTest | None) -> Iterator[Edits]:
    """The edits, in groups that no rename leads out of, so that each can be composed and forgotten."""
    leaders: dict[str, str] = {}

    def leader(path: str) -> str:
        while (above := leaders.setdefault(path, path)) != path:
            leaders[path], path = leaders[above], above
        return path

    for call in calls:
        for path in call.paths:
            leaders[leader(path)] = leader(call.paths[0])
    groups: dict[str, list[Call]] = {}
    for call in calls:
        groups.setdefault(leader(call.paths[0]), []).append(call)
    for group in groups.values():
        if wanted is None or any(wanted(path) for call in group for path in call.paths):
            yield _load(group, project)


def _load(calls: Sequence[Call], project: str | None) -> Edits:
    makers: dict[tuple[str, int], Transcript] = {}
    shared = any(call.origin.subagent for call in calls)
    for transcript, run in groupby(calls, lambda call: call.transcript):
        own = list(run)
        for call, message in zip(own, transcript.load(call.origin.position for call in own), strict=True):
            if (tool := message.tool) is None:
                continue
            # A subagent may start from a copy of its parent's history, edits and all.
            if shared and makers.setdefault((tool.id, hash(tool.input_text())), transcript) is not transcript:
                continue
            for edit in tool.edits:
                moved_to = edit.moved_to and _rebase(edit.moved_to, transcript, project)
                path = _rebase(edit.path, transcript, project)
                yield call.origin, replace(edit, path=path, moved_to=None if moved_to == path else moved_to)


def _rebase(path: str, transcript: Transcript, project: str | None) -> str:
    """A subagent may work in another folder than the session that started it."""
    own = transcript.session.project
    path = project_path(path, own)
    if own and own != project and path[1:2] != ":":
        return project_path(posixpath.join(own, path), project)
    return path


def net_changes(
    groups: Iterable[Edits],
    wanted: PathTest | None = None,
    turn: int | None = None,
    keep_results: bool = False,
) -> Diff:
    files: list[FileChange] = []
    touched: set[str] = set()
    for edits in groups:
        compositions: dict[Trail, Composition] = {}
        for step in trace(edits):
            if turn in (None, step.origin.turn):
                if step.file not in compositions:
                    compositions[step.file] = Composition(step)
                compositions[step.file].add(step)
                touched.update(_paths(step))
        for composition in compositions.values():
            if _any_wanted(composition.paths, wanted) and (change := composition.finish(keep_results)):
                files.append(change)
    # git must meet the deletion of a path before whatever takes its place.
    files.sort(key=lambda file: (file.path, file.status != "deleted"))
    unchanged = touched.difference(*((file.path, file.old_path) for file in files))
    return Diff(files, sorted(filter(wanted, unchanged)))


def single_edits(groups: Iterable[Edits], wanted: PathTest | None = None, turn: int | None = None) -> Diff:
    """One change for each file that each tool call changed."""
    files: list[FileChange] = []
    for edits in groups:
        for _, same in groupby(trace(edits), lambda step: (step.origin, step.file)):
            steps = list(same)
            composition = Composition(steps[0])
            if turn in (None, steps[0].origin.turn) and _any_wanted(_paths(steps[0]), wanted):
                for step in steps:
                    composition.add(step)
                if change := composition.finish():
                    files.append(change)
    return Diff(sorted(files, key=lambda file: (file.origins[0], file.status != "deleted", file.path)))


def _paths(step: Step) -> tuple[str, str]:
    return step.edit.path, step.edit.moved_to or step.edit.path


def _any_wanted(paths: Iterable[str], wanted: PathTest | None) -> bool:
    return wanted is None or any(map(wanted, paths))
