"""Reading the prompt that a continuation opens with."""

import re

OPENING = "This session continues an earlier one"


def sections(prompt: str) -> dict[str, str]:
    """Those of an earlier handover, so that continuing a continuation does not nest one in another."""
    if not prompt.startswith(OPENING):
        return {}
    return dict(re.findall(r"^<([a-z_]+)>\n(.*?)\n</\1>$", prompt, re.MULTILINE | re.DOTALL))


def bullets_in(handed: dict[str, str], section: str) -> list[str]:
    return re.findall(r"^- (.+)$", handed.get(section, ""), re.MULTILINE)
