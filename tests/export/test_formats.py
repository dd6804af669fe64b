import base64
import hashlib
import json
import re
from html.parser import HTMLParser

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sessionbrowser.base.redaction import Redactor
from sessionbrowser.errors import UsageError
from sessionbrowser.export.markdown_prose import prose, typed
from sessionbrowser.model import Todo
from sessionbrowser.model.export import FORMATS
from sessionbrowser.model.markdown import code_span, inline
from sessionbrowser.model.transcript import turn_range
from tests.support.exported import leaks, leaky_session, login_session
from tests.support.home import CLIENTS
from tests.support.recordings import CHECKOUT, PUBLIC_SOURCES, needs_public, recording_names
from tests.support.secrets import ANTHROPIC, GITHUB

HOSTILE = (
    "[bold]x[/] \x1b[2J\x1b]0;title\x07\u202e </title></pre><script>alert(1)</script> "
    "<img src=x onerror=a()>\n"
    "[a](javascript:alert(1)) ![b](https://example.com/b.png) <https://example.com>"
    "\n\n## Turn 9\n\n````\n<!--"
)
VIEWER = MarkdownIt("commonmark").enable("table")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(attributes)

    def handle_data(self, data):
        self.text += data

    def assert_inert(self):
        assert not {"script", "img", "iframe", "link", "object", "form", "svg"} & set(self.tags)
        assert not [name for name, _ in self.attributes if name.startswith("on") or name in ("src", "style")]
        assert all(value.startswith("#turn-") for name, value in self.attributes if name == "href")


def schema():
    page = (CHECKOUT / "docs" / "data.md").read_text(encoding="utf-8").partition("## Exports")[2]
    return json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])


def test_markdown_tells_the_whole_session(home):
    session = login_session(home)
    text = home.library().export(session.id).text()
    in_order = [
        "# Fix the login loop",
        f"- **Session:** {session.id}",
        "- `auth/views.py`",
        "- [x] Clear the cookie\n- [ ] Add a regression test",
        "## Turn 1\n\n### User · 2026-03-02 10:00\n\nLogin loops after sign-out.",
        "Perhaps a stale cookie.",
        "##### Cause\n\nThe **cookie** outlives",
        "```diff\n@@",
        '-    return redirect("/login")\n+    response = ',
        '```python\nresponse.delete_cookie("sid")\n```',
        "**Tool: Bash** · `pytest -q` · failed",
        "1 failed, 41 passed",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text, re.DOTALL), text


def test_json_holds_what_show_prints(home):
    session = login_session(home)
    document = json.loads(home.library().export(session.id, "json").text())
    shown = json.loads(Redactor([str(home.path)]).text(home.run("show", session.id, "--json").stdout))
    assert {key: document[key] for key in shown} == shown
    assert (document["export"]["first_turn"], document["export"]["last_turn"]) == (1, 3)


def test_the_page_folds_calls_colours_code_and_allows_only_its_own_style(home):
    source = home.library().export(login_session(home).id, "html").text()
    page = Page(source)
    page.assert_inert()
    assert source.count('<details class="call') == 4
    assert {("class", "added"), ("class", "removed"), ("class", "k"), ("href", "#turn-3")} <= page.attributes
    assert 'response.delete_cookie("sid")  # It outlives the session.' in page.text
    style = re.search("<style>(.*)</style>", source, re.DOTALL)[1]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'sha256-{digest}'" in source
    assert "prefers-color-scheme: dark" in style and "url(" not in style


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("options", "kept", "dropped"),
    [
        ({"turns": "2"}, ["Fix it", "It now calls"], ["Find out why", "Run the tests"]),
        ({"turns": "2-"}, ["Fix it", "41 passed"], ["Find out why"]),
        ({"tool_output": False}, ["pytest -q", "delete_cookie"], ["41 passed", "no result"]),
        ({"transcript": False}, ["Fix the login loop", "Add a regression test"], ["Fix it", "pytest -q"]),
        ({"transcript": False, "todos": False}, ["auth/views.py"], ["Add a regression test"]),
    ],
)
def test_parts_can_be_left_out(home, format, options, kept, dropped):
    text = home.library().export(login_session(home).id, format, **options).text()
    assert [part for part in (*kept, *dropped) if part in text] == kept


@pytest.mark.parametrize(
    ("text", "turns"),
    [("", [1, 2, 3, 4]), ("2", [2]), (" 2 – 3 ", [2, 3]), ("３..", [3, 4]), ("-2", [1, 2]), ("3-99", [3, 4])],
)
def test_a_range_of_turns(text, turns):
    assert list(turn_range(text, 4)) == turns


