"""Where Qwen Code keeps its sessions."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session
from sessionbrowser.repository.activity import Sign
from sessionbrowser.repository.fields import as_count, as_object, as_text
from sessionbrowser.repository.formats.documents import optional_object
from sessionbrowser.repository.settings.values import Retention, setting
from sessionbrowser.repository.source import Source, matching
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore


class QwenStore(WholeStore):
    client = "qwen"
    label = "Qwen Code"
    short_label = "qwen"
    colour = "#8f7ff5"
    program = "qwen"
    home_folder = ".qwen"
    resumes_subagents = False
    session_files = (
        "projects/*/chats/*.jsonl",
        "projects/*/chats/archive/*.jsonl",
        "projects/*/subagents/*/agent-*.jsonl",
        "tmp/*/chats/*.jsonl",
        "tmp/*/chats/session-*.json",
    )
    context_tokens = 256_000
    expires = True  # Only its subagents' transcripts.

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        home = environment.folder("QWEN_HOME") or environment.home / cls.home_folder
        advanced = as_object(optional_object(home / "settings.json").get("advanced"))
        moved = environment.variables.get("QWEN_RUNTIME_DIR") or as_text(advanced.get("runtimeOutputDir"))
        return [environment.path(moved), home] if moved else [home]

    def scan(self, problems: list[Problem]) -> list[Source]:
        """A second dot marks one of a session's ledgers, as in `ID.ledger.jsonl`."""
        return [source for source in super().scan(problems) if source.key.rpartition("/")[2].count(".") == 1]

    def side_files(self, path: str) -> Iterable[str]:
        return [path.removesuffix(".jsonl") + ".meta.json"] if _is_subagent(path) else []

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.qwen.records import Chat, read_old_chat

        path = Path(source.path)
        if path.suffix == ".json":
            return [read_old_chat(as_object(log.document(source.path)), path.stem)]
        session = ParsedSession(path.stem, archived=path.parent.name == "archive")
        chat = Chat(session, log)
        for side_file in self.side_files(source.path):
            about = log.side_document(side_file)
            session.id, session.relation = path.stem.removeprefix("agent-"), "subagent"
            session.parent_id = as_text(about.get("parentAgentId")) or path.parent.name
            session.title, session.agent = as_text(about.get("description")), as_text(about.get("agentType"))
            chat.model = as_text(about.get("model") or as_object(about.get("persistedCliFlags")).get("model"))
        for record in log.records(source.path):
            with log.record():
                chat.take(record)
        session.records_usage = bool(session.requests)
        return [session]

    def status(self) -> Iterator[Sign]:
        for note in matching(self.root, "projects/*/chats/*.runtime.json", []):
            if pid := as_count(optional_object(note.path).get("pid")):
                yield Sign(note.name.partition(".")[0], pid, note.modified)

    def retentions(self, projects: Collection[str]) -> Mapping[str, Retention]:
        days = setting(self.root / "settings.json", "general", "cleanupPeriodDays")
        days = days if type(days) in (int, float) else Retention().days
        return dict.fromkeys(projects, Retention(days, only_subagents=True))

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        is_default = self.root == self.default_roots(self.environment)[0]
        return {} if is_default else {"QWEN_RUNTIME_DIR": str(self.root)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if reason := super().why_not_resume(session, source):
            return reason
        if source.key.startswith("tmp/"):
            return "Qwen Code no longer opens sessions from its earliest releases. Fork it instead."
        if session.archived:
            return "Qwen Code does not resume an archived session. Unarchive it there, or fork it."
        return None


def _is_subagent(path: str) -> bool:
    return Path(path).parent.parent.name == "subagents"
