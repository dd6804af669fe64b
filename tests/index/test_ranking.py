"""Finding a session from half a memory: forms, missing words, noise, families and misses."""

import json

import pytest

from sessionbrowser import Filters
from sessionbrowser.errors import UsageError
from tests.support.home import START


def found(home, query, filters=None, **options):
    return [hit.session.id for hit in home.library().search(query, filters, **options)]


def said(home, *texts, **options):
    """A session with a bland title, and a reply for each text."""
    scribe = home.add_session("Go on", **options)
    for text in texts:
        scribe.reply(text)
    return scribe


SPELLINGS = {
    "retrying": ("It retries twice.", "retries"),
    "break": ("The build broke.", "broke"),
    "tokencache": ("See token_cache.", "token_cache"),
    "jobqueue": ("See JobQueue.", "JobQueue"),
    "mail_spool": ("See MailSpool.", "MailSpool"),
    "diskquota": ("See checkDiskQuotaLimit.", "checkDiskQuotaLimit"),
    "openfilehandle": ("See open_file_handle.", "open_file_handle"),
    "rate-limit": ("We rate limit it.", "rate limit"),
    "db": ("The databases differ.", "databases"),
    "40000": ("It got 40,000 requests.", "40,000"),
    "1,250,000": ("We have 1250000 rows.", "1250000"),
    "colour": ("Pick a color.", "color"),
    "portscanning": ("A port scan ran.", "port scan"),
    "hook": ("The webhooks fire.", "webhooks"),
    "strasse": ("In der Straße.", "Straße"),
    "größe": ("Die GROESSE, oder GRÖSSE.", "GRÖSSE"),
    "lodz": ("Biuro w Łódź.", "Łódź"),
    "ｄｏｃｋｅｒ": ("Run docker.", "docker"),
    "Caroline's": ("Ask Caroline.", "Caroline"),
}


@pytest.mark.parametrize("in_log", [False, True])
def test_a_word_finds_its_other_spellings(home, in_log):
    ids = {}
    for query, (text, _) in SPELLINGS.items():
        scribe = said(home)
        scribe.shell("make", text) if in_log else scribe.reply(text)
        ids[query] = scribe.id
    library = home.library()
    for query, (_, shown) in SPELLINGS.items():
        (hit,) = library.search(query)
        ((start, end),), snippet = hit.matches[0].spans, hit.matches[0].snippet
        assert (hit.session.id, snippet[start:end], hit.missing, hit.corrections) == (
            ids[query],
            shown,
            [],
            {},
        )


def test_a_real_word_is_not_taken_for_another(home):
    themed = said(home, "A dark theme.")
    for _ in range(3):
        said(
            home,
            "There, give them these.",
            "A slash, a crash, a class and some cash.",
            "We generate support on completion.",
        )
    library = home.library()
    assert [hit.session.id for hit in library.search("theme")] == [themed.id]
    for query in ("clash", "compresion", "rate", "port", "flurble wompkin", "what is the xqzjv"):
        assert library.search(query) == [], query
    assert library.search("slahs")[0].corrections == {"slahs": "slash"}


def test_a_missing_word_lowers_a_session_and_is_named(home):
    whole, partial = said(home, "Redis evicts the cache."), said(home, "Redis has a cache.")
    hits = home.library().search("why does redis evict the cache?")
    assert [(hit.session.id, hit.missing) for hit in hits] == [(whole.id, []), (partial.id, ["evict"])]
    assert found(home, "redis cache zeppelin") == [partial.id, whole.id]
    assert found(home, 'cache "redis evicts"') == found(home, "redis evicts", exact=True) == [whole.id]
    assert found(home, "redis evicting", exact=True) == []
    assert [s.id for s in home.library().stats(query="redis evicting").total.sessions] == [whole.id]


def test_typing_more_narrows_the_list_and_the_rare_word_decides(home):
    for _ in range(25):
        said(home, "The test passes.")
    rare, both = said(home, "A quokka."), said(home, "The test needs a quokka.")
    assert len(found(home, "test")) == 26
    assert found(home, "test quokka") == [both.id, rare.id]


def test_words_that_stand_together_rank_first(home):
    filler = " and so on, one by one, day by day, "
    close = said(home, f"The pool is exhausted{filler}")
    far = said(home, f"The pool{filler} is exhausted")
    apart = said(home, "The pool.", "It is exhausted.")
    assert found(home, "exhausted pool") == [close.id, far.id, apart.id]


def test_the_padding_of_a_memory_is_not_looked_for_and_a_sentence_needs_no_spaces(home):
    locked, chinese = said(home, "The database locked up."), said(home, "数据库连接超时了")
    said(home, "Take your time with this one.", "请修改页面")
    (hit,) = home.library().search("that one, the time the database was locking")
    assert (hit.session.id, hit.missing) == (locked.id, [])
    assert found(home, "为什么数据库会超时") == [chinese.id]


