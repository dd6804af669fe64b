"""Changing one value in JSON that may have comments and trailing commas, and nothing around it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_BLANK = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]+|//[^\r\n]*|/\*[^\n]*?\*/)*+(?=\r?\n)")
_INDENT = re.compile(r"[ \t]*")
_SCALARS = json.JSONDecoder()


@dataclass(slots=True)
class _Node:
    start: int  # Of its key, in an object.
    value_start: int
    end: int = 0
    value: Any = None
    key: str | int = 0
    comma: int | None = None  # The one after it.
    children: list[_Node] = field(default_factory=list)


class Document:
    """Raises ValueError, with the line and column, for a text that is not such JSON."""

    def __init__(self, text: str) -> None:
        empty = _skip(text, 0) == len(text)
        self._read(text + "\n" * (text[-1:] not in ("", "\n")) + "{}\n" if empty else text)

    def _read(self, text: str) -> None:
        try:
            self.text, self._root = text, _parse(text, _skip(text, 0))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if (end := _skip(text, self._root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)

    def get(self, keys: Keys) -> Any:
        node = self._find(keys)
        return node and node.value

    def set(self, keys: Keys, value: Any) -> None:
        """Missing objects on the way are added. The index one past a list's end appends to it."""
        node, parent = self._find(keys), self._find(keys[:-1])
        if node:
            if node.value != value:
                shown = self._format(value, self._indent_at(node.start), self._is_spread(node))
                self._splice((node.value_start, node.end, shown))
        elif parent:
            self._append(parent, keys[-1], value)
        else:
            self.set(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})

    def delete(self, keys: Keys) -> None:
        """What held nothing else goes with it."""
        node, parent, text = self._find(keys), self._find(keys[:-1]), self.text
        if node is None or parent is None:
            return
        start, end = node.start, node.end
        cuts = []
        if node.comma is None:
            cuts += [(before.comma, before.comma + 1, "") for before in parent.children[-2:] if before.comma]
        elif text[end : node.comma].strip():
            cuts.append((node.comma, node.comma + 1, ""))
        else:
            end = node.comma + 1
        line = text.rfind("\n", 0, start)
        if line >= 0 and not text[line:start].strip() and text[end : end + 1] in "\r\n":
            start = line - (text[line - 1] == "\r")
        elif node.comma is None:
            start = len(text[:start].rstrip(" "))
        self._splice((start, end, ""), *cuts)
        parent = self._find(keys[:-1])
        if parent and not self.text[parent.value_start + 1 : parent.end - 1].strip():
            if parent is self._root:
                self._splice((parent.value_start + 1, parent.end - 1, ""))
            else:
                self.delete(keys[:-1])

    def _find(self, keys: Keys) -> _Node | None:
        node = self._root
        for key in keys:  # Of two equal keys the later counts, as in JavaScript.
            if not (found := [child for child in node.children if child.key == key]):
                return None
            node = found[-1]
        return node

    def _append(self, parent: _Node, key: str | int, value: Any) -> None:
        text, outer = self.text, self._indent_at(parent.start)
        last = parent.children[-1] if parent.children else None
        bare = not text[parent.value_start + 1 : parent.end - 1].strip(" ")
        spread = bare or self._is_spread(parent)
        below = last and "\n" in text[parent.value_start : last.start]
        indent = self._indent_at(last.start) if last and below else outer + self._unit()
        member = self._format(value, indent, spread)
        if isinstance(key, str):
            member = f"{json.dumps(key, ensure_ascii=False)}: {member}"
        at = parent.value_start + 1 if not last else last.comma + 1 if last.comma else last.end
        if remark := _REST_OF_LINE.match(text, at):  # It stays beside what it is about.
            at = remark.end()
        added = (f"\n{indent}" if spread else " ") + member + ("," if last and last.comma else "")
        if bare:
            added += f"\n{outer}"
        if last and not last.comma:
            self._splice((last.end, at, f",{text[last.end : at]}{added}"))
        else:
            self._splice((at, at, added))

    def _is_spread(self, node: _Node) -> bool:
        return "\n" in self.text[node.value_start : node.end]

    def _indent_at(self, position: int) -> str:
        found = _INDENT.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return found[0] if found else ""

    def _unit(self) -> str:
        return next(filter(None, (self._indent_at(child.start) for child in self._root.children)), "  ")

    def _format(self, value: Any, indent: str, spread: bool) -> str:
        shown = json.dumps(value, ensure_ascii=False, indent=self._unit() if spread else None)
        return shown.replace("\n", f"\n{indent}")

    def _splice(self, *changes: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        self._read(text)


def _skip(text: str, at: int) -> int:
    found = _BLANK.match(text, at)
    return found.end() if found else at


def _parse(text: str, at: int) -> _Node:
    node = _Node(at, at)
    closing = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if closing is None:
        node.value, node.end = _SCALARS.raw_decode(text, at)
        return node
    at = _skip(text, at + 1)
    while not text.startswith(closing, at):
        if node.children and node.children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, at)
        start, key = at, len(node.children)
        if closing == "}":
            if not text.startswith('"', at):
                raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
            key, at = _SCALARS.raw_decode(text, at)
            if not text.startswith(":", at := _skip(text, at)):
                raise json.JSONDecodeError("Expecting ':'", text, at)
            at = _skip(text, at + 1)
        child = _parse(text, at)
        child.start, child.key = start, key
        node.children.append(child)
        if text.startswith(",", at := _skip(text, child.end)):
            child.comma, at = at, _skip(text, at + 1)
    node.end = at + 1
    values = {child.key: child.value for child in node.children}
    node.value = values if closing == "}" else list(values.values())
    return node
