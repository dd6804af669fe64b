"""`session_read`, `session_info` and `session_state`."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.base.text import clean, plural, short_duration
from sessionbrowser.errors import NotFoundError
from sessionbrowser.mcp_server import answers
from sessionbrowser.mcp_server.answers import dotted, line, paragraphs
from sessionbrowser.mcp_server.toolset import Offset, Toolset, TurnNumber, tool
from sessionbrowser.model import Kind, Message, Session, Todo, Transcript
from sessionbrowser.model.markdown import fenced
from sessionbrowser.model.message import ASIDES, OPENERS, count_todos
from sessionbrowser.model.redacted import redact_message
from sessionbrowser.model.state.views import render
from sessionbrowser.model.tools.summary import describe_call

_RESULT_CHARACTERS = 2_000
_MESSAGE_CHARACTERS = 8_000
_VIEWS = {"view": "full", "ver": "full", "resumen": "summary", "episodios": "episodes"}


class SessionTools(Toolset):
    @tool("Read a session")
    def session_read(
        self,
        session_id: str,
        message_type: Literal["user", "assistant", "tool", "all"] = "all",
        turn: TurnNumber = None,
        turns: Annotated[str, Field(description="A range: 5-9")] = "",
        offset: Offset = 0,
        limit: Annotated[int, Field(ge=1, le=200)] = 100,
        include_todos: bool = False,
        include_transcript: bool = True,
        include_tool_results: bool | None = None,
        include_thinking: bool = False,
        role_filter: Literal["user", "assistant", "tool", "all"] = "all",
        tool_filter: str = "",
        text_offset: Annotated[int | None, Field(ge=0)] = None,
    ) -> str:
        """Read a session's messages."""
        transcript = self.library.transcript(session_id)
        session = transcript.session
        sides = (role_filter, "tool") if role_filter == "assistant" else (role_filter,)
        kinds = [
            kind
            for kind in Kind
            if message_type in ("all", kind.role)
            and (role_filter == "all" or kind.role in sides)
            and kind not in ASIDES
            and (include_thinking or kind != Kind.THINKING)
        ]
        positions = (
            _positions(transcript, kinds, str(turn or turns), tool_filter) if include_transcript else []
        )
        if text_offset is not None and offset < len(positions):
            return paragraphs(*answers.page([_whole(transcript[positions[offset]])], text_offset))
        if include_tool_results is None:
            include_tool_results = kinds == [Kind.TOOL] or bool(tool_filter)
        shown = answers.fitting(
            _message(message, number, session, include_tool_results)
            for number, message in enumerate(transcript.load(positions[offset:][:limit]), offset)
        )
        has_folded_calls = shown and Kind.TOOL in kinds and session.tool_calls and not include_tool_results
        return paragraphs(
            f"# {answers.named(session)}",
            dotted(session.client, line(session.project or ""), plural(session.turns, "turn")),
            _todos(transcript.todos) if include_todos else "",
            *shown,
            "No message fits those filters." * (include_transcript and not positions),
            answers.rest("messages", offset, len(shown), len(positions)),
            "include_tool_results=true adds each call's input and result." * bool(has_folded_calls),
        )

    @tool("Describe a session", alias="session_inspect")
    def session_info(self, session_id: str, include_todos: bool = True, text_offset: Offset = 0) -> str:
        """A session's cost, tools, files and relatives."""
        info = self.library.info(session_id)
        session = info.session
        has_subagents = len(info.with_subagents.sessions) > len(info.own.sessions)
        facts = {
            "Client": dotted(
                session.client, session.version, "archived" * session.archived, "kept" * session.kept
            ),
            "Project": session.project,
            "Machine": session.machine,
            "Branch": session.branch_label,
            "Agent": session.agent,
            "Models": ", ".join(session.models),
            "Created": to_the_minute(session.created),
            "Updated": f"{to_the_minute(session.updated)} (after {short_duration(session.duration)})",
            "Messages": f"{session.messages:,} in {plural(session.turns, 'turn')}",
            "Tokens": answers.token_counts(session.tokens),
            "Cost": answers.cost(session),
            "Cost with subagents": answers.cost(info.with_subagents) * has_subagents,
            "Tools": answers.tool_counts(info.tools),
            "Files changed": ", ".join(session.files_changed),
            "Outcomes": "; ".join(map(str, info.outcomes)),
            "Commits": "; ".join(f"{c.commit.short} {c.commit.subject} ({c.how})" for c in info.git.commits),
            "Pull requests": " ".join(request.url for request in info.git.pull_requests),
            "Still in HEAD": info.git.share_in_head,
            "Tags": ", ".join(session.tags),
            "Tasks": ", ".join(link.task_id for link in info.links),
            "Shared at": session.share_url,
            f"{(session.relation or '').capitalize()} of": (
                answers.named(info.ancestors[0]) if info.ancestors else session.parent_id
            ),
        }
        children = "".join(f"\n- {child.relation}: {answers.named(child)}" for child in info.children)
        text = paragraphs(
            f"# {answers.named(session)}",
            answers.fact_list(facts),
            f"## Children{children}" * bool(children),
            _todos(info.todos) if include_todos and info.todos else "",
        )
        return answers.paged(text, text_offset)

    @tool("Working state", "changes")
    def session_state(
        self,
        context: Context[Any, Any],
        session_id: Annotated[str, Field(description="Default: this one")] = "",
        action: Literal[
            "view", "summary", "episodes", "clean", "ver", "resumen", "episodios", "limpiar"
        ] = "view",
        text_offset: Offset = 0,
    ) -> str:
        """A session's goal, decisions, todos and errors. clean removes old state files."""
        if action in ("clean", "limpiar"):
            removed = self.library.clean_state(self.library.environment.cwd)
            return f"Removed {plural(len(removed), 'state file')} not updated for 30 days."
        session, which = (self.library.session(session_id), "") if session_id else self._default(context)
        state = self.library.state(session)
        heading = f"# State of {answers.named(session)}{which}"
        return answers.paged(
            paragraphs(heading, render(state, _VIEWS.get(action, action)), *state.notes), text_offset
        )

    def _default(self, context: Context[Any, Any]) -> tuple[Session, str]:
        latest, caller = self.library.sessions(self.filters(""), limit=1), self.caller_id(context)
        if own := caller and self.library.catalog.with_id(caller):
            return own[0], ", the calling session"
        if latest:
            return latest[0], ", the project's latest session"
        raise NotFoundError(f"There is no session in {self.library.environment.cwd}. Give a session_id.")


