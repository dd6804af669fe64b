"""The example in docs/add-a-client.md, installed as that page says."""

import json
import re
import tomllib

import pytest

from tests.support.recordings import CHECKOUT

PAGE = (CHECKOUT / "docs" / "add-a-client.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
WHOLE, EXAMPLE = dict(BLOCKS[:2]), dict(BLOCKS[2:])


@pytest.fixture
def site(home):
    project, site = tomllib.loads(EXAMPLE["toml"])["project"], home.path / "site"
    (metadata := site / "parrot_store-1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    ((group, entries),) = project["entry-points"].items()
    (metadata / "entry_points.txt").write_text(f"[{group}]\nparrot = {entries['parrot']}\n")
    (site / "parrot_store.py").write_text(EXAMPLE["python"])
    (home.path / ".parrot").mkdir()
    (home.path / ".parrot/p1.jsonl").write_text(EXAMPLE["json"].replace("/code/shop", str(home.project())))
    return site


@pytest.fixture
def ask(home, site):
    def run(*arguments):
        done = home.run(*arguments, "--json", variables={"PYTHONPATH": f"{CHECKOUT}:{site}"})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_its_sessions_are_listed_searched_counted_resumed_and_forked(home, ask):
    home.add_program("parrot")
    (session,) = ask("list", "--client", "parrot")
    assert (session["id"], session["title"], session["tokens"]["input"]) == ("p1", "Fix the login test", 900)
    assert session["cost_usd"] > 0
    with (home.path / ".parrot/p1.jsonl").open("a") as file:
        file.write('{"role": "user", "text": "Now the cracker"}\n{"role": "squawk"}\n')
    assert [hit["matches"][0]["turn"] for hit in ask("search", "cracker")] == [2]
    assert ask("resume", "p1", "--print")["argv"] == ["parrot", "--resume", "p1"]
    fork = ask("fork", "p1", "--at", "1", "--to", "agent-cli")
    assert "Fixed." in json.dumps(ask("show", fork["id"])["messages"])
    store = next(store for store in ask("doctor")["stores"] if store["client"] == "parrot")
    assert (store["sessions"], store["unknown_records"][0]["type"]) == (1, "squawk")


def test_the_one_that_parses_a_session_whole(home, site, ask):
    (site / "parrot_store.py").write_text(WHOLE["python"] + "ParrotStore = MagpieStore\n")
    (home.path / ".magpie/chats").mkdir(parents=True)
    (home.path / ".magpie/chats/m1.json").write_text(WHOLE["json"])
    assert [message["text"] for message in ask("show", "m1")["messages"]] == ["Tidy the docs", "Tidied."]


def test_a_history_large_enough_for_worker_processes(home, ask):
    for number in range(2, 601):
        (home.path / f".parrot/p{number}.jsonl").write_text(EXAMPLE["json"].replace('"r1"', f'"r{number}"'))
    assert len(ask("search", "login")) == 600


@pytest.mark.parametrize(
    ("old", "new"),
    [("import os", "import nowhere"), ('client = "parrot"', 'client = "pi"'), ("def reader", "def skim")],
)
def test_a_broken_one_is_named_and_costs_no_other_session(home, site, ask, old, new):
    home.add_session("Still here", client="pi")
    (site / "parrot_store.py").write_text(EXAMPLE["python"].replace(old, new))
    doctor = ask("doctor")
    assert "parrot_store:ParrotStore" in doctor["plugin_problems"][0]
    assert [(store["client"], store["sessions"]) for store in doctor["stores"] if store["sessions"]] == [
        ("pi", 1)
    ]
