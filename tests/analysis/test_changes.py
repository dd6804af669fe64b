import difflib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionbrowser.analysis.changes.edits import net_changes, single_edits
from sessionbrowser.model import FileEdit, Replacement
from sessionbrowser.model.diffs import line_differences
from sessionbrowser.model.diffs.changes import NO_NEWLINE, Origin
from sessionbrowser.model.diffs.line_differences import differences, split_lines
from tests.support.patching import git_apply, histories, needs_git

TEXT = "".join(f"line {n}\n" for n in range(1, 41))


def numbered(edits):
    """Each edit in a turn of its own."""
    return [[(Origin(n, n + 1, 10 * n), edit) for n, edit in enumerate(edits)]]


def net(*edits, **options):
    return net_changes(numbered(edits), **options)


def only(*edits, **options):
    [file] = net(*edits, **options).files
    return file


def body(file):
    """The patch from its first hunk on."""
    return file.patch[file.patch.index("@@") :]


def swap(old, new, everywhere=False, **known):
    return FileEdit("f", "update", replacements=(Replacement(old, new, everywhere),), **known)


def patch(text, **known):
    return FileEdit("f", "update", patch=text, **known)


def unified(before, after, context=3):
    lines = list(difflib.unified_diff(split_lines(before), split_lines(after), n=context))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n{NO_NEWLINE}\n" for line in lines)


def recorded(form, path, before, after, moved_to):
    """An edit as a store of this kind holds it."""
    if before is None:
        return FileEdit(path, "create", after=after)
    if after is None:
        return FileEdit(path, "delete", before=before)
    known = {
        "whole": {"before": before, "after": after},
        "before": {"before": before, "patch": unified(before, after)},
        "after": {"after": after, "patch": unified(before, after)},
        "patch": {"patch": unified(before, after)},
        "short patch": {"patch": unified(before, after, 1)},
    }
    return FileEdit(path, "update", moved_to=moved_to, **known[form])


@needs_git
@settings(max_examples=60)
@given(histories(), st.data())
def test_git_applies_the_net_change_whatever_mix_the_store_holds(history, data):
    first, edits, last = history
    if any(moved_to for *_, moved_to in edits):
        forms = st.sampled_from(["whole", "before", "after"])  # A file moved onto is lost unless it is known.
    else:
        forms = st.sampled_from(["whole", "before", "after", "patch", "short patch"])
    stored = [recorded(data.draw(forms), *edit) for edit in edits]
    diff = net(*stored)
    assert git_apply(first, diff.patch) == last
    assert not any(file.changed_outside for file in diff.files)
    assert all(hunk.origins and not hunk.outside for file in diff.files for hunk in file.hunks)
    changed = {path for path in first | last if first.get(path) != last.get(path)}
    assert changed <= {file["path"] for file in diff.to_json()["files"]}


@needs_git
@settings(max_examples=60)
@given(histories(renames=False, deletes=False, paths=("app.py",)), st.sampled_from(["patch", "short patch"]))
def test_git_applies_what_numbered_patches_alone_compose_to(history, form):
    first, edits, last = history
    assert git_apply(first, net(*(recorded(form, *edit) for edit in edits)).patch) == last


@needs_git
@settings(max_examples=20)
@given(histories(renames=False))
def test_the_single_edits_lead_to_the_same_files(history):
    files, edits, last = history
    for change in single_edits(numbered([recorded("whole", *edit) for edit in edits])).files:
        files = git_apply(files, change.patch)
    assert files == last


@settings(max_examples=100)
@given(st.randoms(use_true_random=False), st.booleans())
def test_edits_without_numbers_show_only_text_that_the_file_had(chance, as_patch):
    lines, edits = split_lines(TEXT), []
    for n in range(chance.randint(1, 8)):
        at = chance.randrange(len(lines) - 5)
        old = lines[at : at + chance.randint(2, 5)]
        new = [old[0], *(f"new {n}.{k}\n" for k in range(chance.randint(0, 2))), *old[2:]]
        lines[at : at + len(old)] = new
        hunk = "".join(["@@\n", *("-" + line for line in old), *("+" + line for line in new)])
        edits.append(patch(hunk) if as_patch else swap("".join(old), "".join(new)))
    for file in net(*edits).files:
        assert file.partial
        assert all(hunk.header == "@@" for hunk in file.hunks)
        for hunk in file.hunks:
            assert all(line.old is None and line.new is None for line in hunk.lines)
        shown = [line for hunk in file.hunks for line in hunk.lines]
        added, removed = ({line.text for line in shown if line.mark == mark} for mark in "+-")
        assert added - removed == set(lines) - set(split_lines(TEXT))
        assert removed - added == set(split_lines(TEXT)) - set(lines)


