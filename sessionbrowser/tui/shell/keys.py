"""Bindings that work in and out of a text input, and the `[keys]` table of config.toml."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from textual.binding import Binding
from textual.keys import REPLACED_KEYS, Keys, key_to_character

from sessionbrowser.base.config import Settings

_MODIFIERS = ("alt", "ctrl", "meta", "shift", "super")
_SPELLINGS = {"esc": "escape", "return": "enter", "del": "delete", "pgup": "pageup", "pgdn": "pagedown"}
# Terminals send these as another key, so a binding of them would never fire.
_LOOK_ALIKES = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+h": "backspace", "ctrl+[": "escape"}


def paired(
    binding_id: str, key: str, letter: str, action: str, label: str, tooltip: str, show: bool = False
) -> list[Binding]:
    """One action under two bindings: `key` wins over a focused input, and `letter` leaves it alone."""
    return [
        Binding(
            keys or _unbound(f"{binding_id}:{half}"),
            action,
            label,
            tooltip=tooltip,
            id=f"{binding_id}:{half}",
            show=show,
            priority=half == "key",
        )
        for keys, half in ((key, "key"), (letter, "letter"))
    ]


def public_id(binding: Binding) -> str:
    """The id as config.toml has it, the same for both halves of a pair."""
    return (binding.id or "").partition(":")[0]


def is_bound(key: str) -> bool:
    return not key.startswith("unbound:")


def _unbound(binding_id: str) -> str:
    """A key that no keyboard has. It keeps a binding in being, for the palette and for config.toml."""
    return f"unbound:{binding_id}"


def is_typed(key: str) -> bool:
    """Whether a text input takes this key as text."""
    character = key_to_character(REPLACED_KEYS.get(key, key))
    return character is not None and character.isprintable()


class Keymap:
    """The keys that a person chose, by binding id. A bad entry is left out and named in `problems`."""

    def __init__(self, settings: Settings) -> None:
        self.file = settings.file
        self.chosen: dict[str, list[str]] = {}
        self.problems: list[str] = []
        table = settings.values.get("keys", {})
        if not isinstance(table, dict):
            self.problems.append(str(settings.error("keys", "a table")))
            return
        for binding_id, value in _flatten(table):
            try:
                self.chosen[binding_id] = _parse_keys(value)
            except ValueError as error:
                self.problems.append(f"{self.file}: keys.{binding_id}: {error}")

    def keys_of(self, binding: Binding) -> list[str]:
        """The keys that a binding, or its pair, has now."""
        keys = self.chosen.get(public_id(binding), binding.key.split(","))
        return [key.strip() for key in keys if is_bound(key)]

    def gives_away(self, key: str, binding: Binding) -> bool:
        """Whether the person chose this key for another binding."""
        return any(key in keys for name, keys in self.chosen.items() if name != public_id(binding))

    def for_textual(self) -> dict[str, str]:
        keymap = {}
        for binding_id, keys in self.chosen.items():
            letters = [key for key in keys if is_typed(key)]
            others = [key for key in keys if key not in letters]
            for name, wanted in (
                (binding_id, keys),
                (f"{binding_id}:key", others),
                (f"{binding_id}:letter", letters),
            ):
                keymap[name] = ",".join(wanted) or _unbound(name)
        return keymap


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `app.resume = ...` as a table in a table, and `"app.resume" = ...` as one name."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _parse_keys(value: object) -> list[str]:
    if isinstance(value, str):
        value = [value] if len(value) == 1 else [key.strip() for key in value.split(",") if key.strip()]
    if not isinstance(value, list) or not all(isinstance(key, str) for key in value):
        raise ValueError(f'must be a key such as "ctrl+r" or a list of keys, not {value!r}.')
    return [_parse_key(key) for key in value]


def _parse_key(typed: str) -> str:
    if len(typed) == 1:
        (binding,) = Binding.make_bindings([("comma" if typed == "," else typed.strip() or "space", "")])
        return binding.key
    *modifiers, name = re.split(r"\+(?=.)", typed.lower().replace(" ", ""))
    if modifiers == ["shift"] and len(name) == 1 and name.isalpha():
        return name.upper()
    name = _SPELLINGS.get(name, name)
    known = len(name) == 1 or name in set(Keys) or is_typed(name)
    if not known or not set(modifiers) <= set(_MODIFIERS):
        raise ValueError(f'{typed!r} is not a key. Write it like "x", "ctrl+x", "f5" or "pagedown".')
    key = "+".join([*sorted(modifiers), name])
    if key in _LOOK_ALIKES:
        raise ValueError(f"terminals send {key} as {_LOOK_ALIKES[key]}. Choose another key.")
    if key == "ctrl+space":
        return "ctrl+@"
    return "+".join([*sorted(modifiers), _parse_key(name) if len(name) == 1 else name])
