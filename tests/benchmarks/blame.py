"""Precision and recall of blame: python -m tests.benchmarks.blame [FIRST_SEED [HISTORIES [STEPS]]] [-v]

An answer is right if both its session and its turn are. Recall is over the lines that an agent wrote,
without blank lines and lone brackets.
"""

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
