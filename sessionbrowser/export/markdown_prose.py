"""Prompts and replies inside a Markdown document, where they can load, run and swallow nothing."""

import re

from markdown_it import MarkdownIt

from sessionbrowser.base.text import clean
from sessionbrowser.model.markdown import fenced

_LONGEST_PARSED = 100_000
_ACTIVE = re.compile(r"<[^\s=\d-]|\][(:]|```|~~~|^ {0,3}#", re.MULTILINE)
_FORMATTING = re.compile(r"[\\*]|__|&#?\w+;|^(?:\t| {4}| *[=-]+ *$)", re.MULTILINE)
_OUTSIDE_CODE = re.compile(
    r"(?P<code>(?<!`)(`++)[^\n]{1,400}?(?<!`)\2(?!`))|<(?=[^\s=\d-])|!\[|\]\((?!https?://)|\]:"
)
_ESCAPED = {"<": "&lt;", "![": "!\\[", "](": "]\\(", "]:": "]\\:"}


class _Credulous(MarkdownIt):
    """Reads as the least careful viewer would: with raw HTML, and links to anything."""

    def validateLink(self, url: str) -> bool:
        return True


_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
_VIEWERS = (_Credulous("commonmark"), _Credulous("commonmark").enable("table"))


def typed(text: str) -> str:
    """What a person typed, character for character: in a code block if Markdown would change it."""
    text = clean(text).strip("\n")
    return fenced(text, "text") if _ACTIVE.search(text) or _FORMATTING.search(text) else text


def prose(text: str) -> str:
    """A model's Markdown with its formatting kept, or in a code block where that cannot be made safe."""
    text = clean(text).strip("\n")
    if not _ACTIVE.search(text):
        return text
    if len(text) <= _LONGEST_PARSED and _is_inert(tamed := _tame(text)):
        return tamed
    return fenced(text, "text")


def _tame(text: str) -> str:
    lines, code = text.split("\n"), set[int]()
    for token in _BLOCKS.parse(text):
        if token.map and token.type in ("fence", "code_block"):
            code.update(range(*token.map))
    return "\n".join(line if number in code else _tame_line(line) for number, line in enumerate(lines))


def _tame_line(line: str) -> str:
    # Its headings go below the document's own.
    line = re.sub(r"^ {0,3}(#{1,6})(?= )", lambda found: "#" * min(len(found[1]) + 3, 6), line)
    return _OUTSIDE_CODE.sub(lambda found: found["code"] or _ESCAPED[found[0]], line)


def _is_inert(text: str) -> bool:
    for viewer in _VIEWERS[: 1 + ("|" in text)]:
        definitions: dict[str, object] = {}
        blocks = viewer.parse(f"{text}\n\n---", definitions)
        if blocks[-1].type != "hr" or definitions.get("references"):  # An open fence would swallow the rule.
            return False
        for token in (*blocks, *(child for block in blocks for child in block.children or ())):
            if token.type in ("html_block", "html_inline", "image"):
                return False
            if token.type == "link_open" and not str(token.attrs["href"]).startswith(("http://", "https://")):
                return False
    return True
