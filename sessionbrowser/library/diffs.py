"""What a session changed, and how two sessions differ."""

from collections.abc import Callable, Iterator

from sessionbrowser.analysis.changes.comparison import compare
from sessionbrowser.analysis.changes.edits import Edits, edit_calls, net_changes, related_edits, single_edits
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Kind, Session, Transcript
from sessionbrowser.model.diffs.changes import Diff
from sessionbrowser.model.totals.comparison import Comparison
from sessionbrowser.model.transcript import check_turn, project_path


class Diffs:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def diff(self, session: str | Session, file: str | None, subagents: bool, turn: int | None) -> Diff:
        """`file` is a file or a folder: absolute, or relative to the project or the working folder."""
        return net_changes(*self._edits(session, file, subagents, turn), turn)

    def edits(self, session: str | Session, file: str | None, subagents: bool, turn: int | None) -> Diff:
        return single_edits(*self._edits(session, file, subagents, turn), turn)

    def secrets_in_files(self, session: str | Session, file: str | None = None) -> set[str]:
        """Those in the whole texts that it edited. A hunk may show one without the name that marks it."""
        redactor = Redactor()
        for edits in self._edits(session, file, False, None)[0]:
            for text in {text for _, edit in edits for text in (edit.before, edit.after) if text}:
                redactor.text(text)
        return set(redactor.found)

    def subagents_edited(self, session: str | Session) -> bool:
        """Whether `subagents=True` has any edits to add."""
        return any(
            own.session.files_changed for own, _ in self.live_subagents(self.catalog.transcript(session))
        )

    def compare(self, a: str | Session, b: str | Session) -> Comparison:
        return compare(self.catalog.transcript(a), self.catalog.transcript(b))

    def _edits(
        self, session: str | Session, file: str | None, subagents: bool, turn: int | None
    ) -> tuple[Iterator[Edits], Callable[[str], bool] | None]:
        transcript = self.catalog.transcript(session)
        if turn is not None:
            check_turn(turn, len(transcript.turns))
        project = transcript.session.project
        calls = edit_calls(transcript, list(self.live_subagents(transcript)) if subagents else ())
        wanted = self._path_test(file, project, {p for call in calls for p in call.paths}) if file else None
        return related_edits(calls, project, wanted), wanted

    def _path_test(self, typed: str, project: str | None, edited: set[str]) -> Callable[[str], bool]:
        def below(root: str) -> Callable[[str], bool]:
            if root == project_path(".", project):
                return lambda path: not path.startswith("/")
            return lambda path: path == root or path.startswith(root.rstrip("/") + "/")

        in_project = below(project_path(typed, project))
        if any(map(in_project, edited)):
            return in_project
        return below(project_path(str(self.workspace.environment.path(typed)), project))

    def live_subagents(
        self, transcript: Transcript, turn: int | None = None, seen: frozenset[str] = frozenset()
    ) -> Iterator[tuple[Transcript, int | None]]:
        """Its subagents at any depth, each with the turn that started it. Not rewound ones."""
        seen |= {transcript.session.key}
        children = self.catalog.subagents(transcript.session)
        calls = map(transcript.peek, transcript.positions([Kind.TOOL], rewound=True)) if children else ()
        # A subagent can be called again, so the call that counts is its first live one.
        latest_first = sorted(calls, key=lambda call: (call.rewound, call.turn), reverse=True)
        starts = {call.tool.child_id: call for call in latest_first if call.tool}
        for child in children:
            start = starts.get(child.id)
            if child.key in seen or (start and start.rewound):
                continue
            own = self.catalog.transcript(child)
            started = turn or (start.turn if start and len(seen) == 1 else None)
            yield own, started
            yield from self.live_subagents(own, started, seen)
