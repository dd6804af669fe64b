"""`session_blame`."""

from typing import Annotated

from pydantic import Field

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import plural
from sessionbrowser.mcp_server import answers
from sessionbrowser.mcp_server.answers import dotted, line, paragraphs
from sessionbrowser.mcp_server.toolset import Offset, Toolset, tool
from sessionbrowser.model.git.blame import Author, BlamedLine

_TURNS_WITH_REASONING = 5


class BlameTools(Toolset):
    @tool("Find who wrote a line")
    def session_blame(
        self,
        file: str,
        lines: Annotated[str, Field(description="e.g. 10,20")] = "",
        text_offset: Offset = 0,
    ) -> str:
        """The session and prompt behind a file's lines: why code is as it is."""
        blamed = self.library.blame(file, lines or None)
        turns = blamed.by_turn()
        in_full = len(turns) <= _TURNS_WITH_REASONING
        written = sum(map(len, turns))
        text = paragraphs(
            f"# Blame of {line(blamed.path)}",
            f"Sessions wrote {written:,} of {plural(len(blamed.lines), 'line')}. "
            "A person wrote any others, or it cannot be told who did.",
            blamed.note or "",
            *(self._turn(own[0].author, own, in_full) for own in turns if own[0].author),
            "" if in_full else "Ask for fewer lines to get the agent's reasoning too.",
        )
        return answers.paged(text, text_offset)

    def _turn(self, author: Author, lines: list[BlamedLine], in_full: bool) -> str:
        reasons = self.library.provenance.reasons(author)
        asker = reasons.asker
        commits = dict.fromkeys(each.commit[:12] if each.commit else "not committed" for each in lines)
        facts = {
            "Session": dotted(answers.named(author.session), author.session.client),
            "Turn": dotted(str(author.turn), to_the_minute(author.time)),
            "Commits": ", ".join(commits),
            "Subagent of": f"{answers.named(asker)}, turn {reasons.asker_turn}" if asker else None,
            "User's prompt": line(reasons.asker_prompt, 600 if in_full else 200),
            "Prompt": line(reasons.prompt, 600 if in_full else 200),
            "Reasoning": line(reasons.reasoning, 1_000) * in_full,
        }
        return f"## Lines {_ranges([each.number for each in lines])}\n{answers.fact_list(facts)}"


def _ranges(numbers: list[int]) -> str:
    """`3-5, 9`."""
    own = set(numbers)
    firsts, lasts = ([number for number in numbers if number + step not in own] for step in (-1, 1))
    return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
