"""The records that mark a task, and building the names and records of a new rollout."""

import uuid
from datetime import datetime
from pathlib import Path

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.repository.clients.codex.rollouts import LIVE
from sessionbrowser.repository.fields import Json

TASK_STARTS = ("event:task_started", "event:turn_started")
TASK_ENDS = ("event:task_complete", "event:turn_complete", "event:turn_aborted")


def time_ordered_id(moment: float, random_bits: int) -> str:
    """A UUIDv7, as Codex gives to sessions and turns."""
    high, low = random_bits >> 62 & 0xFFF, random_bits & (1 << 62) - 1
    return str(uuid.UUID(int=int(moment * 1000) << 80 | 7 << 76 | high << 64 | 2 << 62 | low))


def rollout_path(root: Path, started: datetime, name: str) -> Path:
    return root / LIVE / f"{started:%Y/%m/%d}" / f"rollout-{started:%Y-%m-%dT%H-%M-%S}-{name}.jsonl"


def envelope(moment: float, kind: str, payload: Json) -> Json:
    return {"timestamp": utc_stamp(moment), "type": kind, "payload": payload}


def message_item(role: str, text: str) -> Json:
    block = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return {"type": "message", "role": role, "content": [block]}
