"""Replacing the secrets in texts and in JSON-like data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from sessionbrowser.base import limits
from sessionbrowser.base.redaction.assignments import SCHEME, assigned_secrets
from sessionbrowser.base.redaction.keys import key_middles, known_keys, private_keys
from sessionbrowser.base.redaction.names import is_secret, kind_of, looks_random, sensitivity
from sessionbrowser.base.redaction.places import placed_secrets
from sessionbrowser.base.redaction.secret import Secret
from sessionbrowser.base.text import clean, one_line

MARK = "[REDACTED]"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def find_secrets(text: str) -> list[Secret]:
    """In order and without overlaps."""
    if len(text) < 8:
        return []
    finders = (known_keys, private_keys, key_middles, placed_secrets, assigned_secrets)
    found = (secret for finder in finders for secret in finder(text))
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):  # A key's shape names it best.
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def safe_line(text: str, limit: int) -> str:
    """`one_line` without secrets, for a title. A long text is read whole only if its start holds one."""
    has_secret = find_secrets(clean(text.lstrip()[: limit * 8]))
    return one_line(Redactor().text(text) if has_secret else text, limit)


def safe_title(title: str, limit: int) -> str:
    """For a client's own title. Many cut a prompt short for it, in the middle of a key and with no sign."""
    stem = re.sub(r"(?:\.\.\.|…)$", "", title := safe_line(title, limit))
    for start, end, _ in find_secrets(f"{stem}…"):
        is_sure = stem != title or looks_random(stem[start:]) or "://" in stem.rpartition(" ")[2]
        if end >= len(stem) and is_sure and not MARK.startswith(stem[start:]):
            return stem[:start] + MARK
    return title


class Redactor:
    """Replaces secrets with `[REDACTED]`, and each of `homes` with `~`."""

    def __init__(self, homes: Iterable[str] = ()) -> None:
        self.count = 0  # How many secrets it has replaced so far.
        self.found: dict[str, str] = {}  # Each of them, and its kind.
        self._homes = _home_pattern(homes)

    def uncounted(self) -> Redactor:
        """One that replaces the same, with a count of its own."""
        twin = Redactor()
        twin._homes = self._homes
        return twin

    def text(self, text: str) -> str:
        # A colour code can stand inside a secret, and cleaning would join the halves again.
        if _INVISIBLE.search(text) and (secrets := find_secrets(plain := clean(text))):
            text = self._replace(plain, secrets)
        else:
            text = self._replace(text, find_secrets(text))
        return self._homes.sub(_tilde, text) if self._homes else text

    def value(self, value: Any) -> Any:
        """A copy of JSON-like data: keys and texts are redacted, as is what a key like `password` holds."""
        return self._value(value, "", 0)

    def _replace(self, text: str, secrets: Sequence[Secret]) -> str:
        parts, done = list[str](), 0
        for start, end, kind in secrets:
            parts += text[done:start], MARK
            self.found.setdefault(text[start:end], kind)
            done = end
        self.count += len(secrets)
        return "".join(parts) + text[done:] if secrets else text

    def _value(self, value: Any, name: str, depth: int) -> Any:
        if isinstance(value, dict | list | tuple) and depth >= limits.NESTING_DEPTH:
            return f"[nested deeper than the limit of {limits.NESTING_DEPTH}]"
        if isinstance(value, dict):
            copy: dict[Any, Any] = {}
            for key, item in value.items():
                label = value.get("name", value.get("key", "")) if key == "value" else key
                shown = self.text(key) if isinstance(key, str) else key
                shown = f"{shown} {len(copy) + 1}" if shown in copy else shown
                copy[shown] = self._value(item, label if isinstance(label, str) else "", depth + 1)
            return copy
        if isinstance(value, list | tuple):
            flags = (item if isinstance(item, str) and item.startswith("--") else name for item in value)
            names = [name, *flags]  # In a command's arguments, a flag names what follows it.
            return [self._value(item, label, depth + 1) for item, label in zip(value, names, strict=False)]
        if type(value) in (str, int) and (level := sensitivity(name[-80:])):
            text = str(value)
            if is_secret(text, level) and not SCHEME.match(text) and not text.startswith("--"):
                kind = next((key.kind for key in known_keys(text)), kind_of(name))
                return self._replace(text, [Secret(0, len(text), kind)])
        if not isinstance(value, str):
            return value
        if name.lower().endswith(("authorization", "cookie")):
            return self.text(f"{name}: {value}")[len(name) + 2 :]
        return self.text(value)


def _home_pattern(homes: Iterable[str]) -> re.Pattern[str] | None:
    """Each as a path, with either slash or escaped, and with dashes, as clients name a project's folder."""
    spellings = []
    for home in sorted(set(homes), key=len, reverse=True):
        if not (names := re.findall(r"[^\\/]+", home)):
            continue
        slash = r"(?:\\{0,2}/|\\{1,4}|%2F)"
        # A home like /root is also the end of many other paths.
        start = "" if home[0] not in "\\/" else slash if len(names) > 1 else r"(?<![\w.~)}-])/"
        spellings.append(start + slash.join(map(re.escape, names)) + r"(?![^\W_]|[_.-]\w)")
        dashed = re.sub("[^A-Za-z0-9]", "[-_. ]", home.lstrip("\\/"))
        spellings.append(rf"(?<=[\\/])-{{{int(bool(start))},2}}{dashed}(?![A-Za-z0-9])")
    return re.compile("|".join(spellings)) if spellings else None


def _tilde(home: re.Match[str]) -> str:
    before = home.string[max(home.start() - 2, 0) : home.start()]
    is_inside_path = home[0][0] == "/" and before[-1:].isalnum() and before[0] != "\\"
    return "/~" if is_inside_path else "~"
