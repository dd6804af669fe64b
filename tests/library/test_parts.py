from collections import Counter

from sessionbrowser import Library
from sessionbrowser.library.core import LibraryCore


def test_no_part_of_the_library_hides_a_method_of_another():
    parts = [part for part in Library.__mro__ if part not in (Library, LibraryCore, object)]
    names = Counter(name for part in parts for name in vars(part) if not hasattr(LibraryCore, name))
    chained = {"_watched_files", "__annotations__"}
    assert {name for name, count in names.items() if count > 1} <= chained
