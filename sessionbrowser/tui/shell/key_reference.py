"""Every binding of every screen, for the help, docs/keys.md and checking `[keys]`.

Finding them imports the whole browser, so it is not for the UI thread.
"""

import inspect
import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import combinations
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

from sessionbrowser import tui
from sessionbrowser.base.text import nearest
from sessionbrowser.tui.shell.keys import Keymap, is_bound, public_id

# Prefixes of ids whose keys are in force together, although neither's class extends the other's.
_ON_ONE_SCREEN = [{"app", widget} for widget in ("view", "chart", "outline")]

# The sections that come first. Any other is named after its ids' prefix.
SECTIONS = {
    "app": "Everywhere",
    "list": "Session list",
    "board": "Running sessions",
    "transcript": "Transcript",
    "diff": "Diff",
    "compare": "Compare",
    "analytics": "Analytics",
    "chart": "Charts",
    "view": "Scrolling",
    "dialog": "Dialogs",
}


class Entry(NamedTuple):
    id: str
    keys: tuple[str, ...]
    help: str
    owner: type[DOMNode]

    @property
    def section(self) -> str:
        prefix = self.id.partition(".")[0]
        return SECTIONS.get(prefix, prefix.replace("_", " ").capitalize())


def browser_classes() -> Iterator[type[DOMNode]]:
    for found in pkgutil.walk_packages(tui.__path__, f"{tui.__name__}."):
        for _, kind in inspect.getmembers(import_module(found.name), inspect.isclass):
            if kind.__module__ == found.name and issubclass(kind, DOMNode):
                yield kind


def _help(binding: Binding) -> str:
    label, text = binding.description, binding.tooltip
    if not text or text.split()[0] == label.partition(" ")[0] or not public_id(binding).startswith("app."):
        return text or label
    return f"{label}: {text[0].lower()}{text[1:]}"  # The shared actions are known by name.


@cache
def default_entries() -> tuple[Entry, ...]:
    found: dict[str, Entry] = {}
    # Screens come before the app, so that quitting and the palette end the shared keys.
    for kind in sorted(browser_classes(), key=lambda kind: kind.__name__ == "BrowserApp"):
        for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ())):
            if name := public_id(binding):
                entry = found.setdefault(name, Entry(name, (), _help(binding), kind))
                if is_bound(binding.key) and binding.key not in entry.keys:
                    found[name] = entry._replace(keys=(*entry.keys, binding.key))
    order = {title: place for place, title in enumerate(SECTIONS.values())}
    return tuple(
        sorted(found.values(), key=lambda entry: (order.get(entry.section, len(order)), entry.section))
    )


def sections(keymap: Keymap | None = None) -> dict[str, list[Entry]]:
    """The bindings under their headings, with the keys that `keymap` gives them."""
    chosen = keymap.chosen if keymap else {}
    grouped: dict[str, list[Entry]] = {}
    for entry in default_entries():
        grouped.setdefault(entry.section, []).append(
            entry._replace(keys=tuple(chosen.get(entry.id, entry.keys)))
        )
    return grouped


def key_names(entry: Entry) -> list[str]:
    """The keys as config.toml takes them: `ctrl+r`, `?`, `down`."""
    names = []
    for key in entry.keys:
        if key == "ctrl+j" and "enter" in entry.keys:  # The same key, as some terminals send it.
            continue
        short = format_key(key)
        names.append(short if len(short) == 1 and short.isascii() and short != " " else key)
    return [name.replace("ctrl+@", "ctrl+space") for name in names]


def clashes(keymap: Keymap | None = None) -> Iterator[tuple[Entry, Entry, str]]:
    """Two bindings that can be in force together, and the key that they both have."""
    entries = [entry for section in sections(keymap).values() for entry in section]
    for a, b in combinations(entries, 2):
        related = issubclass(a.owner, b.owner) or issubclass(b.owner, a.owner)
        related |= {a.id.partition(".")[0], b.id.partition(".")[0]} in _ON_ONE_SCREEN
        if related and (shared := set(key_names(a)) & set(key_names(b))):
            yield a, b, min(shared)


def keymap_problems(keymap: Keymap) -> list[str]:
    """Unknown ids, and chosen keys that something else has."""
    known = [entry.id for entry in default_entries()]
    problems = []
    for name in keymap.chosen:
        if name not in known:
            near = nearest(name, known)
            advice = f"Did you mean {near}?" if near else "The help (F1) lists the ids."
            problems.append(f"{keymap.file}: keys.{name} is not an action. {advice}")
    for a, b, key in clashes(keymap):
        if a.id in keymap.chosen or b.id in keymap.chosen:
            problems.append(f"{keymap.file}: {a.id} and {b.id} both have the key {key}. Change one of them.")
    return problems
