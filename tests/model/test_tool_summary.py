import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.base.text import clean
from sessionbrowser.model import FileEdit, Replacement, Todo, ToolCall
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.tools.summary import describe_call

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"


def line(name, input, output="ok", **more):
    return str(describe_call(ToolCall("1", name, input, output, **more), "/code/shop"))


@pytest.mark.parametrize(
    ("name", "input", "expected"),
    [
        ("Bash", {"command": "cd /code/shop && pytest -q", "description": "Test"}, "Run pytest -q"),
        ("shell", {"command": ["/bin/bash", "-lc", "cat a.py"]}, "Run cat a.py"),
        ("Bash", {"command": "cd '/code/shop/my api' && make"}, "Run make (in my api)"),
        ("shell", {"command": ["grep", "-c", "a b"]}, "Run grep -c 'a b'"),
        ("shell", {"command": ["apply_patch", PATCH]}, "Edit a.py"),
        ("exec_command", {"cmd": "ls\n-l"}, "Run ls -l"),
        ("exec", 'text(await tools.exec_command({"cmd": "echo \\"hi\\""}));', 'Run echo "hi"'),
        ("exec", f"await tools.apply_patch({PATCH!r})", "Edit a.py"),
        ("apply_patch", {"patchText": PATCH}, "Edit a.py"),
        ("Read", {"file_path": "/code/shop/a/b.py"}, "Read a/b.py"),
        ("file_read", {"path": "/etc/hosts"}, "Read /etc/hosts"),
        ("list_directory", {"dir_path": "."}, "List ."),
        ("LS", {"path": "/code/shop"}, "List ."),
        ("replace", {"file_path": "a.py", "old_string": "", "new_string": "x"}, "Edit a.py"),
        ("editor", {"command": "view", "path": "a.py"}, "Read a.py"),
        ("Grep", {"pattern": "sort(", "path": "/code/shop/src"}, "Search sort( in src"),
        ("Glob", {"pattern": "**/*.py", "path": "/code/shop"}, "Find **/*.py"),
        ("WebFetch", {"url": "https://example.com", "prompt": "Why?"}, "Fetch https://example.com"),
        ("WebSearch", {"query": "backoff"}, "Search web backoff"),
        ("Task", {"description": "Audit", "prompt": "Long", "subagent_type": "x"}, "Subagent Audit"),
        ("spawn_agent", {"task_name": "audit", "message": "List floats"}, "Subagent List floats"),
        ("mcp__tracker__close", {"id": 7, "why": "done"}, "tracker.close id: 7, why: done"),
        ("TaskCreate", {"subject": "Use Decimal", "description": "Long"}, "TaskCreate Use Decimal"),
        ("wait_agent", {"timeout_ms": 15}, "wait_agent timeout_ms: 15"),
        ("", None, "Tool"),
    ],
)
def test_a_call_is_described_by_its_shape(name, input, expected):
    assert line(name, input) == expected


def test_the_outcome_follows_the_action():
    assert line("bash", {"command": "pytest -q"}, failed=True) == "Run pytest -q · failed"
    assert line("bash", {"command": "sleep 9"}, None) == "Run sleep 9 · no result"
    assert line("read", {"path": "a"}, "1\n2\n3\n") == "Read a · 3 lines"
    todos = (Todo("Fix", "completed"), Todo("Test", "in_progress"))
    assert line("update_plan", {"plan": [{}]}, todos=todos) == "Todos Test · 1 of 2 done"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (FileEdit("a", "update", patch="--- a\n+++ a\n@@ -1,2 +1 @@\n--- x\n-y\n+z\n"), "Edit a +1 -2"),
        (FileEdit("a", "update", replacements=(Replacement("k\nx", "k\ny\nz"),)), "Edit a +2 -1"),
        (FileEdit("/code/shop/a", "create", after="1\n2\n"), "Create a +2"),
        (FileEdit("a", "delete", before="1\n"), "Delete a -1"),
        (FileEdit("a", "update", moved_to="b"), "Move a → b"),
    ],
)
def test_an_edit_counts_its_lines(edit, expected):
    assert line("anything", {}, edits=(edit,)) == expected


@given(*[st.lists(st.sampled_from("abc"), max_size=12)] * 2)
def test_the_lines_of_an_edit_add_up(old, new):
    signs = [line[0] for line in edit_lines(FileEdit("a", "update", "\n".join(old), "\n".join(new)))]
    assert signs.count("+") - signs.count("-") == len(new) - len(old)
    assert bool(signs) == (old != new)


KEYS = st.sampled_from(["command", "path", "pattern", "todos", "prompt", "url", "action", "edits", "x"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.text(), VALUES)
def test_any_input_gives_one_clean_line(name, input):
    described = line(name, input)
    assert described == clean(described)
    assert "\n" not in described
    assert 0 < len(described) < 300
