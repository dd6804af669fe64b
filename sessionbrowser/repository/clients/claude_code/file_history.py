"""The copies that Claude Code makes, at each prompt, of the files that a session has edited."""

from pathlib import Path

from sessionbrowser.model import Transcript
from sessionbrowser.model.git.snapshot import Snapshot
from sessionbrowser.repository.fields import as_object, as_text
from sessionbrowser.repository.formats.jsonl import read_records


def snapshot_after(root: Path, path: str, transcript: Transcript, turn: int) -> Snapshot | None:
    """The one made at the next prompt, so there is none for the last turn."""
    if turn >= len(transcript.turns):
        return None
    following = transcript.turns[turn]
    prompt = transcript.peek(following.start).id
    folder = root / "file-history" / Path(path).stem
    edits = transcript.edited_paths().items()
    # It gains a file when the next turn first edits it, by when that turn's commands may have changed it.
    edited = {Path(path).name for position, paths in edits if position < following.start for path in paths}
    for record in read_records(path):
        snapshot = as_object(record.get("snapshot"))
        if record.get("type") == "file-history-snapshot" and snapshot.get("messageId") == prompt:
            names = {
                file: as_text(as_object(backup).get("backupFileName"))
                for file, backup in as_object(snapshot.get("trackedFileBackups")).items()
                if Path(file).name in edited and "backupFileName" in as_object(backup)
            }
            return Snapshot(
                {file: folder / Path(name).name if name else None for file, name in names.items()}
            )
    return None
