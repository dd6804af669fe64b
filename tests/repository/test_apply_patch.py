import pytest

from sessionbrowser.model import FileEdit
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def test_each_kind_of_change_in_order():
    text = patch(
        *("*** Add File: docs/a b.md", "+one", "+"),
        "*** Delete File: old.py",
        *("*** Update File: a.py", "*** Move to: b.py", "@@", " x", "-y", "+z"),
    )
    assert parse_apply_patch(text) == (
        FileEdit("docs/a b.md", "create", after="one\n\n"),
        FileEdit("old.py", "delete"),
        FileEdit("a.py", "update", patch="@@\n x\n-y\n+z\n", moved_to="b.py"),
    )


@pytest.mark.parametrize(
    ("lines", "hunks"),
    [
        (["-a", "+b"], "@@\n-a\n+b\n"),
        (["@@ class A:", "@@ def f():", "-a", "@@", "+b", "*** End of File"], "@@\n-a\n@@\n+b\n"),
        (["@@", " a", "", "-b", ""], "@@\n a\n \n-b\n"),
        (["@@", " *** End Patch", "+*** Add File: x"], "@@\n *** End Patch\n+*** Add File: x\n"),
        (["@@", "-a\u2028b\x0c"], "@@\n-a\u2028b\x0c\n"),
        (["*** Move to: b"], None),
    ],
)
def test_hunks(lines, hunks):
    (edit,) = parse_apply_patch(patch("*** Update File: a", *lines))
    assert edit.patch == hunks


def test_a_heredoc_with_windows_line_ends():
    text = f"apply_patch <<'EOF'\n{patch('*** Add File: C:/a.txt', '+hi')}EOF\n+no".replace("\n", "\r\n")
    assert parse_apply_patch(text) == (FileEdit("C:/a.txt", "create", after="hi\n"),)


@pytest.mark.parametrize("text", ["", "*** Add File: a\n+b", patch(), patch("+a"), patch("*** Add File:")])
def test_text_that_changes_nothing(text):
    assert parse_apply_patch(text) == ()
