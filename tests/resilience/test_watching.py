"""What wakes the browser, and what does not."""

import os
import platform
import shutil
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psutil
import pytest
import watchfiles

from sessionbrowser.base.disks import is_on_network
from sessionbrowser.live import watcher
from tests.support.confined import confined
from tests.support.home import CLIENTS
from tests.support.platforms import needs_posix
from tests.support.screen import DEADLINE

every_client = pytest.mark.parametrize("client", CLIENTS)


class Follower:
    """Refreshes at each wake-up, as the browser does."""

    def __init__(self, library):
        self.library, self.stop, self.wake_ups = library, threading.Event(), 0

    def run(self):
        for _ in self.library.watcher.watch(self.stop):
            self.library.refresh()
            self.wake_ups += 1

    def wait_for(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def sees(self, prompts):
        self.wait_for(lambda: sum(s.user_prompts for s in self.library.catalog.every_session()) == prompts)


@contextmanager
def following(home):
    with home.library(auto_refresh=False) as library:
        library.refresh()
        follower = Follower(library)
        (thread := threading.Thread(target=follower.run)).start()
        try:
            follower.wait_for(lambda: follower.wake_ups)
            yield follower
        finally:
            follower.stop.set()
            thread.join()


@pytest.fixture
def no_events(monkeypatch):
    def silence(*_, stop_event, **__):
        while not stop_event.wait(0.05):
            yield set()

    monkeypatch.setattr(watchfiles, "watch", silence)


@every_client
def test_a_store_that_appears_grows_and_is_made_again_is_followed(home, client):
    with following(home) as follower:
        scribe = home.add_session("One", client=client)
        follower.sees(1)
        scribe.prompt("Two")
        follower.sees(2)
        shutil.rmtree(home.path / follower.library.workspace.store_types[client].home_folder)
        home.add_session("Anew", client=client)
        follower.sees(1)


def test_logs_and_caches_wake_nothing_and_hide_nothing(home):
    scribes = {client: home.add_session("One", client=client) for client in CLIENTS}
    noise = [".codex/logs_2.sqlite-wal", ".codex/cache/a.jsonl", ".local/share/opencode/log/a.log"]
    noise += [".local/share/opencode/snapshot/a/index", ".claude/history.jsonl", ".gemini/tmp/a/logs.json"]
    for name in noise:
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)

    def make_noise():
        for name in noise:
            (home.path / name).write_text(str(time.time()))

    with following(home) as follower:
        for _ in range(50):
            make_noise()
            time.sleep(0.02)
        assert follower.wake_ups == 1
        scribes["opencode"].prompt("Two")
        follower.wait_for(lambda: make_noise() or follower.wake_ups > 1)
        follower.sees(len(CLIENTS) + 1)


def test_rows_that_are_only_in_a_database_s_log_are_seen_without_an_event(home, no_events):
    scribe = home.add_session("One", client="opencode")
    with following(home) as follower, closing(sqlite3.connect(scribe.path)) as client:
        client.executescript("UPDATE session SET title = 'Renamed'")
        follower.wait_for(lambda: follower.library.catalog.every_session()[0].title == "Renamed")


def test_a_file_that_its_client_holds_open_is_followed_on_macos(home, no_events, monkeypatch):
    monkeypatch.setattr(watcher, "_REPORTS_OPEN_FILES", False)
    scribe = home.add_session("One", client="codex")
    with following(home) as follower:
        scribe.prompt("Two")
        follower.sees(2)


@needs_posix
def test_a_home_on_a_network_is_polled_and_each_host_has_its_own_index(home, no_events, monkeypatch):
    mounts = {"/": "apfs", os.path.realpath(home.path): "smbfs"}
    disks = [SimpleNamespace(mountpoint=folder, fstype=kind) for folder, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    assert is_on_network(home.path / "a") and not is_on_network(f"{home.path}-bin")
    home.add_session("One")
    with following(home) as follower:
        home.add_session("Two")
        follower.sees(2)
    here = home.library().doctor().index.path
    monkeypatch.setattr(platform, "node", lambda: "other-host")
    assert home.library().doctor().index.path != here and os.path.isdir(here)


def test_a_linked_store_is_followed(home):
    scribe = home.add_session("One")
    (home.path / ".claude").rename(home.path / "dotfiles")
    (home.path / ".claude").symlink_to("dotfiles")
    with following(home) as follower:
        scribe.prompt("Two")
        follower.sees(2)


FOLLOW_A_NEW_FILE = """
import os, signal, threading
from sessionbrowser import Library

library, stop = Library(), threading.Event()
signal.alarm(60)
for _ in library.watcher.watch(stop):
    if len(library.sessions()) == 2:
        print("seen")
        break
    if os.path.exists("aside"):
        os.rename("aside", os.environ["SESSION"])
"""


@pytest.mark.parametrize("limit", ["max_inotify_watches", "max_inotify_instances"])
def test_with_no_inotify_watches_left_it_polls(home, limit):
    home.add_session("One")
    (path := home.add_session("Two").path).rename(home.path / "aside")
    script = f'echo 0 > /proc/sys/user/{limit}; "$PYTHON" -c "$PROGRAM"'  # The namespace's own limit.
    assert confined(home, script, PROGRAM=FOLLOW_A_NEW_FILE, SESSION=str(path)) == "seen\n"


def test_an_index_that_is_deleted_under_the_browser_is_built_again(home):
    home.add_session("One")
    with following(home) as follower:
        shutil.rmtree(follower.library.environment.cache_dir)
        follower.sees(1)
