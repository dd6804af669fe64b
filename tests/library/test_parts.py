from itertools import combinations

from sessionbrowser import Library


def test_no_part_of_the_library_hides_a_method_of_an_unrelated_one():
    hidden = [
        (one.__name__, other.__name__, name)
        for one, other in combinations(Library.__mro__, 2)
        if not issubclass(one, other)
        for name in vars(one).keys() & vars(other).keys()
        if not name.startswith("__") and not any(hasattr(base, name) for base in one.__bases__)
    ]
    assert hidden == []
