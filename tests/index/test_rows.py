import re

from hypothesis import example, given
from hypothesis import strategies as st

from sessionbrowser.index.search import rows

PLAINLY = r"[A-Z](?<=[A-Za-z0-9].)(?:[a-z]{2,}|(?<=[a-z].)[a-z]|(?<=[a-z].)[A-Z]+(?![a-z]))"


@given(st.text("AZQazq09 _\nÃÁé\x81重@[", max_size=30))
@example("refreshTokenCache parseURL toJSONString isOk utf8Decode HTTPServer Plain")
def test_a_row_ends_with_the_later_parts_of_its_identifiers(text):
    [(_, body)] = rows.make_rows([(0, rows.PROMPT, text)])
    assert body.decode().rpartition("\ue000")[2].split() == sorted(set(re.findall(PLAINLY, text)))