def test_a_month_favours_the_sessions_of_that_month(home):
    march, _ = said(home, "A quokka."), said(home, "A quokka.", start=START + 60 * 86_400)
    said(home, "A wombat.")
    hits = home.library().search("the quokka in March")
    assert [(hit.session.id == march.id, hit.missing) for hit in hits] == [(True, []), (False, ["March"])]
    assert home.library().search("quokka March", case_sensitive=True)[0].missing == []
    said(home, "A quokka.", start=START + 9 * 86_400)
    assert found(home, "quokka March 2nd")[0] == march.id


def test_a_very_long_session_does_not_win_by_having_every_word(home):
    wanted = said(home, "The dark theme follows the system.")
    said(home, *["A dark day.", "The theme.", "It follows.", "The OS.", *["More."] * 20] * 6)
    for _ in range(20):
        said(home, "Nothing.")
    assert found(home, "following the OS dark theme")[0] == wanted.id


def test_a_phrase_is_not_made_of_parts_of_identifiers(home):
    said(home, "readAlpha writeBeta")
    assert found(home, '"alpha beta"') == found(home, '"beta alpha"') == []


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_family_is_shown_once_and_a_fork_leads_only_on_its_own_text(home, client):
    original = home.add_session("Mend the kettle", "The fuse had blown.", client=client)
    fork = original.fork()
    fork.prompt("Now descale it")
    for _ in range(5):
        original.prompt("Anything else?")
        original.reply("No.")
    library = home.library()
    moved = library.fork(original.id, at=1, to="pi")

    (hit,) = library.search("kettle fuse")
    assert (hit.session.id, {s.id for s in hit.family}) == (original.id, {fork.id, moved.id})
    assert set(hit.to_json()["family"]) == {fork.id, moved.id}
    assert found(home, "kettle descale") == [fork.id]
    assert found(home, "kettle", exact=True)[0] == original.id
    assert len(found(home, "kettle", exact=True)) == 3


def test_a_miss_says_where_else_to_look(home):
    said(home, "A quokka.", project="zoo")
    said(home, "A wombat.", project="shop")
    finder = home.library().finder
    assert finder.search("quokka", Filters(project="shop")) == []
    assert finder.elsewhere("quokka", Filters(project="shop")) == ["1 session matches in other projects."]
    assert finder.elsewhere("quokka date:2001") == ["1 session matches on other dates."]
    assert finder.elsewhere("quokka client:codex") == ["1 session matches without the filters."]
    assert finder.elsewhere("zeppelin project:shop") == []
    result = home.run("search", "quokka", "clinet:codex", "--project", "shop", "--json")
    assert json.loads(result.stdout) == []
    assert "Did you mean client:codex?" in result.stderr
    assert "in other projects" in result.stderr


def test_every_front_end_has_one_order(home):
    for text in ("retry the job", "retries of jobs", "a job", "retrying", "the retry budget of a job"):
        said(home, text).shell("make", f"{text} failed")
    library = home.library()
    order = [hit.session.id for hit in library.search("retry job")]
    *_, last = library.finder.browse("retry job")
    printed = json.loads(home.run("search", "retry", "job", "--json").stdout)
    assert len(order) == 5
    assert [s.id for s in last.sessions] == [hit["session"]["id"] for hit in printed] == order
    assert [hit["missing"] for hit in printed] == [last.missing(session) for session in last.sessions]


@pytest.mark.parametrize(
    ("query", "options"), [("walrus", {}), ("walrus()", {}), ("walrus", {"case_sensitive": True})]
)
def test_more_matches_is_exact_in_a_large_answer(home, query, options):
    busy = said(home, *["walrus() again"] * 50, *["WALRUS only"] * 7 * (query != "walrus" or bool(options)))
    said(home, *["walrus() too"] * 300)
    hits = {hit.session.id: hit for hit in home.library().search(query, **options)}
    assert (len(hits[busy.id].matches), hits[busy.id].more_matches) == (3, 47)


def test_a_query_past_the_limit_is_refused(home):
    assert home.library().search("x" * 2_000) == []
    with pytest.raises(UsageError, match="limit is 2,000"):
        home.library().search("word " * 401)
    result = home.run("search", "x" * 2_001)
    assert (result.returncode, result.stdout) == (2, "")
    assert "2,001 characters" in result.stderr


def test_words_that_the_session_runs_together(home):
    wanted = said(home, "The backoff ends in a timeout. See the changelog.").id
    for query in ("back off", "time out", "change log"):
        (hit,) = home.library().search(query)
        assert (hit.session.id, hit.missing) == (wanted, [])
    assert found(home, '"back off"') == found(home, "time out", exact=True) == []


def test_a_stray_word_in_a_reply_is_chance_and_a_long_word_mistyped_is_not(home):
    wanted = said(home, "The webhook is purple.").id
    assert found(home, "purple elephant dancing tango") == []
    assert found(home, "wbehook stripe") == found(home, "purple elephant") == [wanted]


def test_a_miss_names_a_client_that_is_none(home):
    said(home, "The webhook fires.")
    hints = home.library().finder.elsewhere("webhook client:codx")
    assert hints[0] == "'codx' is not a client. Choose from claude-code."
