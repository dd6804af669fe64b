"""One conversation in a file: the session's own, or that of a subagent which version 1 wrote into it."""

from sessionbrowser.model import Message
from sessionbrowser.model.message import OPENERS
from sessionbrowser.repository.clients.claude_code.tasks import Tasks
from sessionbrowser.repository.clients.claude_code.tree import Tree
from sessionbrowser.repository.clients.claude_code.usage import Meter
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_text
from sessionbrowser.repository.outline import Outline


class Thread:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.tree = Tree()
        self.tasks = Tasks()
        self.meter = Meter(outline.requests)
        self.last_time = 0.0

    def add(self, uuid: str, record: Json, messages: list[Message], locator: Locator) -> None:
        outline = self.outline
        self.tree.add(uuid, record, messages[0].kind if messages else None, len(outline.entries.ids))
        if not outline.project:
            outline.project = as_text(record.get("cwd"))
        outline.version = as_text(record.get("version")) or outline.version
        if branch := as_text(record.get("gitBranch")):
            outline.branch = None if branch == "HEAD" else branch
        if record.get("type") == "user":
            self.meter.note_input(is_prompt=any(message.kind in OPENERS for message in messages))
        for part, message in enumerate(messages):
            entry = outline.add(message, locator, part)
            self.last_time = message.time or self.last_time
            if message.tool:
                self.tasks.note(entry, message.kind, message.tool, record)

    def finish(self) -> None:
        rewound = self.tree.rewound_entries(len(self.outline.entries.ids))
        self.outline.arrange(None, rewound)
        self.outline.todos = self.tasks.todos(rewound)
