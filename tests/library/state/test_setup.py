"""`setup`: the only code that edits a client's settings."""

import codecs
import json
import os
import shutil
import subprocess
import tomllib

import pytest

from sessionbrowser import Library
from sessionbrowser.errors import StoreError, UserDataError
from sessionbrowser.repository.settings.jsonc import Document
from tests.support.platforms import needs_posix

PROGRAM = ["/opt/tools/sessionbrowser"]
MAIN_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "opencode": ".config/opencode/opencode.jsonc",
    "gemini": ".gemini/settings.json",
    "pi": ".pi/agent/mcp.json",
}
COMMENTED = '// Mine\n{\n    "theme": "é", // Dark\n    "z": 1.0\n}\n'
every_client = pytest.mark.parametrize("client", MAIN_FILES)


def tree(home):
    """All but our own data."""
    paths = (path for path in home.path.rglob("*") if ".local" not in path.parts)
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in paths}


def write(home, name, data):
    path = home.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def set_up(home, client, remove=False, program=PROGRAM):
    return home.library().setup(client, remove=remove, program=program)


@every_client
def test_in_an_empty_home_it_works_once_and_leaves_nothing_behind(home, client):
    assert not set_up(home, client, remove=True).changes
    assert set_up(home, client).changes
    installed = tree(home)
    assert not set_up(home, client).changes and tree(home) == installed
    set_up(home, client, remove=True)
    assert tree(home) == {}


@every_client
@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
)
@needs_posix
def test_a_linked_file_keeps_its_link_mode_encoding_and_comments(home, client, mark, encoding, ending):
    original = mark + COMMENTED.replace("\n", ending).encode(encoding)
    real, link = write(home, "dotfiles/file", original), home.path / MAIN_FILES[client]
    real.chmod(0o664)
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    before, library = tree(home), home.library()
    (backup,) = library.apply_setup(library.plan_setup(client, program=PROGRAM))
    assert backup.read_bytes() == original and backup.stat().st_mode & 0o777 == 0o600
    text = real.read_bytes()[len(mark) :].decode(encoding)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o664 and real.read_bytes().startswith(mark)
    assert text.startswith(COMMENTED[:-3].replace("\n", ending)) and PROGRAM[0] in text
    assert text.count("\n") == text.count(ending)
    set_up(home, client, remove=True)
    assert tree(home) == before


@pytest.mark.parametrize("text", ["", "// None yet", '{"hooks": {"Stop": []}, "mcpServers": {\n}}'])
def test_even_an_empty_file_or_list_comes_back(home, text):
    path = write(home, MAIN_FILES["gemini"], text)
    set_up(home, "gemini")
    set_up(home, "gemini", program=["/moved/sessionbrowser"])
    set_up(home, "gemini", remove=True)
    assert path.read_text() == text


@every_client
def test_removing_keeps_what_was_changed_since(home, client):
    path = write(home, MAIN_FILES[client], COMMENTED)
    set_up(home, client)
    path.write_text(path.read_text().replace("Dark", "Light"))
    set_up(home, client, program=["/moved/sessionbrowser"])
    assert PROGRAM[0] not in str(tree(home).values())
    set_up(home, client, remove=True)
    assert path.read_text() == COMMENTED.replace("Dark", "Light")
    assert "sessionbrowser" not in str(tree(home).values())


@every_client
def test_removing_also_takes_out_what_a_setup_on_another_machine_left(home, client):
    path = write(home, MAIN_FILES[client], COMMENTED)
    set_up(home, client)
    shutil.rmtree(home.environment().data_dir)
    set_up(home, client, program=["/moved/sessionbrowser"])
    set_up(home, client, remove=True)
    assert path.read_text() == COMMENTED
    assert "sessionbrowser" not in str(tree(home).values())


def test_codex_hands_the_server_every_variable_that_moves_a_store(home):
    asked = set()

    class Watched(dict):
        def get(self, name, default=None):
            asked.add(name)
            return super().get(name, default)

    environment = home.environment()
    environment.variables = Watched(environment.variables)
    Library(environment).sessions()
    set_up(home, "codex")
    server = tomllib.loads((home.path / ".codex/config.toml").read_text())["mcp_servers"]["sessionbrowser"]
    assert "CLAUDE_CONFIG_DIR" in asked and asked <= set(server["env_vars"])


def test_what_a_person_added_to_our_server_stays(home):
    theirs = '[mcp_servers.sessionbrowser]\ncommand = "sessionbrowser"\nenabled = false # For now\n'
    path = write(home, ".codex/config.toml", theirs)
    set_up(home, "codex")
    server = tomllib.loads(path.read_text())["mcp_servers"]["sessionbrowser"]
    assert (server["command"], server["enabled"]) == (PROGRAM[0], False) and "# For now" in path.read_text()
    set_up(home, "codex", remove=True)
    assert path.read_text() == theirs


