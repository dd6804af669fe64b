"""What the rules find in a transcript, and what they leave alone."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionbrowser.model import Kind
from sessionbrowser.repository.transcript import StoredTranscript
from tests.support.home import FakeHome
from tests.support.recordings import needs_public
from tests.support.worked import KEY, texts, worked_session


def state_of(home, scribe):
    return home.library().state(scribe.id)


def from_scratch(home, scribe):
    for folder in home.environment().cache_dir.glob("index/*/*/state"):
        shutil.rmtree(folder)
    return state_of(home, scribe)


def talk(home, *exchanges):
    scribe = home.scribe()
    for prompt, reply in exchanges:
        scribe.prompt(prompt)
        scribe.reply(reply)
    return state_of(home, scribe)


@pytest.mark.parametrize(
    ("prompt", "is_decision"),
    [
        ("The parser should return an error that the caller can show.", True),
        ("No debug prints!", True),
        ("Make it dimmer, don't modify the theme.", True),
        ("I'd rather have one table for both.", True),
        ("That should work now.", False),
        ("We should look at the logs.", False),
        ("Tell me where each file should go.", False),
    ],
)
def test_a_rule_for_the_work_is_a_decision_and_a_guess_is_none(home, prompt, is_decision):
    state = talk(home, ("Port the theme loader to the new format", "Done."), (prompt, "Done."))
    assert texts(state.decisions) == [prompt] * is_decision


def test_the_answer_to_a_choice_is_a_decision(home):
    state = talk(home, ("Prepare the release", "Should this be a minor or a patch?"), ("minor", "Bumped."))
    assert texts(state.decisions) == ["Should this be a minor or a patch? → minor"]


def test_praise_and_a_pasted_error_start_no_episode(home):
    scribe = home.scribe()
    prompts = [
        f"Move the {name} loader into the core package" for name in ("theme", "font", "icon", "key", "mode")
    ]
    for prompt in (
        *prompts,
        "$ npm start\nTypeError: cannot open missing manifest.json",
        "Wow, everything runs, splendid monster",
    ):
        scribe.prompt(prompt)
        if "Wow" not in prompt:
            scribe.edit("paths.ts" if "Error" in prompt else "core.ts", None, prompt)
        scribe.reply("Done.")
    assert [(each.turn, each.last_turn) for each in state_of(home, scribe).episodes] == [(1, 7)]


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode", "gemini", "pi"])
def test_every_part_is_found_and_linked_to_its_turn(home, client):
    state = state_of(home, worked_session(home, client))
    assert state.goal.text.startswith("Fix the [/login] redirect loop")
    assert (state.task.turn, state.summary.turn) == (3, 3)
    assert state.summary.text == "The exporter writes one row for each invoice."
    assert [(each.title, each.turn, each.last_turn) for each in state.episodes] == [
        ("Fix the [/login] redirect loop after sign-out", 1, 2),
        ("Export invoices as <CSV> & 表格", 3, 3),
    ]
    assert state.episodes[0].summary == "The cookie outlived the session, so sign-out now clears it."
    assert state.episodes[0].started < state.episodes[0].ended < state.episodes[1].started
    assert [(item.text, item.turn) for item in state.decisions] == [("Let's use signed cookies.", 1)]
    assert texts(state.pending) == ["Quote commas", "Document the delimiter option"]
    assert [(item.text, item.turn) for item in state.files] == [
        ("billing/export.py", 3),
        ("auth/session.py", 1),
    ]
    assert [(str(item), item.turn) for item in state.errors] == [
        ("billing/export.py:3: error: Missing return (mypy billing)", 3)
    ]


@pytest.mark.parametrize(
    ("goal", "decision", "left", "change", "title", "done"),
    [
        (
            "Add a cache to the search page",
            "I decided to keep results in Redis.",
            "We still need to write the migration.",
            "Moving on: translate the footer links",
            "Translate the footer links",
            "I wrote the migration.",
        ),
        (
            "Añade una caché a la página de búsqueda",
            "Decidí guardar los resultados en Redis.",
            "Queda pendiente escribir la migración.",
            "Cambiando de tema, traduce los enlaces del pie",
            "Traduce los enlaces del pie",
            "Ya he escrito la migración.",
        ),
        (
            "给搜索页面加上缓存",
            "我决定把结果存在 Redis 里。",
            "还需要写数据库迁移。",
            "换个话题，翻译页脚的链接",
            "翻译页脚的链接",
            "数据库迁移已经写好了。",
        ),
    ],
)
def test_three_languages(home, goal, decision, left, change, title, done):
    exchanges = [(goal, f"{decision} {left}"), (change, "OK.")]
    state = talk(home, *exchanges)
    assert (state.goal.text, texts(state.decisions), texts(state.pending)) == (goal, [decision], [left])
    assert [episode.title for episode in state.episodes] == [goal, title]
    assert talk(home, *exchanges, ("ok", done)).pending == ()


@pytest.mark.parametrize(
    "reply",
    [
        "Have we decided to use Redis?",
        "I have not decided on a store.",
        "If we decided to use Redis, it would cost more.",
        "```python\n# TODO: we decided to remove this later\n```",
        "Let me read the file. I'll use grep for that.",
        "Next steps: none.",
        "No queda nada pendiente.",
        "我还没决定用哪个库。",
    ],
)
def test_what_only_sounds_like_a_decision_or_a_task_is_left_out(home, reply):
    assert talk(home, ("Look at the cache layer", reply)).sections() == []


def test_the_goal_is_the_first_real_request_until_another_is_stated(home):
    opening = [
        ("hi", "Hello."),
        ("/mode", "What?"),
        ("Port the theme selector", "Ported."),
        ("continue", "Done."),
    ]
    state = talk(home, *opening)
    assert (state.goal.text, state.goal.turn, state.task) == ("Port the theme selector", 3, None)
    assert talk(home, *opening, ("The goal now is a stable release.", "OK.")).goal.turn == 5


FAIL = ("pytest tests/test_a.py", "FAILED tests/test_a.py::test_x", True)


@pytest.mark.parametrize(
    ("calls", "reply", "is_open"),
    [
        ([FAIL], "Hmm.", True),
        ([FAIL, FAIL], "Hmm.", True),
        ([FAIL, "edit"], "I changed the parser.", True),
        ([FAIL, "edit"], "Fixed the parser.", False),
        ([FAIL, "edit"], "Fixed the parser. One test still fails.", True),
        ([FAIL, ("cd /x && uv run pytest -q 2>&1", "ok", False)], "Hmm.", False),
        ([FAIL, ("make test", "ok", False)], "Hmm.", False),
        ([FAIL, ("pytest tests/test_b.py", "ok", False)], "Hmm.", True),
        ([FAIL, ("ruff check .", "ok", False)], "Hmm.", True),
        ([("pytest | tail -3", "1 failed, 2 passed", False)], "Hmm.", True),
        ([("pytest | tail -3", "0 failed, 2 passed", False)], "Hmm.", False),
        ([("grep -n 'a|b' x.py", "", True)], "Hmm.", False),
        ([("npm publish", "The user doesn't want to proceed with this tool use.", True)], "Hmm.", False),
        (["failed edit"], "Hmm.", True),
        (["failed edit", "edit"], "Hmm.", False),
    ],
)
def test_an_error_is_open_until_something_settles_it(home, calls, reply, is_open):
    scribe = home.scribe()
    scribe.prompt("Mend the parser")
    for call in calls:
        if isinstance(call, str):
            scribe.edit("parser.py", "a\n", "b\n", failed=call != "edit")
        else:
            scribe.shell(*call)
    scribe.reply(reply)
    assert len(state_of(home, scribe).errors) == is_open


def test_old_episodes_are_merged_and_keep_their_titles(home):
    topics = ["login", "invoices", "search", "footer", "uploads", "backups"]
    exchanges = [(f"New task: rework the {topic}", "Done.") for topic in topics]
    episodes = talk(home, *exchanges).episodes
    assert len(episodes) == 4
    assert (episodes[-1].turn, episodes[0].turn) == (6, 1)
    titles = [title for each in episodes for title in (each.title, *texts(each.parts))]
    assert titles == [f"Rework the {topic}" for topic in topics]
    home.configure("[state]\nmax_episodes = 1")
    assert [(each.turn, each.last_turn) for each in talk(home, *exchanges).episodes] == [(1, 6)]


def test_a_long_stretch_parts_where_the_work_moves_to_another_file(home):
    scribe = home.scribe()
    for prompt, file in [
        ("Mute the footer colours of the dark theme", "dark.json"),
        *[("Mute the dark theme colours more", "dark.json"), ("Footer colours need muting", "footer.py")] * 3,
        ("The dark footer still looks washed out in tmux", "terminal.py"),
        ("Describe dark theme colours in the manual, with screenshots", "manual.md"),
    ]:
        scribe.prompt(prompt)
        scribe.edit(file, "a\n", "b\n")
        scribe.reply("Done.")
    assert [(each.turn, each.last_turn) for each in state_of(home, scribe).episodes] == [(1, 8), (9, 9)]


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Read the theme guide in full. We need to port the selector.", "We need to port the selector"),
        ("Can you update these tests? The paths are simpler now.", "Update these tests"),
        ("Footer colour? Should be a little dimmer.", "Footer colour? Should be a little dimmer"),
    ],
)
def test_an_episode_is_named_after_what_was_asked(home, prompt, title):
    assert talk(home, (prompt, "Done.")).episodes[0].title == title


@pytest.mark.parametrize(
    ("reply", "task"),
    [(None, "Release version two today → read the checklist"), ("Released.", "read the checklist")],
)
def test_a_short_prompt_after_an_interruption_steers_the_request(home, reply, task):
    scribe = home.add_session("Port the theme selector", "Ported.")
    scribe.prompt("Release version two today")
    if reply:
        scribe.reply(reply)
    scribe.prompt("read the checklist")
    assert state_of(home, scribe).task.text == task


def test_no_part_of_a_secret_reaches_the_state_or_the_cache(home):
    scribe = home.scribe()
    scribe.prompt(f"Let's use {'a long way ' * 4}{KEY} for billing")
    scribe.shell(f"deploy {'--flag ' * 11}{KEY}", f"Error: {'bad ' * 44}{KEY}", failed=True)
    scribe.reply(f"We still need to rotate {KEY}.")
    state = state_of(home, scribe)
    assert state.errors and state.pending and state.decisions
    [cache] = home.environment().cache_dir.glob("index/*/*/state/*.state")
    assert "sk-ant" not in str(state.to_json()) + cache.read_text("latin-1")


STEPS = {
    "topic": lambda s, n: (s.prompt(f"New task: part {n}. Let's use plan{'x' * n}."), s.reply("On it.")),
    "nod": lambda s, n: (s.prompt("continue"), s.reply(f"We still need to polish {'y' * n}.")),
    "fail": lambda s, n: s.shell("pytest", f"FAILED test_{n}", failed=True),
    "pass": lambda s, n: s.shell("pytest", "ok"),
    "edit": lambda s, n: s.edit(f"file{n % 3}.py", "a\n", "b\n"),
    "browse": lambda s, n: [s.read("a.py", "text") for _ in range(20)],
    "rewind": lambda s, n: (s.rewind(), s.prompt(f"Rather do thing {n}"), s.reply("Fixed it.")),
}


@settings(max_examples=10)
@given(
    st.sampled_from(["claude-code", "codex", "opencode"]), st.lists(st.sampled_from(list(STEPS)), max_size=9)
)
def test_reading_on_equals_reading_from_scratch(tmp_path_factory, client, steps):
    home = FakeHome(tmp_path_factory.mktemp("state") / "home")
    scribe = home.add_session("Build the importer", client=client)
    for number, step in enumerate(["topic", "fail", "browse", "browse", *steps]):
        if step != "rewind" or "rewind" in scribe.can:
            STEPS[step](scribe, number)
        state = state_of(home, scribe)
    assert state == state_of(home, scribe) == from_scratch(home, scribe)


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode"])
def test_only_new_messages_are_read_and_no_output_that_does_not_matter(home, monkeypatch, client):
    scribe, read, pieces = home.scribe(client), [], StoredTranscript.pieces
    monkeypatch.setattr(StoredTranscript, "pieces", lambda self, n: read.extend(n) or pieces(self, n))
    for turn in range(60):
        scribe.prompt(f"Question {turn}")
        scribe.shell("cat big.log", "text")
        scribe.reply("Answer.")
    library = home.library()
    library.state(scribe.id)
    assert Kind.RESULT not in {piece.kind for piece in pieces(library.transcript(scribe.id), read)}
    read.clear()
    state_of(home, scribe)
    assert read == []
    scribe.prompt("One more question")
    assert state_of(home, scribe).task.turn == 61
    assert 0 < len(read) < 40


def test_a_rewrite_of_the_same_size_starts_again(home):
    scribe = home.add_session("Pick a store", "I decided to use Redis here.")
    STEPS["browse"](scribe, 0)
    STEPS["browse"](scribe, 0)
    state_of(home, scribe)
    scribe.path.write_bytes(scribe.path.read_bytes().replace(b"Redis", b"MySQL"))
    assert texts(state_of(home, scribe).decisions) == ["I decided to use MySQL here."]


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"stamp": 1, "read": 2, "position": "x"}'])
def test_a_damaged_cache_is_made_again(home, damage):
    scribe = worked_session(home)
    whole = state_of(home, scribe)
    next(home.environment().cache_dir.glob("index/*/*/state/*.state")).write_bytes(damage)
    assert state_of(home, scribe) == whole


def test_a_cancelled_reading_is_not_taken_for_the_whole(home):
    scribe = worked_session(home)
    assert home.library().state(scribe.id, cancelled=lambda: True).goal is None
    assert state_of(home, scribe).errors


@needs_public
def test_a_long_real_session_ends_on_its_failed_release(home):
    home.add_public("pi-mono")
    state = home.library().state("d703a1a9")
    assert (state.goal.turn, state.episodes[-1].turn, len(state.episodes)) == (2, 85, 4)
    assert [(item.turn, "TS2305" in item.text) for item in state.errors] == [(88, True)]
