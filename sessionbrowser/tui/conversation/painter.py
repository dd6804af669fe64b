"""How each kind of message reads, folded and unfolded."""

import re
import time
from dataclasses import dataclass, replace

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from sessionbrowser.base import dates
from sessionbrowser.base.text import clean, one_line, plural
from sessionbrowser.model import Kind, Message, Session, ToolCall
from sessionbrowser.model.message import OPENERS
from sessionbrowser.model.tools.failures import error_line
from sessionbrowser.model.tools.summary import CallSummary, describe_call
from sessionbrowser.tui.conversation.calls import call_body
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.markdown import markdown, plain
from sessionbrowser.tui.conversation.paragraph import Highlight, Paragraph, printable, shortened

_ASIDES = {
    Kind.THINKING: ("Thinking", "speaker-thinking"),
    Kind.COMPACTION: ("Context compacted", "warning"),
    Kind.NOTICE: ("System", "muted"),
    Kind.ERROR: ("Request failed", "error"),
    Kind.SKIPPED: ("Skipped", "warning"),
    Kind.UNKNOWN: ("Unknown block", "warning"),
}
_ROOM_FOR_HINTS = 60
_LINE_CHARACTERS = 80  # When judging whether a prompt is long, whatever the width.


def _when(moment: float | None) -> str:
    """With the year, unless it is this one."""
    try:
        then = time.localtime(moment or 0)
    except (OverflowError, OSError, ValueError):
        return ""
    year = "" if then.tm_year == time.localtime(dates.now()).tm_year else " %Y"
    return time.strftime(f"{then.tm_mday} %b{year} %H:%M", then) if moment else ""


