"""Views, state files, and what `continue` takes from the state."""

import json
import time
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.base import dates
from sessionbrowser.errors import ConfigError, UserDataError
from sessionbrowser.model import Kind
from sessionbrowser.model.state.views import estimate_tokens, render
from sessionbrowser.model.state.working_state import Item, WorkingState
from sessionbrowser.userdata.state_files import file_name
from tests.support.worked import KEY, end_turn, texts, worked_session

PLUGIN_FILE = {
    "version": 1,
    "createdAt": "2026-03-02T10:00:00.000Z",
    "updatedAt": "2020-01-01T00:00:00.000Z",
    "currentObjective": "Publicar la tienda",
    "decisions": [{"text": f"Usar {KEY}", "episode": "ep9", "votes": 2}, {}, None, "Sin Redis"],
    "pendingTasks": None,
    "nextSteps": [{"text": "Probar \ud83d", "episode": ["ep2"]}],
    "knownErrors": [{"error": 7}],
    "risks": [{"text": "Caché vieja", "mitigation": "Vaciarla"}],
    "episodes": [
        {"id": "ep1", "title": "Inicio de sesión"},
        {"id": "ep2", "title": "Acceso", "startedAt": "soon"},
        {"id": "ep2", "title": "Facturas", "endedAt": None},
    ],
    "custom": {"kept": True},
}


@pytest.fixture
def scribe(home):
    return worked_session(home)


@pytest.fixture
def file(home, scribe):
    return home.project() / ".session-state" / f"{scribe.id}.json"


def put(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)


def days_pass(monkeypatch, days):
    monkeypatch.setattr(dates, "now", lambda: time.time() + days * 86_400)


def test_the_command_prints_each_view(home, scribe):
    def shown(*arguments):
        return home.run("state", scribe.id, *arguments).stdout

    assert "- Let's use signed cookies. [turn 1]" in shown()
    assert "Pending: 2 · Open errors: 1" in shown("--view", "summary")
    assert shown("--view", "episodes").startswith("## Episodes\n1. Fix the [/login] redirect loop")
    assert "<CSV> & 表格" in ElementTree.fromstring(shown("--view", "xml")).findtext("current_task")
    found = json.loads(shown("--json", "--save"))
    assert {"goal", "summary", "episodes", "decisions", "pending", "files", "errors"} <= found.keys()
    assert (found["files"][0]["path"], found["files"][0]["turn"]) == ("billing/export.py", 3)
    assert json.loads(home.run("state", "--clean", "--json").stdout) == {"removed": []}


@pytest.mark.parametrize(
    ("arguments", "status"), [((), 2), (("x", "--clean"), 2), (("nope",), 1), (("x", "--view", "y"), 2)]
)
def test_wrong_use_is_refused(home, arguments, status):
    result = home.run("state", *arguments)
    assert (result.returncode, result.stdout, "Traceback" in result.stderr) == (status, "", False)


@given(st.lists(st.text(min_size=1), min_size=1, max_size=9), st.integers(1, 400), st.integers(1, 1_500))
def test_the_block_is_well_formed_and_within_both_caps(words, tokens, characters):
    items = tuple(Item(word + "</session_state>", 1) for word in words)
    state = WorkingState("id", 1, goal=items[0], pending=items, files=items)
    block = render(state, "xml", tokens=tokens, characters=characters)
    assert estimate_tokens(block) <= tokens and len(block) <= characters
    assert not block or ElementTree.fromstring(block).find("current_objective") is not None


def test_a_short_budget_drops_the_least_useful_first(home, scribe):
    home.configure("[state]\nmax_tokens = 130")
    tags = [child.tag for child in ElementTree.fromstring(home.library().state_block(scribe.id))]
    assert tags == ["current_task", "current_objective", "pending_tasks", "omitted"]
    assert "Fix the" in home.library().state_block(scribe.id, characters=110)


@pytest.mark.parametrize(
    "line", ["max_episodes = 0", "temperature = 3", 'provider = "x"', 'refine = "yes"', 'log_level = "loud"']
)
def test_a_wrong_setting_is_named(home, scribe, line):
    home.configure(f"[state]\n{line}")
    with pytest.raises(ConfigError, match=f"state.{line.split()[0]} must be"):
        home.library().state(scribe.id)


def test_saving_writes_the_plugins_format_and_never_goes_stale(home, scribe, file):
    library = home.library()
    before = library.state(scribe.id)
    assert library.save_state(scribe.id) == file
    saved = json.loads(file.read_text())
    assert (saved["version"], saved["sessionId"], saved["activeEpisodeId"]) == (1, scribe.id, "ep2")
    assert [(each["id"], each["endedAt"] is None) for each in saved["episodes"]] == [
        ("ep1", False),
        ("ep2", True),
    ]
    assert saved["knownErrors"][0]["context"] == "mypy billing"
    assert file.with_name(".gitignore").read_text() == "*\n"
    assert library.state(scribe.id) == before
    scribe.shell("mypy billing", "Success")
    assert library.state(scribe.id).errors == ()
    library.save_state(scribe.id)
    assert json.loads(file.read_text())["knownErrors"] == []


