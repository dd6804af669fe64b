import pytest

from sessionbrowser.analysis.commit_calls import opened_requests, subject_of
from sessionbrowser.analysis.shell import steps


@pytest.mark.parametrize(
    "command",
    [
        "git commit -qam'Add it'",
        "timeout 60 git commit -m 'Add it'",
        "GIT_AUTHOR_NAME='A B' sudo -E git commit --message='Add it'",
        "bash -lc 'git commit -m \"Add it\"'",
        "git commit -F - <<'EOF'\nAdd it\n\nEOF is near.\nEOF",
        "(cd docs && true) && git commit -m 'Add it'",
        "cat > a.md <<EOF\n" + "git commit -m 'Not this'\n" * 2_000 + "EOF\ngit commit -m 'Add it'",
    ],
    ids=lambda command: command[:30],
)
def test_a_commit_is_read_however_it_is_started(command):
    commits = [step for step in steps(command, "/shop") if step.program == "git commit"]
    assert [(subject_of(step), step.folder) for step in commits] == [("Add it", "/shop")]


def test_a_pull_request_that_was_there_already_was_not_opened():
    url = "https://github.com/acme/shop/pull/7"
    assert opened_requests(f"Creating pull request\n\n{url}\n") == [url]
    assert opened_requests(f'a pull request for branch "x" into branch "main" already exists:\n{url}') == []
