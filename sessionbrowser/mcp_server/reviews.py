"""`session_diff`, `session_analytics` and `session_timeline`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import Field

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.redaction import MARK, Redactor
from sessionbrowser.base.text import plural, short_duration
from sessionbrowser.mcp_server import answers
from sessionbrowser.mcp_server.answers import line, paragraphs
from sessionbrowser.mcp_server.toolset import EVERYWHERE, Offset, ProjectPath, Toolset, TurnNumber, tool
from sessionbrowser.model.diffs.changes import FileChange, name_turns
from sessionbrowser.model.markdown import fenced
from sessionbrowser.model.totals.stats import Group

_MOST_GROUPS = 100
_SHORTEST_SECRET = 6  # A shorter one, such as `root`, is also a word of the code.


class ReviewTools(Toolset):
    @tool("Show a session's changes", alias="session_changes")
    def session_diff(
        self,
        session_id: str,
        message_id: str = "",
        turn: TurnNumber = None,
        file: str = "",
        other_session_id: str = "",
        text_offset: Offset = 0,
    ) -> str:
        """A session's file changes, or how two sessions differ."""
        if other_session_id:
            return answers.paged(self._comparison(session_id, other_session_id), text_offset)
        session = self.library.session(session_id)
        turn = self.turn_of(session, turn, message_id)
        changes = self.library.diff(session, file=file or None, turn=turn)
        secrets = self.library.diffs.secrets_in_files(session, file or None)
        text = paragraphs(
            f"# Changes in {f'turn {turn} of ' * bool(turn)}{answers.named(session)}",
            changes.summary if changes.files else "No file changes.",
            "\n".join(f"- {line(each.path)}: {_outline(each)}" for each in changes.files),
            f"Edited, but the same in the end: {line(', '.join(changes.unchanged))}"
            * bool(changes.unchanged),
            "Its subagents changed files too: session_info lists them."
            * self.library.diffs.subagents_edited(session),
            *(_patch(each, secrets) for each in changes.files),
        )
        return answers.paged(text, text_offset)

    def _comparison(self, a: str, b: str) -> str:
        found = self.library.compare(a, b)
        sides = []
        for letter, side in (("A", found.a), ("B", found.b)):
            sides.append(f"- {letter}: {answers.named(side.session)}")
            if side.parting:
                transcript = self.library.transcript(side.session)
                positions = range(side.parting.start, side.parting.end)
                # A turn's opening is already cut, perhaps inside a secret.
                prompt = next((at for at in positions if transcript.peek(at).role == "user"), positions[0])
                sides.append(f"  goes on with: {line(transcript[prompt].text, 120)}")
        files = [(file.path, _counts(file.a), _counts(file.b), file.verdict) for file in found.files]
        secrets = self.library.diffs.secrets_in_files(a) | self.library.diffs.secrets_in_files(b)
        differences = [_patch(file.difference, secrets) for file in found.files if file.difference]
        return paragraphs(
            f"# Comparison\n{found.summary}",
            "\n".join(sides),
            answers.table(("", "A", "B"), found.figures()),
            answers.table(("File", "A", "B", "Outcome"), files) if files else "Neither changed a file.",
            "## From A's result to B's" * bool(differences),
            *differences,
        )

    @tool("Count tokens and cost")
    def session_analytics(
        self,
        session_id: str = "",
        from_date: str = "",
        to_date: str = "",
        group_by: Literal["day", "week", "month", "model", "agent", "client", "project", "branch"] = "day",
        format: Literal["summary", "json"] = "summary",
        project_path: ProjectPath = "",
    ) -> str:
        """Totals of tokens, cost and tool use."""
        session = self.library.session(session_id) if session_id else None
        filters = self.filters(EVERYWHERE if session else project_path, from_date=from_date, to_date=to_date)
        stats = self.library.stats(filters, session=session, by=group_by)
        groups, note = _limited(stats.groups)
        if format == "json":
            value = stats.to_json() | {"groups": [group.to_json() for group in groups]}
            return encode_json(Redactor().value(value | {"note": note} if note else value)).decode()
        total, scope = stats.total, answers.named(session) if session else self.scope(project_path)
        if not total.sessions:
            return f"No sessions to count in {scope}."
        spans = (f"{name} {short_duration(time)}" for name, time in stats.durations._asdict().items() if time)
        facts = {
            "Tokens": answers.token_counts(total.tokens),
            "Cost": answers.cost(total) + " (~ is estimated from tokens)" * total.cost_estimated,
            "Unpriced models": ", ".join(total.unpriced_models),
            "Cache hit rate": f"{total.cache_hit_rate:.0%}" if total.cache_hit_rate is not None else "",
            "Duration": ", ".join(spans),
            "Tools": answers.tool_counts(stats.tools),
        }
        return paragraphs(
            f"{plural(len(total.sessions), 'session')} and {plural(total.requests, 'request')} in {scope}.",
            answers.fact_list(facts),
            _groups(group_by, groups),
            note,
            _groups("model", stats.breakdowns["model"]) * (group_by != "model"),
        )

    @tool("Report of work")
    def session_report(
        self,
        period: Annotated[str, Field(description="e.g. today, last-week, 2026-12")] = "",
        from_date: str = "",
        to_date: str = "",
        project_path: ProjectPath = "",
        text_offset: Offset = 0,
    ) -> str:
        """What was done in a period."""
        filters = self.filters(project_path, from_date=from_date, to_date=to_date)
        text = self.library.export_report(self.library.report(period, filters)).text()
        return answers.paged(f"{text}\nIn {self.scope(project_path)}.", text_offset)

    @tool("Show activity over time")
    def session_timeline(
        self,
        from_date: str = "",
        to_date: str = "",
        group_by: Literal["hour", "day", "week", "agent"] = "day",
        project_path: ProjectPath = "",
    ) -> str:
        """Sessions, tokens and cost over time."""
        filters = self.filters(project_path, from_date=from_date, to_date=to_date)
        groups, note = _limited(self.library.timeline(filters, by=group_by))
        heading = f"{'Activity' if groups else 'No activity'} in {self.scope(project_path)}."
        return paragraphs(heading, _groups(group_by, groups), note)


