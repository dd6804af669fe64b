"""Playing the scripts in `projects/` through the scribes.

A script lists a project's files and then its sessions, oldest first, each as steps:
`you`, `say` (with `think`), `run` (with `out`), `read`, `edit` (with `old` and `new`), `write` (with
`text`), `commit`, `todos`, `compact`, `rewind`, and `subagent` or `fork` with `steps` of their own.
What a session leaves uncommitted, the person commits a little later under its `commit`, if it has one.
"""

import shlex
import tomllib
from collections.abc import Mapping
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from sessionbrowser.demo.commits import Stage, write_repository
from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.git.program import Git
from sessionbrowser.model import Todo
from sessionbrowser.repository.fields import Json

_STATUS = {"x": "completed", ">": "in_progress", " ": "pending"}


def write_history(home: Path, now: float, variables: Mapping[str, str] | None = None) -> None:
    """Write every project's sessions below `home`, dated back from `now`.

    With `variables` in which git can be found, each project also gets its files and commits.
    """
    for script in sorted((files(__package__) / "projects").iterdir(), key=lambda script: script.name):
        project = tomllib.loads(script.read_text(encoding="utf-8"))
        folder = home / "code" / script.name.removesuffix(".toml")
        folder.mkdir(parents=True)
        texts: dict[str, str] = project["files"]
        stages = [Stage(now - 90 * 86_400, "Start the project", "main", dict(texts))]
        for number, session in enumerate(project["sessions"]):
            scribe = scribe_for(session["client"])(
                home,
                str(folder),
                _start(session, now),
                seed=f"{folder.name}-{number}",
                model=session.get("model", ""),
                branch=session.get("branch", "main"),
            )
            _play(scribe, session, texts, stages)
            if "commit" in session:
                stages.append(Stage(scribe.now + 600, session["commit"], scribe.branch, dict(texts)))
        if variables:
            write_repository(Git(folder, variables), stages, texts)


def _start(session: Json, now: float) -> float:
    if "minutes_ago" in session:
        return float(now - 60 * session["minutes_ago"])
    day = datetime.fromtimestamp(now).date() - timedelta(days=session["days_ago"])
    return datetime.combine(day, session["at"]).timestamp()


def _play(scribe: Scribe, session: Json, texts: dict[str, str], stages: list[Stage]) -> None:
    for number, step in enumerate(session["steps"]):
        if "you" in step:
            scribe.wait(scribe.random.uniform(40, 260) if number else 0)
            scribe.prompt(step["you"].strip())
        elif "say" in step:
            scribe.reply(step["say"].strip(), step.get("think", ""))
        elif "run" in step:
            scribe.shell(step["run"], step.get("out", "").rstrip(), step.get("failed", False))
        elif "read" in step:
            scribe.read(step["read"], texts[step["read"]])
        elif "edit" in step or "write" in step:
            _change(scribe, step, texts)
        elif "commit" in step:
            scribe.shell(f"git add -A && git commit -qm {shlex.quote(step['commit'])}", "")
            stages.append(Stage(scribe.now, step["commit"], scribe.branch, dict(texts)))
        elif "todos" in step:
            scribe.todos([Todo(line[4:], _STATUS[line[1]]) for line in step["todos"]])
        elif "compact" in step:
            scribe.compact(step["compact"])
        elif "rewind" in step:
            scribe.rewind()
        elif "subagent" in step:
            result = step["steps"][-1]["say"]
            _play(scribe.subagent(step["subagent"], step["task"], result), step, texts, stages)
        else:
            scribe.wait(300)
            _play(scribe.fork(), step | {"title": step["fork"]}, dict(texts), stages)
    if "title" in session:
        scribe.title(session["title"])


def _change(scribe: Scribe, step: Json, texts: dict[str, str]) -> None:
    path, failed = step.get("edit") or step["write"], step.get("failed", False)
    before = texts.get(path)
    if "write" in step:
        after = step["text"]
    elif before is not None and step["old"] in before:
        after = before.replace(step["old"], step["new"], 1)
    else:
        raise ValueError(f"The demo's {path} does not hold {step['old']!r}")
    scribe.edit(path, before, after, failed)
    if not failed:
        texts[path] = after
