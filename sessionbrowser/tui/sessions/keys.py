"""The list screen's own keys: id, keys that work in the search box, keys outside it, action, words."""

from sessionbrowser.tui.shell.keys import paired

# A terminal turns an Enter that was typed before the app started into ctrl+j.
# fmt: off
LIST_BINDINGS = [
    *paired("list.open", "enter,ctrl+j", "", "open", "Open", "Read it, or go to its tmux pane", True),
    *paired("list.read", "f10", "T", "transcript", "Read", "Read it, even if it runs in tmux", True),
    *paired("list.up", "up", "k", "move(-1)", "Up", "Move up"),
    *paired("list.down", "down", "j", "move(1)", "Down", "Move down"),
    *paired("list.page_up", "pageup", "", "page(-1)", "Page up", "Move up a page"),
    *paired("list.page_down", "pagedown", "", "page(1)", "Page down", "Move down a page"),
    *paired("list.top", "ctrl+home", "home,g", "edge(-1)", "Top", "Go to the first session"),
    *paired("list.bottom", "ctrl+end", "end,G", "edge(1)", "Bottom", "Go to the last session"),
    *paired("list.unfold", "", "right,l", "unfold", "Subagents", "Show or hide the session's subagents"),
    *paired("list.fold", "", "left,h", "fold", "Fold", "Hide the subagents again"),
    *paired("list.focus", "tab,shift+tab", "", "switch_focus", "Focus", "Leave or enter the search box"),
    *paired("list.search", "", "slash", "search", "Search", "Go to the search box", True),
    *paired("list.scope", "ctrl+g", "full_stop", "scope", "Scope", "This repository, or all projects"),
    *paired("list.meaning", "ctrl+l", "M", "meaning", "Meaning", "Turn search by meaning on or off"),
    *paired("list.sort", "ctrl+o", "o", "sort", "Sort", "Change the order"),
    *paired("list.show_all", "f12", "A", "show_all", "Show all", "Show or fold away hidden and empty ones"),
    *paired("list.mark", "ctrl+x", "space", "mark", "Mark", "Mark it, to tag or compare several"),
    *paired("list.mark_all", "", "a", "mark_all", "Mark all", "Mark every listed session, or none"),
    *paired("list.preview", "f4", "v", "preview", "Preview", "Show or hide the preview"),
    *paired("list.preview_up", "shift+up", "K", "read(-1)", "Preview up", "Scroll the preview up"),
    *paired("list.preview_down", "shift+down", "J", "read(1)", "Preview down", "Scroll the preview down"),
]
# fmt: on