@given(st.lists(st.sampled_from("abcde"), max_size=60), st.lists(st.sampled_from("abcdfg"), max_size=60))
@pytest.mark.parametrize("largest", [20, 10**6])
def test_differences_turn_one_list_into_the_other(monkeypatch, largest, old, new):
    monkeypatch.setattr(line_differences, "_LARGEST_TABLE", largest)
    result = list(old)
    for old_start, old_end, new_start, new_end in reversed(differences(old, new)):
        result[old_start:old_end] = new[new_start:new_end]
    assert result == new


def test_a_long_file_is_matched_line_for_line():
    old = [f"{n}\n" if n % 3 else "}\n" for n in range(60_000)]
    new = [line for n, line in enumerate(old) if n % 1_000 != 1]
    assert [end - start for start, end, _, _ in differences(old, new)] == [1] * 60
    few = random.Random(1).choices(["a\n", "b\n"], k=30_000)
    assert sum(d.old_end - d.old_start for d in differences(["x\n", *few, "x\n"], few)) == 2


def test_each_hunk_names_the_turn_that_made_it():
    file = only(swap("line 2\n", "same\n", before=TEXT), swap("line 20\n", ""), swap("line 38\n", "same\n"))
    assert [[(o.turn, o.position) for o in hunk.origins] for hunk in file.hunks] == [
        [(1, 0)],
        [(2, 10)],
        [(3, 20)],
    ]
    assert (file.added, file.removed, file.turns, file.partial) == (2, 3, [1, 2, 3], False)


def test_a_later_whole_text_is_worked_backwards():
    later = TEXT.replace("line 20\n", "twenty\n")
    file = only(swap("line 20\n", "twenty\n"), swap("line 30\n", "thirty\n", before=later))
    assert not file.partial
    assert [hunk.header for hunk in file.hunks] == ["@@ -17,7 +17,7 @@", "@@ -27,7 +27,7 @@"]


def test_it_is_not_worked_backwards_where_that_would_be_a_guess():
    file = only(swap("one", "two"), swap("end", "END", before="two\ntwo\nend\n"))
    assert file.partial
    assert body(file) == "@@\n-one\n+two\n@@ -1,3 +1,3 @@\n two\n two\n-end\n+END\n"


def test_one_turn_borrows_the_whole_text_from_another():
    file = only(FileEdit("f", "create", after=TEXT), swap("line 20\n", "twenty\n"), turn=2)
    assert (file.status, file.partial, file.hunks[0].header) == ("modified", False, "@@ -17,7 +17,7 @@")


def test_patches_without_numbers_are_placed_in_a_known_text():
    made = FileEdit("f", "create", after="def a():\n    pass\ndef b():\n    pass\n")
    edits = made, patch("@@ def b():\n-    pass\n+    return 2\n"), patch("@@\n+# end\n")
    assert only(*edits, keep_results=True).result == "def a():\n    pass\ndef b():\n    return 2\n# end\n"


def test_a_patch_that_lost_its_indentation_gets_it_back():
    made = FileEdit("f", "create", after="if a:\n    b\n    c\n")
    edit = patch("@@ -2,2 +2,2 @@\n b\n-c\n+d\n", exact=False)
    assert only(made, edit, keep_results=True).result == "if a:\n    b\n    d\n"


def test_a_replacement_keeps_the_line_endings_of_its_file():
    edit = swap("a\nb", "a\nc", before="a\r\nb\r\n")
    assert body(only(edit)) == "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"


@pytest.mark.parametrize(
    "edits",
    [
        [swap("line 2\n", "two\n", before=TEXT), swap("two\n", "line 2\n")],
        [swap("foo", "bar"), swap("bar", "foo")],
        [swap("foo", "bar", True), swap("bar", "foo", True)],
        [patch("@@\n a\n-b\n+c\n"), patch("@@\n a\n-c\n+b\n")],
        [patch("@@ -7,2 +7,2 @@\n a\n-b\n+c\n"), patch("@@ -8,2 +8,2 @@\n-c\n+b\n d\n")],
        [FileEdit("f", "create", after="x\n"), FileEdit("f", "delete")],
        [FileEdit("f", "delete", before="x\n"), FileEdit("f", "write", after="x\n")],
    ],
)
def test_what_was_undone_cancels(edits):
    diff = net(*edits)
    assert (diff.files, diff.unchanged, diff.patch) == ([], ["f"], "")


def test_overlapping_edits_merge_without_a_whole_text():
    file = only(swap("x = 1", "x = 2"), swap("far", "away"), swap("x = 2\ny = 1", "x = 3\ny = 3"))
    assert body(file) == "@@\n-x = 1\n-y = 1\n+x = 3\n+y = 3\n@@\n-far\n+away\n"
    assert [hunk.turns for hunk in file.hunks] == [[1, 3], [2]]
    assert file.notes == ["Partial: the session records only these parts of the file."]


