"""What a person typed or pasted, out of the wrapping that Codex's app and editor extension put round it."""

import os
import re

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.files import read_bytes

_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_FILE = re.compile(r"^## (.+): ((?:/|[A-Za-z]:[\\/]|\\\\).*?)\r?$", re.MULTILINE)
# A paste's file is named in the person's language.
_ATTACHED = re.compile(r"[\\/]attachments[\\/](\w[\w-]*)[\\/]([^\\/:\0]+\.(?:txt|md))$")
_LONG_GOAL = re.compile(r"Read the Codex goal objective file at (.+) before continuing\.")


def as_typed(text: str, root: str) -> str:
    """The request, followed by any long paste that Codex moved into `attachments`."""
    if goal := _LONG_GOAL.fullmatch(text):
        return _attached(goal[1], root) or text
    heading = _REQUEST.search(text) if text.lstrip().startswith("# ") else None
    if heading is None:
        return text
    files = _FILE.findall(text, 0, heading.start())
    pastes = [_attached(path, root) or label for label, path in files if _ATTACHED.search(path)]
    said = "\n\n".join(filter(None, (text[heading.end() :].strip(), *pastes)))
    return said or "\n".join(f"[file: {label}]" for label, _ in files) or text


def _attached(stated: str, root: str) -> str:
    """Only the end of the path is used: the root may have moved, and no other file is ours to read."""
    if not (found := _ATTACHED.search(stated)):
        return ""
    path = os.path.join(root, "attachments", *found.groups())
    try:
        return "" if os.path.islink(path) else read_bytes(path).decode("utf-8-sig", "replace").strip()
    except (OSError, StoreError):
        return ""
