"""The calls of shell tools in a transcript, with where and when each ran."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sessionbrowser.analysis.shell import Step, steps, within
from sessionbrowser.model import Kind, Message, Transcript
from sessionbrowser.model.tools.summary import command_of, scripted_commands

LONGEST_RUN = 1_800  # Seconds, with the wait for approval.
_KEPT_OUTPUT = 50_000
_OTHER_TOOLS = re.compile(r"(?i)read|grep|glob|search|fetch|todo|view|list")


@dataclass(frozen=True)
class ShellRun:
    """One call of a shell tool, or a person's `!command`. Only git's and a forge's output is kept."""

    message: Message
    position: int
    script: str
    folder: str
    started: float
    ended: float  # At the latest.

    @cached_property
    def steps(self) -> list[Step]:
        return steps(self.script, self.folder)


def shell_runs(transcript: Transcript) -> Iterator[ShellRun]:
    """The live ones, in order."""
    edits, session = transcript.edited_paths(), transcript.session
    tools = ((at, transcript.peek(at).tool) for at in transcript.positions([Kind.TOOL, Kind.SHELL]))
    positions = [at for at, tool in tools if tool and at not in edits and not _OTHER_TOOLS.search(tool.name)]
    for position, message in zip(positions, transcript.load(positions), strict=True):
        given = message.tool.input if message.tool else None
        script = "\n".join(scripted_commands(given)) if isinstance(given, str) else command_of(given)
        if script and message.tool:
            kept = _KEPT_OUTPUT if "git" in script or "create" in script else 0
            message.tool.output = message.output[:kept]  # A long session's output would not fit in memory.
            fields = given if isinstance(given, dict) else {}
            named = next((fields[key] for key in ("workdir", "cwd", "dir_path") if fields.get(key)), "")
            folder = within(session.project or "", str(named))
            started = message.time or session.created
            later = (transcript.peek(each).time or 0 for each in range(position + 1, len(transcript))[:20])
            ended = min(next((time for time in later if time > started), started + 60), started + LONGEST_RUN)
            yield ShellRun(message, position, script, folder, started, ended)
