"""What the readers that skim have in common.

A skimmer names the few fields that an outline needs. msgspec checks their types and steps over all
else, tool output above all. A line that does not fit is left to the reader, which alone reports problems.
"""

from __future__ import annotations

from typing import Annotated

import msgspec

MISFITS = (msgspec.DecodeError, UnicodeError, RecursionError)

Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 40)]  # One that `as_count` would leave as it is.


class Fields(msgspec.Struct, gc=False):
    """They hold no cycles."""
