"""From a session to its commits, and from a commit to its sessions."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from sessionbrowser.analysis.blame.passages import Written
from sessionbrowser.analysis.changes.shell_changes import here_document_edits
from sessionbrowser.analysis.commit_calls import commits_made, committing_steps, pull_requests
from sessionbrowser.analysis.shell_runs import LONGEST_RUN, ShellRun
from sessionbrowser.base.config import Environment
from sessionbrowser.errors import NotFoundError
from sessionbrowser.git.checkout import Checkout, find_checkout
from sessionbrowser.git.history import History
from sessionbrowser.git.program import GitError
from sessionbrowser.library.provenance.family import Family
from sessionbrowser.library.provenance.project import (
    MOST_OLD_NAMES,
    SHALLOW,
    Project,
    creates_file,
    decode,
    is_written_by,
)
from sessionbrowser.model import Session
from sessionbrowser.model.git.commits import Commit, GitWork, PullRequest, SessionCommit

_WEEK = 7 * 86_400  # Edits that are older than a session by this much are no rivals for its lines.


def checkout_of(session: Session, environment: Environment) -> Checkout:
    """The one that it ran in, or its repository's main one if that is gone."""
    folder = session.project
    if not folder:
        raise GitError("The session names no folder, so it has no repository.")
    for each in (folder, session.repository):
        if each and os.path.isdir(each) and (checkout := find_checkout(each)):
            return checkout
    if os.path.isdir(folder):
        raise GitError(f"{environment.tilde(folder)} is not in a git repository.")
    if checkout := find_checkout(folder):
        return checkout
    raise GitError(
        f"The folder {environment.tilde(folder)} is gone, so its repository is unknown. "
        "`sessionbrowser moved OLD NEW` says where it is now."
    )


class SessionWork:
    """What a session and its subagents did, in each repository that they worked in."""

    def __init__(self, family: Family, session: Session, environment: Environment) -> None:
        self._family, self._session, self._environment = family, session, environment
        members = family.with_subagents(session)
        self._transcript = members[0][0]
        self._members = {own.session.key: own for own, _ in members}
        self._starts = {own.session.key: turn for own, turn in members}
        self._runs = [
            (key, run) for key, own in self._members.items() for run in family.own_runs(own.session)
        ]

    @property
    def may_have_commits(self) -> bool:
        has_edits = any(own.session.files_changed for own in self._members.values())
        return has_edits or any(
            committing_steps(run) or any(here_document_edits(run)) for _, run in self._runs
        )

    def pull_requests(self) -> list[PullRequest]:
        found: dict[str, PullRequest] = {}
        for key, own in self._members.items():
            for request in pull_requests(own, (run for maker, run in self._runs if maker == key)):
                turn = request.turn if own is self._transcript else self._turn(key, 0, own.session.updated)
                found.setdefault(request.url, replace(request, turn=turn))
        return list(found.values())

    def in_git(self) -> GitWork:
        """Raises GitError if there is no git or no repository."""
        projects = [
            Project(History(each, self._environment.variables), self._family) for each in self._checkouts()
        ]
        commits: list[SessionCommit] = []
        written: set[Written] = set()
        in_head: set[Written] = set()
        for project in projects:
            history, since = project.history, self._session.created - _WEEK
            order = history.commits_since(since, history.tips, "--topo-order", "--reverse")
            made, contains = self._made(project, order), self._contained(project, written, in_head)
            for commit in order:
                if turns := made[commit.hash] | contains[commit.hash]:
                    commits.append(
                        SessionCommit(commit, "made" if made[commit.hash] else "contains", sorted(turns))
                    )
        commits.sort(key=lambda each: each.commit.committed)
        note = SHALLOW if any(project.history.is_shallow for project in projects) else None
        return GitWork(commits, (), len(written | in_head), len(in_head), note)

    def _checkouts(self) -> list[Checkout]:
        folders = {step.folder for _, run in self._runs for step in committing_steps(run)}
        for own in self._members.values():
            project = own.session.project or ""
            folders |= {os.path.dirname(os.path.join(project, path)) for path in own.session.files_changed}
        found = [checkout for folder in sorted(folders) if (checkout := find_checkout(folder))]
        try:
            found.append(checkout_of(self._session, self._environment))
        except GitError:
            if not found:
                raise
        return list({checkout.repository: checkout for checkout in found}.values())

    def _turn(self, key: str, turn: int, time: float) -> int:
        """A subagent's work belongs to the turn that started it."""
        return turn if key == self._session.key else self._starts[key] or self._transcript.turn_during(time)

    def _made(self, project: Project, commits: Sequence[Commit]) -> Mapping[str, set[int]]:
        turns: dict[str, set[int]] = defaultdict(set)
        for key, run in self._runs:
            for commit in _made_in(project, run, commits):
                turns[commit.hash].add(self._turn(key, run.message.turn, run.started))
        return turns

    def _contained(
        self, project: Project, written: set[Written], in_head: set[Written]
    ) -> Mapping[str, set[int]]:
        """The turns whose lines each commit brought in. Its lines are added to the two sets."""
        history, turns = project.history, defaultdict[str, set[int]](set)
        sessions = [own.session for own in self._members.values()]
        scripted = project.scripted_edits(sessions)
        paths = {*project.edited_paths(sessions), *(edit.change.path for edit in scripted)}
        latest = history.names_today(paths, self._session.created)
        latest |= self._unseen_renames(project, [path for path in paths if latest[path] == path])
        now = history.files_in(history.head, sorted(set(latest.values()))) if history.head else {}
        since, done = self._session.created - _WEEK, set[str]()
        # A file's last name first, as its history takes in the earlier ones.
        for path in sorted(set(latest.values()), key=lambda path: (path not in now, path)):
            if path in done:
                continue
            revisions = history.revisions(path, history.tips, since)
            names = {path, *(each.path for each in revisions)}
            names |= {old for old in latest if latest[old] == path}
            edits = [*project.edits(names, since), *(each for each in scripted if each.change.path in names)]
            done |= {edit.change.path for edit in edits if edit.change.path not in now}
            attribution, versions = project.trace(revisions, edits)
            own = {line for line in attribution.written() if line.edit.author.key in self._members}
            written |= {
                line for line in own if not (line.removed_by and line.removed_by.author.key in self._members)
            }
            heads = [history.head] if history.head and path in now else []
            tip = {each.hash for each in history.commits_since(since, heads, "-1", path=path)}
            for version in versions:
                if commit := version.commit:
                    authors = {line.edit.author for line in own.intersection(attribution.first_in(version))}
                    turns[commit.hash].update(self._turn(each.key, each.turn, each.time) for each in authors)
                    if commit.hash in tip:
                        in_head |= own.intersection(attribution.surviving_in(version))
        return turns

    def _unseen_renames(self, project: Project, paths: Sequence[str]) -> dict[str, str]:
        """New names for files that were renamed before their first commit, or changed past recognition."""
        history, since = project.history, self._session.created
        gone = [path for path in paths if not (history.checkout.root / path).exists()][:MOST_OLD_NAMES]
        if not (gone and history.head):
            return {}
        found, edits = {}, project.edits(gone, since)
        for commit in history.commits_since(since, [history.head], "--reverse")[:MOST_OLD_NAMES]:
            added = history.changed_paths(commit.hash, only_added=True)[:MOST_OLD_NAMES]
            files = history.files_in(commit.hash, [*added, *gone]) if added else {}
            for old, new in product(set(gone).difference(files), files.keys() & added):
                if is_written_by((each for each in edits if each.change.path == old), decode(files[new])):
                    found[old] = new
        return found


