"""A key that a session holds goes nowhere else unless someone asks for that."""

import json

import pytest

from tests.support.home import CLIENTS
from tests.support.secrets import ANTHROPIC, GITHUB, PASSWORD


@pytest.fixture
def leaky(home):
    return home.add_session(f"Deploy with {ANTHROPIC} today", f"I pushed with {GITHUB}.")


def said(library, child):
    return " ".join(message.text for message in library.messages(child.key))


@pytest.mark.parametrize("carry_on", ["fork", "continue_session"])
def test_another_client_gets_no_secrets_unless_asked(home, leaky, carry_on):
    library = home.library()
    child = getattr(library, carry_on)(leaky.id, to="pi")
    assert ANTHROPIC not in said(library, child) and GITHUB not in said(library, child)
    assert child.plan.redacted == said(library, child).count("[REDACTED]") >= 2
    assert f"Redacted {child.plan.redacted} secrets" in " ".join(map(str, child.notes))
    for child in (
        getattr(library, carry_on)(leaky.id, to="pi", redact=False),
        getattr(library, carry_on)(leaky.id),
    ):
        assert ANTHROPIC in said(library, child) and GITHUB in said(library, child)
        assert child.plan.redacted is None and ANTHROPIC not in child.plan.title


def test_the_command_says_how_many_and_can_keep_them(home, leaky):
    assert "Redacted 2 secrets" in home.run("fork", leaky.id, "--to", "codex").stderr
    kept = home.run("fork", leaky.id, "--to", "pi", "--no-redact")
    assert "Secrets are not redacted" in kept.stderr
    assert GITHUB in next(home.path.glob(".pi/**/*.jsonl")).read_text()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_pasted_key_is_in_no_title(home, client):
    home.add_session(f"{'Please ' * 12}use {GITHUB} for this", client=client)
    library = home.library()
    [session] = library.sessions()
    assert "ghp_" not in session.title and "Please" in session.title
    assert "ghp" not in library.exports.export_name(session)
    assert library.rename(session, f"Rotate {GITHUB}").title == "Rotate [REDACTED]"


@pytest.mark.parametrize("format", ["markdown", "json", "html"])
@pytest.mark.parametrize("client", CLIENTS)
def test_an_export_writes_the_home_folder_as_a_tilde(home, client, format):
    session = home.add_session(f"Read {home.path}/notes.txt", client=client)
    text = home.library().export(session.id, format).text()
    assert home.path.parent.name[-12:].replace("_", "-") not in text.replace("_", "-")
    assert "~/notes.txt" in text and "~/code/shop" in text
    if format == "json":
        assert json.loads(text)["session"]["path"].startswith("~/")


def test_secrets_lists_each_kind_masked_and_where_to_delete_it(home, leaky):
    leaky.prompt(f"Again {ANTHROPIC}, with DB_PASSWORD={PASSWORD}")
    stored = home.add_session(f"Push with {GITHUB}", client="opencode")
    home.add_session("Nothing here")
    listed = json.loads(home.run("secrets", "--client", "claude-code", "--json").stdout)
    assert [(each["session"]["id"], each["secrets"]) for each in listed] == [
        (
            leaky.id,
            [
                {"kind": "Anthropic key", "turn": 1, "masked": f"sk-ant-••••{ANTHROPIC[-4:]}"},
                {"kind": "GitHub token", "turn": 1, "masked": f"{GITHUB[:7]}••••{GITHUB[-4:]}"},
                {"kind": "password", "turn": 2, "masked": "••••"},
            ],
        )
    ]
    shown = home.run("secrets").stdout
    assert f"{leaky.id}.jsonl" in shown and f"opencode session delete {stored.id}" in shown
    assert "4 secrets in 2 sessions" in shown and not any(key in shown for key in (GITHUB, PASSWORD))
