"""The actions Keep, Restore and Forget."""

from collections.abc import Iterator, Sequence
from functools import partial

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model import Session
from sessionbrowser.model.copies import KeepStatus, Restored
from sessionbrowser.tui.dialogs.resume import resume
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.keeper import keep_and_tell, who_deletes
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, Step, offer


def keep(screen: LibraryScreen) -> None:
    app, library = screen.app, screen.library
    chosen = screen.chosen_sessions if screen.current_session else ()
    live = [session for session in chosen if not session.kept]

    def copy(sessions: Sequence[Session] = (), *, automatic: bool = False) -> None:
        def work() -> None:
            if automatic:
                library.copies.policy.set_automatic(True)
            keep_and_tell(app, sessions)

        in_background(app, work, title="Can't keep")

    def stop() -> None:
        stopped = "Sessions are no longer kept in the background. The copies so far stay."
        in_background(
            app,
            partial(library.copies.policy.set_automatic, False),
            lambda _: tell(app, stopped),
            title="Keep",
        )

    def choices(status: KeepStatus) -> Iterator[Choice[Step]]:
        if not status.automatic:
            yield Choice(
                partial(copy, automatic=True), "Keep them from now on", "Compressed, in the background"
            )
        yield Choice(copy, "Copy them now", "Only what is new since the last time")
        if live:
            which = "this session" if len(live) == 1 else f"these {len(live):,} sessions"
            yield Choice(partial(copy, live), f"Keep just {which}", one_line(live[0].title, 60))
        if status.automatic:
            yield Choice(stop, "Stop keeping in the background", "The copies so far stay")

    def ask(status: KeepStatus) -> None:
        expiring = [name for name in status.clients if library.workspace.store_types[name].expires]
        in_use = {
            store.client for store in library.workspace.stores if store.expires and store.is_installed()
        }
        expiring = [name for name in expiring if name in in_use] or expiring
        doing = "They are being kept" if status.automatic else "They can be kept"
        warning = f"{who_deletes(library, expiring)} sessions after 30 days by default."
        where = f"{warning} {doing} in {library.environment.tilde(status.path)}."
        offer(screen, "Keep", f"{where}\n\n{status.warning or status.summary()}", [*choices(status)])

    app.sessions_screen.offer(None)
    in_background(screen, library.keep_status, ask, title="Keep", latest="keep")


def restore(screen: LibraryScreen) -> None:
    app, library, chosen = screen.app, screen.library, screen.chosen_sessions

    def done(restored: list[Restored]) -> None:
        app.reload()
        warned = next((each for each in restored if each.warning), None)
        if warned and warned.warning:
            now: Choice[Step] = Choice(
                partial(resume, screen, warned.session), "Resume it now", warned.session.title
            )
            offer(screen, "Restored", warned.warning, [now, Choice(None, "Later")])
        elif len(restored) == 1:
            tell(app, f"{library.clients[restored[0].session.client].label} has it again.", title="Restored")
        else:
            tell(app, f"{plural(len(restored), 'session')} are back with their clients.", title="Restored")

    in_background(screen, partial(library.copies.restore_each, chosen), done, title="Can't restore")


def forget(screen: LibraryScreen) -> None:
    app, library = screen.app, screen.library
    chosen = [library.catalog.session_by_key(session.key) or session for session in screen.chosen_sessions]
    sessions = [session for session in chosen if session.relation != "subagent"] or chosen
    if sessions[0].relation == "subagent" and library.parent(sessions[0]):
        raise SessionBrowserError("A subagent is kept with the session that started it. Forget that one.")
    only = len(library.copies.only_copies(sessions))
    if len(sessions) == 1:
        label = library.clients[sessions[0].client].label
        deleted = "it" if sessions[0].kept else "a subagent of it"
        fate = f"{label} has deleted {deleted}, so ours is the only copy. This cannot be undone."
        fate = fate if only else f"{label}'s own file stays, and the session will not be kept again."
        message = f"{one_line(sessions[0].title, 120)}\n\n{fate}"
    else:
        fate = f"Ours is the only copy of {only:,} of them. This cannot be undone. " * bool(only)
        message = f"{fate}The clients' own files stay, and these sessions will not be kept again."

    def work() -> str:
        last = library.eraser.forget(sessions)[-1]
        library.refresh()  # Those that a client still has come back.
        alone = last.summary(library.clients[last.session.client].label)
        return alone if len(sessions) == 1 else f"Forgot {plural(len(sessions), 'session')}."

    def done(summary: str) -> None:
        if any(each.kept for each in sessions) and app.screen is screen:
            app.return_to_list()
        app.sessions_screen.clear_marks()
        app.sessions_screen.offer(None)  # It may name this session.
        app.reload()
        tell(app, summary)

    title = "Forget this session?" if len(sessions) == 1 else f"Forget {plural(len(sessions), 'session')}?"
    delete = partial(in_background, app, work, done, title="Can't forget")
    offer(screen, title, message, [Choice(None, "Cancel"), Choice(delete, "Delete our copy")])