def _positions(transcript: Transcript, kinds: Sequence[Kind], turns: str, tool_name: str) -> list[int]:
    positions = transcript.within(turns, transcript.positions(kinds))
    if not (wanted := tool_name.strip().lower()):
        return positions
    return [at for at in positions if (call := transcript.peek(at).tool) and wanted in call.name.lower()]


def _message(message: Message, number: int, session: Session, with_result: bool) -> str:
    def cut(text: str, limit: int) -> tuple[str, str]:
        how = f"For all of it, repeat the call with offset={number} and text_offset=0."
        return text[:limit], f"\n[Cut at {limit:,} of {len(text):,} characters. {how}]" * (len(text) > limit)

    message = redact_message(message, Redactor())
    if not (call := message.tool):
        speaker = message.role if message.kind in (Kind.PROMPT, Kind.REPLY) else message.kind.name.lower()
        text = "".join(cut(clean(message.text).strip(), _MESSAGE_CHARACTERS))
        if message.kind not in OPENERS:
            return f"**{speaker}:** {text}"
        heading = dotted(f"## Turn {message.turn}", to_the_minute(message.time), f"message_id {message.id}")
        return f"{heading}\n**{speaker}:** {text}"
    parts = [f"**tool {line(call.name)}:** {describe_call(call, session.project)}"]
    parts[0] += f" (session {call.child_id})" * bool(call.child_id)
    for text, language in ((_input(call.input), ""), (call.output or "", "result")) if with_result else ():
        if text:
            head, note = cut(clean(text), _RESULT_CHARACTERS)
            parts.append(fenced(head, language) + note)
    return "\n".join(parts)


def _input(value: object) -> str:
    return value if isinstance(value, str) else encode_json(value).decode() if value else ""


def _whole(message: Message) -> str:
    message = redact_message(message, Redactor())
    call = message.tool
    return clean(f"Input: {_input(call.input)}\nResult:\n{call.output or ''}" if call else message.text)


def _todos(todos: Sequence[Todo]) -> str:
    done, wanted = count_todos(todos)
    items = "".join(f"\n- [{todo.status}] {line(todo.text)}" for todo in todos)
    return f"## Todos ({done} of {wanted} done){items}" if todos else "No todos."
