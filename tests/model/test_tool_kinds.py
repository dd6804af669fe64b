import pytest

from sessionbrowser.model.tools.kinds import tool_label
from sessionbrowser.model.totals.stats import by_kind


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("Shell", "Bash bash shell shell_command exec_command run_shell_command execute_command write_stdin"),
        ("Edit", "Edit MultiEdit Write apply_patch replace write_file str_replace_editor write_to_file"),
        ("Read", "Read read_file read_many_files view"),
        ("Search", "Grep Glob LS list_directory search_file_content grep_search"),
        ("Web", "WebFetch webfetch google_web_search"),
        ("Todos", "TodoWrite todowrite write_todos update_plan TaskUpdate update_todo_list"),
        ("Subagent", "Task Agent task spawn_agent new_task"),
    ],
)
def test_the_names_of_one_kind_share_a_label(label, names):
    assert {name: tool_label(name) for name in names.split()} == dict.fromkeys(names.split(), label)


@pytest.mark.parametrize("name", ["mcp__files__read_file", "create_issue", "ExitPlanMode", "工具", ""])
def test_any_other_tool_keeps_its_name(name):
    assert tool_label(name) == name


def test_totals_add_up_a_kind_across_clients_and_json_keeps_the_names(home):
    for client in ("claude-code", "codex", "gemini"):
        home.add_session("Build it", client=client).shell("make", "no", failed=client == "codex")
    stats = home.library().stats()
    (shell,) = by_kind(stats.tools)
    assert (shell.name, shell.calls, shell.failed, len(shell.sessions)) == ("Shell", 3, 1, 3)
    assert stats.to_json()["tools"] == dict.fromkeys(shell.names, 1) and len(shell.names) == 3
