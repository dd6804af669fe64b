"""The tools that write something: fork, resume, export, tag and link."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from sessionbrowser.base.text import plural
from sessionbrowser.errors import SessionBrowserError, UsageError
from sessionbrowser.mcp_server import answers
from sessionbrowser.mcp_server.answers import line, paragraphs
from sessionbrowser.mcp_server.toolset import Offset, Toolset, TurnNumber, tool
from sessionbrowser.model.forks import Child
from sessionbrowser.model.markdown import code_span

ClientName = Annotated[str, Field(description="e.g. codex")]
Tags = Annotated[Sequence[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class ActionTools(Toolset):
    @tool("Fork a session", "adds", alias="session_branch")
    def session_fork(
        self,
        session_id: str,
        turn: Annotated[TurnNumber, Field(description="Last to keep")] = None,
        message_id: str = "",
        client: ClientName = "",
    ) -> str:
        """Copy a session's first turns into a new one. Starts nothing."""
        session = self.library.session(session_id)
        child = self.library.fork(session, at=self.turn_of(session, turn, message_id), to=client or None)
        return _made(child, f"It holds {plural(child.plan.turns, 'turn')} of {answers.named(session)}.")

    @tool("Continue a session", "adds")
    def session_resume(self, session_id: str, agent: str = "", client: ClientName = "") -> str:
        """Make a short new session from one's state. Starts nothing."""
        child = self.library.continue_session(session_id, to=client or None, agent=agent or None)
        return _made(child, f"It continues {answers.named(child.plan.source)}.")

    @tool("Export a session", "changes")
    def session_export(
        self,
        session_id: str,
        format: Literal["markdown", "json", "html"] = "markdown",
        include_todos: bool = True,
        include_transcript: bool = True,
        include_tool_output: bool = True,
        turns: Annotated[str, Field(description="e.g. 2-5")] = "",
        output_path: str = "",
        text_offset: Offset = 0,
    ) -> str:
        """Export a session, as text or to a file in this project."""
        export = self.library.export(
            session_id,
            format,
            turns=turns,
            todos=include_todos,
            transcript=include_transcript,
            tool_output=include_tool_output,
        )
        problem = ""
        if output_path:
            try:
                path = self.library.exports.save_export_in_project(export, output_path)
                return f"Wrote {path}. {export.redaction_note}"
            except SessionBrowserError as error:
                problem = f"Could not write the file: {error} Here is the text instead."
        return paragraphs(problem, *answers.page(export, text_offset))

    @tool("Tag a session", "changes")
    def session_tag(
        self, session_id: str = "", tags: Tags = (), remove: Tags = (), list: bool = False
    ) -> str:
        """Add, remove or list tags."""
        if not session_id:
            if tags or remove:
                raise UsageError("Give the session_id of the session to tag.")
            return f"Tags in use: {line(', '.join(self.library.tags())) or 'none'}"
        session = self.library.session(session_id)
        if tags or remove:
            [session] = self.library.notes.organise(session, add_tags=tags, remove_tags=remove)
        return f"Tags of session {answers.reference(session)}: {line(', '.join(session.tags)) or 'none'}"

    @tool("Link a task to a session", "changes")
    def session_link(
        self, task_id: str = "", session_id: str = "", unlink: bool = False, text_offset: Offset = 0
    ) -> str:
        """Link a task to a session. With one id or none, list links."""
        if task_id and session_id:
            if not unlink:
                link = self.library.link(task_id, session_id)
                return f"Linked task {link.task_id} to session {link.session_id}."
            removed = self.library.unlink(task_id, session_id)
            return (
                f"Unlinked task {task_id} from session {session_id}." if removed else "They were not linked."
            )
        if unlink:
            raise UsageError("To unlink, give both task_id and session_id.")
        problems: list[str] = []
        links = self.library.links(
            task=task_id or None, session=session_id or None, on_problem=problems.append
        )
        rows = [(link.task_id, link.session_id, link.created_at) for link in links]
        listed = answers.table(("Task", "Session", "Linked"), rows) if rows else "No links."
        return answers.paged(paragraphs(listed, *problems), text_offset)


def _made(child: Child, what: str) -> str:
    return paragraphs(
        f"Created {child.client} session {child.id}. {what}",
        "\n".join(f"- {line(str(note))}" for note in child.notes),
        f"The user can open it with {code_span(child.launch.command_line())}" if child.launch else "",
    )
