"""What came of a session, as its shell calls show it."""

import pytest

from tests.support.home import CLIENTS

HEREDOC = "git add -A && git commit -q -m \"$(cat <<'EOF'\nDon't retry 4xx\n\nThen git push.\nEOF\n)\""
PUSHED = "To example.com:shop.git\n   17d213a..45ffe0a  main -> main\n"
REJECTED = " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs"
PULL = "https://example.com/acme/shop/pull/12"


def outcomes(home, *calls, client="claude-code"):
    session = home.scribe(client)
    session.prompt("Ship it")
    for call in calls:
        session.shell(*call)
    session.reply("Done.")
    return [each["text"] for each in home.library().state(session.id).to_json()["outcomes"]]


@pytest.mark.parametrize(
    ("call", "found"),
    [
        (
            ("git commit -am 'Fix it'", "[main 45ffe0a] Fix it\n 1 file changed"),
            ["Committed 45ffe0a: Fix it"],
        ),
        ((HEREDOC, ""), ["Committed: Don't retry 4xx"]),
        (("git commit -m x | tail", "nothing to commit, working tree clean"), []),
        (("git -C api tag -a v1.2 -m 'The one' && git push --tags", ""), ["Tagged v1.2", "Pushed tags"]),
        (("git tag -l 'v*'; git tag --sort -v:refname | head", "v1.2"), []),
        (("git push origin HEAD 2>&1", PUSHED), ["Pushed main to origin"]),
        (("git push 2>&1 | tail -3", REJECTED), []),
        (("git push --dry-run", PUSHED), []),
        (
            ("git commit -m Fix && git push", f"[main 45ffe0a] Fix\n{REJECTED}", True),
            ["Committed 45ffe0a: Fix"],
        ),
        (("git tag v2 && git push && npm publish", PUSHED, True), ["Tagged v2", "Pushed main"]),
        (("gh pr create --title 'Add backoff' --body x", PULL), [f"Opened {PULL}: Add backoff"]),
        (("gh pr view 12", PULL), []),
        (("gh release create v2 --notes x", ""), ["Released v2"]),
        (("npm publish", "+ shop@2.0.0"), ["Published with npm"]),
        (("echo 'git push' && grep -r 'git tag v1' docs", ""), []),
        (("git push", "The user doesn't want to proceed with this tool use.", True), []),
        (("pytest -q | tail -1", "2 failed, 9 passed in 1s"), ["Tests failed: 2 failed, 9 passed"]),
        (("cargo test", "test result: ok. 4 passed; 0 failed"), ["Tests passed: 4 passed"]),
    ],
)
def test_only_what_really_happened_is_an_outcome(home, call, found):
    assert outcomes(home, call) == found


@pytest.mark.parametrize("client", CLIENTS)
def test_the_last_test_run_stands_in_every_client(home, client):
    calls = ("pytest", "1 failed", True), ("git tag v1", ""), ("pytest", "3 passed")
    assert outcomes(home, *calls, client=client) == ["Tagged v1", "Tests passed: 3 passed"]


def test_a_continuation_and_its_own_carry_the_release_without_its_secret(home):
    session = home.add_session("Release 0.8")
    session.shell("git tag v0.8.0 && git push https://me:hunter2hunter2@example.com/shop.git v0.8.0", "")
    session.reply("Now the changelog.")
    library = home.library()
    second = library.continue_session(library.continue_session(session.id).id)
    opening = next(library.messages(second.id, "user")).text
    assert "- Tagged v0.8.0\n- Pushed v0.8.0 to" in opening and "hunter2" not in opening
    assert "Tagged v0.8.0</outcome>" in library.state_block(second.id)
