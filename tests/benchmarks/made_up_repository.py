"""A real git history, written by agents and a person, in which every line's author is known."""

import copy
import random
import shutil
from dataclasses import dataclass, field

from sessionbrowser.demo.scribes import scribe_for
from tests.support.home import CLIENTS, START
from tests.support.repo import Repo

NOUNS = "order cart price user token item total cache page query limit stock label route batch quota".split()
VERBS = "load save check parse build merge count apply fetch close round split".split()
# Lines that everyone writes.
COMMON = ["return None", "result = []", "count += 1", "return result", "pass", "log.debug('done')"]
PERSON = None


@dataclass
class Statement:
    """A head, perhaps with arguments. Each piece has an author: a session's id and turn, or a person."""

    pieces: list
    authors: list
    indent: int = 4
    tail: str = ""

    def lines(self, wide):
        """Each with the authors of its pieces. The narrow style also has double quotes."""
        pad, (head, *arguments) = " " * self.indent, self.pieces
        if not arguments:
            lines = [(pad + head, self.authors)]
        elif wide or len(whole := f"{head}({', '.join(arguments)})") < 44:
            whole = f"{head}({', '.join(arguments)})"
            lines = [(pad + whole + self.tail, self.authors)]
        else:
            texts = [f"{pad}{head}(", *(f"{pad}    {argument}," for argument in arguments)]
            lines = [*zip(texts, ([each] for each in self.authors), strict=True), (f"{pad}){self.tail}", [])]
        return [(text if wide else text.replace("'", '"'), authors) for text, authors in lines]


@dataclass
class Source:
    functions: list = field(default_factory=list)
    wide: bool = True

    def lines(self):
        lines = []
        for function in self.functions:
            lines += [("", [])] * 2 * bool(lines) + [line for s in function for line in s.lines(self.wide)]
        return lines

    def text(self):
        return "".join(f"{text}\n" for text, _ in self.lines())


