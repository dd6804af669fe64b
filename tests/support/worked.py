"""A session with something in every part of its working state."""

from sessionbrowser.model import Todo

KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6" * 6


def worked_session(home, client="claude-code"):
    scribe = home.scribe(client)
    scribe.title("Login and invoices")
    scribe.prompt("Fix the [/login] redirect loop after sign-out. Let's use signed cookies.")
    scribe.shell("pytest tests/test_login.py", "FAILED tests/test_login.py::test_loop", failed=True)
    scribe.edit("auth/session.py", "a\n", "b\n")
    scribe.shell("pytest -q", "3 passed")
    scribe.reply("Perfect! The cookie outlived the session, so sign-out now clears it.")
    scribe.prompt("thanks")
    scribe.reply("Glad to help.")
    scribe.prompt("New task: export invoices as <CSV> & 表格.")
    if "todos" in scribe.can:
        scribe.todos([Todo("Write the exporter", "completed"), Todo("Quote commas", "in_progress")])
    scribe.edit("billing/export.py", None, "c\n")
    scribe.shell("mypy billing", "billing/export.py:3: error: Missing return\nFound 1 error", failed=True)
    scribe.reply(
        "The exporter writes one row for each invoice.\n\n## Next steps\n- Document the delimiter option"
    )
    return scribe


def texts(items):
    return [item.text for item in items]


def end_turn(library, id):
    """Claude Code's hook at the end of a turn, which stores the session's state."""
    session = library.session(id)
    event = {"hook_event_name": "Stop", "session_id": session.id, "transcript_path": session.path}
    library.hooks.hook("claude-code", event)
