"""The README and docs/ say what the code does."""

import inspect
import json
import re
import shlex
import subprocess
import sys
import tomllib
from fnmatch import fnmatch

import click
import pytest

from sessionbrowser import Filters, Library
from sessionbrowser.base import dates
from sessionbrowser.base.config import Settings
from sessionbrowser.base.setting_names import KEYS
from sessionbrowser.demo.history import write_history
from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.index.search.query import parse_query
from sessionbrowser.model import Kind
from sessionbrowser.model.filters import FILTER_NAMES, LIVE_STATES, STATES
from sessionbrowser.model.search import PLACES
from sessionbrowser.model.status import Running, State
from sessionbrowser.tui.shell.key_reference import keymap_problems
from sessionbrowser.tui.shell.keys import Keymap
from sessionbrowser.tui.shell.theme_files import Themes
from tests import command_reference
from tests.clients.adapters import ADAPTERS
from tests.support.coding import RETRY, Coder, shop
from tests.support.home import CLIENTS
from tests.support.manual import PAGES, anchors, blocks, links, prose, rows, shown_commands, spans, text_of
from tests.support.platforms import is_private
from tests.support.recordings import CHECKOUT, recording_names
from tests.support.worked import end_turn

WEBHOOKS, ITS_FORK = "d38d9f18", "d5d20100"  # In the demo.


@pytest.fixture
def demo(home):
    write_history(home.path, dates.now())
    return home


# Links


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_and_image_resolves(page):
    broken = []
    for link in links(page):
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            target = PAGES[page].parent / (file or page)
            if not target.exists() or (anchor and anchor not in anchors(target.name)):
                broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page_and_every_screenshot_is_shown():
    listed = {re.search(r"docs/(.+)\)", page)[1] for page, _ in rows("README.md", "Docs")}
    assert listed == PAGES.keys() - {"README.md"}
    shown = {link.removeprefix("../") for page in PAGES for link in links(page)}
    assert {f"screenshots/{path.name}" for path in CHECKOUT.glob("screenshots/*")} <= shown


# Commands


def test_the_command_reference_is_up_to_date():
    assert text_of("commands.md") == command_reference.page(), "Run python -m tests.command_reference"


def filled_in(word, session, commit):
    """Optional parts are taken, and `session` stands for any id that is not the demo's."""
    word = word.strip("[]")
    examples = {"CLIENT": "claude-code", "PATH": ".", "ID": session.id, "3f2a": session.id, "9c1e7b": commit}
    return examples.get(word, word)


def only_names_a_command(arguments):
    command = command_reference.commands().get(" ".join(arguments))
    return command and any(isinstance(p, click.Argument) and p.required for p in command.params)


def add_machine(home):
    """A synced copy of a home, with user data to merge."""
    synced = home.path / "sync" / "laptop"
    scribe = scribe_for("claude-code")(synced, "/Users/me/src/shop", dates.now() - 86_400, seed="laptop")
    scribe.prompt("Tidy the cart")
    with Library(home.environment(HOME=str(synced))) as library:
        library.pin([scribe.id])
    home.configure('machines.laptop.home = "~/sync/laptop"')


def test_every_command_that_a_page_shows_runs(home):
    write_history(home.path, dates.now(), home.variables)
    for program in ("claude", "codex", "gemini", "pi"):
        home.add_program(program)
    home.add_program("pbcopy", "import sys; sys.stdin.read()")
    add_machine(home)
    session = home.scribe()
    for turn in range(1, 7):
        session.prompt(f"Take step {turn}")
        session.edit(f"src/cart/step_{turn}.py", None, "done = True\n")
        session.reply("Done.")
    home.project("moved")
    commit = home.library().commits(WEBHOOKS).commits[0].commit.hash[:6]
    for shown in dict.fromkeys(tuple(shown) for page in PAGES for shown in shown_commands(page)):
        if only_names_a_command(shown) or shown == ("meaning", "on"):  # That one downloads.
            continue
        arguments = [filled_in(word, session, commit) for word in shown]
        consent = ["--yes"] * (shown[:1] == ("setup",))  # It would ask on a terminal.
        done = home.run(*arguments, *consent, cwd=home.project("shop-api"))
        if shown in ((), ("demo",), ("--resume",)) or shown[0] == "-q":  # It got as far as the browser.
            assert "needs a terminal" in done.stderr, shlex.join(shown)
        else:
            assert done.returncode == 0, f"{shlex.join(shown)}: {done.stderr}"
            assert "No session matches" not in done.stderr, shlex.join(shown)