def test_a_shared_brace_does_not_make_two_edits_neighbours():
    file = only(patch("@@\n-a\n+b\n }\n"), patch("@@\n }\n-c\n+d\n"))
    assert body(file) == "@@\n-a\n+b\n }\n@@\n }\n-c\n+d\n"


def test_a_change_between_two_edits_is_shown_and_owned_up_to():
    formatted = TEXT.replace("line 2\n", "two\n").replace("line 20\n", "formatted\n")
    file = only(swap("line 2\n", "two\n", before=TEXT), swap("line 38\n", "x\n", before=formatted))
    assert [hunk.source for hunk in file.hunks] == ["turn 1", "outside the session", "turn 2"]
    assert file.changed_outside
    assert not file.partial


@pytest.mark.parametrize(
    "edits",
    [
        [FileEdit("f", "create", after="a\n"), swap("formatted", "b")],
        [patch("@@ -1 +1 @@\n-z\n+a\n"), patch("@@ -1 +1 @@\n-formatted\n+b\n")],
    ],
)
def test_an_edit_that_does_not_fit_is_kept_apart(edits):
    file = only(*edits)
    assert (file.partial, file.changed_outside) == (True, True)
    assert [line.text for line in file.hunks[-1].lines] == ["formatted\n", "b\n"]


def test_line_numbers_that_have_shifted_betray_a_change_from_outside():
    file = only(FileEdit("f", "create", after=TEXT), patch("@@ -25 +25 @@\n-line 20\n+twenty\n"))
    assert (file.added, file.removed, file.partial, file.changed_outside) == (40, 0, True, True)
    assert "+twenty\n" in file.patch


@settings(max_examples=100)
@given(st.data())
def test_edits_that_make_no_sense_together_still_compose(data):
    pieces = ["@@\n", "@@ -1,2 +1,2 @@\n", "@@ -3,0 +4 @@\n", "@@ -0,0 +1 @@\n", "@@ a\n", NO_NEWLINE + "\n"]
    pieces += ["-a\n", "+a\n", " a\n", "+b\n", "-b\n", "\n", "-\n", "a", "*** End of File\n"]
    text = st.text("ab \n\r", max_size=8)
    edit = st.builds(
        FileEdit,
        path=st.sampled_from("ffg"),
        action=st.sampled_from(["update", "update", "update", "create", "delete", "write"]),
        before=st.none() | st.none() | text,
        after=st.none() | st.none() | text,
        patch=st.none() | st.lists(st.sampled_from(pieces), max_size=8).map("".join),
        replacements=st.lists(st.builds(Replacement, text, text, st.booleans()), max_size=2).map(tuple),
        moved_to=st.sampled_from([None, None, None, "h"]),
    )
    edits = numbered(data.draw(st.lists(edit, max_size=6)))
    for file in (*net_changes(edits).files, *single_edits(edits).files):
        assert file.patch.startswith("diff --git")
        assert all(hunk.count("+") + hunk.count("-") for hunk in file.hunks)


def test_a_write_over_an_unknown_text_is_partial():
    written, overwritten = (only(FileEdit("f", action, after="x\n")) for action in ("write", "update"))
    assert (written.status, written.partial, body(written)) == ("written", True, "@@ -0,0 +1 @@\n+x\n")
    assert (overwritten.status, overwritten.partial, body(overwritten)) == ("modified", True, "@@\n+x\n")


def test_an_edit_of_which_nothing_is_recorded_is_still_listed():
    for action, status in (("delete", "deleted"), ("update", "modified")):
        file = only(FileEdit("f", action))
        assert (file.status, file.partial, file.hunks) == (status, True, [])


def test_renames_are_followed_and_both_ends_listed():
    diff = net(FileEdit("f", "update", moved_to="g"), FileEdit("g", "update", moved_to="h"))
    assert diff.patch == "diff --git a/f b/h\nrename from f\nrename to h\n"
    assert [(f["path"], f["status"]) for f in diff.to_json()["files"]] == [("f", "moved"), ("h", "renamed")]
    assert diff.unchanged == ["g"]


@needs_git
def test_git_skips_a_file_outside_the_project():
    outside = [FileEdit(path, "create", after="hi\n") for path in ("/etc/motd", "~/.profile")]
    diff = net(*outside, FileEdit("empty", "create", after=""))
    assert git_apply({}, diff.patch) == {"empty": ""}
    assert "# Outside the project: /etc/motd\n" in diff.patch
    assert "# +hi\n" in diff.patch
