"""Tags, pins and a person's own titles, and the lineage of the sessions that we made."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sessionbrowser.base import limits
from sessionbrowser.base.text import clean, fold, one_line
from sessionbrowser.errors import NotFoundError, SessionBrowserError, UsageError, UserDataError
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.userdata import notes

Sessions = str | Session | Iterable[str | Session]
_WHOLE_ID = re.compile(r"(?:[\w-]+:)?(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|ses_\w{26})")
_SURE_ID_CHARACTERS = 6


class Notes:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def organise(
        self,
        sessions: Sessions,
        *,
        add_tags: Iterable[str] = (),
        remove_tags: Iterable[str] = (),
        pinned: bool | None = None,
        hidden: bool | None = None,
        title: str | None = None,
    ) -> list[Session]:
        """Change one session or several, all or nothing, and return them as they now are.

        None leaves a thing as it is. An empty title goes back to the client's.
        """
        added = [checked_tag(tag) for tag in _listed(add_tags)]
        removed = _listed(remove_tags)
        title = None if title is None else checked_title(title)
        named = [sessions] if isinstance(sessions, str | Session) else sessions
        chosen = {session.key: session for session in map(self.catalog.as_listed, named)}
        clients_tags = {key: self.workspace.index.as_read(s).tags for key, s in chosen.items() if removed}
        with self.workspace.editing() as connection:
            for key, session in chosen.items():
                unwanted = [tag for typed in removed for tag in _meant_by(typed, session.tags)]
                notes.remove_tags(connection, key, unwanted, clients_tags.get(key, ()))
                notes.add_tags(connection, key, added)
                if pinned is not None:
                    notes.set_mark(connection, "pins", key, pinned)
                if hidden is not None:
                    notes.set_mark(connection, "hidden", key, hidden)
                if title is not None:
                    notes.set_title(connection, key, title)
        listed = {session.key: session for session in self.catalog.with_keys(chosen)}
        return [listed.get(key, session) for key, session in chosen.items()]

    def sessions_and_tags(self, id: str, words: Iterable[str]) -> tuple[list[Session], list[str]]:
        """Tell apart what follows the first id in `tag add ID ID TAG`."""
        sessions, tags = [self.catalog.session(id)], list[str]()
        for word in words:
            # A short tag, such as a year or `feed`, may start some id by chance.
            is_like_a_tag = tags or word.isdigit() or word.isalpha()
            sure = min(len(id), _SURE_ID_CHARACTERS) if is_like_a_tag else 0
            if len(word) >= max(4, sure) and word != "last" and word not in sessions[0].tags:
                try:
                    sessions.append(self.catalog.session(word))
                    continue
                except NotFoundError:
                    if _WHOLE_ID.fullmatch(word):  # Mistyped, or its session is gone.
                        raise
            tags.append(word)
        if not tags:
            raise UsageError("Those all name sessions. Give a tag after them.")
        return sessions, tags

    def tags(self, session: str | Session | None = None) -> list[str]:
        """A session's tags in the order they were added, or all that are in use in alphabetical order."""
        if session is None:
            self.workspace.catch_up()
            found = sorted(self.catalog.in_use("tags"), key=lambda tag: (fold(tag), tag))
        else:
            found = list(self.catalog.as_listed(session).tags)
        if problem := self.workspace.user_data_problem():
            raise UserDataError(problem)
        return found

    def record_lineage(self, child_key: str, parent: Session, relation: str, title: str | None) -> None:
        """Remember where a fork or continuation came from. The child need not be indexed yet."""
        shown = one_line(title or "", limits.TITLE_CHARACTERS) or None
        with self.workspace.editing() as connection:
            notes.set_lineage(connection, child_key, parent, relation, shown)


def checked_tag(typed: str) -> str:
    """The tag as it is stored: trimmed, and in one Unicode form whichever keyboard typed it."""
    tag = unicodedata.normalize("NFC", typed.strip())
    if not tag:
        raise SessionBrowserError("A tag cannot be empty.")
    if min(len(tag), len(typed.strip())) > limits.TAG_CHARACTERS:
        raise SessionBrowserError(
            f"A tag has at most {limits.TAG_CHARACTERS} characters,"
            f" and “{one_line(tag, 20)}” has {len(tag):,}."
        )
    if clean(tag) != tag or "\n" in tag or "\t" in tag:
        raise SessionBrowserError(f"A tag is one line of text, and {tag!a} has a control character in it.")
    return tag


def checked_title(typed: str) -> str:
    title = one_line(typed)
    if len(title) > limits.TITLE_CHARACTERS:
        raise SessionBrowserError(
            f"A title has at most {limits.TITLE_CHARACTERS:,} characters, and this one has {len(title):,}."
        )
    return title


def _listed(tags: Iterable[str]) -> list[str]:
    return [tags] if isinstance(tags, str) else list(tags)


def _meant_by(typed: str, tags: Sequence[str]) -> list[str]:
    """The tag that is spelled so, else those that differ only in case or Unicode form."""

    def plain(tag: str) -> str:
        return unicodedata.normalize("NFC", tag.strip()).casefold()

    return [typed] if typed in tags else [tag for tag in tags if plain(tag) == plain(typed)]
