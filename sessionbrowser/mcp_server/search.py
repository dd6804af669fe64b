"""`session_list` and `session_search`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.redaction import MARK, Redactor
from sessionbrowser.base.text import fold, one_line, plural, short_cost, short_count
from sessionbrowser.errors import NotFoundError, StoreError, UsageError
from sessionbrowser.mcp_server import answers
from sessionbrowser.mcp_server.answers import dotted, line, paragraphs
from sessionbrowser.mcp_server.toolset import Offset, ProjectPath, Toolset, tool
from sessionbrowser.model import Kind, Message, Session
from sessionbrowser.model.message import OPENERS
from sessionbrowser.model.redacted import redact_message
from sessionbrowser.model.search import Hit, Match
from sessionbrowser.model.tools.summary import describe_call

_CONTEXT_MESSAGES = 2
_CONTEXT_KINDS = (*OPENERS, Kind.REPLY, Kind.TOOL, Kind.SHELL)


class SearchTools(Toolset):
    @tool("List sessions")
    def session_list(
        self,
        project_path: ProjectPath = "",
        from_date: str = "",
        to_date: str = "",
        agent: Annotated[str, Field(description="Or a client")] = "",
        search: Annotated[str, Field(description="In titles")] = "",
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
        offset: Offset = 0,
        include_archived: bool = False,
        include_message_count: bool = True,
    ) -> str:
        """List past sessions, newest first."""
        who = {"client" if agent in self.library.clients else "agent": agent}
        filters = self.filters(project_path, from_date=from_date, to_date=to_date, **who)
        found, total = self.library.catalog.page(
            filters,
            search,
            archived=include_archived,
            subagents=bool(who.get("agent")),
            offset=offset,
            limit=limit,
        )
        with_subagents = any(session.has_subagent_costs for session in found)
        rows = [_row(session, include_message_count, with_subagents) for session in found]
        rows = rows[: len(answers.fitting(" | ".join(map(str, row.values())) + " |  |" for row in rows))]
        return paragraphs(
            f"{plural(total, 'session') if total else 'No sessions'} in {self.scope(project_path)}.",
            answers.table(list(rows[0]), (list(row.values()) for row in rows)) if rows else "",
            answers.rest("sessions", offset, len(rows), total),
        )

    @tool("Search sessions")
    def session_search(
        self,
        context: Context[Any, Any],
        query: Annotated[str, Field(description='words "a phrase" -word file:X tag:X date:2w')],
        session_id: str = "",
        case_sensitive: bool = False,
        limit: Annotated[int, Field(ge=1, le=50)] = 20,
        offset: Offset = 0,
        include_context: bool = True,
        include_tool_output: bool = True,
        project_path: ProjectPath = "",
    ) -> str:
        """Search past sessions, to learn whether and how a problem was solved before."""
        if not query.strip():
            raise UsageError("query is empty. Give the words to look for.")
        notes = " ".join(self.library.finder.query_notes(query))
        search = partial(
            self.library.search, query, case_sensitive=case_sensitive, tool_output=include_tool_output
        )
        if session_id:
            session = self.library.session(session_id)
            hits = search(session=session)
            return paragraphs(
                self._within(hits[0] if hits else Hit(session), offset, limit, include_context), notes
            )
        caller, filters = self.caller_id(context), self.filters(project_path)
        hits = search(filters, limit=offset + limit + 1, without=caller)[offset:]
        if not hits and not offset:
            elsewhere = self.library.finder.elsewhere(query, filters, case_sensitive=case_sensitive)
            everywhere = 'Pass project_path="*" for all projects.' * any("projects" in e for e in elsewhere)
            notes = " ".join(filter(None, (notes, *elsewhere, everywhere)))
        shown = answers.fitting(self._found(hit, include_context) for hit in hits[:limit])
        scope = self.scope(project_path) + ", leaving out this session" * bool(caller)
        more = f"More sessions match. For the next ones, pass offset={offset + len(shown)}."
        return paragraphs(
            f"{plural(len(shown), 'session') if shown else 'No matches'} in {scope}.",
            notes,
            *shown,
            more * (len(hits) > len(shown)),
            "These are excerpts. To read on, call session_read with session_id and turn." * bool(shown),
        )

    def _found(self, hit: Hit, with_context: bool) -> str:
        session = hit.session
        found = "\n".join(filter(None, self._excerpts(session, hit.matches, with_context)))
        # A correction is a word of the transcript, and may be part of a secret.
        corrected = [
            f'"{used}" for "{typed}"' for typed, used in hit.corrections.items() if used in fold(found)
        ]
        more = f"{plural(hit.more_matches, 'more match', 'more matches')}: pass this session_id."
        family = ", ".join(map(answers.reference, hit.family))
        lines = (
            f"## {answers.named(session)}",
            dotted(session.client, to_the_minute(session.updated), line(session.project or "")),
            f"Found {', '.join(corrected)}." * bool(corrected),
            f"missing: {line(', '.join(hit.missing))}" * bool(hit.missing),
            found,
            more * bool(hit.more_matches),
            f"Also in its family: {family}." * bool(family),
        )
        return "\n".join(filter(None, lines))

    def _within(self, hit: Hit, offset: int, limit: int, with_context: bool) -> str:
        shown = answers.fitting(self._excerpts(hit.session, hit.matches[offset:][:limit], with_context))
        count = plural(len(hit.matches), "match", "matches") if hit.matches else "No matches"
        return paragraphs(
            f"{count} in {answers.named(hit.session)}.",
            "\n".join(filter(None, shown)),
            answers.rest("matches", offset, len(shown), len(hit.matches)),
        )

    def _excerpts(self, session: Session, matches: Sequence[Match], with_context: bool) -> Iterator[str]:
        """One block for each match. No message is shown twice."""
        try:
            transcript = self.library.transcript(session)
            spoken = transcript.positions(_CONTEXT_KINDS) if with_context else []
            seen = {match.position for match in matches}

            def aside(positions: Sequence[int]) -> list[str]:
                fresh = [position for position in positions if position not in seen]
                seen.update(fresh)
                return [f"  - {_gist(message, session)}" for message in transcript.load(fresh)]

            for match in matches:
                if (at := match.position) is None:
                    yield f"- **title:** {line(match.snippet)}"
                    continue
                message, before, after = transcript[at], bisect_left(spoken, at), bisect_right(spoken, at)
                label = f"turn {match.turn}, {match.kind}{', rewound' * message.rewound}"
                earlier = aside(spoken[max(before - _CONTEXT_MESSAGES, 0) : before])
                later = aside(spoken[after : after + _CONTEXT_MESSAGES])
                yield "\n".join([*earlier, f"- **{label}:** {_snippet(match, message)}", *later])
        except (NotFoundError, StoreError, IndexError):
            yield "- The session changed during the search. Search again."


def _row(session: Session, with_count: bool, with_subagents: bool) -> dict[str, object]:
    tokens_in = tokens_out = None
    if tokens := session.tokens:
        cached = tokens.cache_read + tokens.cache_write
        tokens_in = f"{tokens.input:,}" + f" +{short_count(cached)} cached" * bool(cached)
        tokens_out = f"{tokens.output:,}"
        tokens_out += f" +{short_count(tokens.reasoning)} reasoning" * bool(tokens.reasoning)
    whole = short_cost(session.cost_with_subagents_usd, session.cost_estimated)
    return {
        "ID": answers.reference(session),
        "Title": line(session.title, 80) + " (archived)" * session.archived + " (hidden)" * session.hidden,
        "Agent": f"{session.agent} ({session.client})" if session.agent else session.client,
        "Model": ", ".join(session.models),
        **({"Messages": session.messages} if with_count else {}),
        "Created": to_the_minute(session.created),
        "Updated": to_the_minute(session.updated),
        "Tokens in": tokens_in,
        "Tokens out": tokens_out,
        "Cost": answers.cost(session),
        **({"With subagents": whole} if with_subagents else {}),
    }


def _gist(message: Message, session: Session) -> str:
    message = redact_message(message, Redactor())
    said = str(describe_call(message.tool, session.project)) if message.tool else message.text
    return f"{message.role}: {one_line(said, 140)}"


def _snippet(match: Match, message: Message) -> str:
    """The search's own snippet can hold half a secret, so it is cut again from the redacted message."""
    redactor = Redactor()
    message = redact_message(message, redactor)
    if not redactor.count:
        return line(match.snippet)
    text = message.text
    if message.tool and match.kind.startswith("tool"):
        text = message.tool.input_text() if match.kind == "tool_input" else message.output
    text = one_line(text)
    sought = (*(match.snippet[start:end] for start, end in match.spans), MARK)
    start = max(next((at for word in sought if (at := text.find(word)) >= 0), 0) - 50, 0)
    return "…" * bool(start) + one_line(text[start:], 200)
