"""Finding agent-cli's sessions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem
from sessionbrowser.repository.clients.agent_cli.records import decode
from sessionbrowser.repository.files import walk
from sessionbrowser.repository.source import file_source
from sessionbrowser.repository.store import LineStore, Source

if TYPE_CHECKING:
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer


class AgentCliStore(LineStore):
    client = "agent-cli"
    label = "agent-cli"
    short_label = "agent"
    colour = "#b7aef5"
    home_folder = ".agent-cli"
    sent_files = ("projects/*/*.jsonl",)
    copyable = True

    def scan(self, problems: list[Problem]) -> list[Source]:
        return self.sources_in(self.root / "projects", problems)

    def sources_in(self, folder: Path, problems: list[Problem]) -> list[Source]:
        """Those in `projects` or in one project's folder, where they may also lie in `sessions`."""
        start = len(str(self.root / "projects")) + 1
        return [
            file_source(file.path[start:].replace(os.sep, "/"), file)
            for file in walk(str(folder), (".jsonl",), problems, lambda name, depth: depth <= 2)
        ]

    def project_folder(self, project: str) -> Path:
        """Where the sessions of an absolute path go. Symlinks in it are not resolved."""
        return self.root / "projects" / sha256(project.encode(errors="surrogateescape")).hexdigest()[:16]

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.agent_cli.reader import AgentCliReader

        return AgentCliReader(source)

    def decode(self, record: dict[str, Any], source: Source) -> Sequence[Message]:
        return decode(record)

    def watched_folders(self) -> list[Path]:
        return [self.root / "projects"]

    def integration(self) -> Integration:
        raise StoreError(
            "agent-cli has no settings, hooks or MCP support to set up."
            " An agent of your own can add the text of Library().state_block(id) to its requests."
        )

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.agent_cli.writer import AgentCliWriter

        return AgentCliWriter(self.project_folder)