@dataclass
class Painter:
    look: Look
    session: Session
    speaker: str
    prompt_lines: int = 12  # How much of a long prompt shows while it is folded.
    subagent_key: str = ""
    sought: Highlight | None = None

    def folds(self, message: Message) -> bool:
        if message.kind in OPENERS:
            return self._opening(message.text) is not None
        return message.kind is not Kind.REPLY

    def paint(self, message: Message, unfolded: bool, width: int) -> tuple[list[Paragraph], list[Paragraph]]:
        """Its heading and its body. A folded one is all heading."""
        look = self.look
        if message.kind in OPENERS:
            return self._prompt(message, unfolded, width)
        if message.kind is Kind.REPLY:
            return [], markdown(printable(message.text), look.text, look, width)
        if tool := message.tool:
            summary = describe_call(tool, self.session.project)
            line = self._call_line(message.kind, tool, summary, unfolded, width)
            body = (
                call_body(tool, summary, self.session.project, look, width - 2, self.sought)
                if unfolded
                else []
            )
        else:
            line = self._aside_line(message, unfolded, width)
            body = self._aside_body(message, width - 2) if unfolded else []
        rail = Segment(
            "│ ", look.colors.style("error" if tool and tool.failed else "border", on="background")
        )
        return [line], [paragraph.behind(rail) for paragraph in body]

    def paint_in_list(
        self, message: Message, unfolded: bool, width: int
    ) -> tuple[list[Paragraph], list[Paragraph]]:
        """Where no prompt shows the turn: after its turn, and if it failed, over its error line."""
        turn = Segment(f"turn {message.turn}".ljust(len(f"turn {self.session.turns} ")), self.look.muted)
        room = width - turn.cell_length
        heading, body = self.paint(message, unfolded, room)
        tool = message.tool
        if tool and tool.failed and not unfolded and (output := clean(tool.output or "").strip()):
            cause = error_line(output) or output  # Which then holds only the exit code.
            heading.append(Paragraph([Segment(shortened(f"  {one_line(cause)}", room), self.look.text)]))
        gap = Segment(" " * turn.cell_length, Style())
        first, *others = heading
        return [first.behind(turn, gap), *(p.behind(gap) for p in others)], [p.behind(gap) for p in body]

    def speaker_line(self, model: str | None, width: int) -> Paragraph:
        colors = self.look.colors
        name = Segment(self.speaker, colors.style(colors.client(self.session.client), bold=True))
        detail = one_line(model or "", 60) if len(self.session.models) > 1 else ""
        return _line([name], Segment(f"  {detail}", self.look.muted), [], width)

    def branch_line(self, messages: int, opening: str, unfolded: bool, width: int) -> Paragraph:
        look, count = self.look, f" · {plural(messages, 'message')}"
        label = Segment(f"{_arrow(unfolded)}Rewound ", look.warning)
        return _line(
            [label], Segment(one_line(opening, 200), look.muted), [Segment(count, look.muted)], width
        )

    def _prompt(
        self, message: Message, unfolded: bool, width: int
    ) -> tuple[list[Paragraph], list[Paragraph]]:
        look, text = self.look, message.text
        opening = None if unfolded else self._opening(text)
        shown = printable(text if opening is None else opening)
        body = prompt_body(shown, message.kind is Kind.TASK, look, width, indent=1)
        if opening is not None:
            hidden = text[len(opening) :].strip()
            more = plural(n + 1, "more line") if (n := hidden.count("\n")) else "the rest"
            body.append(Paragraph([Segment(f"▸ {more}", look.muted)]))
        name = "Task" if message.kind is Kind.TASK else "You"
        place = "rewound" if message.rewound else f"turn {message.turn}"
        facts = ["command" if message.kind is Kind.COMMAND else place, _when(message.time)]
        right = shortened(" · ".join(filter(None, facts)), width - len(name) - 4)
        heading = Paragraph(
            [Segment(name, look.user), Segment(right.rjust(width - len(name) - 2), look.muted)]
        )
        edge = Segment(" ", Style())
        card = [replace(p, fill=p.fill or look.card).behind(edge) for p in (heading, *body)]
        return card[:1], card[1:]

    def _opening(self, text: str) -> str | None:
        """The part of a prompt that shows while it is folded. None if all of it does."""
        most = self.prompt_lines * _LINE_CHARACTERS
        if len(text) <= 2 * most and text.count("\n") < 2 * self.prompt_lines:
            return None
        opening = "\n".join(text[:most].split("\n")[: self.prompt_lines])
        return (opening.rpartition(" ")[0] or opening) if len(opening) == most else opening

    def _call_line(
        self, kind: Kind, tool: ToolCall, summary: CallSummary, unfolded: bool, width: int
    ) -> Paragraph:
        look, verb, target = self.look, summary.verb, summary.target
        if kind is Kind.SHELL and not tool.edits:
            verb, target = (
                ("You ran", target)
                if verb == "Run"
                else ("Output", target or one_line(tool.output or "", 200))
            )
        label = Segment(f"{_arrow(unfolded)}{verb} ", look.error if tool.failed else look.tool)
        after = [Segment(f" +{summary.added}", look.added)] if summary.added else []
        after += [Segment(f" -{summary.removed}", look.removed)] if summary.removed else []
        if summary.outcome:
            after.append(Segment(f" · {summary.outcome}", look.error if tool.failed else look.muted))
        if tool.child_id and self.subagent_key and width >= _ROOM_FOR_HINTS:
            after += [
                Segment(" · press ", look.muted),
                Segment(self.subagent_key, look.colors.style("accent", bold=True)),
            ]
            after.append(Segment(" to open", look.muted))
        return _line([label], Segment(target, look.text if tool.edits else look.muted), after, width)

    def _aside_line(self, message: Message, unfolded: bool, width: int) -> Paragraph:
        look, (name, colour) = self.look, _ASIDES.get(message.kind, _ASIDES[Kind.UNKNOWN])
        label = Segment(f"{_arrow(unfolded)}{name} ", look.colors.style(colour))
        if message.kind is Kind.COMPACTION:
            rule = Segment("─" * (width - label.cell_length), look.faint)
            return _line([label], Segment("", look.faint), [rule], width)
        opening = "" if unfolded else message.text.lstrip()[:2_000]
        if message.kind is Kind.THINKING:  # It often opens with a title in bold.
            opening = re.sub(r"^\*\*(.+)\*\*\n", r"\1: ", opening).replace("**", "")
        gist = one_line(opening, 240)
        return _line([label], Segment(gist, look.thinking), [], width)

    def _aside_body(self, message: Message, width: int) -> list[Paragraph]:
        look, text = self.look, printable(message.text)
        if message.kind in (Kind.THINKING, Kind.COMPACTION):
            return markdown(text, look.thinking if message.kind is Kind.THINKING else look.text, look, width)
        return plain(text, look.text)


def prompt_body(text: str, is_task: bool, look: Look, width: int, indent: int) -> list[Paragraph]:
    """What people type and paste is seldom meant as Markdown, unless it shows that it is."""
    if is_task or re.search(r"(?m)^```|^##+ \S|\*\*\w.*\*\*", text[:4_000]):
        return markdown(text, look.bright, look, width - indent - 1)
    return [Paragraph([Segment(text, look.bright)], widest=width - 1)]


def _arrow(unfolded: bool) -> str:
    return "▾ " if unfolded else "▸ "


def _line(before: list[Segment], middle: Segment, after: list[Segment], width: int) -> Paragraph:
    """One row, in which the middle gives way so that the outcome can be read."""
    room = width - sum(cell_len(run.text) for run in (*before, *after))
    runs = [*before, Segment(shortened(middle.text, room), middle.style), *after]
    if not middle.text and after and after[0].text.startswith(" "):
        runs[len(before) + 1] = Segment(after[0].text[1:], after[0].style)
    return Paragraph(Segment.adjust_line_length(runs, width, pad=False))
