import json
import shutil
from datetime import datetime

import pytest

from sessionbrowser.errors import NotFoundError, UserDataError

THEIRS = {"taskId": "tâche", "sessionId": "gone", "createdAt": "2026-01-24T10:00:00Z", "by": {"x": [1]}}
TEXT = json.dumps([THEIRS, "a note"], indent=2, ensure_ascii=False)


@pytest.fixture
def file(home):
    path = home.project() / ".rolebox" / "state" / "session-links.json"
    path.parent.mkdir(parents=True)
    return path


def pairs(links):
    return [link[:2] for link in links]


def test_links_are_added_once_found_and_removed(home, file):
    one, other = home.add_session("One").id, home.add_session("Two", project="site").id
    library = home.library()
    made = library.link("T-1", one[:8])
    assert library.link("T-1", one) == made and datetime.fromisoformat(made.created_at).tzinfo
    library.link("T-2", other)
    assert json.loads(file.read_text()) == [{"taskId": "T-1", "sessionId": one, "createdAt": made.created_at}]
    assert sorted(pairs(library.links())) == [("T-1", one), ("T-2", other)]
    assert library.links(task="T-1") == library.links(session=one) == library.info(one).links == [made]
    assert library.links(project="code/shop") == [made]
    assert library.unlink("T-1", one) == [made] and library.unlink("T-1", one) == []
    with pytest.raises(NotFoundError):
        library.links(session="absent")


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode() + b"\r\n\0\0",
    ],
    ids=["plain", "bom", "utf-16", "crlf"],
)
def test_what_others_wrote_is_read_and_stays(home, file, data):
    id, library = home.add_session("One").id, home.library()
    file.write_bytes(data)
    library.link("T-1", id)
    assert pairs(library.links()) == [("tâche", "gone"), ("T-1", id)]
    assert json.loads(file.read_bytes())[:2] == [THEIRS, "a note"]
    assert pairs(library.unlink("tâche", "gone")) == [("tâche", "gone")]


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b'[{"taskId": "a",\n', "not valid JSON.*line"),
        (b'{"links": []}', "one JSON array"),
        (TEXT.encode("latin-1"), "not UTF-8 in line 3"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=["cut short", "object", "latin-1", "deep"],
)
def test_a_broken_file_is_named_and_never_overwritten(home, file, data, why):
    id, other = home.add_session("One").id, home.add_session("Two", project="site").id
    library, problems = home.library(), []
    file.write_bytes(data)
    with pytest.raises(UserDataError, match=f"session-links.json.*{why}"):
        library.link("T-1", id)
    library.link("T-2", other)
    assert pairs(library.links(on_problem=problems.append)) == [("T-2", other)]
    assert problems == [library.info(id).links_problem] and file.read_bytes() == data


def test_a_project_that_is_gone_is_not_made_again(home):
    id = home.add_session("One").id
    shutil.rmtree(home.project())
    library = home.library(home.project("moved"))
    assert library.link("T-1", id).file.startswith(str(home.project("moved")))
    assert pairs(library.links(session=id)) == [("T-1", id)] and not (home.path / "code" / "shop").exists()
