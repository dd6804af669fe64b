"""Our table among the MCP servers in a TOML file."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from sessionbrowser.repository.fields import Json, as_object
from sessionbrowser.repository.settings.edits import NAME, Edit


@dataclass
class TomlServer(Edit):
    """Whole lines are added or cut where that will do, as tomlkit takes a comment to belong to the table
    above it. Every result is parsed again, and must differ only in our table."""

    path: Path
    table: str  # The one that holds the servers.
    fields: Json

    def add(self, text: str | None) -> str:
        text = text or ""
        others, ours = self._split(text)
        wanted = (others, (ours or {}) | self.fields)
        if ours == wanted[1]:
            return text
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = f"{text}{gap}[{self.table}.{NAME}]\n{tomlkit.dumps(self.fields)}"
        if self._means(appended, wanted):
            return appended
        document = tomlkit.parse(text)
        if ours is None:  # The servers are an inline table, which nothing can be appended to.
            document[self.table][NAME] = tomlkit.inline_table()
        for key, value in self.fields.items():
            if (ours or {}).get(key) != value:
                document[self.table][NAME][key] = value
        return self._checked(document.as_string(), wanted)

    def remove(self, text: str) -> str:
        others, ours = self._split(text)
        if ours is None:
            return text
        header = rf"^[ \t]*\[{self.table}\.{NAME}(?:\..*)?\].*\n"
        # Up to the last line before the next table that is neither blank nor a comment.
        body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\s\[#].*\n?)*+"
        cut = re.sub(rf"(?m)(?:^\r?\n)?{header}{body}", "", text)
        if self._means(cut, (others, None)):
            return cut
        document = tomlkit.parse(text)
        del document[self.table][NAME]
        return self._checked(document.as_string(), (others, None))

    def _split(self, text: str) -> tuple[Json, Json | None]:
        """All the other settings, and our table."""
        try:
            values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"it is not valid TOML: {error}") from error
        servers = values.setdefault(self.table, {})
        if not isinstance(servers, dict) or not isinstance(as_object(servers).get(NAME, {}), dict):
            raise ValueError(f"{self.table} is not a table of tables")
        return values, servers.pop(NAME, None)

    def _means(self, text: str, wanted: tuple[Json, Json | None]) -> bool:
        with suppress(ValueError):
            return self._split(text) == wanted
        return False

    def _checked(self, text: str, wanted: tuple[Json, Json | None]) -> str:
        if not self._means(text, wanted):
            raise ValueError(f"{self.table} is written in a way that we cannot edit safely")
        return text
