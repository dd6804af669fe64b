import json
import os
import re
import shutil
import time
from dataclasses import replace

import pytest

from sessionbrowser.errors import ConfigError, SessionBrowserError
from tests.support.home import FakeHome
from tests.support.recordings import needs_public, recording_names


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copies(home):
    return sorted(path.name for path in home.environment().data_dir.rglob("*.zst"))


def picture_of(library):
    return {
        session.key: (
            replace(session, path="", number=0, kept=False),
            [*library.messages(session, rewound=True)],
        )
        for session in library.sessions(all=True)
    }


def assert_round_trip(home):
    library = home.library()
    roots = [root for root in (home.path / ".claude", home.path / ".gemini") if root.exists()]
    before, totals = picture_of(library), library.stats().total.tokens
    originals = {root: files_in(root) for root in roots}
    assert not library.keep().problems
    assert picture_of(library) == before and {root: files_in(root) for root in roots} == originals
    for root in roots:
        shutil.rmtree(root)
    assert picture_of(library) == before and library.stats().total.tokens == totals
    while kept := [s for s in library.sessions(all=True) if s.kept]:
        library.restore(kept[0])
    assert picture_of(library) == before
    for root in roots:
        assert files_in(root) and files_in(root).items() <= originals[root].items()


@pytest.mark.parametrize("name", [*recording_names("claude-code"), *recording_names("gemini")])
def test_a_recording_reads_the_same_when_kept_and_when_restored(home, name):
    home.add_recording(name)
    assert_round_trip(home)


@needs_public
@pytest.mark.parametrize("source", ["claude-code-log", "claude-code-viewer"])
def test_other_peoples_sessions_read_the_same_too(home, source):
    home.add_public(source)
    assert_round_trip(home)


@pytest.fixture
def deleted(home):
    """A kept session with a subagent, which its client has deleted."""
    scribe = home.add_session("Fix the zanzibar login")
    scribe.shell("ls", "timbuktu")
    scribe.subagent("Look", "Find the ouagadougou cookie", "Found").reply("Found")
    home.add_session("Tidy the docs")
    os.utime(scribe.path, (0, 0))
    with home.library() as library:
        library.update_index()
        assert library.keep().sessions == 2
    scribe.originals = files_in(home.path / ".claude")
    scribe.path.unlink()
    shutil.rmtree(scribe.path.with_suffix(""))
    return scribe


def test_it_stays_searchable_without_the_index_and_comes_back_dated_today(home, deleted):
    shutil.rmtree(home.environment().cache_dir)
    library = home.library()
    assert [(hit.session.id, hit.session.kept) for hit in library.search("timbuktu")] == [(deleted.id, True)]
    assert library.keep_status().only_copies == 1
    restored = library.restore(deleted.id)
    assert files_in(home.path / ".claude") == deleted.originals
    assert (restored.session.kept, restored.warning) == (False, None)
    assert deleted.path.stat().st_mtime > time.time() - 3_600
    with pytest.raises(SessionBrowserError, match="still has this session"):
        library.restore(deleted.id)


def test_restoring_replaces_no_file(home, deleted):
    (meta,) = [home.path / ".claude" / name for name in deleted.originals if name.name.endswith("meta.json")]
    meta.parent.mkdir(parents=True)
    meta.write_text("{}")
    deleted.path.mkdir()
    with pytest.raises(SessionBrowserError, match="never replaced"):
        home.library().restore(deleted.id)
    assert meta.read_text() == "{}" and deleted.path.is_dir()


def test_resuming_restores_first_and_planning_does_not(home, deleted):
    library = home.library()
    plan = library.plan_resume(deleted.id)
    assert (plan.argv, plan.env, deleted.path.exists()) == (("claude", "--resume", deleted.id), {}, False)
    home.configure('[clients.claude-code]\ncommand = "agent {path}"')
    assert library.launcher.prepare_resume(deleted.id).argv == ("agent", str(deleted.path))
    assert files_in(home.path / ".claude") == deleted.originals


def test_forgetting_leaves_no_word_in_any_file(home, deleted):
    library = home.library()
    library.update_index()

    def words():
        data = b"".join(files_in(home.path).values())
        return [word for word in (b"anzibar", b"imbuktu", b"uagadougou") if word in data]

    assert len(words()) == 3
    with pytest.raises(SessionBrowserError, match="subagent is kept with"):
        library.forget(library.children(deleted.id)[0])
    assert not library.forget(deleted.id).still_listed
    assert words() == [] and len(copies(home)) == 1
    assert [hit.session.title for hit in library.search("tidy")] == ["Tidy the docs"]


