"""The transcript screen's own keys."""

from textual.binding import Binding


def _key(name: str, keys: str, action: str, label: str, tooltip: str, show: bool = False) -> Binding:
    return Binding(keys, action, label, tooltip=tooltip, id=f"transcript.{name}", show=show)


# fmt: off
TRANSCRIPT_BINDINGS = [
    _key("fold", "enter", "fold", "Fold", "Unfold or fold the message under the cursor", True),
    _key("find", "slash", "find", "Find", "Find text in this session", True),
    _key("next_match", "n", "match(False)", "Next", "Go to the next match", True),
    _key("previous_match", "N", "match(True)", "Previous match", "Go to the previous match"),
    _key("next_turn", "right_square_bracket,right", "turn(1)", "Turn", "Go to the next turn", True),
    _key("previous_turn", "left_square_bracket,left", "turn(-1)", "Previous turn", "Go to the previous turn"),
    _key("filter", "v", "filter", "Filter", "Show only prompts, edits, failures or another type", True),
    _key("fold_all", "z", "fold_all", "Fold all", "Fold every message, or unfold them all"),
    _key("copy", "Y", "copy", "Copy message", "Copy the message under the cursor"),
    _key("copy_part", "x", "copy_part", "Copy", "Copy only its command, its output or one code block", True),
    _key("view", "p", "view", "View", "Open it in your pager, or its image in the system's viewer"),
    _key("subagent", "a", "subagent", "Subagent", "Open the subagent under the cursor, or choose one"),
    _key("parent", "u", "parent", "Parent", "Open the session that this one came from"),
    _key("outline", "o", "outline", "Outline", "Show or hide the side panel"),
]
# fmt: on
