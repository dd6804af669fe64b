"""Splitting code into runs, each with the name of its colour in the theme."""

from __future__ import annotations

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
