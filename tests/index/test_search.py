import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser import Filters
from tests.benchmarks.make_history import make_history


def found(home, query, **options):
    return [hit.session.id for hit in home.library().search(query, **options)]


def with_log(home, output, prompt="Look at the log"):
    scribe = home.scribe()
    scribe.prompt(prompt)
    scribe.shell("tail app.log", output)
    scribe.reply("Seen.")
    return scribe


def test_every_kind_of_needle_comes_first_and_the_totals_are_true(home):
    truth = make_history(home.path, 12)
    library = home.library()
    for needle in truth["needles"]:
        best = library.search(needle["query"])[0]
        assert best.session.id == needle["session_id"], needle
        assert best.matches[0].spans, needle
    for client, tokens in truth["tokens"].items():
        sessions = library.sessions(Filters(client=client))
        assert {kind: sum(getattr(s.tokens, kind) for s in sessions) for kind in tokens} == tokens


@pytest.mark.parametrize(
    ("query", "text", "near_miss"),
    [
        ("foo.bar()", "call foo.bar() now", "foo bar"),
        ("a-b", "is a-b negative", "a b"),
        ("C++", "written in C++ once", "written in C once"),
        ("AND", "x AND y", "x or y"),
        ('"', 'a lone " mark', "no mark"),
        ("*", "select * from", "select all from"),
        ("=>", "x => y", "x = > y"),
        ("🦀", "crab 🦀 here", "crab here"),
        ("rust", "🦀rust", "trust"),
        ("src/app.py:12", "at src/app.py:12: boom", "src/app.py:13"),
        ("http://x", "see http://x/y", "http x"),
        ("file:///etc", "open file:///etc/hosts", "file etc"),
        ("--force", "git push --force", "by force"),
        ("in:progress", "status in:progress", "in progress"),
        ("date:never", "due date:never", "date never"),
        ("NEAR(a", "NEAR(a b)", "near a"),
        ("会议", "周一会议纪要", "会计议案"),
        ("設定", "これは設定ファイルです", "設計の予定"),
        ("timeout", "连接timeout问题", "连接问题"),
        ("Token", "refreshTokenCache", "betokened"),
        ("Token", "refresh_token_cache", "betokened"),
        ("tokenCache", "refreshTokenCache", "cache the token"),
        ("server", "an HTTPServer", "an observer"),
        ("json", "parseJSON(x)", "parse"),
        ("github", "on GitHub", "on GitLab"),
        ("1.2.3", "released v1.2.3", "released v11.2.3"),
        ("1.2", "tag V1.2.3-rc1", "rev1.2"),
        ("webh", "the webhook", "the web"),
        ("cafe", "un café", "un thé"),
        ("cafe", unicodedata.normalize("NFD", "un café"), "un thé"),
        (unicodedata.normalize("NFD", "café"), "the cafe", "the tea"),
        ("ПРИВЕТ", "привет, мир", "пока"),
        ("failed", "\x1b[31mFAILED\x1b[0m", "passed"),
        ('"retry budget"', "the retry\nbudget", "budget retry"),
        ('"budget', "the retry budget", "the retry"),
        ("refused,", "connection refused", "connection made"),
    ],
)
@pytest.mark.parametrize("place", ["prompt", "tool_output"])
def test_text_is_found_and_a_near_miss_is_not(home, query, text, near_miss, place):
    def write(said):
        if place == "tool_output":
            return with_log(home, said)
        scribe = home.add_session("Begin")
        scribe.prompt(said)
        return scribe

    wanted, _ = write(text), write(near_miss)
    (hit,) = home.library().search(query)
    assert hit.session.id == wanted.id
    assert hit.matches[0].kind == place
    assert hit.matches[0].spans


@pytest.mark.parametrize("typo", ["kubernets", "kuberentes", "kubernetez", "kuberrnetes", "kubrnetse"])
def test_a_typo_is_found_and_its_correction_named(home, typo):
    session = home.add_session("Deploy it", "It runs on kubernetes now.")
    (hit,) = home.library().search(typo)
    assert (hit.session.id, hit.corrections) == (session.id, {typo: "kubernetes"})
    (start, end), snippet = hit.matches[0].spans[0], hit.matches[0].snippet
    assert snippet[start:end] == "kubernetes"


def test_a_typo_ranks_below_an_exact_match_in_a_lesser_place(home):
    exact, corrected = with_log(home, "cannot recieve"), home.add_session("Receive the mail")
    assert found(home, "recieve") == [exact.id, corrected.id]
    assert found(home, '"recieve"') == [exact.id]


def test_a_typo_of_a_word_that_is_only_in_a_title_or_a_log(home):
    titled, logged = home.add_session("Go on"), with_log(home, "segmentation fault")
    titled.title("Marzipan recipes")
    assert found(home, "marzipna") == [titled.id]
    assert found(home, "segmentaton") == [logged.id]


def test_a_title_or_tag_that_has_changed_is_found_only_as_it_is(home):
    scribe, library = home.add_session("Go on"), home.library()
    for old, new in [("zeppelin", "Marzipan"), ("marzipan", "loadQuokka"), ("quokka", "Marzipan")]:
        library.rename(scribe.id, new)
        assert (found(home, old), found(home, new), found(home, new[0])) == ([], [scribe.id], [scribe.id])
    library.add_tags(scribe.id, ["billing"])
    scribe.prompt("And more")
    assert found(home, '"marzipan billing"') == [scribe.id]


