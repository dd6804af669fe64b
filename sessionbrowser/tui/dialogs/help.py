"""Every key as it is really bound, the query syntax and the symbols."""

from collections.abc import Iterator, Mapping, Sequence

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from sessionbrowser.tui.dialogs import legend
from sessionbrowser.tui.shell import key_reference
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.key_reference import Entry
from sessionbrowser.tui.shell.keys import public_id
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Dialog

KEY_WIDTH = 20
ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}


def open_help(screen: LibraryScreen) -> None:
    here = {public_id(active.binding) for active in screen.active_bindings.values()}

    def show(sections: dict[str, list[Entry]]) -> None:
        if screen.is_active:
            screen.app.push_screen(HelpDialog(sections, here))

    in_background(screen, lambda: key_reference.sections(screen.app.keys), show, latest="help")


class HelpDialog(Dialog[None]):
    """What applies to the screen behind it comes first."""

    HINT = [("↑↓", "Scroll")]
    BINDINGS = [
        Binding(
            "f1,question_mark,q",
            "cancel",
            "Close",
            tooltip="Close the help",
            id="dialog.close_help",
            show=False,
        )
    ]
    DEFAULT_CSS = """
    HelpDialog > #dialog { width: 112; height: 92%; padding: 0 0 0 2; overflow-y: hidden; }
    HelpDialog Static { padding-right: 1; }
    HelpDialog .heading { margin-top: 1; }
    """

    def __init__(self, sections: Mapping[str, Sequence[Entry]], here: set[str]) -> None:
        super().__init__("Help")
        self._sections = sections
        palette = (entry for entries in sections.values() for entry in entries if entry.id == "app.palette")
        self._keyless = next((f"via {key}" for e in palette for key in key_reference.key_names(e)), "no key")
        shared, listing = key_reference.SECTIONS["app"], key_reference.SECTIONS["list"]
        own = [name for name, entries in sections.items() if any(entry.id in here for entry in entries)]
        # On the list, the shared keys are the ones that people come for.
        self._here = own if listing in own else sorted(own, key=lambda name: name == shared)

    def compose_body(self) -> ComposeResult:
        with VerticalScroll():
            yield from self._keys(self._here)
            yield from self._symbols(self._here)
            syntax = [(example, "accent", text, "") for example, text in legend.QUERY_SYNTAX]
            yield from self._part("Search syntax", syntax)
            for name in self._sections:
                if name not in self._here:
                    yield from self._keys([name])
                    yield from self._symbols([name])
            file = self.library.environment.tilde(self.library.workspace.settings.file)
            yield Static("Your own keys", classes="heading")
            yield Static(Text(f'In {file}, under [keys]:  app.resume = "f5, r"'))
            yield Static(
                "The ids are in docs/keys.md, and on the right here if the window is wide.", classes="muted"
            )

    def _keys(self, names: Sequence[str]) -> Iterator[Static]:
        for name in names:
            rows = [
                (
                    "  ".join(ARROWS.get(key, key) for key in key_reference.key_names(entry))
                    or self._keyless,
                    "accent" if entry.keys else "muted",
                    entry.help,
                    entry.id,
                )
                for entry in self._sections[name]
            ]
            yield from self._part(name, rows)

    def _symbols(self, names: Sequence[str]) -> Iterator[Static]:
        for name in names:
            if name in legend.SYMBOLS:
                yield from self._part(f"{name}: symbols", [(*symbol, "") for symbol in legend.SYMBOLS[name]])

    def _part(self, heading: str, rows: Sequence[tuple[str, str, str, str]]) -> Iterator[Static]:
        style, wide = self.app.theme_colors.style, self.app.size.width >= 110
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=KEY_WIDTH if wide else None, no_wrap=not wide)
        table.add_column(ratio=1)
        if wide:
            table.add_column(justify="right", no_wrap=True)
        for first, color, text, binding_id in rows:
            ids = [Text(binding_id, style("muted"))] if wide else []
            table.add_row(Text(first, style(color)), Text(text), *ids)
        yield Static(Text(heading), classes="heading")
        yield Static(table)