def _counts(file: FileChange | None) -> str:
    return f"+{file.added} -{file.removed}" if file else ""


def _outline(file: FileChange) -> str:
    return " ".join((f"{file.status}, {_counts(file)}, {name_turns(file.turns)}.", *file.notes))


def _patch(file: FileChange, secrets: Iterable[str]) -> str:
    patch = Redactor().text(file.patch)
    for part in {part.strip() for secret in secrets for part in secret.splitlines()}:
        if len(part) >= _SHORTEST_SECRET:
            patch = patch.replace(part, MARK)
    return fenced(patch, "diff")


def _limited(groups: Sequence[Group]) -> tuple[Sequence[Group], str]:
    if len(groups) <= _MOST_GROUPS:
        return groups, ""
    if groups[0].time is None:
        note = (
            f"Showing the largest {_MOST_GROUPS} of {len(groups):,}. For others, narrow the project or dates."
        )
        return groups[:_MOST_GROUPS], note
    how = f"For earlier ones, pass to_date={groups[-_MOST_GROUPS].key}."
    return groups[-_MOST_GROUPS:], f"Showing the latest {_MOST_GROUPS} of {len(groups):,}. {how}"


def _groups(name: str, groups: Sequence[Group]) -> str:
    rows = [
        (
            group.key or "(none)",
            len(group.sessions),
            group.tokens and f"{group.tokens.total:,}",
            answers.cost(group),
        )
        for group in groups
    ]
    return answers.table((name.capitalize(), "Sessions", "Tokens", "Cost"), rows) if rows else ""
