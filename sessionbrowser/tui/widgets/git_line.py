"""What became of a session's work in git, in a line above its transcript or diff."""

from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model import Session
from sessionbrowser.model.git.commits import GitWork
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import host

_NAMED_COMMITS = 3


class GitLine(Static):
    """It takes no room until there is something to say. The info panel has the whole list."""

    DEFAULT_CSS = """
    GitLine {
        display: none; height: 1; padding: 0 1; color: $muted; text-wrap: nowrap; text-overflow: ellipsis;
    }
    """

    def follow(self, session: Session) -> None:
        library = host(self).library
        in_background(
            self,
            lambda: library.commits(session, strict=False),
            self._show,
            failed=lambda _: None,
            latest="git",
        )

    def _show(self, work: GitWork) -> None:
        parts = [Content(f"{work.share_in_head} in HEAD")] if work.lines_written else []
        if commits := [each.commit for each in work.commits]:
            hashes = "… " * (len(commits) > _NAMED_COMMITS) + " ".join(
                c.short for c in commits[-_NAMED_COMMITS:]
            )
            parts.append(Content.assemble(f"{plural(len(commits), 'commit')} ", (hashes, "$foreground")))
        parts += [Content.styled(one_line(request.url), "$accent") for request in work.pull_requests]
        if len(commits) == 1:
            parts.append(Content(one_line(commits[0].subject, 200)))
        self.display = bool(parts)
        self.update(Content("  ").join(parts))
