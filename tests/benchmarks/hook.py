"""The hook on a 20 MB session of Claude Code. Every timed run has its answer checked."""

import json
import os
import random
import time

from tests.benchmarks.made_up_sessions import ClaudeSession
from tests.benchmarks.made_up_text import Language, Project

GIANT_MB = 20
CALLS = 9  # In a turn, as in the made-up history.


def hook(bench):
    home, truth = bench.home(20, GIANT_MB)
    (path,) = home.glob(f".claude/projects/*/{truth['giant_id']}.jsonl")
    size, session = path.stat().st_size, _carried_on(path)
    event = {"hook_event_name": "SessionStart", "source": "compact", "session_id": session.id}
    given = json.dumps(event | {"transcript_path": str(path)}).encode()

    def after_a_turn():
        names = add_turn(session, CALLS)
        session.file.flush()
        run = bench.run(home, "sessionbrowser", "hook", "claude-code", given=given)
        assert all(text in run.output.decode() for text in ("<current_objective>", *names))
        return run.seconds

    try:
        with path.open("ab") as session.file:
            after_a_turn()
            bench.time(f"`hook`, after a new turn of a {GIANT_MB} MB session", after_a_turn, None)
    finally:
        os.truncate(path, size)  # The history is kept for the next run.


def add_turn(session, calls):
    """Returns words that the state must now hold: one from the prompt, and one from the last reply."""
    rng, project = session.rng, session.project
    asked, answered = (f"mooring_{os.urandom(3).hex()}.py" for _ in range(2))
    session.prompt(f"Next task: add a test for the ropes in {asked}. {session.prose(2)}")
    for number in range(calls):
        path = rng.choice(project.paths)
        if number % 3 == 0:
            session.read(path, project.code(150))
        elif number % 6 == 4:
            session.edit(path, project.code(140), 50, 5, project.code(12))
        else:
            session.shell(*project.command(50), failed=number % 9 == 2)
    session.answer(f"I added the test to {answered}. {session.prose(8)}")
    return asked, answered


def _carried_on(path):
    rng = random.Random(1)
    session = ClaudeSession(rng, Project(rng, Language(rng), "mooring-mast", 5_000), time.time())
    session.begin()
    session.id, session.chinese = path.stem, False
    with path.open("rb") as file:
        for record in map(json.loads, file):
            session.parent = record.get("uuid", session.parent)
    return session
