"""Precision and recall of blame: python -m tests.benchmarks.blame [FIRST_SEED [HISTORIES [STEPS]]] [-v]

An answer is right if both its session and its turn are. Recall is over the lines that an agent wrote,
without blank lines and lone brackets.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.made_up_repository import PERSON, MadeUpRepository
from tests.support.home import FakeHome


def measure(home, seed, steps, report=lambda *_: None):
    made = MadeUpRepository(home.path, seed)
    for _ in range(steps):
        made.step()
    made.together()  # Left uncommitted.
    counts = Counter()
    with home.library() as library:
        for path, source in made.files.items():
            blamed = library.provenance.blame(made.repo.path / path).lines
            for line, (text, authors) in zip(blamed, source.lines(), strict=True):
                answer = line.author and (line.author.session.id, line.author.turn)
                is_agents = bool(authors) and PERSON not in authors
                is_right = is_agents and answer in authors
                counts.update(lines=1, answered=bool(answer), agents=is_agents, right=is_right)
                if (answer or is_agents) and not is_right:
                    report(
                        "WRONG" if answer else "missed",
                        seed,
                        f"{path}:{line.number}",
                        text,
                        answer,
                        set(authors),
                    )
    return counts


def long_history(home, steps):
    """One file of 2,000 lines or more, with a commit or more for each step. Returns its path."""
    made = MadeUpRepository(home, seed=1, files=1, functions=200, most_files=1)
    for _ in range(steps):
        made.step()
    [path] = made.files
    while len(made.files[path].lines()) < 2_000:
        made.session()
    return made.repo.path / path


def speed(bench):
    """A part of the speed benchmark."""
    for steps in (40, 150):
        _time(bench, steps)


def _written(bench, steps):
    """A home and its file, kept for the next run. The large history is a second home, and stays as it is."""
    home = bench.scratch / f"home-blame-{bench.sessions}-{steps}"
    if not (home / "file.txt").exists():
        shutil.rmtree(home, ignore_errors=True)
        file = long_history(home, steps)
        (settings := home / ".config/sessionbrowser").mkdir(parents=True)
        (settings / "config.toml").write_text(f"homes = [{json.dumps(str(bench.home()[0]))}]\n")
        (home / "file.txt").write_text(str(file))
    return home, Path((home / "file.txt").read_text())


def _time(bench, steps):
    home, file = _written(bench, steps)
    git = Path(bench.variables(home)["PATH"], "git")

    def extra_seconds():
        ours = bench.run(home, "sessionbrowser", "blame", file, "--json")
        assert sum(bool(line["session_id"]) for line in ours.json()) > 100
        return ours.seconds - bench.run(home, "git", "-C", file.parent, "blame", file.name).seconds

    git.symlink_to(bench.program("git"))
    try:
        assert bench.run(home, "sessionbrowser", "index", "--json").json()["sessions"] > bench.sessions
        commits = bench.run(home, "git", "-C", file.parent, "rev-list", "--count", "HEAD").json()
        lines = len(file.read_bytes().splitlines())
        bench.time(f"`blame` of {lines:,} lines and {commits} commits, beyond `git blame`", extra_seconds, 1)
    finally:
        git.unlink()


def main():
    numbers = [int(word) for word in sys.argv[1:] if word != "-v"]
    first, histories, steps = [*numbers, *(1, 20, 30)[len(numbers) :]]
    counts = Counter()
    for seed in range(first, first + histories):
        with tempfile.TemporaryDirectory() as folder:
            home = FakeHome(Path(folder).resolve() / "home")
            counts += measure(home, seed, steps, print if "-v" in sys.argv else lambda *_: None)
    print(f"{histories} histories, {counts['lines']:,} lines, {counts['agents']:,} by agents")
    precision, recall = (counts["right"] / counts[of] for of in ("answered", "agents"))
    print(f"precision {precision:.2%}, recall {recall:.2%}")


if __name__ == "__main__":
    main()
