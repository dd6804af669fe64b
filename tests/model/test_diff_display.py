from sessionbrowser.model.diffs.display import changed_words, pair_lines, visible, visible_texts
from sessionbrowser.model.diffs.line_differences import Line


def marked(old, new):
    sides = zip((old, new), changed_words(old, new), strict=True)
    return [[text[start:end] for start, end in spans] for text, spans in sides]


def test_only_the_words_that_changed_are_marked():
    assert marked("for attempt in range(3):", "for attempt in range(retries):") == [["3"], ["retries"]]
    assert marked("今天天气很好", "今天天气不好") == [["很"], ["不"]]
    assert marked("import os", "raise ValueError(name)") == [[], []]


def test_an_added_line_faces_the_line_that_it_replaces():
    lines = [Line(" ", "a"), Line("-", "total = price"), Line("+", "# Why."), Line("+", "total = price * 2")]
    assert pair_lines(lines) == [(0, 0), (None, 2), (1, 3)]


def test_control_characters_are_shown_and_not_obeyed():
    assert visible("\x1b[2Ja\x0cb\u202ec\u2028\x9b\td") == "␛[2Ja␌b<U+202E>c<U+2028><U+009B>    d"


def test_a_carriage_return_shows_only_where_it_is_the_change():
    assert visible_texts([Line("-", "a\r\n"), Line("+", "b\r\n")]) == ["a", "b"]
    assert visible_texts([Line("-", "a\r\n"), Line("+", "a\n")]) == ["a␍", "a"]
