"""Showing where text was found."""

from __future__ import annotations

from collections.abc import Callable

from sessionbrowser.library.core import LibraryCore


class Highlighting(LibraryCore):
    def find_spans(self, text: str) -> Callable[[str], list[tuple[int, int]]]:
        """A function that says where in a clean string `find` would see `text`."""
        from sessionbrowser.index.query import Word
        from sessionbrowser.index.snippets import merged_spans
        from sessionbrowser.index.terms import Term

        wanted = " ".join(text.split())
        terms = [Term(Word(wanted))] if wanted else []
        return lambda shown: merged_spans(terms, shown)