def test_titles_and_prompts_outrank_logs_and_recency_breaks_ties(home):
    titled = home.add_session("Go on")
    titled.title("The webhook")
    asked = home.add_session("Go on")
    asked.prompt("now the webhook")
    older, newer = with_log(home, "webhook"), with_log(home, "webhook")
    assert found(home, "webhook") == [titled.id, asked.id, newer.id, older.id]


def test_a_remembered_error_message_beats_the_same_words_scattered(home):
    exact = with_log(home, "Error: connection refused on port 5432")
    scattered = with_log(home, "port 80\nrefused\n5432 rows\nconnection\non")
    assert found(home, "connection refused on port 5432") == [exact.id, scattered.id]


def test_words_may_come_from_different_messages_but_a_phrase_may_not(home):
    scribe = home.add_session("Begin")
    scribe.prompt("we need a retry")
    scribe.prompt("budget is tight")
    scribe.shell("make", "x\n" * 200_000 + "kumquat")
    (hit,) = home.library().search("retry kumquat")
    assert [(match.turn, match.kind) for match in hit.matches] == [(2, "prompt"), (3, "tool_output")]
    assert found(home, '"retry budget"') == []


def test_negation_and_places(home):
    plain, logged = home.add_session("Fix the cache"), with_log(home, "redis down", "Fix the cache")
    logged.reply("Back up.", thinking="perhaps a firewall")
    assert found(home, "cache -redis") == [plain.id]
    assert found(home, '-"redis down"') == [plain.id]
    assert set(found(home, "cache -red")) == {logged.id, plain.id}
    assert found(home, "redis in:tool_output") == found(home, "firewall in:thinking") == [logged.id]
    assert found(home, "tail in:tool_input") == [logged.id]
    assert found(home, "redis in:prompt") == found(home, "redis -in:tool_output") == []


def test_case_sensitive(home):
    upper, _ = home.add_session("The TODO list"), home.add_session("The todo list")
    assert found(home, "TODO", case_sensitive=True) == [upper.id]


def test_three_matches_are_shown_and_all_of_them_within_one_session(home):
    scribe = home.add_session("Begin")
    for number in range(5):
        scribe.prompt(f"walrus {number}")
        scribe.reply("Noted.")
    library = home.library()
    (hit,) = library.search("walrus")
    assert (len(hit.matches), hit.more_matches) == (3, 2)
    (hit,) = library.search("walrus", session=scribe.id, context=1)
    assert [match.turn for match in hit.matches] == [2, 3, 4, 5, 6]
    assert [message.text for message in hit.matches[0].context] == ["Done.", "walrus 0", "Noted."]
    assert list(library.finder.find(library.transcript(scribe.id), "walrus 3")) == [8]


def test_a_folder_name_or_an_id_finds_a_session_last_of_all(home):
    inside, named = home.add_session("Go on", project="ledger"), with_log(home, "ledger")
    assert found(home, "ledger") == [named.id, inside.id]
    assert found(home, inside.id[:8]) == [inside.id]


def test_the_browser_shows_conversation_first_and_find_reads_what_is_not_indexed(home):
    logged, asked = with_log(home, "a xylophone"), home.add_session("Tune the xylophone")
    library = home.library(auto_refresh=False)
    library.update_index()
    answers = [([s.id for s in r.sessions], r.complete) for r in library.finder.browse("xylophone")]
    assert answers == [([asked.id], False), ([asked.id, logged.id], True)]
    logged.shell("make", "a ziggurat")
    library.refresh()
    assert list(library.finder.find(library.transcript(logged.id), "zigg")) == [3]


def test_a_cancelled_search_ends_without_a_complete_answer(home):
    with_log(home, "xylophone")
    library = home.library()
    library.update_index()
    assert list(library.finder.browse("xylophone", cancelled=lambda: True)) == []


@pytest.fixture
def library(home):
    with_log(home, 'Traceback: a.b() "quoted" 会议 café')
    library = home.library(auto_refresh=False)
    library.update_index()
    return library


PIECES = [
    *'"-*:()^+. \0\\/<>=~\u0301\ud83d',
    "AND",
    "date:",
    "in:",
    "file:",
    "project:",
    "is:",
    "log",
    "会",
    "3d",
]


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join)))
def test_no_query_raises(library, query):
    assert len(library.search(query)) <= 1
    assert list(library.finder.browse(query))[-1].complete


def test_an_error_message_in_a_log_outranks_its_words_scattered_in_a_prompt(home):
    logged = home.add_session("Tidy up")
    logged.shell("make", "Error: file has not been read yet")
    for prompt in ("Have you read it? It has not been merged yet", "Why has it not been read yet?"):
        home.add_session("Start").prompt(prompt)
    hits = home.library().search("not been read yet")
    assert [hit.matches[0].kind for hit in hits] == ["prompt", "tool_output", "prompt"]
    assert "Why" in hits[0].matches[0].snippet