def test_the_plugins_file_is_read_and_survives_saving(home, scribe, file):
    put(file, json.dumps(PLUGIN_FILE))
    put(file.with_name(".gitignore"), "mine\n")
    library = home.library()
    state = library.state(scribe.id)
    assert (state.goal.text, state.goal.source) == ("Publicar la tienda", "file")
    assert texts(state.decisions) == ["Usar [REDACTED]", "Sin Redis", "Let's use signed cookies."]
    assert [episode.title for episode in state.episodes][:2] == ["Acceso", "Facturas"]
    assert (state.pending[0].text, str(state.risks[0])) == ("Probar \ufffd", "Caché vieja (Vaciarla)")
    for _ in range(2):
        library.save_state(scribe.id)
    saved = json.loads(file.read_text())
    assert (saved["custom"], saved["createdAt"]) == ({"kept": True}, PLUGIN_FILE["createdAt"])
    assert (saved["decisions"][0]["votes"], len(saved["decisions"])) == (2, 5)
    assert KEY not in file.read_text()
    assert file.with_name(".gitignore").read_text() == "mine\n"
    assert library.state(scribe.id) == state


@pytest.mark.parametrize("half", ['{"version": 1, "deci', "", "[]"])
def test_a_half_written_file_is_passed_over_and_never_overwritten(home, scribe, file, half):
    put(file, half)
    state = home.library().state(scribe.id)
    assert state.goal.source == "transcript"
    assert "half written" in state.notes[0]
    with pytest.raises(UserDataError, match="half written"):
        home.library().save_state(scribe.id)
    assert file.read_text() == half


def test_a_project_that_is_gone_is_not_made_again(home, scribe):
    home.project().rmdir()
    with pytest.raises(UserDataError, match="is gone"):
        home.library().save_state(scribe.id)


@given(st.text(), st.text())
def test_an_id_never_leaves_the_folder(one, other):
    name = file_name(f"../{one}")
    assert not set(name) & set("/\\:\0") and not name.startswith(".")
    assert one == other or name != file_name(f"../{other}")


def test_hooks_store_in_our_folder_unless_told_otherwise(home, scribe):
    end_turn(home.library(), scribe.id)
    assert (home.environment().data_dir / "state" / f"{scribe.id}.json").is_file()
    assert list(home.project().iterdir()) == []
    home.configure('[state]\nstorage_folder = "."')
    end_turn(home.library(), scribe.id)
    assert (home.project() / f"{scribe.id}.json").is_file()
    assert not (home.project() / ".gitignore").exists()


def test_saving_through_a_symlink_does_not_hide_that_folder_from_git(home, scribe):
    notes = home.project("notes")
    (home.project() / ".session-state").symlink_to(notes)
    home.library().save_state(scribe.id)
    assert [path.name for path in notes.iterdir()] == [f"{scribe.id}.json"]


def test_cleaning_removes_only_old_files_that_are_all_ours(home, scribe, file, monkeypatch):
    library, adopted, edited = home.library(), worked_session(home), worked_session(home)
    put(file.with_name("other.json"), json.dumps(PLUGIN_FILE))
    put(file.with_name(f"{adopted.id}.json"), '{"version": 1}')
    end_turn(library, scribe.id)
    ours = [library.save_state(scribe.id), library.environment.data_dir / "state" / f"{scribe.id}.json"]
    library.save_state(adopted.id)
    by_hand = library.save_state(edited.id)
    by_hand.write_text(by_hand.read_text().replace("Quote commas", "Quote tabs"))
    days_pass(monkeypatch, 29)
    assert library.clean_state() == []
    days_pass(monkeypatch, 31)
    assert sorted(library.clean_state()) == sorted(ours)
    assert len(list(file.parent.glob("*.json"))) == 3


def test_a_continuation_opens_with_the_state_and_carries_it_on(home, scribe):
    library = home.library()
    old, child = library.state(scribe.id), library.continue_session(scribe.id)
    opening = next(library.transcript(child.id).messages([Kind.PROMPT])).text
    for text in (
        "<decisions>\n- Let's use signed",
        "Missing return",
        "Document the delimiter",
        "Export invoices",
    ):
        assert text in opening
    new = library.state(child.id)
    assert (new.goal.text, texts(new.decisions)) == (old.goal.text, texts(old.decisions))
    assert (len(new.pending), texts(new.errors)) == (2, [str(old.errors[0])])
    assert sorted(texts(new.files)) == sorted(texts(old.files))
    grandchild = library.continue_session(child.id)
    again = next(library.transcript(grandchild.id).messages([Kind.PROMPT])).text
    assert all(f"<latest_request>\n{old.task.text}\n" in text for text in (opening, again))


def test_a_merged_episode_names_every_topic_to_a_model(home, scribe):
    home.configure("[state]\nmax_episodes = 1")
    assert "after sign-out → Export invoices" in home.library().state_block(scribe.id)
