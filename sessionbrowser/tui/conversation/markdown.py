"""Markdown as paragraphs. Nothing that was written disappears: HTML and link targets stay as text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.style import Style

from sessionbrowser.base.text import one_line
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.paragraph import Paragraph
from sessionbrowser.tui.conversation.table import table

if TYPE_CHECKING:  # The parser is slow to load, and the list's first rows must not wait for it.
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

PROSE_WIDTH = 110  # Longer rows are hard to read, however wide the terminal.
_LONGEST = 40_000  # Parsing more would be felt, so it is shown as it was written.
_DEEPEST = 24
_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url

        def normalizeLinkText(self, link: str) -> str:
            return link

    # A reference would swallow a line such as `[error]: timeout`, and an entity would turn into a control.
    return Parser("js-default").disable(["reference", "entity", "autolink"])


def plain(text: str, style: Style) -> list[Paragraph]:
    return [Paragraph([Segment(text, style)], widest=PROSE_WIDTH)]


def markdown(text: str, style: Style, look: Look, width: int) -> list[Paragraph]:
    """`text` must be printable."""
    from markdown_it.tree import SyntaxTreeNode

    tokens = _parser().parse(text) if len(text) <= _LONGEST else []
    if not tokens or any(token.level > _DEEPEST for token in tokens):
        return plain(text, style)
    return list(_Renderer(text, style, look).blocks(SyntaxTreeNode(_flat(tokens)).children, width))


def code_blocks(text: str) -> list[tuple[str, str]]:
    """The language and the code of each, as it was written."""
    blocks = (token for token in _parser().parse(text) if token.type in ("fence", "code_block"))
    return [(block.info.strip().partition(" ")[0], block.content.removesuffix("\n")) for block in blocks]


def _flat(tokens: list[Token]) -> list[Token]:
    """Keep inline tokens out of the tree: they can nest deeper than Python can recurse."""
    for token in tokens:
        token.meta["inline"], token.children = token.children, None
    return tokens


class _Renderer:
    def __init__(self, text: str, style: Style, look: Look) -> None:
        self.source, self.style, self.look = text.split("\n"), style, look

    def blocks(self, nodes: Sequence[SyntaxTreeNode], width: int, tight: bool = False) -> Iterator[Paragraph]:
        for n, node in enumerate(nodes):
            if n and not tight and self._gap_before(node):
                yield Paragraph()
            yield from self._block(node, width)

    def _gap_before(self, node: SyntaxTreeNode) -> bool:
        """A list that was written right under its introduction stays there."""
        return not node.type.endswith("_list") or not node.map or not self.source[node.map[0] - 1].strip("> ")

    def _block(self, node: SyntaxTreeNode, width: int) -> Iterator[Paragraph]:
        look = self.look
        if node.type in ("paragraph", "heading"):
            style = self.style + look.heading if node.type == "heading" else self.style
            yield Paragraph(self._inline(node, style), widest=PROSE_WIDTH)
        elif node.type in ("fence", "code_block"):
            runs = look.code(node.content.rstrip("\n"), language=node.info.strip().partition(" ")[0])
            yield Paragraph(runs, fill=look.panel).behind(Segment(" ", Style()))
        elif node.type.endswith("_list"):
            yield from self._list(node, width)
        elif node.type == "blockquote":
            quoted = list(self.blocks(node.children, width - 2)) or [Paragraph()]
            yield from (paragraph.behind(Segment("│ ", look.faint)) for paragraph in quoted)
        elif node.type == "table":
            yield from self._table(node, width)
        elif node.type == "hr":
            yield Paragraph([Segment("─" * min(width, 40), look.faint)])

    def _list(self, node: SyntaxTreeNode, width: int) -> Iterator[Paragraph]:
        labels = [f"{item.info}{item.markup} " if item.info else "• " for item in node.children]
        indent = max(map(len, labels))
        hang = Segment(" " * indent, Style())
        for n, (label, item) in enumerate(zip(labels, node.children, strict=True)):
            if n and item.map and not self.source[item.map[0] - 1].strip("> "):
                yield Paragraph()
            tight = any(child.hidden for child in item.children)
            first, *others = list(self.blocks(item.children, width - indent, tight)) or [Paragraph()]
            yield replace(first, is_list_item=True).behind(
                Segment(label.rjust(indent), self.look.muted), hang
            )
            yield from (paragraph.behind(hang) for paragraph in others)

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Paragraph]:
        rows = [row.children for part in node.children for row in part.children]
        written = self.source[slice(*node.map)] if node.map else []
        if any(
            len(re.findall(r"(?<!\\)\|", line.strip("> ").strip("|"))) >= len(rows[0]) for line in written
        ):
            return plain("\n".join(written), self.style)  # The parser drops cells past the heading's.
        cells = [
            [self._inline(cell, self.style + Style(bold=not n or None)) for cell in row]
            for n, row in enumerate(rows)
        ]
        return table(cells, ["right" in str(cell.attrs.get("style")) for cell in rows[0]], self.look, width)

    def _inline(self, node: SyntaxTreeNode, style: Style) -> list[Segment]:
        runs: list[Segment] = []
        styles, link_start, target, look = [style], 0, "", self.look
        for token in node.children[0].meta["inline"] or ():
            kind = token.type.rpartition("_")[0]
            if token.markup == "__":  # Far more often `__init__` than bold.
                runs.append(Segment("__", styles[-1]))
            elif token.nesting > 0:
                styles.append(styles[-1] + _EMPHASIS.get(kind, look.link))
                if kind == "link":
                    link_start, target = len(runs), _target(token, "href")
            elif token.nesting < 0:
                styles.pop()
                if kind == "link" and target not in ("", "".join(run.text for run in runs[link_start:])):
                    runs.append(Segment(f" ({target})", look.muted))
            elif token.type == "code_inline":
                runs.append(Segment(token.content, styles[-1] + look.inline_code))
            elif token.type == "image":
                runs.append(Segment(f"[image: {token.content}] ({_target(token, 'src')})", look.muted))
            else:
                runs.append(Segment("\n" if token.type.endswith("break") else token.content, styles[-1]))
        return runs


def _target(token: Token, attribute: str) -> str:
    # Entities in a target are decoded whatever the parser is told, so it is cleaned again.
    return one_line(f"{token.attrs.get(attribute, '')} {token.attrs.get('title', '')}")
