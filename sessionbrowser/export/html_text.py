"""Transcript text as HTML: escaped, with inert links and coloured code."""

import html
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import token as kinds
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.util import ClassNotFound

from sessionbrowser.base.redaction import MARK
from sessionbrowser.base.text import clean

# Colouring and parsing are slow, so past these sizes text is shown plain.
_LONGEST_COLOURED = 30_000
_MOST_COLOURED = 2_000_000
_LONGEST_PARSED = 100_000
_CLASSES = (
    (kinds.Comment, "c"),
    (kinds.Keyword, "k"),
    (kinds.Operator.Word, "k"),
    (kinds.String, "s"),
    (kinds.Number, "n"),
    (kinds.Name.Function, "f"),
    (kinds.Name.Tag, "f"),
    (kinds.Name.Decorator, "f"),
    (kinds.Name.Class, "t"),
    (kinds.Name.Builtin, "t"),
    (kinds.Generic.Inserted, "plus"),
    (kinds.Generic.Deleted, "minus"),
)
_DIFF_ROWS = {"+": "added", "-": "removed", " ": "same"}


def escape(text: str) -> str:
    """For an element's content, never for an attribute."""
    return _marked(html.escape(clean(text), quote=False))


def _marked(escaped: str) -> str:
    return escaped.replace(MARK, f"<mark>{MARK}</mark>")


class Typesetter:
    def __init__(self) -> None:
        self._colour_left = _MOST_COLOURED
        self._markdown = MarkdownIt("commonmark", {"html": False, "breaks": True})
        self._markdown.enable(["table", "strikethrough"]).disable(["image", "reference"])

    def prose(self, text: str) -> str:
        if len(text) > _LONGEST_PARSED:
            return f'<p class="typed">{escape(text)}</p>'
        tokens = self._markdown.parse(clean(text))
        for token in tokens:
            self._adapt(token)
        rendered: str = self._markdown.renderer.render(tokens, self._markdown.options, {})
        return rendered

    def _adapt(self, token: Token) -> None:
        if token.type in ("fence", "code_block"):
            token.type, token.content = "html_block", self.code(token.content, token.info.partition(" ")[0])
        elif token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        elif style := token.attrs.pop("style", None):  # The page's policy allows no inline style.
            token.attrs["class"] = str(style).removeprefix("text-align:")
        address = ""
        for child in token.children or ():
            if child.type == "link_open":
                address = "" if child.markup == "autolink" else f" ({child.attrs['href']})"
                child.type, child.content = "html_inline", ""
            elif child.type == "link_close":
                child.type, child.content = "html_inline", f'<span class="quiet">{escape(address)}</span>'
            elif child.type == "text":
                child.type, child.content = "html_inline", escape(child.content)

    def code(self, text: str, language: str = "", *, path: str = "") -> str:
        lines = self._lines(clean(text).strip("\n"), _lexer(language[:40], _ending(path)))
        return f"<pre><code>{lines}</code></pre>\n"

    def diff(self, lines: Sequence[str], path: str) -> Iterator[str]:
        yield '<pre class="diff">'
        for sign, run in groupby(lines, lambda line: line[0]):
            if sign == "@":
                yield from (f'<span class="hunk">{escape(line)}</span>' for line in run if line != "@@")
                continue
            text = clean("\n".join(line[1:] for line in run))
            for line in self._lines(text, _lexer("", _ending(path))).split("\n"):
                yield f'<span class="{_DIFF_ROWS[sign]}"><b>{sign}</b>{line}</span>'
        yield "</pre>\n"

    def _lines(self, text: str, lexer: Lexer | None) -> str:
        """No element spans a line break, so the result can be split into lines."""
        if not lexer or len(text) > min(_LONGEST_COLOURED, self._colour_left):
            return _marked(html.escape(text, quote=False))
        self._colour_left -= len(text)
        hidden = text.replace(MARK, "REDACTED_SECRET")  # As one word, which no lexer splits.
        tokens = list(lexer.get_tokens(hidden + "\n"))
        if "".join(value for _, value in tokens) != hidden + "\n" or "REDACTED_SECRET" in text:
            return _marked(html.escape(text, quote=False))
        parts = []
        for name, run in groupby(tokens, lambda token: _class_of(token[0])):
            lines = html.escape("".join(value for _, value in run), quote=False).split("\n")
            parts.append("\n".join(f'<i class="{name}">{n}</i>' if name and n else n for n in lines))
        return _marked("".join(parts)[:-1].replace("REDACTED_SECRET", MARK))


def _ending(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2]
    return f"a.{name.rpartition('.')[2]}" if "." in name else name


@cache
def _class_of(kind: kinds._TokenType) -> str:
    return next((name for family, name in _CLASSES if kinds.is_token_subtype(kind, family)), "")


@cache
def _lexer(language: str, file_name: str) -> Lexer | None:
    try:
        if language:
            return get_lexer_by_name(language, stripnl=False)
        return get_lexer_for_filename(file_name, stripnl=False) if file_name else None
    except ClassNotFound:
        return None
