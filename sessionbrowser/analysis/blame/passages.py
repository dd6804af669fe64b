"""The lines that each edit wrote, with the lines that stood around them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from sessionbrowser.analysis.blame.correspondence import Text, correspond, essence, is_worth_moving, lines_of
from sessionbrowser.analysis.changes.patches import apply_edit, parse_patch, undo_edit
from sessionbrowser.model import FileEdit
from sessionbrowser.model.git.blame import Author

_CONTEXT = 6


@dataclass(frozen=True, slots=True, eq=False)
class Edit:
    author: Author
    checkout: str  # The root of the working tree in which it was made.
    change: FileEdit  # With paths in the repository.
    stray: bool = False  # Its folder is gone, and may not have been a worktree of this repository.
    seen: Callable[[], str] = str  # What the agent had read of the file.
    # The essences of those of the given lines that it only moved here from another file.
    moved: Callable[[list[str]], set[str]] = lambda lines: set()

    @property
    def overwrites(self) -> bool:
        """Whether it wrote the whole file, and the store does not say what that replaced."""
        change = self.change
        has_parts = change.patch or change.replacements
        return change.action != "create" and change.before is None and not has_parts


@dataclass(slots=True, eq=False)
class Written:
    """One line, as an edit left it."""

    edit: Edit
    essence: str
    removed_by: Edit | None = None

    def was_gone_by(self, time: float) -> bool:
        """A fork tries another way, which is often thrown away, so only its own lines go with its edits."""
        remover = self.removed_by.author if self.removed_by else None
        if remover is None or remover.time >= time:
            return False
        return remover.session.relation != "fork" or remover.key == self.edit.author.key


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    edit: Edit
    text: Text
    written: dict[int, Written]  # By their index in `text`.


def find_passages(edits: Iterable[Edit], committed: Sequence[tuple[float, str]]) -> list[Passage]:
    """For one file's edits. `committed` has its texts in git, each with when it was authored, in order."""
    copies: dict[tuple[str, str], _WorkingCopy] = {}
    passages: list[Passage] = []
    for edit in sorted(edits, key=lambda edit: edit.author.time):
        copy = copies.pop((edit.checkout, edit.change.path), None) or _WorkingCopy(committed)
        copies[edit.checkout, edit.change.moved_to or edit.change.path] = copy
        passages += copy.follow(edit)
    return passages


class _WorkingCopy:
    """What is known of the file in one checkout, from one edit to the next."""

    def __init__(self, committed: Sequence[tuple[float, str]]) -> None:
        self._committed = committed
        self._last: list[tuple[float, str]] = []  # The latest whole text that an edit left, if there is one.
        self._standing: dict[str, list[Written]] = defaultdict(list)
        # Lines that no edit wrote, by the session that removed them.
        self._taken_out: dict[str, set[str]] = defaultdict(set)

    def follow(self, edit: Edit) -> Iterator[Passage]:
        change = edit.change
        if change.action == "delete":
            self._remove(list(self._standing), edit)
            self._last = [(edit.author.time, "")]
            return
        before, after = self._whole_texts(edit)
        if after is None:
            for old, new in fragments(change):
                yield self._passage(edit, lines_of(old), lines_of(new))
            return
        if before is None:
            # The commit that it went into may be older than the edit, if it was amended.
            before = next((text for text in self._likely_texts(edit.author.time) if text != after), "")
        yield self._passage(edit, lines_of(before), lines_of(after))
        self._last = [(edit.author.time, after)]

    def _whole_texts(self, edit: Edit) -> tuple[str | None, str | None]:
        change = edit.change
        if change.after is not None:
            return undo_edit(change, change.after) if change.before is None else change.before, change.after
        candidates = self._likely_texts(edit.author.time, or_later=True)
        for text in candidates if change.before is None else [change.before]:
            if (after := apply_edit(change, text)) is not None:
                return text, after
        return None, None

    def _likely_texts(self, time: float, or_later: bool = False) -> list[str]:
        """What the file may have held, the most likely first."""
        count = bisect_right(self._committed, time, key=lambda each: each[0])
        earlier = sorted([*self._committed[max(0, count - 2) : count], *self._last], key=lambda each: each[0])
        return [text for _, text in [*reversed(earlier), *self._committed[count : count + or_later]]]

    def _passage(self, edit: Edit, old: Sequence[str], new: Sequence[str]) -> Passage:
        found = correspond(old, new)
        added = found.added
        if edit.overwrites:
            seen = edit.seen()
            added = [number for number in added if new[number].strip() not in seen]
        if added:
            moved = self._taken_out[edit.author.key] | edit.moved([new[number] for number in added])
            added = list(_without_moved(added, new, moved)) if moved else added
        if removed := {essence(old[number]) for number in found.removed}:
            self._remove(removed.difference(map(essence, new)), edit)
        text, own = Text.around(new, added, _CONTEXT), set(added)
        written = {
            i: Written(edit, text.essences[i]) for i, number in enumerate(text.numbers) if number in own
        }
        for line in written.values():
            self._standing[line.essence].append(line)
        return Passage(edit, text, written)

    def _remove(self, essences: Iterable[str], edit: Edit) -> None:
        for each in essences:
            if each not in self._standing:
                self._taken_out[edit.author.key].add(each)
            for line in self._standing.pop(each, ()):
                line.removed_by = edit


def _without_moved(added: Sequence[int], lines: Sequence[str], moved: set[str]) -> Iterator[int]:
    """A short line among new ones, such as `return None`, only happens to be the same."""
    for is_moved, group in groupby(added, lambda number: essence(lines[number]) in moved):
        run = list(group)
        if not (is_moved and (len(run) == len(added) or is_worth_moving([lines[each] for each in run]))):
            yield from run


def fragments(change: FileEdit) -> list[tuple[str, str]]:
    """Each old and new piece. A patch is better than a replacement, which may start in mid-line."""
    chunks = [("".join(chunk.old), "".join(chunk.new)) for chunk in parse_patch(change.patch)]
    return chunks or [(each.old, each.new) for each in change.replacements]
