"""The short conversation that a continuation opens with."""

from collections.abc import Callable

from sessionbrowser.analysis.forks.conversation import clip, prompt_positions
from sessionbrowser.analysis.forks.handover_sections import OPENING, bullets_in, sections
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import one_line
from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.state.working_state import WorkingState, standing
from sessionbrowser.repository.writer import Said

LAST_MESSAGES = 3
_MOST_CHARACTERS = 6_000  # Of the goal, and of each message.
_MOST_ITEMS = 60
_GOAL, _TODOS, _FILES, _UNANSWERED = "goal", "open_todos", "changed_files", "unanswered_request"
_LATEST = "latest_request"


def handover(
    transcript: Transcript,
    working: WorkingState,
    client_label: str,
    agent: str | None = None,
    *,
    redact: bool = False,
) -> list[Said]:
    """Where the work stands, answered by the earlier session's last messages in their own words."""
    hide = Redactor().text if redact else str
    session, replies = transcript.session, _last_replies(transcript, hide)
    opening = f"{OPENING}: “{session.title}” ({client_label}, {session.id})."
    if agent:
        opening += f" Carry on as the {agent} agent."
    parts = _state(transcript, working, hide)
    state = [f"<{name}>\n{text}\n</{name}>" for name, text in parts.items() if text]
    closing = ["Your last messages there follow."] if replies else []
    return [
        Said("user", "\n\n".join([opening, *state, *closing])),
        Said("assistant", "\n\n---\n\n".join(replies) or "[The earlier session has no reply.]"),
    ]


def _state(transcript: Transcript, working: WorkingState, hide: Callable[[str], str]) -> dict[str, str]:
    """The text of each section of the opening, by its tag. Empty ones are left out."""
    prompts = prompt_positions(transcript)
    first = hide(transcript[prompts[0]].text) if prompts else transcript.session.title
    earlier = sections(first)
    open_todos = [
        one_line(hide(todo.text), 500) + " (in progress)" * (todo.status == "in_progress")
        for todo in transcript.todos
        if todo.status not in ("completed", "cancelled")
    ]
    changed_files = [one_line(hide(path)) for path in transcript.session.files_changed]
    answers = transcript.positions([Kind.REPLY])
    is_unanswered = len(prompts) > 1 and prompts[-1] > max(answers, default=-1)
    unanswered = hide(transcript[prompts[-1]].text) if is_unanswered else ""
    todos = _bullets(open_todos) if transcript.todos else earlier.get(_TODOS, "")
    # The first prompt in full says more than its digest, unless the goal was stated elsewhere.
    stated, task = working.goal, working.task
    goal = stated.text if stated and (stated.turn, stated.source) != (1, "transcript") else ""
    latest = task.text if task else earlier.get(_LATEST, "")
    is_latest_unanswered = is_unanswered and task and task.turn == transcript.peek(prompts[-1]).turn
    episodes = working.episodes if len(working.episodes) > 1 else ()
    return {
        _GOAL: goal or earlier.get(_GOAL) or clip(first.strip(), _MOST_CHARACTERS),
        _LATEST: "" if is_latest_unanswered else latest,
        "episodes": _bullets([each.outline + f"\n  {each.summary}".rstrip() for each in episodes]),
        "decisions": _bullets([item.text for item in working.decisions]),
        "already_done": _bullets([str(outcome) for outcome in standing(working.outcomes)][-_MOST_ITEMS:]),
        _TODOS: todos,
        "also_pending": _bullets(
            [item.text for item in working.pending if item.text.rstrip("…") not in todos]
        ),
        "open_errors": _bullets([str(item) for item in working.errors]),
        _FILES: _bullets(sorted({*bullets_in(earlier, _FILES), *changed_files})),
        _UNANSWERED: clip(unanswered.strip(), _MOST_CHARACTERS),
    }


def _bullets(items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_ITEMS:,} more"] if len(items) > _MOST_ITEMS else []
    return "\n".join([*(f"- {item}" for item in items[:_MOST_ITEMS]), *more])


def _last_replies(transcript: Transcript, hide: Callable[[str], str]) -> list[str]:
    replies: list[str] = []
    for message in transcript.load(reversed(transcript.positions([Kind.REPLY]))):
        if text := hide(message.text).strip():
            replies.insert(0, clip(text, _MOST_CHARACTERS))
        if len(replies) == LAST_MESSAGES:
            break
    return replies