def field_names(heading):
    return {name for names, _ in rows("commands.md", heading) for name in spans(names)}


def outer_fields(shape):
    """Of `[{a, b: {c}}]`, a and b."""
    inner = shape.partition("{")[2].rpartition("}")[0]
    while (flatter := re.sub(r"\{[^{}]*\}", "", inner)) != inner:
        inner = flatter
    fields = {field.partition(":")[0].strip() for field in inner.split(",") if field}
    return fields | (field_names("SESSION") if "SESSION" in shape.partition("{")[0] else set())


def test_json_has_the_documented_fields(demo):
    demo.add_program("claude")
    add_machine(demo)
    demo.add_session("Log in with DB_PASSWORD=x7Kq2mZp9w", project="old")
    expired = demo.add_session("Fix the login")
    demo.library().keep([expired.id])
    expired.path.unlink()
    agent = Coder(demo, shop(demo, project="in-git"))
    agent.turn("Retry", {"app.py": RETRY})
    agent.repo.commit()
    arguments = {
        "blame": [str(agent.repo.path / "app.py")],
        "commits": [agent.id],
        "search": ["backoff"],
        "open": [str(demo.add_session("Sent along").path)],
        "compare": [WEBHOOKS, ITS_FORK],
        "rename": [WEBHOOKS, "Retries"],
        "restore": [expired.id],
        "forget": [expired.id],
        "state": [WEBHOOKS],
        "moved": [str(demo.project("old")), str(demo.project("new"))],
        **{f"tag {verb}": [WEBHOOKS, tag] for verb, tag in (("add", "billing"), ("remove", "other"))},
        **{f"link {verb}": ["TASK-1", WEBHOOKS] for verb in ("add", "remove")},
    }
    commands = command_reference.commands()
    shapes = {name: spans(shape)[0] for names, shape in rows("commands.md", "JSON") for name in spans(names)}
    assert shapes.keys() == {
        name for name, c in commands.items() if any("--json" in p.opts for p in c.params)
    }
    for name, shape in shapes.items():
        given = arguments.get(name, [WEBHOOKS] * bool(only_names_a_command([name])))
        done = demo.run(*name.split(), *given, "--json")
        assert done.returncode == 0, done.stderr
        printed = json.loads(done.stdout)
        if shape == "[tag]":
            assert printed == ["billing"]
        else:
            assert set(printed[0] if shape.startswith("[") else printed) == outer_fields(shape), name


def test_a_message_has_the_documented_fields_and_kinds(home):
    message = next(home.library().messages(home.add_session("Fix the login").id))
    assert message.to_json().keys() == field_names("MESSAGE")
    kinds = {kind.name.lower() for kind in Kind if kind is not Kind.RESULT}  # That one is joined to its call.
    assert set(spans(dict(rows("commands.md", "MESSAGE"))["`kind`"])) == kinds


def test_each_shell_gets_its_completion_script(home):
    for _, line in rows("commands.md", "Shell completion"):
        name, value = re.search(r"(\w+)=(\w+) sessionbrowser", line).groups()
        assert value.replace("source", "complete") in home.run(variables={name: value}).stdout


# Settings


def use_every_setting(library):
    """Returns the problems that the browser would show as notices. Any other is raised."""
    library.keep_status()
    library.board.alert([Running(library.sessions()[0], State.WAITING)])
    library.state(library.sessions()[0])
    for client in library.clients:
        library.launcher.configured_command(client)
    themes, keymap = (
        Themes(library.environment, library.workspace.settings),
        Keymap(library.workspace.settings),
    )
    themes.get(themes.chosen())
    return [*themes.own_problems(), *keymap.problems, *keymap_problems(keymap)]


