import pytest

from sessionbrowser.model import Kind
from sessionbrowser.model.usage import TOKEN_KINDS
from tests.support.opencode import FILES, UPGRADED, V1, V2, read_all, sql, store_in, titled
from tests.support.recordings import expected, needs_public, recording_names

every_generation = pytest.mark.parametrize("recording", [FILES, V1, V2])
ROUNDING, WEBHOOK = "Fix rounding in invoice totals", "Webhook backoff (ship this week)"


@pytest.mark.parametrize("recording", recording_names("opencode"))
def test_sessions_are_as_expected(home, recording):
    home.add_recording(recording)
    found = read_all(store_in(home))
    assert found.keys() == {wanted["id"] for wanted in expected(recording)}
    for wanted in expected(recording):
        transcript = found[wanted["id"]]
        session, requests = transcript.session, transcript.requests
        facts = session.to_json() | {
            "parent_id": session.parent_id if session.relation == "subagent" else None,
            "tokens": {kind: sum(getattr(request, kind) for request in requests) for kind in TOKEN_KINDS},
            "cost_usd": pytest.approx(sum(request.cost for request in requests)),
        }
        assert any(wanted["needle"] in message.text for message in transcript.messages())
        assert all(facts[name] == value for name, value in wanted.items() if name != "needle"), facts
        assert (transcript.reader.problems, transcript.reader.unknown) == ([], {})


@pytest.mark.parametrize("recording", recording_names("opencode"))
def test_a_fork_shares_the_keys_of_its_copied_requests_with_its_source(home, recording):
    home.add_recording(recording)
    outlines = [transcript.reader.outlines[0] for transcript in read_all(store_in(home)).values()]
    [fork] = [each for each in outlines if any(request.inherited for request in each.requests.values())]
    copied = {key for key, request in fork.requests.items() if request.inherited}
    [source] = [each for each in outlines if each is not fork and copied <= each.requests.keys()]
    assert fork.parent_id == (source.id if recording == V2 else "")


@every_generation
def test_a_subagent_is_reached_from_its_call(home, recording):
    home.add_recording(recording)
    parent = titled(store_in(home), "Audit SQL queries for injection")
    [child_id] = [call.tool.child_id for call in parent.messages([Kind.TOOL]) if call.tool.child_id]
    child = read_all(store_in(home))[child_id]
    assert (child.session.agent, child[0].kind) == ("explore", Kind.TASK)


@every_generation
def test_undo_compaction_failures_and_archiving_are_marked(home, recording):
    home.add_recording(recording)
    store = store_in(home)
    undone = [
        m for m in titled(store, "Enable WAL on the ledger database").messages(rewound=True) if m.rewound
    ]
    assert [message.kind for message in undone] == [Kind.PROMPT, Kind.TOOL, Kind.REPLY]
    assert len(titled(store, WEBHOOK).positions([Kind.COMPACTION])) == 1
    [error] = titled(store, "Nginx drops websocket connections").messages([Kind.ERROR])
    assert "spending limit" in error.text
    assert titled(store, "修复中文城市名对齐 🌦️").session.archived
    failed = [call.tool for call in titled(store, ROUNDING).messages([Kind.TOOL]) if call.tool.failed]
    assert [(call.name.replace("shell", "bash"), call.edits) for call in failed] == [
        ("edit", ()),
        ("bash", ()),
    ]


@pytest.mark.parametrize("recording", [V1, V2])
def test_rolebox_tags_are_tags(home, recording):
    home.add_recording(recording)
    assert titled(store_in(home), WEBHOOK).session.tags == ["important", "待复习"]


@pytest.mark.parametrize("recording", [FILES, V1])
def test_todos_and_whole_texts(home, recording):
    home.add_recording(recording)
    transcript = titled(store_in(home), ROUNDING)
    assert [todo.status for todo in transcript.todos] == ["completed"] * 3 + ["pending"]
    first, created, second = (edit for call in transcript.messages([Kind.TOOL]) for edit in call.tool.edits)
    assert first.before.startswith("def line_total(price, quantity):\n    return round(")
    assert first.after == second.before != second.after
    assert created.action == "create"


def test_usage_that_no_message_holds_is_unattributed(home):
    home.add_recording(V2)
    transcript = titled(store_in(home), ROUNDING)
    [rest] = [request for request in transcript.requests if request.model == "unattributed"]
    assert rest.time == transcript.session.created
    assert transcript.session.models == ["claude-sonnet-4-5"]


def test_an_empty_v2_session_does_not_hide_the_one_in_v1(home):
    home.add_recording(UPGRADED)
    store = store_in(home)
    source = titled(store, "Harden the build script").source
    sql(source.path, "DELETE FROM session_message WHERE session_id = ?", source.details[1])
    assert titled(store, "Build fails on a clean checkout").session.user_prompts == 1


def test_files_that_a_database_took_over_are_left_out(home):
    home.add_recording(FILES)
    store = store_in(home)
    id = titled(store, ROUNDING).session.id
    scribe = home.scribe("opencode")
    scribe.id = id
    scribe.prompt("Copied")
    assert [source.path for source in store.scan([]) if source.details[1] == id] == [str(scribe.path)]


def test_damaged_files_cost_only_themselves(home):
    home.add_recording(FILES)
    store = store_in(home)
    whole = titled(store, ROUNDING)
    [part] = (store.root / "storage" / "part" / whole[0].id).iterdir()
    part.write_text('{"type": "te')
    [changed] = [source for source in store.scan([]) if source.key == whole.source.key]
    assert changed.stamp != whole.source.stamp
    next((store.root / "storage" / "session").glob(f"*/{whole.session.id}.json")).write_text("")
    damaged = read_all(store)[whole.session.id]
    assert (len(damaged), damaged.session.project) == (len(whole), whole.session.project)
    assert {problem.path for problem in damaged.reader.problems} == {str(part), whole.source.path}


@needs_public
def test_public_sessions_load(home):
    home.add_public("lantern")
    found = read_all(store_in(home)).values()
    assert [(each.session.user_prompts, each.reader.problems) for each in found] == [(1, [])] * 3
    assert all(len(list(each.messages())) == each.session.messages for each in found)
