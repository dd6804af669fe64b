"""A secret that was found, and what only stands in for one."""

import re
from typing import NamedTuple


class Secret(NamedTuple):
    start: int
    end: int
    kind: str  # The service that issued it, or what its place or name says: "GitHub token", "password".


PLACEHOLDER = re.compile(
    r"\[REDACTED|\$\{[\w{]|\$\(\w[^)]*+(?:$|\)(?!\w))|\$[A-Z_][A-Z_0-9]*+$|\$[a-z_]++$|\$\d$|\$env:"
    r"|#?\{[\w.\[\]'\"()]*+\}(?!\w)|\{\{|<[^>]*+>?$|%\(?\w*+\)?[s%]?$|\[[A-Z_]++\]$"
    r"|(?i:your[-_ ]|[x*.•…_#-]++$|(?:none|null|nil|true|false|undefined|required|optional|string)$)"
    r"|.{0,12}\.\.\.$"
)