@pytest.mark.parametrize(
    ("client", "name", "data", "why"),
    [
        ("claude-code", ".claude/settings.json", '{\n"a": 1\n"b": 2}', "not valid JSON.*line 3"),
        ("claude-code", ".claude/settings.json", '{"a": "cut', "not valid JSON"),
        ("claude-code", ".claude/settings.json", "{} {}", "not valid JSON"),
        ("claude-code", ".claude/settings.json", "[" * 9_000, "nested too deeply"),
        ("claude-code", ".claude/settings.json", "[]", "not a JSON object"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        ("claude-code", ".claude/settings.json", b'{\n"a": "\xe9"}', "line 2 is not UTF-8"),
        ("claude-code", ".claude/settings.json/x", "", "not a file"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": null}', "mcpServers is not an object"),
        ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = 1", "mcp_servers is not a table"),
        ("opencode", ".config/opencode/commands/session-state.md", "Mine", "someone else's file"),
    ],
)
def test_one_bad_file_is_named_and_no_file_changes(home, client, name, data, why):
    write(home, name, data)
    before = tree(home)
    with pytest.raises(StoreError, match=f"{name.removesuffix('/x')}: .*{why}"):
        set_up(home, client)
    assert tree(home) == before


def test_a_read_only_file_or_no_room_for_a_backup_is_refused(home):
    path = write(home, ".claude/settings.json", "{}")
    path.chmod(0o444)
    with pytest.raises(StoreError, match="read-only"):
        set_up(home, "claude-code")
    path.chmod(0o644)
    write(home, ".local/share/sessionbrowser/setup", "")
    with pytest.raises(UserDataError, match="backup"):
        set_up(home, "claude-code")
    assert path.read_text() == "{}" and not (home.path / ".claude.json").exists()


def test_what_the_client_wrote_while_we_asked_is_not_lost(home):
    library = home.library()
    plan = library.plan_setup("claude-code")
    path = write(home, ".claude.json", '{"numStartups": 1}')
    with pytest.raises(StoreError, match="another program"):
        library.apply_setup(plan)
    assert path.read_text() == '{"numStartups": 1}'


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
        ("opencode", "OPENCODE_CONFIG_DIR", "opencode.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("pi", "PI_CODING_AGENT_DIR", "mcp.json"),
    ],
)
def test_it_follows_the_clients_own_variable(home, client, variable, file):
    folder = home.path / "elsewhere"
    Library(home.environment(**{variable: str(folder)})).setup(client)
    assert (folder / file).is_file() and all(path.is_relative_to(folder) for path in tree(home))


@needs_posix
def test_a_shell_finds_a_program_with_an_awkward_path(home):
    program = home.path / """a "b" it's $HOME `x` é""" / "sessionbrowser"
    program.parent.mkdir()
    home.add_program("sessionbrowser").rename(program)
    set_up(home, "claude-code", program=[str(program)])
    hooks = Document((home.path / ".claude/settings.json").read_text()).get(["hooks"])
    printed = subprocess.check_output(["sh", "-c", hooks["Stop"][0]["hooks"][0]["command"]])
    assert json.loads(printed)["argv"] == ["hook", "claude-code"]
    assert not set_up(home, "claude-code", program=[str(program)]).changes


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"n\n", 1), (b"\n", 1)])
def test_the_command_shows_the_change_and_asks(home, typed, status):
    terminal, stdin = os.openpty()
    os.write(terminal, typed)
    run = home.run("setup", "codex", input=None, stdin=stdin)
    os.close(terminal), os.close(stdin)
    assert "+[mcp_servers.sessionbrowser]" in run.stdout and run.returncode == status
    assert bool(tree(home)) == ("/hooks" in run.stdout.splitlines()[-1]) == (status == 0)


def test_without_a_terminal_the_command_needs_yes(home):
    write(home, ".gemini/settings.json", "{\n  // \x1b[2J\n}")
    refused = home.run("setup", "gemini", input="y\n")
    assert refused.returncode == 1 and "--yes" in refused.stderr and "\x1b" not in refused.stdout
    assert "Backup: ~/.local/share" in home.run("setup", "gemini", "--yes").stdout
    assert "already set up" in home.run("setup", "gemini").stdout


@pytest.mark.parametrize(("client", "status", "why"), [("agent-cli", 1, "no settings"), ("vim", 2, "codex")])
def test_a_client_that_cannot_be_set_up_is_told_why(home, client, status, why):
    run = home.run("setup", client, "--yes")
    assert run.returncode == status and why in run.stderr


def test_it_says_when_the_client_runs_no_hooks(home):
    assert "will not run" not in home.library().plan_setup("claude-code", program=PROGRAM).advice
    (home.path / ".claude").mkdir()
    (home.path / MAIN_FILES["claude-code"]).write_text('{"disableAllHooks": true}')
    for _ in ("first", "again"):
        assert (
            "The hook will not run while disableAllHooks" in home.run("setup", "claude-code", "--yes").stdout
        )
