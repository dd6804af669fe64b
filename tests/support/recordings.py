"""Homes written by the real clients: ours in `tests/recordings`, other people's beside the checkout."""

import json
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
RECORDINGS = CHECKOUT / "tests" / "recordings"
PUBLIC = CHECKOUT.parent / "shared" / "public"
PUBLIC_SOURCES = ("agtrace", "claude-code-log", "claude-code-viewer", "irrlicht", "lantern", "pi-mono")

needs_public = pytest.mark.skipif(
    not PUBLIC.is_dir(), reason="the public sessions are not beside this checkout"
)


def recording_names(client=""):
    return sorted(path.name for path in RECORDINGS.glob(f"{client}*") if path.is_dir())


def expected(name):
    """What each session of a recording must come to. Null means that the files cannot tell."""
    return json.loads((RECORDINGS / name / "expected.json").read_text(encoding="utf-8"))
