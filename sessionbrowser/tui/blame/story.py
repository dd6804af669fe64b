"""Why a line was written: the prompt and the reasoning, drawn as the transcript draws them."""

from dataclasses import dataclass

from rich.segment import Segment

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line
from sessionbrowser.model.git.blame import Author, Reasons
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.markdown import markdown
from sessionbrowser.tui.conversation.painter import prompt_body
from sessionbrowser.tui.conversation.paragraph import Page, Paragraph, printable
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks

NOBODY = "A person wrote this line, or it cannot be told who did."
_LONGEST_REASON = 4_000
_INDENT = 6  # Cells, for the speaker.


@dataclass
class Story(Blocks):
    author: Author | None
    client: str
    reasons: Reasons
    spaced: bool

    def __len__(self) -> int:
        return 1

    def draw(self, block: int, width: int, colors: Colors) -> Page:
        author, look = self.author, Look(colors)
        if author is None:
            return Page([Paragraph([Segment(NOBODY, look.muted)])], width)
        is_subagent = author.session.relation == "subagent"
        client = self.client + " subagent" * is_subagent
        facts = f"{client} · turn {author.turn} · {to_the_minute(author.time)}"
        title = Segment(one_line(author.session.title, 120), look.heading)
        paragraphs = [Paragraph([title]), Paragraph([Segment(facts, look.muted)])]
        for speaker, style, whole in (
            ("You", look.user, self.reasons.asker_prompt),
            ("Task" if is_subagent else "You", look.user, self.reasons.prompt),
            ("Agent", colors.style("accent", bold=True), self.reasons.reasoning),
        ):
            if text := printable(whole[:_LONGEST_REASON] + "…" * (len(whole) > _LONGEST_REASON)):
                first, *others = (
                    markdown(text, look.text, look, width - _INDENT)
                    if speaker == "Agent"
                    else prompt_body(text, speaker == "Task", look, width, _INDENT)
                )
                gap = Segment(" " * _INDENT, look.text)
                paragraphs += [Paragraph()] * self.spaced
                paragraphs.append(first.behind(Segment(speaker.ljust(_INDENT), style), gap))
                paragraphs += [paragraph.behind(gap) for paragraph in others]
        return Page(paragraphs, width)
