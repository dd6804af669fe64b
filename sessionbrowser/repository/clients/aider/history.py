"""Aider's Markdown: `####` marks what was typed, `>` what Aider printed, and the rest is the model's."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto

from sessionbrowser.model import FileEdit, Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.aider.edits import edits_in
from sessionbrowser.repository.fields import as_cost
from sessionbrowser.repository.whole import ParsedSession

_START = re.compile(r"^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) *$", re.MULTILINE)
_INPUT = re.compile(r"^# (\d{4}-.+)\n((?:\+.*\n?)+)", re.MULTILINE)
_MARKED = re.compile(r"^(?:#### |> ).*  $", re.MULTILINE)
_COMMAND = re.compile(r"/[a-z-]+(\s|$)")
_RUN = re.compile(r"/run |!")
_MODEL = re.compile(r"(?:Main model|Models?): ([^\s,]+)")
_COUNT = re.compile(r"(\d[\d,]*(?:\.\d+)?)(k?) (sent|cache write|cache hit|received)")
_COST = re.compile(r"Cost: \$(\d+\.\d+) (?:message|request)")
_THINKING = re.compile(r"<(thinking-content-\w+)>(.*?)</\1>", re.DOTALL)
_WRITTEN_BY_AIDER = re.compile(r"# Fix any errors below|# Question: |I ran this command:|.*\? \(Y\)es/\(N\)o")


class _Voice(Enum):
    PERSON = auto()
    AIDER = auto()
    MODEL = auto()


def parse_history(text: str, inputs: str, project: str | None) -> list[ParsedSession]:
    """`inputs` is the file that the arrow keys recall from, which alone has the time of each prompt."""
    times: dict[str, list[float]] = defaultdict(list)
    for moment, lines in _INPUT.findall(inputs):
        if time := _local_time(moment):
            times[_squeezed(lines[1:].replace("\n+", "\n"))].append(time)
    before, *pieces = _START.split(text)
    starts = [None, *map(_local_time, pieces[::2])]
    sessions: dict[str, ParsedSession] = {}
    for number, body in enumerate([before, *pieces[1::2]]):
        start, end = starts[number], starts[number + 1] if number + 1 < len(starts) else None
        chat = _Chat(ParsedSession("", project=project, created=start, records_usage=False), times, end)
        for voice, said in _passages(body):
            chat.take(voice, said)
        if chat.first_input and any(each.kind in (Kind.PROMPT, Kind.REPLY) for each in chat.session.messages):
            # Aider has no ids. This one survives moving the project and trimming the file.
            id = _digest(
                pieces[2 * number - 2] if number else "", os.path.basename(project or ""), chat.first_input
            )
            while id in sessions:
                id = _digest(id)
            chat.session.id, sessions[id] = id, chat.session
    return list(sessions.values())


def _local_time(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _passages(body: str) -> Iterator[tuple[_Voice, str]]:
    """A chat's prompts, replies and printed messages.

    Aider ends its own lines with two spaces, which tells them from a reply's headings and quotes. Where an
    editor has trimmed those, only code fences do.
    """
    is_marked = bool(_MARKED.search(body))
    voice, lines, is_open, is_fenced = _Voice.MODEL, list[str](), False, False
    for line in body.split("\n"):
        is_own = line.endswith("  ") if is_marked else not is_fenced or line.startswith("> Tokens: ")
        if is_own and line.startswith("####") and line[4:5] in ("", " "):
            now, text = _Voice.PERSON, line[5:].removesuffix("  ")
        elif is_open or (is_marked and voice is _Voice.AIDER and line[:1] not in ("", ">")):
            # Only the first line of a long message is marked, and a reply follows a blank one.
            is_open = True
            now, text = _Voice.AIDER, line.removesuffix("  ")
        elif line[:2] in (">", "> ") and (
            is_own or voice is not _Voice.MODEL or line.startswith("> Tokens: ")
        ):
            now, text = _Voice.AIDER, line[2:].removesuffix("  ")
        else:
            now, text = _Voice.MODEL, line
        if now is not voice or (now is _Voice.AIDER and not is_open):
            yield voice, "\n".join(lines).strip("\n")
            voice, lines = now, []
        lines.append(text)
        is_open = is_marked and now is _Voice.AIDER and not line.endswith("  ")
        is_fenced = now is _Voice.MODEL and is_fenced != line.startswith("```")
    yield voice, "\n".join(lines).strip("\n")


class _Chat:
    def __init__(self, session: ParsedSession, times: dict[str, list[float]], end: float | None) -> None:
        self.session, self.times, self.end = session, times, end
        self.time = session.created
        self.first_input = self.reply = self.model = ""
        self.has_architect = False
        self.uncommitted: list[Message] = []
        self.commits: dict[str, list[Message]] = {}

    def take(self, voice: _Voice, text: str) -> None:
        if not text.strip():
            return
        if voice is _Voice.PERSON:
            self._typed(text)
        elif voice is _Voice.AIDER:
            self._printed(text)
        else:
            self.reply = text
            if thinking := _THINKING.match(text):
                self._add(Kind.THINKING, thinking[2].strip())
                text = text[thinking.end() :].strip()
            self._add(Kind.REPLY, text)

    def _add(self, kind: Kind, text: str = "", tool: ToolCall | None = None) -> Message:
        model = self.model if kind is Kind.REPLY else ""
        self.session.messages.append(
            message := Message(kind, text, time=self.time, tool=tool, model=model or None)
        )
        return message

    def _call(self, name: str, arguments: object, output: str, edits: tuple[FileEdit, ...] = ()) -> Message:
        id = _digest(str(self.session.created), str(len(self.session.messages)), self.reply)
        return self._add(Kind.TOOL, tool=ToolCall(id, name, arguments, output, edits=edits))

    def _typed(self, text: str) -> None:
        messages, words = self.session.messages, _squeezed(text)
        # In architect mode, one model's reply is logged again as the other's prompt.
        if text == "<blank>" or (self.has_architect and words == _squeezed(self.reply)):
            return
        self.first_input = self.first_input or words
        self.has_architect |= text.startswith(("/architect", "/chat-mode architect"))
        later = (time for time in self.times.get(words, ()) if (self.time or 0) <= time <= (self.end or time))
        self.time = next(later, self.time)
        last, command = messages[-1] if messages else None, _RUN.match(text)
        if last and last.kind is Kind.COMMAND and _squeezed(last.text).partition(" ")[2] == words:
            last.kind, last.text = Kind.PROMPT, text  # `/ask QUESTION` is logged again without its command.
        elif command:
            self._add(Kind.SHELL, tool=ToolCall("", "run", {"command": text[command.end() :]}, ""))
        elif _WRITTEN_BY_AIDER.match(text):
            self._add(Kind.NOTICE, text)
        else:
            self._add(Kind.COMMAND if _COMMAND.match(text) else Kind.PROMPT, text)

    def _printed(self, text: str) -> None:
        verb, _, rest = text.partition(" ")
        if text.startswith("Applied edit to "):
            path = text.removeprefix("Applied edit to ")
            edits = [edit for edit in edits_in(self.reply, path) if edit.path == path]
            made = tuple(edits) or (FileEdit(path, "update", exact=False),)
            self.uncommitted.append(self._call("edit", {"path": path}, text, made))
        elif "SEARCH/REPLACE block" in text and "failed to match" in text:
            self._failed_edit(text)
        elif verb == "Running":
            self._call("run", {"command": rest}, "")  # Aider logs no output.
        elif verb == "Commit":
            self.commits[rest.partition(" ")[0]], self.uncommitted = self.uncommitted, []
            self._add(Kind.SHELL, tool=ToolCall("", "commit", output=text))
        elif verb == "Tokens:":
            self._count(text)
        elif verb.startswith("litellm."):
            self._add(Kind.ERROR, text)
        else:
            self._note(verb, rest, text)

    def _failed_edit(self, report: str) -> None:
        """The report quotes the blocks that failed. The others were applied, with no line of their own."""
        edits = edits_in(self.reply)
        made = [
            each
            for each in edits
            if each.replacements and f"SEARCH\n{each.replacements[0].old}=" not in report
        ]
        if "applied successfully" in report:
            for edit in made:
                self.uncommitted.append(self._call("edit", {"path": edit.path}, "", (edit,)))
        paths = [edit.path for edit in edits if edit not in made]
        if tool := self._call("edit", {"path": paths[0] if paths else ""}, report).tool:
            tool.failed = True

    def _note(self, verb: str, rest: str, text: str) -> None:
        if verb == "Removed:":  # By /undo.
            for edit in self.commits.get(rest.partition(" ")[0], ()):
                edit.rewound = True
        elif verb == "Aider" and rest.startswith("v"):
            self.session.version = rest[1:]
        elif model := _MODEL.match(text):
            self.model = model[1]
            self.has_architect |= "architect edit format" in text
        messages = self.session.messages
        if messages and messages[-1].kind is Kind.NOTICE:
            messages[-1].text += f"\n{text}"
        else:
            self._add(Kind.NOTICE, text)

    def _count(self, report: str) -> None:
        counts = {
            name: min(1 << 39, round(float(number[:20].replace(",", "")) * (1000 if thousands else 1)))
            for number, thousands, name in _COUNT.findall(report)
        }
        read, written, cost = counts.get("cache hit", 0), counts.get("cache write", 0), _COST.search(report)
        requests = self.session.requests
        requests[f"aider:{self.session.created}:{len(requests)}:{_digest(self.reply, report)}"] = Request(
            self.time or 0.0,
            self.model or UNATTRIBUTED,
            input=max(0, counts.get("sent", 0) - read - written),
            output=counts.get("received", 0),
            cache_read=read,
            cache_write=written,
            cost=as_cost(cost and cost[1]) or None,
        )
        self.session.records_usage = True
