"""The command palette: every binding in force, with its key."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.widgets import Input

from sessionbrowser.tui.shell.actions import ACTIONS
from sessionbrowser.tui.shell.keys import public_id
from sessionbrowser.tui.shell.screen import LibraryScreen

# Nobody opens a palette to move by one line.
_TOO_SMALL = ("up", "down", "left", "right", "page_up", "page_down", "focus", "palette")
_KEY_AT, _HELP_AT = 15, 23


class Palette(CommandPalette):
    DEFAULT_CSS = """
    Palette > Vertical#--container { width: 96; max-width: 96%; margin-top: 1; background: $surface; }
    Palette #--container #--input { border: round $accent; padding: 0 1; }
    Palette #--container #--input.--list-visible { border-bottom: none; }
    Palette #--container SearchIcon { display: none; }
    Palette #--container CommandInput { border: none; height: 1; color: $bright; }
    Palette #--container CommandList {
        border: round $accent; border-top: none; padding-top: 1; max-height: 75vh;
        background: $surface; scrollbar-background: $surface; text-wrap: nowrap; text-overflow: ellipsis;
        & > .option-list--option { padding: 0 1; text-style: none; }
        & > .option-list--option-highlighted { background: $cursor; color: $bright; text-style: bold; }
        &:nocolor > .option-list--option-highlighted { text-style: reverse; }
    }
    """

    def __init__(self) -> None:
        super().__init__([BindingCommands], placeholder="Find a command", id="--command-palette")

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False


class _Command(NamedTuple):
    label: str
    key: str
    help: str
    run: Callable[[], object]

    def display(self, label: Content | None = None) -> Content:
        start = Content.assemble(
            label or self.label, " " * max(1, _KEY_AT - len(self.label)), (self.key, "$accent")
        )
        return Content.assemble(start, " " * max(1, _HELP_AT - len(start)), (self.help, "$muted"))


class BindingCommands(Provider):
    def _commands(self) -> Iterator[_Command]:
        screen = self.screen
        if not isinstance(screen, LibraryScreen):
            return
        in_force = {public_id(active.binding): active for active in screen.active_bindings.values()}
        shared = [f"app.{action.name}" for action in ACTIONS]
        for name in dict.fromkeys([*shared, *sorted(in_force, key=lambda name: name.startswith("app."))]):
            if name in in_force and name and name.partition(".")[2] not in _TOO_SMALL:
                node, binding, _, _ = in_force[name]
                key = screen.key_of(binding.action) if node is screen else screen.app.key_for(binding)
                run = partial(self.app.run_action, binding.action, node)
                yield _Command(binding.description, key, binding.tooltip, run)
        for label, help_text, callback in screen.extra_commands():
            yield _Command(label, "", help_text, callback)

    async def discover(self) -> Hits:
        for command in self._commands():
            yield DiscoveryHit(command.display(), command.run, text=command.label)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in self._commands():
            if score := matcher.match(command.label):
                yield Hit(
                    1 + score, command.display(matcher.highlight(command.label)), command.run, command.label
                )
            elif all(word in command.help.lower() for word in query.lower().split()):
                yield Hit(0.5, command.display(), command.run, command.label)