class MadeUpRepository:
    """`files` is what the main checkout holds. Call `step` for each piece of history."""

    def __init__(self, home, seed, files=3, functions=4, most_files=6, clients=CLIENTS):
        self.home, self.random, self.clients = home, random.Random(seed), clients
        self.repo, self.now, self.count = Repo(home / "code" / f"shop{seed}"), START, 0
        self.most_files = most_files
        self.seed, self.files, self.discarded = seed, {}, []
        for number in range(files):
            source = self.files[f"src/module{number}.py"] = Source(
                [self.function(PERSON) for _ in range(functions)]
            )
            self.repo.write(f"src/module{number}.py", source.text())
        self.commit(self.repo)

    def step(self):
        steps = {
            self.session: 8, self.person: 6, self.together: 4, self.branch: 4, self.forked: 1,
            self.abandoned: 1, self.rename: 1, self.reformat: 1,
        }  # fmt: skip
        self.random.choices(list(steps), list(steps.values()))[0]()
        self.commit(self.repo)

    # Pieces of history

    def session(self, repo=None, files=None, part=slice(None)):
        repo, files = repo or self.repo, files or self.files
        scribe = self.scribe(repo)
        for turn in range(1, self.random.randint(2, 4)):
            scribe.prompt(f"Change how we {self.name().replace('_', ' the ')}")
            if "subagent" in scribe.can and self.random.random() < 0.25:
                helper = scribe.subagent("Do a part", "Make the change", "Done.")
                self.edit(helper, 1, repo, files, part)
                scribe.now = helper.now
            else:
                self.edit(scribe, turn, repo, files, part)
            scribe.reply("Done.")
        self.now = scribe.now

    def person(self, repo=None, files=None, part=slice(None)):
        repo, files = repo or self.repo, files or self.files
        for _ in range(self.random.randint(1, 3)):
            path = self.random.choice(list(files))
            self.change(files[path], PERSON, part)
            repo.write(path, files[path].text())
        self.now += 300

    def together(self):
        """Several hands, and perhaps a formatter, before one commit."""
        for _ in range(self.random.randint(2, 4)):
            self.random.choices([self.session, self.person, self.reformat], [4, 4, 1])[0]()

    def branch(self):
        """Work in a worktree while main moves on, brought back by a rebase, a squash or a merge."""
        self.count += 1
        name, self.repo.now = f"topic{self.count}", self.now
        other = self.repo.worktree(self.repo.path.with_name(f"{self.repo.path.name}-{name}"), name)
        files = copy.deepcopy(self.files)
        for _ in range(self.random.randint(1, 3)):
            self.random.choice([self.session, self.session, self.person])(other, files, slice(-3))
            self.commit(other)
        lengths = {path: len(source.functions) for path, source in self.files.items()}
        self.random.choice([self.session, self.person])(part=slice(-1, None))
        self.commit(self.repo)
        for path, source in self.files.items():
            source.functions[: lengths[path] - 1] = files[path].functions[:-1]
        how, other.now = self.random.choice(["rebase", "squash", "merge"]), self.now
        if how == "rebase":
            other.git("rebase", "-q", "main", check=False)
        self.repo.git("merge", "-q", "--squash" if how == "squash" else "--no-edit", name, check=False)
        self.write_all()  # It settles any conflict.
        self.repo.git("worktree", "remove", "--force", other.path)
        self.repo.git("branch", "-D", name)

    def forked(self):
        scribe = self.scribe(self.repo, [c for c in self.clients if "fork" in scribe_for(c).can])
        scribe.prompt("Start on it")
        self.edit(scribe, 1, self.repo, self.files)
        scribe.reply("Done.")
        scribe.wait(60)
        fork = scribe.fork()
        fork.prompt("Try another way")
        self.edit(fork, 2, self.repo, self.files)
        fork.reply("Done.")
        self.now = fork.now

    def abandoned(self):
        """The person throws a session's work away, and may type some of its lines later."""
        files = copy.deepcopy(self.files)
        self.session(files=files)
        kept = {id for source in self.files.values() for _, ids in source.lines() for id in ids}
        statements = (s for source in files.values() for function in source.functions for s in function[1:])
        self.discarded += [s for s in statements if s.authors[0] not in kept]
        self.write_all()

    def rename(self):
        self.count += 1
        old, new = self.random.choice(list(self.files)), f"lib/renamed{self.count}.py"
        self.files[new] = self.files.pop(old)
        (self.repo.path / "lib").mkdir(exist_ok=True)
        shutil.move(self.repo.path / old, self.repo.path / new)

    def reformat(self):
        for source in self.files.values():
            source.wide = not source.wide
        self.write_all()

    # Their parts

    def scribe(self, repo, clients=None):
        self.count += 1
        client = self.random.choice(clients or self.clients)
        return scribe_for(client)(self.home, str(repo.path), self.now + 600, seed=f"{self.seed}-{self.count}")

    def edit(self, scribe, turn, repo, files, part=slice(None)):
        for _ in range(self.random.randint(1, 3)):
            if (
                files is self.files
                and part == slice(None)
                and len(files) < self.most_files
                and self.random.random() < 0.05
            ):
                self.count += 1
                path, before = f"src/new{self.count}.py", None
                files[path] = Source([self.function((scribe.id, turn)) for _ in range(5)])
            else:
                before = files[path := self.random.choice(list(files))].text()
                self.change(files[path], (scribe.id, turn), part)
            if (after := files[path].text()) != before:
                scribe.edit(path, before, after)
                repo.write(path, after)

    def change(self, source, author, part):
        place = self.random.choice(range(len(source.functions))[part])
        function = source.functions[place]
        at = self.random.randrange(1, len(function))
        kinds = ["function", "statement", "statement", "tweak", "delete"] + ["copy"] * 2 * (author is PERSON)
        kind = self.random.choice(kinds)
        if kind == "function":
            source.functions.insert(place + 1, self.function(author))
        elif kind == "statement":
            function[at:at] = [self.statement(author) for _ in range(self.random.randint(1, 3))]
        elif kind == "copy":
            others = [
                s for each in source.functions if each is not function for s in each[1:] if s.authors[0]
            ]
            if originals := self.random.choice([others, others, self.discarded]):
                pieces = self.random.choice(originals).pieces
                function.insert(at, Statement(list(pieces), [PERSON] * len(pieces)))
        elif kind == "delete" and len(function) > 3:
            del function[at]
        elif len((statement := function[at]).pieces) > 1:
            statement.pieces[-1] = f"{self.random.choice(NOUNS)}={self.random.randint(1000, 9999)}"
            on_one_line = len(statement.lines(source.wide)) == 1
            statement.authors = (
                [author] * len(statement.pieces) if on_one_line else [*statement.authors[:-1], author]
            )

    def function(self, author):
        pieces = [
            f"def {self.name()}_{self.random.randint(1, 999)}",
            *self.random.sample(NOUNS, self.random.randint(1, 4)),
        ]
        body = [self.statement(author) for _ in range(self.random.randint(2, 7))]
        return [Statement(pieces, [author] * len(pieces), 0, ":"), *body]

    def statement(self, author):
        if self.random.random() < 0.2:
            return Statement([self.random.choice(COMMON)], [author])
        noun = lambda: self.random.choice(NOUNS)  # noqa: E731
        arguments = [noun(), f"'{noun()} {noun()}'", f"{noun()}={self.random.randint(1, 99)}"]
        pieces = [f"{noun()} = {self.name()}", *arguments[: self.random.randint(1, 3)]]
        return Statement(pieces, [author] * len(pieces))

    def name(self):
        return f"{self.random.choice(VERBS)}_{self.random.choice(NOUNS)}"

    def write_all(self):
        for path, source in self.files.items():
            self.repo.write(path, source.text())

    def commit(self, repo):
        repo.now = self.now + 120
        repo.commit(f"Change {self.name()}", "--allow-empty")
        self.now = repo.now
