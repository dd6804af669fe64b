"""The hook on a 20 MB session among all the others. Every timed run has its answer checked."""

import json
import os
import uuid

GIANT_MB = 20
LIMIT_SECONDS = 0.2


def _append_turn(path, last, prompt):
    """Returns the new last record."""
    reply = {"id": uuid.uuid4().hex, "role": "assistant", "content": [{"type": "text", "text": "Done."}]}
    with path.open("a", encoding="utf-8") as file:
        for message in ({"role": "user", "content": prompt}, reply):
            record = {key: last[key] for key in ("sessionId", "cwd", "timestamp", "version")}
            record |= {"type": message["role"], "uuid": str(uuid.uuid4()), "parentUuid": last["uuid"]}
            last = record | {"message": message}
            print(json.dumps(last), file=file)
    return last


def hook(bench):
    home, truth = bench.home(giant_mb=GIANT_MB)
    (path,) = home.glob(f".claude/projects/*/{truth['giant_id']}.jsonl")
    event = {"hook_event_name": "SessionStart", "source": "compact", "session_id": truth["giant_id"]}
    given = json.dumps(event | {"transcript_path": str(path)}).encode()
    size = path.stat().st_size
    with path.open("rb") as file:
        for record in map(json.loads, file):
            if "uuid" in record:
                last = record

    def injects(text="<current_objective>"):
        run = bench.run(home, "sessionbrowser", "hook", "claude-code", given=given)
        assert text in run.json()["hookSpecificOutput"]["additionalContext"]
        return run.seconds

    def after_a_turn():
        nonlocal last
        name = f"mooring_{uuid.uuid4().hex[:6]}.py"
        last = _append_turn(path, last, f"Next task: add a test for the ropes in {name}")
        return injects(name)

    injects()
    try:
        bench.time(f"`hook`, a {GIANT_MB} MB session seen before", injects, LIMIT_SECONDS)
        bench.time("`hook`, the same after a new turn", after_a_turn, LIMIT_SECONDS)
    finally:
        os.truncate(path, size)  # The history is kept for the next run.