@pytest.mark.parametrize("text", ["0", "5", "3-2", "-", "1 2", "1,3", "two", "-0"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(UsageError):
        turn_range(text, 4)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("client", CLIENTS)
def test_no_field_keeps_a_secret(home, client, format):
    session, library = leaky_session(home, client=client, project=f"shop-{GITHUB}"), home.library()
    export = library.export(session.id, format)
    text = export.text()
    assert not leaks(text)
    assert 4 <= export.redacted <= text.count("[REDACTED]")
    assert ANTHROPIC in library.export(session.id, format, redact=False).text()
    assert not leaks(
        library.exports.export_name(session.id).upper() + library.exports.export_name(session.id)
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("padding", range(40, 130, 15))
def test_a_title_cut_from_the_first_prompt_keeps_no_secret(home, format, padding):
    session = home.add_session(f"{'x' * padding} {ANTHROPIC}")
    assert not leaks(home.library().export(session.id, format).text())


def test_the_count_is_the_same_on_each_reading(home):
    export = home.library().export(leaky_session(home).id, "json")
    first = export.text()
    assert export.text() == first
    assert json.loads(first)["export"]["redacted"] == export.redacted


@pytest.fixture
def hostile(home):
    scribe = home.scribe()
    scribe.prompt(HOSTILE)
    scribe.shell(HOSTILE, HOSTILE)
    scribe.edit("<img src=x>`.py", "a\n", HOSTILE)
    scribe.todos([Todo(HOSTILE, "pending")])
    scribe.reply(HOSTILE, thinking=HOSTILE)
    scribe.title(HOSTILE)
    scribe.prompt("Again")
    scribe.reply("The end.")
    return scribe


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_transcript_text_stays_text(home, hostile, format):
    text = home.library().export(hostile.id, format).text()
    assert not set(text) & set("\x1b\x07\u202e")
    source = VIEWER.render(text) if format == "markdown" else text
    page = Page(source)
    page.assert_inert()
    assert page.text.count("[bold]x[/]") >= 6 and page.text.count("<script>alert(1)</script>") >= 6
    assert "<p>The end.</p>" in source and "<h2>Turn 9" not in source


def test_json_escapes_what_would_steer_a_terminal(home, hostile):
    text = home.library().export(hostile.id, "json").text()
    assert not set(text) & set("\x1b\x07\u202e")
    assert json.loads(text)["messages"][0]["text"] == HOSTILE


PIECES = [
    "`",
    "```",
    "~~~",
    "\n",
    "\n\n",
    "    ",
    "> ",
    "- ",
    "|",
    "\n-|-\n",
    "\\",
    "<img src=x>",
    "<!--",
    "a",
]
PIECES += ["![a]", "[a]", "(http://e.com)", "(javascript:a)", ": http://e.com", "<script>", "*", "#"]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    st.sampled_from([prose, typed, inline, code_span]),
)
def test_no_text_loads_runs_or_swallows_anything(text, wrap):
    source = VIEWER.render(f"{wrap(text)}\n\n## After")
    assert not {"img", "script"} & set(Page(source).tags)
    assert "<!--" not in source and source.endswith("<h2>After</h2>\n")


def test_a_reply_keeps_its_code_and_links():
    text = "Use `Vec<T>`, not <b>, as [said](https://example.com):\n\n1. This\n   ```html\n   <p>\n   ```"
    assert prose(text) == text.replace("<b>", "&lt;b>")


def check_every_session(home):
    library, validator = home.library(), jsonschema.Draft202012Validator(schema())
    sessions = library.sessions(all=True)
    assert sessions
    for session in sessions:
        document = json.loads(library.export(session, "json").text())
        validator.validate(document)
        assert sum(message["role"] == "user" for message in document["messages"]) == session.user_prompts
        Page(library.export(session, "html").text()).assert_inert()
        turns = len({message["turn"] for message in document["messages"]})
        assert VIEWER.render(library.export(session).text()).count("<h2>Turn ") == turns


@pytest.mark.parametrize("name", recording_names())
def test_every_recording_exports_and_fits_the_documented_schema(home, name):
    home.add_recording(name)
    check_every_session(home)


@needs_public
@pytest.mark.parametrize("source", PUBLIC_SOURCES)
def test_every_public_session_exports(home, source):
    home.add_public(source)
    check_every_session(home)