def _made_in(project: Project, run: ShellRun, commits: Sequence[Commit]) -> list[Commit]:
    """Nothing if the run plainly committed in another repository."""
    folders = [step.folder for step in committing_steps(run)]
    may_be_here = any(project.holds_folder(folder) or not os.path.isdir(folder) for folder in folders)
    return commits_made(run, commits) if may_be_here else []


def sessions_of(family: Family, prefix: str, environment: Environment) -> list[Session]:
    """Those that made the commit or wrote its lines. It is looked for here, then where they ran."""
    folders = [str(environment.cwd), *family.repositories()]
    tops = [checkout for checkout in map(find_checkout, folders) if checkout]
    checkouts = {
        each.repository: each for each in (*tops, *(sub for top in tops for sub in top.submodules()))
    }
    advice = ""
    for history in _histories(list(checkouts.values()), environment):
        found = history.commits_starting_with(prefix)
        if len(found) > 1:
            raise NotFoundError(f"{prefix} could be any of {len(found)} commits. Give more of the hash.")
        if found:
            sessions = {each.key: each for each in _sessions_of(Project(history, family), found[0])}
            askers = {each.key: each for session in sessions.values() for each in family.askers(session)}
            return list((sessions | askers).values())
        if history.is_shallow and not advice:
            folder = environment.tilde(history.checkout.root)
            advice = f" {folder} is a shallow clone, and lacks older commits."
    if not checkouts:
        raise NotFoundError(
            f"Commit not found: {prefix}. No session's folder, nor this one, is in a git repository."
        )
    raise NotFoundError(
        f"Commit not found: {prefix}. It is not in this repository or in any session's.{advice}"
    )


def _histories(checkouts: Sequence[Checkout], environment: Environment) -> Iterator[History]:
    """One damaged repository spares the others. If git works in none, that is the answer."""
    failures = []
    for checkout in checkouts:
        try:
            history = History(checkout, environment.variables)
        except GitError as error:
            failures.append(error)
        else:
            yield history
    if failures and len(failures) == len(checkouts):
        raise failures[0]


def _sessions_of(project: Project, commit: Commit) -> Iterator[Session]:
    history, family = project.history, project.family
    others = history.commits_since(commit.authored - LONGEST_RUN, [*history.tips, commit.hash])
    for time in {commit.authored, commit.committed}:
        for session in family.active_between(time - LONGEST_RUN, time + LONGEST_RUN):
            if any(commit in _made_in(project, run, others) for run in family.own_runs(session)):
                yield session
    added = history.changed_paths(commit.hash, only_added=True)[:MOST_OLD_NAMES]
    for path in history.changed_paths(commit.hash):
        if path not in added and not family.editors_of(os.path.basename(path)):
            continue
        revisions = history.revisions(path, [commit.hash])
        names = {revision.path for revision in revisions}
        edits = project.edits(names)
        if path in added and not creates_file(edits):
            text = decode(history.files_in(commit.hash, [path]).get(path, b""))
            edits += project.origin_of(names, text, revisions[-1], commit.authored)
        if revisions and edits:
            attribution, versions = project.trace(revisions, edits)
            yield from (line.edit.author.session for line in attribution.first_in(versions[-1]))
