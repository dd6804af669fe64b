import time

from sessionbrowser import Library
from tests.support.home import CLIENTS


def test_the_demo_is_a_varied_history_that_ends_today():
    with Library.demo() as library:
        sessions = library.sessions(all=True)
        assert len(sessions) >= 30
        assert {session.client for session in sessions} == set(CLIENTS)
        assert len({session.project for session in sessions}) == 5
        assert {session.relation for session in sessions} == {None, "fork", "subagent"}
        assert sum(bool(session.files_changed) for session in sessions) >= 20
        assert 0 < time.time() - sessions[0].updated < 3_600
        assert time.time() - sessions[-1].updated > 7 * 7 * 86_400
        assert [store.problems for store in library.doctor().stores if store.problems] == []
        assert not any(session.unpriced_models for session in sessions)
        best = library.search("webhook retries broke")[0].session
        assert best.title.startswith("Webhook retries")


def test_the_demo_sees_no_real_session_and_leaves_nothing(home):
    home.add_session("A private matter")
    before = sorted(home.path.rglob("*"))
    with Library.demo() as library:
        assert library.search('"private matter"') == []
        scratch = library.environment.home
    assert not scratch.exists()
    assert sorted(home.path.rglob("*")) == before


def test_with_git_its_projects_have_the_commits_of_their_sessions():
    with Library.demo(git=True) as library:
        lines = library.blame("shop/webhooks.py").lines
        assert {line.author.session.title for line in lines if line.author} == {
            "Webhook retries hammer partners during outages",
            "Timing-safe webhook signatures",
        }
        assert next(line for line in lines if "sleep(backoff" in line.text).author  # A fork replaced it.
        [made] = library.commits(next(line.author.session for line in lines if line.author)).commits
        assert (made.commit.subject, made.how) == ("Back off webhook retries", "made")
        assert any(line.author and not line.commit for line in library.blame("shop/orders.py").lines)
