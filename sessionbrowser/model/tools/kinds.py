"""Tools grouped by what they do, for totals: the shell tool alone has a different name in most clients.

Totals know a tool only by its name. For one call, whose input is at hand, see `summary.tool_kind`.
"""

import re

from sessionbrowser.model.message import ToolKind

_LABELS = {
    ToolKind.SHELL: "Shell",
    ToolKind.EDIT: "Edit",
    ToolKind.READ: "Read",
    ToolKind.SEARCH: "Search",
    ToolKind.WEB: "Web",
    ToolKind.TODO: "Todos",
    ToolKind.AGENT: "Subagent",
}
# The first kind that has a word of the name decides, so `write_todos` and `web_search` are no edit or search.
_WORDS = {
    ToolKind.TODO: "todo todos todowrite todoread",
    ToolKind.WEB: "web webfetch websearch fetch url",
    ToolKind.SHELL: "bash shell powershell terminal exec execute command cmd stdin",
    ToolKind.AGENT: "agent subagent task",
    ToolKind.EDIT: "edit editor multiedit write replace patch diff insert create delete",
    ToolKind.SEARCH: "grep glob search find ls list codesearch",
    ToolKind.READ: "read view",
}
# A name with any other word, such as `create_issue`, is some other tool's.
_FILLERS = (
    "run local interactive developer output kill file files many multi text str string in to apply content "
    "dir directory notebook image google spawn invoke delegate new update manage codebase"
)
_KNOWN = frozenset(" ".join([_FILLERS, *_WORDS.values()]).split())
_PLANS = frozenset(("update_plan", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"))


def tool_label(name: str, kind: ToolKind | None = None) -> str:
    """Its kind, such as "Shell". A tool of no common kind keeps its own name."""
    return _LABELS.get(kind or _kind_of(name), name)


def _kind_of(name: str) -> ToolKind:
    if name in _PLANS:
        return ToolKind.TODO
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    kinds = (kind for kind, own in _WORDS.items() if words <= _KNOWN and words.intersection(own.split()))
    return next(kinds, ToolKind.OTHER)
