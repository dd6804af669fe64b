"""Which files are the sessions of Kimi Code, and which those of Kimi CLI."""

import os
import re
from collections.abc import Collection
from pathlib import Path

_CLI_SESSION = re.compile(r"sessions/[^/]+/([^/_]+|[^/]+/(subagents/[^/]+/)?wire|[^/]+/context)\.jsonl")


def is_kimi_code(path: str) -> bool:
    return path.replace(os.sep, "/").split("/")[-3::2] == ["agents", "wire.jsonl"]


def code_state_file(path: str) -> Path:
    return Path(path).parents[2] / "state.json"


def is_cli_session(key: str, keys: Collection[str]) -> bool:
    has_wire = key.endswith("/context.jsonl") and key.removesuffix("context.jsonl") + "wire.jsonl" in keys
    return bool(_CLI_SESSION.fullmatch(key)) and not has_wire


def cli_state_file(path: str) -> Path:
    return Path(path).with_name("meta.json" if Path(path).parents[1].name == "subagents" else "state.json")
