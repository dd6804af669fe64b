"""What `setup` can put in one file, and how each is taken out again."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sessionbrowser.base.programs import shell_command
from sessionbrowser.repository.fields import Json, as_object, as_text
from sessionbrowser.repository.settings.jsonc import Document, Keys

NAME = "sessionbrowser"  # Of the MCP server, and of our files among a client's.
TIMEOUT_SECONDS = 10  # What a client is told to allow a hook. The hook gives up sooner by itself.
MARK = "Written by `sessionbrowser setup`"


class Edit(ABC):
    """None stands for no file. Both methods raise ValueError with the cause if the text will not do."""

    path: Path

    @abstractmethod
    def add(self, text: str | None) -> str:
        """The text with our entries up to date."""

    @abstractmethod
    def remove(self, text: str) -> str | None:
        """The text without them."""

    def shows_earlier_setup(self, text: str) -> bool:
        """Whether it holds something that only `setup` writes. A person may add the server by hand."""
        return False


@dataclass
class OwnFile(Edit):
    """A whole file, such as a plugin. Its text holds `MARK`."""

    path: Path
    text: str

    def add(self, text: str | None) -> str:
        if text and MARK not in text:
            raise ValueError("it is someone else's file, so move it away first")
        return self.text

    def remove(self, text: str) -> str | None:
        return None if MARK in text else text

    def shows_earlier_setup(self, text: str) -> bool:
        return MARK in text


@dataclass
class Server:
    """Our entry among the MCP servers. Fields that the person added to it stay."""

    keys: Sequence[str]  # Of the object that holds the servers.
    fields: Json

    def add(self, document: Document) -> None:
        place = (*self.keys, NAME)
        _expect(document, place, dict)
        for key, value in self.fields.items():
            document.set((*place, key), value)

    def remove(self, document: Document) -> None:
        document.delete((*self.keys, NAME))


@dataclass
class Hooks:
    """`hooks.EVENT[].hooks[]`, as Claude Code, Codex and Gemini CLI all have it."""

    client: str
    program: Sequence[str]
    matchers: Mapping[str, str]  # By event. An empty one matches always.
    fields: Json = field(default_factory=dict)

    def add(self, document: Document) -> None:
        command = shell_command([*self.program, "hook", self.client])
        for event, matcher in self.matchers.items():
            _expect(document, ("hooks", event), list)
            if places := self._places(document, event):
                document.set((*places[0], "command"), command)
            else:
                hook = {"type": "command", "command": command, **self.fields}
                group = {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}
                document.set(("hooks", event, len(document.get(("hooks", event)) or ())), group)

    def remove(self, document: Document) -> None:
        for event in as_object(document.get(["hooks"])):
            for place in reversed(self._places(document, event)):
                document.delete(place if len(document.get(place[:-1])) > 1 else place[:-2])

    def are_in(self, document: Document) -> bool:
        return any(self._places(document, event) for event in self.matchers)

    def _places(self, document: Document, event: str) -> list[Keys]:
        """Ours are known by their command, wherever the program was installed at the time."""
        ours = re.compile(rf"{NAME}(?:\.exe)?['\"]? hook {re.escape(self.client)}$")
        return [
            ("hooks", event, outer, "hooks", inner)
            for outer, group in enumerate(_as_list(document.get(("hooks", event))))
            for inner, hook in enumerate(_as_list(as_object(group).get("hooks")))
            if ours.search(as_text(as_object(hook).get("command")))
        ]


class JsonFile(Edit):
    def __init__(self, path: Path, *entries: Server | Hooks) -> None:
        self.path, self.entries = path, entries

    def add(self, text: str | None) -> str:
        document = _document(text or "")
        for entry in self.entries:
            entry.add(document)
        return document.text

    def remove(self, text: str) -> str:
        document = _document(text)
        before = document.text
        for entry in self.entries:
            entry.remove(document)
        return text if document.text == before else document.text

    def shows_earlier_setup(self, text: str) -> bool:
        document = _document(text)
        return any(entry.are_in(document) for entry in self.entries if isinstance(entry, Hooks))


def plugin(path: Path, template: Path, client: str, program: Sequence[str]) -> OwnFile:
    """A script from `template`, which finds the function `hook` defined above it."""
    caller = Path(__file__).with_name("hook.js").read_text("utf-8")
    values = f"const COMMAND = {json.dumps([*program, 'hook', client])}\nconst SECONDS = {TIMEOUT_SECONDS}"
    heading = f"// {MARK}. To remove it: sessionbrowser setup {client} --remove"
    return OwnFile(path, "\n".join([heading, values, caller, template.read_text("utf-8")]))


def _document(text: str) -> Document:
    try:
        document = Document(text)
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({re.sub(r' .char [0-9]+.$', '', str(error))})") from error
    if not isinstance(document.get(()), dict):
        raise ValueError("it is not a JSON object")
    return document


def _expect(document: Document, keys: Sequence[str], kind: type) -> None:
    """What exists of this path must be objects, and end in a `kind`."""
    for depth, key in enumerate(keys, 1):
        holder, wanted = document.get(keys[: depth - 1]) or {}, kind if depth == len(keys) else dict
        if key in holder and not isinstance(holder[key], wanted):
            raise ValueError(f"{'.'.join(keys[:depth])} is not {'a list' if wanted is list else 'an object'}")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