def documented_settings():
    return {spans(key)[0]: default.strip("`") for key, default, _ in rows("settings.md", "Every key")}


def is_documented(key):
    return any(fnmatch(key, re.sub("[A-Z]+", "*", name)) for name in documented_settings())


def keys_in(table, above=""):
    for key, value in table.items():
        yield from keys_in(value, f"{above}{key}.") if isinstance(value, dict) else [above + key]


def test_every_setting_is_documented_with_its_default(home, monkeypatch):
    defaults = {}

    def record(method):
        def recording(table, key, *default):
            if table.file.name == "config.toml":
                defaults[re.sub(r"^clients\.[\w-]+", "clients.NAME", table._name) + key] = (*default, [])[0]
            return method(table, key, *default)

        return recording

    monkeypatch.setattr(Settings, "get", record(Settings.get))
    monkeypatch.setattr(Settings, "strings", record(Settings.strings))
    home.add_session("Fix the login")
    home.keep_by_default()
    home.configure("keep.automatic = false\nstate.temperature = 1")  # These are read only if they are set.
    assert use_every_setting(home.library()) == []
    documented = documented_settings()
    named = {re.sub("[A-Z]+", "*", re.sub(r"(\.[A-Z]+)+$", "", key)) for key in documented}
    assert named == set(KEYS) and defaults.keys() <= documented.keys()
    stated = {key: json.loads(default) for key, default in documented.items() if default}
    assert stated == {key: defaults[key] for key in stated}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_every_toml_example_loads_without_a_problem(home, page):
    home.add_session("Fix the login")
    for example in blocks(page, "toml"):
        values = tomllib.loads(example)
        if "extends" in values:
            own = home.environment().config_dir / "themes"
            own.mkdir(parents=True, exist_ok=True)
            (own / "example.toml").write_text(example, encoding="utf-8")
            home.configure('theme = "example"')
        elif "project" in values:  # Another package's pyproject.toml.
            continue
        else:
            assert [key for key in keys_in(values) if not is_documented(key)] == []
            home.configure(example)
        assert use_every_setting(home.library()) == []


# Search


def test_the_filters_are_those_of_the_parser():
    meanings = {spans(name)[0]: meaning for name, _, meaning in rows("search.md", "Filters")}
    assert list(meanings) == [f"{name}:" for name in (*FILTER_NAMES, "in")]
    assert spans(meanings["is:"]) == [*STATES, *LIVE_STATES]
    assert spans(meanings["in:"]) == [*PLACES, "tool"]


def test_every_example_query_finds_some_of_the_demo_and_not_all(demo):
    add_machine(demo)
    library = demo.library()
    library.add_tags(WEBHOOKS, ["billing"])
    examples = [row[0] for row in rows("search.md", "Words")] + [
        row[1] for row in rows("search.md", "Filters")
    ]
    for example in (each for each in examples if "commit:" not in each):  # The demo has no repository.
        assert 0 < len(library.search(example.strip("`"))) < len(library.catalog.every_session()), example


def test_every_example_date_is_read_as_one():
    section = text_of("search.md").partition("## Dates")[2].partition("## Order")[0]
    examples = [span for cell in re.findall(r"^\| (`.+?) \|", section, re.M) for span in spans(cell)]
    assert len(examples) > 15
    for example in examples:
        (condition,) = parse_query(f"date:{example.removeprefix('date:')}").conditions
        assert condition.name == "date"


# Clients


def test_the_roots_are_where_the_code_looks_and_the_variables_move_them(home):
    table = rows("clients.md", "Where sessions are looked for")
    usual = home.library().workspace.locations()
    documented = [(row[0].strip("`"), root) for row in table for root in spans(row[1])]
    assert set(documented) <= {(client, home.environment().tilde(root)) for client, root in usual}
    assert {client for client, _ in documented} == {client for client, _ in usual}
    (elsewhere := home.project("moved") / "here").touch()
    for client, _, variables, _ in table:
        for variable in filter(str.isupper, spans(variables)):
            stores = Library(home.environment(**{variable: str(elsewhere)})).workspace.stores
            own = [store for store in stores if f"`{store.client}`" == client]
            watched = [path for store in own for path in (*store.watched_folders(), *store.watched_files())]
            assert any(path.is_relative_to(elsewhere) for path in watched), variable


