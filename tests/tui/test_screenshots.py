"""The pictures that the README shows."""

import re
from xml.etree import ElementTree

import pytest

from tests.screenshots.__main__ import SCENES
from tests.screenshots.svg import WIDTH, screen_svg
from tests.support.recordings import CHECKOUT
from tests.support.screen import browse, see

TEXT = "{http://www.w3.org/2000/svg}text"


@pytest.mark.parametrize("name", SCENES)
def test_each_shows_its_scene_and_needs_nothing_from_elsewhere(name):
    svg = (CHECKOUT / "screenshots" / f"{name}.svg").read_text(encoding="utf-8")
    assert SCENES[name].shown in "".join(text.text for text in ElementTree.fromstring(svg).iter(TEXT))
    assert re.findall(r"\w+://[^\"]+|url\(|@import", svg) == ["http://www.w3.org/2000/svg"]
    assert "sessionbrowser-demo-" not in svg


@pytest.mark.anyio
async def test_text_stays_text_and_wide_letters_take_two_cells(home):
    home.add_session("日本 <b>&")
    async with browse(home, size=(80, 24)) as pilot:
        await see(pilot, "<b>&")
        texts = ElementTree.fromstring(screen_svg(pilot.app, "list")).iter(TEXT)
    (title,) = (text for text in texts if text.text == "日本 <b>&")
    places = [int(x) for x in title.get("x").split()]
    assert [(x - places[0]) // WIDTH for x in places] == [0, 2, 4, 5, 6, 7, 8]
