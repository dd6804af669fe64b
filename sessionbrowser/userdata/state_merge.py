"""Adding what someone else wrote in a state file to the state that we derived."""

from dataclasses import replace
from typing import Any

from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import fold, one_line
from sessionbrowser.model import Transcript
from sessionbrowser.model.state.working_state import Episode, Item, WorkingState
from sessionbrowser.model.transcript import project_path
from sessionbrowser.repository.fields import Json
from sessionbrowser.userdata.state_files import moment_of

_BLANK_EPISODE = "Inicio de sesión"  # The plugin opens every file with it.


def merge(state: WorkingState, theirs: Json, updated: float | None, transcript: Transcript) -> WorkingState:
    """A model wrote the file's lists, so any key may be missing or of another type."""

    def turn_at(moment: float | None, default: int) -> int:
        return default if moment is None else transcript.turn_during(moment)

    last = turn_at(updated, state.turns)
    listed = [entry for entry in theirs.get("episodes", ()) if isinstance(entry, dict)]
    starts = {str(entry.get("id")): turn_at(moment_of(entry.get("startedAt")), 1) for entry in listed}

    def items(key: str, name: str, detail: str = "") -> list[Item]:
        found = []
        for entry in theirs.get(key, ()):
            fields = entry if isinstance(entry, dict) else {name: entry}
            turn = turn_at(moment_of(fields.get("timestamp")), starts.get(str(fields.get("episode")), last))
            if text := _text(fields.get(name) or fields.get("text")):
                text = project_path(text, transcript.session.project) if name == "path" else text
                found.append(Item(text, turn, _text(fields.get(detail)), "file"))
        return found

    episodes = []
    for entry in listed:
        title, summary = _text(entry.get("title")) or _text(entry.get("topic")), _text(entry.get("summary"))
        if summary or title not in ("", _BLANK_EPISODE):
            started, ended = moment_of(entry.get("startedAt")), moment_of(entry.get("endedAt"))
            first = turn_at(started, 1)
            final = max(first, turn_at(ended, last))
            episodes.append(Episode(title or summary, summary, first, final, started, ended, source="file"))
    later = [each for each in state.episodes if not episodes or each.turn > last]
    goal = _text(theirs.get("currentObjective") or theirs.get("mainTopic"))
    task = _text(theirs.get("currentTask"))
    outdated = state.task is not None and state.task.turn > last
    return replace(
        state,
        goal=Item(goal, 1, source="file") if goal else state.goal,
        task=Item(task, last, source="file") if task and not outdated else state.task,
        episodes=(*sorted(episodes, key=lambda episode: episode.turn), *later),
        decisions=_distinct(*items("decisions", "text"), *state.decisions),
        pending=_distinct(*items("pendingTasks", "text"), *items("nextSteps", "text"), *state.pending),
        files=_distinct(*items("importantFiles", "path", "reason"), *state.files),
        errors=_distinct(*items("knownErrors", "error", "context"), *state.errors),
        risks=_distinct(*items("risks", "text", "mitigation"), *state.risks),
        conclusions=_distinct(*items("conclusions", "text"), *state.conclusions),
    )


def _text(value: Any) -> str:
    return one_line(Redactor().text(value), 600) if isinstance(value, str) else ""


def _distinct(*items: Item) -> tuple[Item, ...]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(fold(item.text), item)
    return tuple(first.values())
