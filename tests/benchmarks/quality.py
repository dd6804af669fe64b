"""How often search puts the wanted session first: python -m tests.benchmarks.quality --help."""

import argparse
import json
import re
import shutil
import sys
import tempfile
import tomllib
import zipfile
from datetime import datetime
from pathlib import Path

from sessionbrowser import Filters
from sessionbrowser.demo.history import write_history
from tests.support.home import START, FakeHome

QUERIES = tomllib.loads(Path(__file__).with_name("queries.toml").read_text(encoding="utf-8"))
HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}
DEPTH = 10


def read_locomo(path):
    """Each conversation with its questions, from locomo10.json or the older locomo10.zip."""
    if path.suffix == ".json":
        samples = sorted(json.loads(path.read_bytes()), key=lambda sample: sample["sample_id"])
        return [(sample["conversation"], sample["qa"]) for sample in samples]
    with zipfile.ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".json"))
        return [(sample, sample["qa"]) for sample in (json.loads(archive.read(name)) for name in names)]


def locomo(home, path, half):
    """A conversation is a project. The first speaker's words are prompts, and the other's replies."""
    cases = []
    for number, (conversation, questions) in enumerate(read_locomo(path)[half]):
        project, ids = f"conversation{number}", {}
        for name, turns in conversation.items():
            if found := re.fullmatch(r"session_(\d+)", name):
                start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
                scribe = home.scribe(project=project, start=start.timestamp())
                for turn in turns:
                    (scribe.prompt if turn["speaker"] == conversation["speaker_a"] else scribe.reply)(
                        turn["text"]
                    )
                ids[int(found[1])] = scribe.id
        for question in questions:
            if evidence := re.findall(r"D:?(\d+)", " ".join(question.get("evidence", ()))):
                wanted = {ids.get(int(session)) for session in evidence}
                cases.append((question["question"], Filters(project=project), wanted))
    return {"LoCoMo": cases}


def coding(home, recorded, half):
    """The demo's sessions, and other people's if they are given."""
    for folder in recorded.glob("*/home") if recorded else ():
        skipped = shutil.ignore_patterns("opencode")  # It has one database, and the demo needs that.
        shutil.copytree(folder, home.path, dirs_exist_ok=True, copy_function=shutil.copyfile, ignore=skipped)
    write_history(home.path, START)
    sessions = home.library().sessions(all=True)
    cases = {"vague": [], "hard": [], "paraphrase": []}
    for label in QUERIES["sessions"][half]:
        wanted = {
            s.id for s in sessions if s.title.startswith(label["find"]) or s.id.startswith(label["find"])
        }
        if wanted:
            for kind in ("vague", "hard"):
                cases[kind] += [(query, None, wanted) for query in label[kind]]
            cases["paraphrase"].append((label["paraphrase"], None, wanted))
    return cases | {"nonsense": [(query, None, set()) for query in QUERIES["nonsense"][half]]}


def measure(library, cases, verbose):
    """The share found first, the share in the top five, MRR, and the mean length of the list."""
    ranks, lengths = [], []
    for query, filters, wanted in cases:
        ids = [hit.session.id for hit in library.search(query, filters, limit=DEPTH)]
        ranks.append(next((rank for rank, id in enumerate(ids, 1) if id in wanted), float("inf")))
        lengths.append(len(ids))
        if verbose and (ranks[-1] > 1 if wanted else ids):
            print(f"rank {ranks[-1]} of {len(ids)}: {query}", file=sys.stderr)
    sums = (ranks.count(1), sum(rank <= 5 for rank in ranks), sum(1 / rank for rank in ranks), sum(lengths))
    return [total / len(cases) for total in sums]


def report(home, sets, options):
    library = home.library(auto_refresh=False)
    for ranking in ("words", "words and meaning") if options.model else ("words",):
        if ranking != "words":
            shutil.copytree(options.model, library.meaning.model.folder)
            if not (library.meaning.model.is_fetched and library.meaning.model.can_run):
                sys.exit("--model needs the extra `meaning`, and the folder that holds tokenizer.json.")
            assert library.meaning.is_on, f"{options.model} holds no model, or the extra `meaning` is missing"
        library.update_index()
        for name, cases in sets.items():
            first, five, mrr, length = measure(library, cases, options.verbose)
            figures = f"{first:.3f} | {five:.3f} | {mrr:.3f}" if name != "nonsense" else "| |"
            print(f"| {name} | {len(cases):,} | {ranking} | {figures} | {length:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.quality", description=__doc__)
    parser.add_argument("--locomo", type=Path, help="locomo10.json or .zip, from snap-research/locomo")
    parser.add_argument("--recorded", type=Path, help="other people's sessions, as SOURCE/home below it")
    parser.add_argument("--model", type=Path, help="the folder that `sessionbrowser meaning on` filled")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--verbose", action="store_true", help="name the queries that missed")
    options = parser.parse_args()
    half = HALVES[options.half]
    print(f"| queries | count | ranking | first | top five | MRR | results, up to {DEPTH} |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        home = FakeHome(Path(scratch, "coding"))
        report(home, coding(home, options.recorded, half), options)
        if options.locomo:
            home = FakeHome(Path(scratch, "locomo"))
            report(home, locomo(home, options.locomo, half), options)


if __name__ == "__main__":
    main()