@pytest.mark.parametrize("row", rows("clients.md", "Resuming"), ids=lambda row: row[0].strip("`"))
def test_each_client_is_resumed_as_documented(home, row):
    client = row[0].strip("`")
    for command in spans(row[1])[:1]:
        if client in CLIENTS:
            home.add_session("Fix the login", client=client)
        else:
            home.add_recording(recording_names(f"{client}-")[-1])
        library = home.library()
        id = library.sessions()[0].id
        documented = command.replace("ID", id).split()
        assert list(library.plan_resume(id, folder=str(home.path)).argv)[: len(documented)] == documented


def test_the_versions_are_those_recorded_and_the_bold_ones_are_run():
    table = [(client.strip("`"), versions) for client, versions in rows("clients.md", "Versions tested")]

    def named(pattern):
        return {
            f"{client}-{version}" for client, versions in table for version in re.findall(pattern, versions)
        }

    assert named(r"[\d.]+") == {name for name in recording_names() if name[-1].isdigit()}
    assert named(r"\*\*([\d.]+)") == {adapter.recording for adapter in ADAPTERS.values()}


def test_the_table_of_clients_claims_what_the_stores_do(demo):
    library = demo.library()
    sessions = library.sessions(all=True)
    claimed = {
        name: {client for client, mark in zip(CLIENTS, marks, strict=True) if "–" not in mark}
        for name, *marks in rows("clients.md", "Clients")
    }
    assert claimed["Tokens and cost"] == {s.client for s in sessions if s.tokens and s.cost_usd}
    assert claimed["Diffs"] == {s.client for s in sessions if library.diff(s).files}
    assert claimed["Keep copies"] == {
        c for c in CLIENTS if (store := library.workspace.store_types[c]).expires or store.copyable
    }


# Python and privacy


def test_the_python_example_prints_what_the_page_says():
    example, printed = blocks("python.md", "python")[0], blocks("python.md", "text")[0]
    done = subprocess.run(
        [sys.executable, "-c", example], capture_output=True, encoding="utf-8", cwd=CHECKOUT
    )
    assert (done.stdout, done.stderr) == (printed, "")


def test_the_library_has_the_documented_methods_and_filters():
    for call in (call for _, calls in rows("python.md", "Methods") for call in spans(calls)):
        name, _, listed = call.rstrip(")").partition("(")
        words = listed.split(", ") if listed else []
        positional = [word for word in words if not word.endswith("=")]
        signature = inspect.signature(getattr(Library, name))
        signature.bind("self", *positional, **{word[:-1]: None for word in words if word.endswith("=")})
        assert list(signature.parameters)[1 : len(positional) + 1] == positional, call
    assert set(Filters._fields) <= set(spans(prose("python.md")))


def test_only_the_documented_files_are_written_and_they_are_private(demo):
    before = set(demo.path.rglob("*"))
    library = demo.library()
    library.search("backoff")
    library.add_tags(WEBHOOKS, ["billing"])
    library.keep()
    end_turn(library, WEBHOOKS)
    library.states.log_state("error", "A line")
    library.close()
    documented = []
    for paths, *_ in rows("data.md", "What is written"):
        first, *beside = spans(paths)
        documented += [
            library.environment.path(first).with_name(name) for name in (first.rpartition("/")[2], *beside)
        ]
    written = [path for path in set(demo.path.rglob("*")) - before if path.is_file()]
    ours = [path for path in written if not path.name.endswith((".db-wal", ".db-shm"))]
    assert [path for path in ours if not any(map(path.is_relative_to, documented))] == []
    assert ours and all(map(is_private, ours))
