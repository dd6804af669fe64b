"""The command palette's entries: every binding in force, with its key."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from sessionbrowser.tui.keys import is_bound, public_id
from sessionbrowser.tui.screens.base import LibraryScreen

# Nobody opens a palette to move by one line.
_TOO_SMALL = ("up", "down", "left", "right", "page_up", "page_down", "focus", "palette")
_LABEL_WIDTH = 21


class _Command(NamedTuple):
    label: str
    key: str
    help: str
    run: Callable[[], object]

    def display(self, label: Content | None = None) -> Content:
        gap = " " * max(1, _LABEL_WIDTH - len(self.label))
        return Content.assemble(
            label or self.label, gap, (f"{self.key:<6} ", "$accent"), (self.help, "$muted")
        )


class BindingCommands(Provider):
    def _commands(self) -> Iterator[_Command]:
        screen = self.screen
        if not isinstance(screen, LibraryScreen):
            return
        commands: dict[str, _Command] = {}
        for key, (node, binding, _, _) in sorted(
            screen.active_bindings.items(), key=lambda item: not item[1].binding.priority
        ):
            name = public_id(binding)
            wanted = name and binding.description and name.partition(".")[2] not in _TOO_SMALL
            if wanted and not (name in commands and commands[name].key):
                shown = self.app.get_key_display(binding) if is_bound(key) else ""
                run = partial(self.app.run_action, binding.action, node)
                commands[name] = _Command(binding.description, shown, binding.tooltip, run)
        yield from commands.values()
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
