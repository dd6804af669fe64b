"""Making transcript text safe to show, short enough to fit, and comparable."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

# Whole escape sequences go first, so that a colour code leaves no `[31m` behind.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"
    r"|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_LINE_BREAKS = frozenset("\x0b\x0c\x85\u2028\u2029")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN_LETTERS = (
    str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
    | dict.fromkeys([*range(0x300, 0x370), *range(0xD800, 0xE000)])  # Accents, and halves of a character.
    | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
)


def clean(text: str) -> str:
    """Remove what would steer a terminal: escape sequences, controls and bidi overrides.

    Newlines and tabs stay. Call it before working out match offsets.
    """
    if text.replace("\n", "").isprintable():  # Nearly always.
        return text
    return _UNSAFE.sub(_harmless, text)


def _harmless(found: re.Match[str]) -> str:
    unsafe = found.group()
    if unsafe in _LINE_BREAKS:
        return "\n"
    return "\ufffd" if unsafe >= "\ud800" else ""


def one_line(text: str, limit: int | None = None) -> str:
    """Clean text with single spaces, ending in an ellipsis if it had over `limit` characters."""
    if limit is None:
        return " ".join(clean(text).split())
    head = text.lstrip()[: limit * 8]
    line = " ".join(clean(head).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def fold(text: str) -> str:
    """Lower case in plain letters, so that `cafe` equals `Café` and `strasse` equals `Straße`."""
    if text.isascii():
        return text.lower()
    return _BEYOND_ASCII.sub(lambda run: _plain_letters(run[0]), text).lower()


@lru_cache(1_024)
def _plain_letters(run: str) -> str:
    apart = unicodedata.normalize("NFD", run.casefold()).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", apart)


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listing(words: Iterable[str]) -> str:
    """`a, b and c`."""
    names = list(words)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def nearest(typed: str, known: Iterable[str], least_likeness: float = 0.6) -> str | None:
    """The name that was most likely meant, if any is close."""
    return next(iter(get_close_matches(typed, known, 1, least_likeness)), None)


def short_count(count: int | None) -> str:
    """184k, 1.2M. Unknown is a dash, never 0."""
    if count is None:
        return "–"
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= size * 0.9995:
            scaled = count / size
            return f"{scaled:.1f}{suffix}" if scaled < 9.95 else f"{scaled:.0f}{suffix}"
    return str(count)


def short_cost(usd: float | None, estimated: bool = False) -> str:
    """$1.42, with `~` in front when it was priced from tokens. Unknown is a dash, never $0."""
    if usd is None:
        return "–"
    if 0 < usd < 0.005:
        return "<$0.01"
    return ("~" if estimated else "") + (f"${usd:,.0f}" if usd >= 999.995 else f"${usd:.2f}")


def short_size(size: float) -> str:
    for unit, suffix in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if size >= unit:
            return f"{size / unit:.1f} {suffix}"
    return f"{size:.0f} B"


def short_age(seconds: float) -> str:
    """now, 12m, 3h, 2d, 5w, 19mo, 2.4y."""
    day = 86_400
    if 2 * 365 * day <= seconds < 10 * 365 * day:
        return f"{seconds * 10 // (365 * day) / 10}y"
    for least, unit, suffix in (
        (10 * 365 * day, 365 * day, "y"),
        (63 * day, 30.4 * day, "mo"),
        (14 * day, 7 * day, "w"),
        (day, day, "d"),
        (3_600, 3_600, "h"),
        (60, 60, "m"),
    ):
        if seconds >= least:
            return f"{int(seconds // unit)}{suffix}"
    return "now"


def short_duration(seconds: float) -> str:
    """45s, 12m 05s, 3h 20m, 2d 4h."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{days}d {hour}h"
    if hours:
        return f"{hours}h {minute:02}m"
    return f"{minutes}m {second:02}s" if minutes else f"{second}s"