def test_a_forgotten_session_is_kept_again_only_by_name(home):
    scribe, library = home.add_session("Fix the login"), home.library()
    scribe.subagent("Look", "Find it", "Found").reply("Found")
    library.keep()
    scribe.path.write_bytes(scribe.path.read_bytes().replace(b"login", b"other"))
    assert library.keep().set_aside
    assert library.forget(scribe.id).still_listed and scribe.path.exists()
    scribe.prompt("More")
    assert library.keep().sessions == 0 and copies(home) == []
    data = scribe.path.read_bytes()
    scribe.path.unlink()
    assert library.keep().sessions == 0
    scribe.path.write_bytes(data)
    assert library.keep([scribe.id]).sessions == library.keep().sessions == 1


def test_forgetting_leaves_what_another_session_needs(home):
    one, other = (home.add_session(prompt, client="gemini") for prompt in ("One", "Two"))
    library = home.library()
    library.keep()
    shutil.rmtree(home.path / ".gemini")
    library.forget(one.id)
    assert library.session(other.id).project == str(home.project())
    assert "sessionRetention" in library.restore(other.id).warning


def test_forgetting_leaves_a_file_that_holds_another_sessions_title_too(home):
    one, other = home.add_session("One"), home.add_session("Two")
    with one.path.with_name("00000000-0000-4000-8000-000000000000.jsonl").open("w") as summaries:
        for scribe, title in ((one, "First"), (other, "Second")):
            # Only old versions wrote a session's title into another file.
            text = re.sub(r'"version":"[\d.]+"', '"version":"1.0.128"', scribe.path.read_text())
            scribe.path.write_text(text)
            last = [json.loads(line).get("uuid") for line in text.splitlines()]
            record = {"type": "summary", "summary": title, "leafUuid": [*filter(None, last)][-1]}
            print(json.dumps(record), file=summaries)
    library = home.library()
    library.keep()
    shutil.rmtree(home.path / ".claude")
    library.forget(one.id)
    assert [session.title for session in library.sessions()] == ["Second"]


def test_forgetting_all_that_share_a_file_leaves_nothing(home):
    ids = [home.add_session(prompt, client="gemini").id for prompt in ("One", "Two")]
    library = home.library()
    library.keep()
    shutil.rmtree(home.path / ".gemini")
    assert [each.still_listed for each in library.eraser.forget(ids)] == [False, False]
    assert copies(home) == []


def test_only_clients_that_delete_are_kept_unless_asked(home):
    ids = {name: home.add_session("Fix it", client=name).id for name in ("pi", "agent-cli", "opencode")}
    library = home.library()
    assert library.keep().sessions == 0
    with pytest.raises(SessionBrowserError, match="OpenCode does not delete"):
        library.keep([ids["opencode"]])
    library.keep([ids["pi"]])
    home.configure('keep.clients = ["agent-cli"]')
    assert library.keep().sessions == 2
    plan = library.plan_resume(ids["pi"])
    shutil.rmtree(home.path / ".pi")
    assert library.launcher.prepare_resume(ids["pi"]) == plan and not library.session(ids["pi"]).kept
    home.configure('keep.clients = ["opencode"]')
    with pytest.raises(ConfigError, match=r"keep\.clients must be chosen from"):
        library.keep()


def test_an_excluded_project_and_a_linked_side_file_are_not_copied(home):
    wanted = home.add_session("Fix the login")
    home.add_session("Secret", project="private")
    home.configure('exclude_projects = ["~/code/private"]')
    (home.path / "secret").write_text("secret")
    wanted.path.with_suffix("").mkdir()
    (wanted.path.with_suffix("") / "link.txt").symlink_to(home.path / "secret")
    home.library().keep()
    assert copies(home) == [f"{wanted.path.name}.kept.zst"]


def test_copies_go_back_to_their_own_root(home, monkeypatch):
    scribe = home.add_session("Fix the login")
    root = (home.path / ".claude").rename(home.path / "work")
    home.variables["CLAUDE_CONFIG_DIR"] = str(root)
    library = home.library()
    library.keep()
    del home.variables["CLAUDE_CONFIG_DIR"]
    assert home.library().sessions() == []  # Not deleted, only out of sight.
    shutil.rmtree(root / "projects")
    assert library.launcher.prepare_resume(scribe.id).env == {"CLAUDE_CONFIG_DIR": str(root)}
    assert library.session(scribe.id).path.startswith(str(root))


def test_copies_work_on_another_machine(home, deleted, tmp_path):
    other = FakeHome(tmp_path / "other")
    shutil.copytree(home.environment().data_dir, other.environment().data_dir)
    assert other.library().restore(deleted.id).session.path.startswith(str(other.path / ".claude"))


def test_copies_in_a_newer_format_are_left_alone(home, deleted):
    folder = home.environment().data_dir / "kept"
    (origin,) = folder.glob("*/origin")
    origin.write_text(origin.read_text().replace("format 1", "format 7"))
    before, library = files_in(folder), home.library()
    assert len(library.sessions()) == 1 and "format version 7" in library.workspace.user_data_problem()
    with pytest.raises(SessionBrowserError, match="format version 7"):
        library.keep()
    assert files_in(folder) == before
