"""What runs inside `unshare` for the board's test: a real client in tmux, taken through its states.

Its arguments are the text that shows the client ready, the key that approves, and the client's command.
"""

import contextlib
import json
import subprocess
import sys
import time

import psutil

from sessionbrowser import Library

TMUX = ["tmux", "-u", "-S", "/home/dev/tmux.socket", "-f", "/dev/null"]
_PATIENCE_SECONDS = 120


def tmux(*words):
    return subprocess.run([*TMUX, *words], capture_output=True, encoding="utf-8").stdout


def within(seconds, happened):
    deadline = time.monotonic() + seconds
    while not (found := happened()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found


def wait_for(what, happened):
    if not (found := within(_PATIENCE_SECONDS, happened)):
        sys.exit(f"Never {what}: {Library().status()}\n{tmux('capture-pane', '-p').strip()[-900:]}")
    return found


def main(ready, approve, *command):
    library, seen = Library(), {}

    def in_state(state, detail):
        return [each for each in library.status().sessions if each.state == state and detail in each.detail]

    def note(state, detail):
        (running,) = wait_for(state, lambda: in_state(state, detail))
        seen[state] = running.to_json()

    def say(prompt):
        tmux("send-keys", "-l", prompt)
        wait_for("typed", lambda: prompt in tmux("capture-pane", "-p"))
        time.sleep(1)  # An Enter that comes with the text is taken as part of a paste.
        tmux("send-keys", "Enter")

    tmux("new-session", "-d", "-x", "120", "-y", "40", *command)
    wait_for("ready", lambda: ready in tmux("capture-pane", "-p"))
    time.sleep(2)
    seen["fresh"] = library.status().to_json()
    say("Make the file")
    for _ in range(5):  # A client that is still starting drops the Enter.
        if not within(15, lambda: library.status().sessions):
            tmux("send-keys", "Enter")
    note("needs_approval", "touch made.txt")
    time.sleep(1)
    tmux("send-keys", approve)
    note("waiting", "It is made.")
    say("Now rest")
    wait_for("called", lambda: in_state("needs_approval", "sleep") + in_state("working", "sleep"))
    time.sleep(3)
    if in_state("needs_approval", "sleep"):  # Some clients ask about every command.
        tmux("send-keys", approve)
    note("working", "sleep 300")
    window = psutil.Process(int(tmux("display", "-p", "#{pane_pid}")))
    for process in [window, *window.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            process.kill()
    wait_for("gone", lambda: not library.status().sessions)
    print(json.dumps(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
