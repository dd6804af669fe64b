import pytest

from sessionbrowser import Filters
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model import Kind, Tokens

HISTORY = ".aider.chat.history.md"
BLOCK = "{}\n```python\n<<<<<<< SEARCH\n{}\n=======\nnew\n>>>>>>> REPLACE\n```\n"


def chat(home, *passages):
    """The library and the session of a history with these passages, each laid out as Aider does."""
    laid_out = (
        f"\n{p}  \n" if p[0] == "#" else f"{p}  \n" if p[0] == ">" else f"\n{p}\n\n" for p in passages
    )
    (home.project() / HISTORY).write_text(
        "\n# aider chat started at 2026-03-02 09:00:00\n\n" + "".join(laid_out)
    )
    library = home.library(home.project())
    return library, library.sessions()[0]


def texts(library, session, kind):
    return [message.text for message in library.transcript(session).messages([kind])]


def test_it_is_found_in_known_projects_and_nowhere_else(home):
    for project in ("shop", "unknown"):
        (home.project(project) / HISTORY).write_text(f"#### Tidy {project}  \n")
    home.add_session("Fix the login", project="shop")
    assert [session.title for session in home.library().sessions(Filters(client="aider"))] == ["Tidy shop"]


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text])
def test_it_reads_the_same_as_windows_saves_it(home, saved):
    home.add_recording("aider-0.86.2")
    library, file = home.library(), home.path / "projects/logship" / HISTORY

    def everything():
        return [(s.id, [m.to_json() for m in library.messages(s)]) for s in library.sessions()]

    clean = everything()
    file.write_bytes(saved(file.read_text()).encode())
    assert everything() == clean


def test_a_reply_keeps_its_own_headings_and_quotes(home):
    reply = "So:\n\n#### Step 1\n\n> Applied edit to nothing.py\n\nok"
    library, session = chat(home, "#### Plan it", reply, "#### Next", "ok", "#### ok")
    assert texts(library, session, Kind.REPLY) == [reply, "ok"]
    assert (session.user_prompts, session.files_changed, session.tokens) == (3, [], None)


def test_an_architect_s_plan_is_no_prompt(home):
    _, session = chat(home, "> Model: o3 with architect edit format", "#### Fix it", "Do so.", "#### Do so.")
    assert session.user_prompts == 1


def test_only_the_edits_that_stand_count(home):
    failure = (
        "> The LLM did not conform to the edit format.  \n> # 1 SEARCH/REPLACE block failed to match!\n\n"
        "<<<<<<< SEARCH\nlost\n=======\n\n# The other 1 SEARCH/REPLACE block were applied successfully."
    )
    _, session = chat(
        home,
        *(
            "#### Edit",
            BLOCK.format("undone.py", "old"),
            "> Applied edit to undone.py",
            "> Commit abc1234 Edit",
        ),
        *("#### /undo", "> Removed: abc1234 Edit"),
        *("#### Again", BLOCK.format("made.py", "old") + BLOCK.format("failed.py", "lost"), failure),
    )
    assert session.files_changed == ["made.py"]


def test_cached_tokens_are_counted_apart(home):
    tokens = "> Tokens: 12k sent, 2.5k cache write, 9.0k cache hit, 310 received."
    _, session = chat(home, "#### Fix it", "Done.", f"{tokens}\nCost: $0.02 message, $1.00 session.")
    assert (session.tokens, session.cost_usd) == (Tokens(500, 310, 0, 9000, 2500), 0.02)


def test_only_the_latest_chat_can_be_resumed_and_a_fork_needs_a_client(home):
    home.add_recording("aider-0.86.2")
    library = home.library()
    earlier = library.sessions()[-1]
    with pytest.raises(SessionBrowserError, match="latest chat"):
        library.plan_resume(earlier)
    with pytest.raises(SessionBrowserError, match=r"Choose a client \(--to\): claude-code"):
        library.fork(earlier)


def test_a_name_with_a_space_is_a_file_of_its_own(home):
    reply = BLOCK.format("my notes.txt", "a") + BLOCK.format("x.py", "b")
    library, session = chat(
        home, "#### Mend", reply, "> Applied edit to my notes.txt", "> Applied edit to x.py"
    )
    assert {file.path: file.removed for file in library.diff(session).files} == {"my notes.txt": 1, "x.py": 1}


def test_a_whole_file_may_hold_a_code_block(home):
    reply = "README.md\n````\n# Shop\n```sh\nmake\n```\nThat is all.\n````"
    library, session = chat(home, "#### Write it", reply, "> Applied edit to README.md")
    assert "+```sh\n+make\n+```\n+That is all.\n" in library.diff(session).patch
