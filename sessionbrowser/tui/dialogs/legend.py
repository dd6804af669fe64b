"""What the symbols mean and how a query is written, for the help and docs/keys.md."""

from sessionbrowser.model.status import State
from sessionbrowser.tui.sessions.rows import CURSOR, FOLDED, MARKED, PINNED, STATE_COLORS, UNFOLDED

QUERY_SYNTAX = (
    ("login retry", "Words or a question, best first; other forms and typos are found too"),
    ('"rate limit"', "This phrase"),
    ("-flaky", "Leave out sessions with this word"),
    ("cost:>5", "Also turns: and tokens:, with < or >"),
    ("client:codex", "Also agent: model: project: branch: tag: commit:"),
    ("file:app.py", "Sessions that changed this file"),
    ("date:3d", "Also today, yesterday, 2w, 2026-01, 2026-01-05..2026-01-24"),
    ("is:running", "Open in its client now. is:waiting: only those that need you"),
    ("in:prompt", "Look only there. Also assistant, thinking, tool_input, tool_output, title"),
)

_STATES = {
    State.NEEDS_APPROVAL: "it needs your approval",
    State.WAITING: "it is waiting for you",
    State.WORKING: "it is working",
    State.UNKNOWN: "its state cannot be told",
}

# For each section of the help: the symbol, the name of its colour, and what it means.
SYMBOLS = {
    "Session list": (
        (CURSOR, "accent", "The cursor"),
        (MARKED, "secondary", "Marked"),
        *((state.symbol, STATE_COLORS[state], f"Running: {meaning}") for state, meaning in _STATES.items()),
        (PINNED, "warning", "Pinned: listed first until you search"),
        (f"{FOLDED}2 {UNFOLDED}2", "accent", "Has two subagents, folded or shown"),
        ("├─ └─", "muted", "A fork, continuation or subagent of the row above"),
        ("#name", "speaker-tool", "A tag"),
        ("kept", "warning", "Its client deleted it; this is the kept copy"),
        ("hidden", "warning", "Hidden by you, and still counted in totals"),
        ("archived", "warning", "Archived in its client"),
        ("~$1.42", "foreground", "Priced from tokens, not reported by the client"),
        ("$1.42+", "foreground", "Leaves out a model whose price is unknown"),
        ("–", "foreground", "Not recorded, which is not the same as 0"),
        ("^r", "accent", "In the footer: ctrl+r"),
    ),
    "Transcript": (
        ("▌", "accent", "The message under the cursor"),
        ("▸ ▾", "speaker-tool", "A tool call, thinking or a notice, folded or unfolded"),
        ("┆", "warning", "A rewound branch, which the model no longer sees"),
        ("⋯", "muted", "Messages or lines that are left out here"),
        ("3", "muted", "Before an entry of the working state: its turn"),
        ("○ ● ✓ ✗", "foreground", "A todo: pending, in progress, done, cancelled"),
    ),
    "Diff": (
        ("+ -", "foreground", "An added or a removed line"),
        ("A M D R", "warning", "A file that was added, modified, deleted or renamed"),
        ("W", "warning", "Written whole; the store does not say whether it existed"),
        ("↪", "muted", "The rest of a long line"),
        ("⊘", "muted", "The file does not end in a newline"),
    ),
    "Charts": (
        ("▲", "chart-4", "The bar under the cursor"),
        ("◂ ▸", "muted", "There are earlier or later bars"),
        ("▃", "error", "The share of a tool's calls that failed"),
    ),
}
