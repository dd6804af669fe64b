"""The trees that OpenCode keeps, in git stores of its own, of a project after each step."""

import re
from pathlib import Path

from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.git.snapshot import Snapshot
from sessionbrowser.repository.clients.opencode.table_records import open_records
from sessionbrowser.repository.fields import as_object, as_text
from sessionbrowser.repository.source import Source


def snapshot_after(root: Path, source: Source, transcript: Transcript, turn: int) -> Snapshot | None:
    own = transcript.turns[turn - 1]
    answers = transcript.positions([Kind.THINKING, Kind.REPLY, Kind.TOOL])
    ids = [transcript.peek(position).id for position in answers if own.start <= position < own.end]
    with open_records(source) as records:
        # The first message of each step has the id of its record.
        stored = set(records.message_ids())
        if not (steps := [id for id in ids if id in stored]):
            return None
        record = records.record(steps[-1])
    finishes = [part.get("snapshot") for part in record.parts if part.get("type") == "step-finish"]
    tree = as_text(as_object(record.info.get("snapshot")).get("end") or (finishes and finishes[-1]))
    if not re.fullmatch("[0-9a-f]{40,64}", tree):
        return None
    # A tree's hash settles what is in it, so any store that has it will do.
    stores = [head.parent for pattern in ("*/HEAD", "*/*/HEAD") for head in (root / "snapshot").glob(pattern)]
    return Snapshot(git_dirs=stores, tree=tree)
