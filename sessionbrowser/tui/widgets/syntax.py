"""Splitting code into runs, each with the name of its colour in the theme."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from sessionbrowser.tui.shell.theme import Colors

_LONGEST = 24_000  # Lexing more would be felt.
_LONGEST_LINE = 1_000  # Some lexers take quadratic time over minified code.
_PLAIN = "foreground"
# Where several lexers claim an ending, the one that people mean.
_USUAL = {".h": "c", ".m": "objective-c", ".sql": "sql", ".html": "html", ".xml": "xml", ".pl": "perl"}

_colour_of = cache(Colors.token)

Run = tuple[int, str]  # Where a run of one colour ends, and the colour's name.

_WINDOW = 24  # Lines, at least, that are lexed together.
_LONGEST_NEIGHBOUR = 400  # A longer line is left plain, so that the others keep their colour.
_QUOTES = '"""'


@cache
def _known() -> dict[str, str]:
    """Languages by alias, file name and ending. Asking Pygments for an unknown one scans every plugin."""
    lexers = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    lexers.sort(key=lambda lexer: "+" not in lexer[0][0])  # Templates such as `js+php` give way.
    files = {pattern.removeprefix("*"): aliases[0] for aliases, patterns in lexers for pattern in patterns}
    return files | {alias: aliases[0] for aliases, _ in lexers for alias in aliases} | _USUAL


def language_of(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2]
    return _known().get("." + name.rpartition(".")[2].lower() if "." in name else name, "")


@lru_cache(32)
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)


def coloured(code: str, language: str) -> list[tuple[str, str]]:
    """Runs that add up to exactly `code`. An unknown language, or too much code, gives one plain run."""
    known = language and (_known().get(language.lower()) or _known().get("." + language.lower()))
    if not known or len(code) > _LONGEST or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return [(code, _PLAIN)]
    tokens = _lexer(known).get_tokens_unprocessed(code + "\n")  # Some rules need the last line ended.
    grouped = groupby((token for token in tokens if token[2]), lambda token: _colour_of(token[1]))
    runs = [("".join(token[2] for token in group), colour) for colour, group in grouped]
    if "".join(text for text, _ in runs) != code + "\n":
        return [(code, _PLAIN)]
    return [*runs[:-1], (runs[-1][0][:-1], runs[-1][1])]


class Syntax:
    """The colours of many lines, worked out a screenful at a time."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self._texts, self._language = texts, language
        self._runs: dict[int, list[Run]] = {}
        self._cuts = [0]
        while (earliest := self._cuts[-1] + _WINDOW) + _WINDOW < len(texts):
            self._cuts.append(min(range(earliest, earliest + _WINDOW), key=self._risk))
        self._cuts.append(len(texts))

    def _risk(self, index: int) -> tuple[bool, int]:
        """A line at the margin, after a blank one, is the least likely to be inside a string or comment."""
        text = self._texts[index]
        return not text or bool(self._texts[index - 1]), len(text) - len(text.lstrip())

    def runs(self, index: int) -> list[Run]:
        if self._language and index not in self._runs:
            window = bisect_right(self._cuts, index)
            self._lex(self._cuts[window - 1], self._cuts[window])
        return self._runs.get(index, [])

    def _lex(self, start: int, end: int) -> None:
        texts = [text if len(text) <= _LONGEST_NEIGHBOUR else "" for text in self._texts[start:end]]
        opening = _QUOTES if self._language == "python" and _starts_in_docstring(texts) else ""
        rows: list[list[Run]] = [[]]
        column = -len(opening)
        for value, color in coloured(opening + "\n".join(texts), self._language):
            for count, part in enumerate(value.split("\n")):
                if count:
                    rows.append([])
                    column = 0
                column += len(part)
                if part and column > 0:
                    rows[-1].append((column, color))
        self._runs.update(zip(range(start, end), rows, strict=True))


def _starts_in_docstring(texts: Sequence[str]) -> bool:
    """A hunk that begins inside one would otherwise have its code and its strings coloured as each other."""
    for index, text in enumerate(texts):
        if _QUOTES in text:
            above = texts[index - 1].rstrip() if index else ":"
            return text.strip() == _QUOTES and bool(above) and not above.endswith((":", "(", "=", ","))
    return False
