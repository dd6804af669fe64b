"""What every store must make of the histories that people really have, seen through the library."""

import base64
import codecs
import json
import os
import random
import re
import shutil

import pytest

from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.model import Kind
from tests.support.home import CLIENTS, START
from tests.support.stored import (
    LINE_CLIENTS,
    change_records,
    clients_that,
    everything,
    found,
    problems,
    replace_bytes,
    said,
    use_in_every_way,
    write_story,
)

every_client = pytest.mark.parametrize("client", CLIENTS)
every_line_client = pytest.mark.parametrize("client", LINE_CLIENTS)
BOTH_TURNS = ["First question", "First answer", "Second question", "Second answer"]


@pytest.fixture
def library(home):
    with home.library() as library:
        yield library


@pytest.fixture
def scribe(home, client):
    scribe = home.add_session(*BOTH_TURNS[:2], client=client)
    scribe.prompt(BOTH_TURNS[2])
    scribe.reply(BOTH_TURNS[3])
    return scribe


def insert_line(scribe, line):
    """Just before the second prompt. Returns its number."""
    lines = scribe.path.read_bytes().splitlines(keepends=True)
    at = next(number for number, old in enumerate(lines) if b"Second question" in old)
    scribe.path.write_bytes(b"".join([*lines[:at], line + b"\n", *lines[at:]]))
    return at + 1


@every_client
def test_all_that_a_client_writes_reads_back(home, library, client):
    scribe = write_story(home.scribe(client))
    (session,) = library.sessions()
    assert (session.id, session.client, session.title) == (scribe.id, client, "Retry work")
    assert (session.user_prompts, session.files_changed) == (2, ["retries.py"])
    assert session.tokens == (scribe.spent if "usage" in scribe.can else None)
    shell = next(library.messages(session, "tool")).tool
    assert shell.failed and "AssertionError: 3 != 5" in shell.output
    assert [todo.text for todo in library.transcript(session).todos] == ["Back off"] * ("todos" in scribe.can)
    assert not any(store.problems or store.unknown_records for store in library.doctor().stores)


@every_client
def test_only_a_newline_ends_a_record(home, library, client):
    text = "one\u2028two\u2029three\x85four\ffive"
    scribe = home.add_session(text, client=client)
    assert said(library, scribe.id) == [text, "Done."]


@every_client
@pytest.mark.parametrize("stored", [rb"\ud83d", b"\xff"])
def test_what_cannot_be_text_is_replaced(library, scribe, stored):
    replace_bytes(scribe, b"First q", stored + b"First q")
    assert said(library, scribe.id) == ["\ufffdFirst question", *BOTH_TURNS[1:]]
    use_in_every_way(library)


@every_client
def test_numbers_that_are_not_json_or_past_64_bits(library, scribe):
    odd = b',"nan":NaN,"low":-Infinity,"huge":' + b"9" * 5_000 + b"}"
    change_records(scribe, lambda data: data[:-1] + odd)
    assert said(library, scribe.id) == BOTH_TURNS and not problems(library)


@pytest.mark.parametrize("client", ["claude-code", "codex"])  # All read their lines with one `Cursor`.
@pytest.mark.parametrize(
    "saved",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data[:-1],
        lambda data: data + b"\0" * 4_096,
        lambda data: data.replace(b"\n", b"\n" + b"\0" * 100, 2),
    ],
    ids=["bom", "crlf", "blank lines", "no final newline", "padding", "padding before a record"],
)
def test_the_way_a_file_was_saved_makes_no_difference(home, library, client, saved):
    scribe = write_story(home.scribe(client))
    clean = everything(library)
    scribe.path.write_bytes(saved(scribe.path.read_bytes()))
    assert everything(library) == clean and not problems(library)


@every_line_client
def test_a_half_written_line_appears_once_it_is_whole(library, scribe):
    data = scribe.path.read_bytes()
    cut = data.index(b"Second answer") + 3
    scribe.path.write_bytes(data[:cut])
    assert said(library, scribe.id) == BOTH_TURNS[:3] and not problems(library)
    with scribe.path.open("ab") as file:
        file.write(data[cut:])
    assert said(library, scribe.id) == BOTH_TURNS and not problems(library)


@every_line_client
@pytest.mark.parametrize(
    ("line", "cause"), [(b'{"private": "cut', "not valid JSON"), (b'["private"]', "not a JSON object")]
)
def test_a_bad_line_is_named_and_the_rest_loads(library, scribe, line, cause):
    number = insert_line(scribe, line)
    assert said(library, scribe.id) == BOTH_TURNS
    assert [(p.path, p.line, p.cause) for p in problems(library)] == [(str(scribe.path), number, cause)]


@every_client
@pytest.mark.parametrize("instead", [b"{", b"[]"])
def test_a_lost_record_costs_only_itself(library, scribe, instead):
    change_records(scribe, lambda data: instead if b"First answer" in data else data)
    assert said(library, scribe.id) == [BOTH_TURNS[0], *BOTH_TURNS[2:]]
    assert {problem.path for problem in problems(library)} == {str(scribe.path)}


@every_line_client
def test_an_unknown_record_is_counted(library, scribe):
    insert_line(scribe, b'{"type": "hologram", "payload": {}}')
    assert said(library, scribe.id) == BOTH_TURNS
    assert [(u.type, u.count) for s in library.doctor().stores for u in s.unknown_records] == [
        ("hologram", 1)
    ]


@every_client
def test_an_unknown_block_is_a_row_of_its_own(library, scribe, client):
    block = {"hologram": {"depth": 3}} if client == "gemini" else {"type": "hologram", "depth": 3}

    def add_block(data):
        record = json.loads(data)
        holder = record.get("message") or record.get("payload") or record
        if b"First answer" not in data:
            return data
        if client == "opencode":
            return json.dumps(block).encode()
        if isinstance(content := holder.get("content"), str):
            holder["content"] = [{"text": content}, block]
        elif content:
            content.append(block)
        return json.dumps(record).encode()

    change_records(scribe, add_block)
    (unknown,) = library.transcript(scribe.id).messages([Kind.UNKNOWN])
    assert "hologram" in unknown.text and said(library, scribe.id)[-2:] == BOTH_TURNS[2:]


@pytest.mark.parametrize("client", clients_that("inject"))
def test_hundreds_of_injected_records_are_neither_title_nor_prompt(home, library, client):
    scribe = home.scribe(client)
    for _ in range(200):
        scribe.inject("Follow AGENTS.md.")
    scribe.prompt("The real question")
    (session,) = library.sessions()
    assert (session.title, session.user_prompts, session.turns) == ("The real question", 1, 1)
    assert [message.text for message in library.messages(session, "user")] == ["The real question"]


@every_client
def test_a_prompt_typed_while_the_agent_was_busy(home, library, client):
    scribe = home.scribe(client)
    scribe.prompt("Run the tests")
    scribe.shell("pytest", "ok")
    if client == "claude-code":
        queued = {"type": "queued_command", "prompt": "Also lint", "commandMode": "prompt"}
        scribe.record("attachment", attachment=queued)
    else:
        scribe.prompt("Also lint")
    scribe.reply("Both pass.")
    assert said(library, scribe.id) == ["Run the tests", "Also lint", "Both pass."]
    assert found(library, "in:prompt lint") == [scribe.id]


@every_line_client
def test_every_record_twice(library, scribe):
    change_records(scribe, lambda data: data + b"\n" + data)
    assert said(library, scribe.id) == BOTH_TURNS
    assert library.session(scribe.id).tokens == (scribe.spent if "usage" in scribe.can else None)


@pytest.mark.parametrize(
    ("client", "id", "parent"),
    [("claude-code", "uuid", "parentUuid"), ("pi", "id", "parentId"), ("agent-cli", "uuid", "parentUuid")],
)
@pytest.mark.parametrize("link", ["missing", "itself", "last"])
@pytest.mark.parametrize("text", BOTH_TURNS[:3])
def test_lost_parents_and_cycles_drop_nothing(library, scribe, id, parent, link, text):
    records = [json.loads(line) for line in scribe.path.read_bytes().splitlines()]
    for record in records:
        if text in json.dumps(record):
            record[parent] = {"missing": "gone", "itself": record[id], "last": records[-1][id]}[link]
    scribe.path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert said(library, scribe.id) == BOTH_TURNS


@pytest.mark.parametrize("client", clients_that("rewind"))
def test_a_rewound_turn_is_marked_and_still_paid_for(library, scribe, client):
    scribe.rewind()
    if client != "opencode":  # Its next prompt deletes the turn.
        scribe.prompt("Another way")
    assert said(library, scribe.id)[:4] == [*BOTH_TURNS[:2], "~Second question", "~Second answer"]
    assert "Second question" not in [message.text for message in library.messages(scribe.id)]
    assert library.session(scribe.id).tokens == scribe.spent


@pytest.mark.parametrize("client", clients_that("compact"))
def test_what_came_before_a_compaction_stays(library, scribe):
    scribe.compact("The gist")
    scribe.prompt("Go on")
    assert said(library, scribe.id) == [*BOTH_TURNS, "Go on"]
    (summary,) = library.transcript(scribe.id).messages([Kind.COMPACTION])
    assert "The gist" in summary.text and found(library, '"First answer"') == [scribe.id]


def image_block(client, data):
    url = f"data:image/png;base64,{data}"
    return {
        "codex": {"type": "input_image", "image_url": url},
        "gemini": {"inlineData": {"mimeType": "image/png", "data": data}},
        "opencode": {"type": "file", "mime": "image/png", "url": url},
        "pi": {"type": "image", "mimeType": "image/png", "data": data},
    }.get(client, {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}})


@every_client
def test_a_pasted_image_is_a_placeholder_until_it_is_asked_for(library, scribe, client):
    data = "iVBORw0KGgoA/zebrafish//" + base64.b64encode(random.Random(0).randbytes(3 << 20)).decode()

    def paste(stored):
        record, block = json.loads(stored), image_block(client, data)
        holder = record.get("message") or record.get("payload") or record
        if b"Second question" not in stored:
            return stored
        if client == "opencode":
            record = block
        elif "item" in holder:
            holder["item"]["content"].append({"type": "image", "image_url": block["image_url"]})
        elif isinstance(holder["content"], str):
            holder["content"] = [{"type": "text", "text": holder["content"]}, block]
        else:
            holder["content"].append(block)
        return json.dumps(record).encode()

    change_records(scribe, paste)
    prompt = said(library, scribe.id)[2]
    assert "[image" in prompt and len(prompt) < 100
    transcript = library.transcript(scribe.id)
    first, second = map(transcript.images, transcript.positions([Kind.PROMPT])[:2])
    assert first == [] and [(each.suffix, each.data) for each in second] == [(".png", base64.b64decode(data))]
    assert found(library, "zebrafish") == [] and library.doctor().index.bytes < 2 << 20


@every_client
def test_a_rewrite_of_the_same_size_and_time_is_read_again(library, scribe):
    assert found(library, "First") == [scribe.id]
    before = scribe.path.stat()
    replace_bytes(scribe, b"First", b"Prime")
    os.utime(scribe.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found(library, "First"), found(library, "Prime")) == ([], [scribe.id])


@every_line_client
def test_a_truncated_or_replaced_file_is_read_again(library, scribe):
    data = scribe.path.read_bytes()
    assert found(library, "Second") == [scribe.id]
    os.truncate(scribe.path, data.index(b"Second question"))
    assert said(library, scribe.id) == BOTH_TURNS[:2] and found(library, "Second") == []
    scribe.path.with_name("new").write_bytes(data.replace(b"First", b"Longer first"))
    scribe.path.with_name("new").replace(scribe.path)
    assert said(library, scribe.id)[0] == "Longer first question"


@every_client
def test_a_moved_session_keeps_its_tags(home, library, scribe, client):
    library.add_tags(scribe.id, ["urgent"])
    target = {
        "codex": home.path / ".codex/archived_sessions" / scribe.path.name,
        "opencode": scribe.path.with_name("opencode-beta.db"),
        "gemini": scribe.path.parents[2] / "other/chats" / scribe.path.name,
    }.get(client, scribe.path.parents[1] / "other" / scribe.path.name)
    os.renames(scribe.path, target)
    (session,) = library.sessions(all=True)
    assert (session.id, list(session.tags), session.path) == (scribe.id, ["urgent"], str(target))
    assert said(library, session) == BOTH_TURNS


@pytest.mark.parametrize("client", ["codex"])
def test_a_compressed_session_keeps_its_tags(library, scribe):
    import zstandard

    library.add_tags(scribe.id, ["urgent"])
    scribe.path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(scribe.path.read_bytes()))
    scribe.path.unlink()
    assert library.tags(scribe.id) == ["urgent"] and said(library, scribe.id) == BOTH_TURNS


@every_line_client
@pytest.mark.parametrize(
    "make",
    [lambda path: path.touch(), os.mkfifo, lambda path: path.symlink_to("gone"), lambda p: p.symlink_to(p)],
    ids=["empty", "pipe", "dangling link", "link to itself"],
)
def test_a_file_that_cannot_be_read_is_skipped_with_a_cause(home, library, scribe, client, make):
    other = home.add_session("Lost", client=client).path
    other.unlink()
    make(other)
    assert [session.id for session in library.sessions()] == [scribe.id]
    assert [problem.path for problem in problems(library)] == [str(other)]
    assert not library.status().sessions


@every_client
def test_a_file_that_vanishes_after_the_scan(home, library, scribe, client, monkeypatch):
    survivor = home.add_session("Still here", client="pi" if client != "pi" else "codex")
    scan = library.workspace.store_types[client].scan

    def scan_and_delete(store, problems):
        sources = scan(store, problems)
        scribe.path.unlink(missing_ok=True)
        return sources

    monkeypatch.setattr(library.workspace.store_types[client], "scan", scan_and_delete)
    assert [session.id for session in library.sessions()] == [survivor.id] and not problems(library)


@every_client
def test_a_linked_folder_is_followed_once_and_a_loop_ends(home, library, scribe):
    folder = scribe.path.parent
    folder.rename(home.path / "elsewhere")
    folder.symlink_to(home.path / "elsewhere")
    (folder / "loop").symlink_to(folder.parent)
    assert [session.id for session in library.sessions()] == [scribe.id]
    assert sum(store.second_copies for store in library.doctor().stores) == 0


@every_client
def test_the_project_comes_from_the_records(home, library, client):
    names = ("my-app", "my/app", "my.app", "my app ✨")
    projects = {home.add_session("Hi", client=client, project=n).id: str(home.project(n)) for n in names}
    assert {session.id: session.project for session in library.sessions()} == projects


@every_client
def test_order_and_dates_come_from_the_messages(home, library, client):
    older, newer = (home.add_session("Hi", client=client) for _ in range(2))
    os.utime(newer.path, (1e9, 1e9))
    os.utime(older.path, (2e9, 2e9))
    assert [(s.id, s.updated) for s in library.sessions()] == [(newer.id, newer.now), (older.id, older.now)]


@pytest.mark.parametrize("client", clients_that("subagent"))
def test_a_subagent_is_under_its_parent(library, scribe):
    child = scribe.subagent("Look around", "Find the kumquat", "In the bowl")
    child.reply("In the bowl")
    assert [session.id for session in library.sessions()] == [scribe.id]
    assert [(s.id, s.relation, s.user_prompts) for s in library.children(scribe.id)] == [
        (child.id, "subagent", 0)
    ]
    assert child.id in found(library, "kumquat")


@every_client
def test_every_kind_of_query_finds_its_text(home, library, client):
    scribe = home.scribe(client)
    scribe.prompt("Why do foo.bar() and a-b break C++ at src/app.py:12 AND http://x")
    scribe.shell("make", "compiling\n" * 5_000 + "linker gave quokka")
    scribe.reply("请把问候语改成中文 in refreshTokenCache, cafe\u0301 and the scheduler")
    home.add_session("Nothing of the kind", client=client)
    queries = "foo.bar()|a-b|C++|src/app.py:12|http://x|问候|Token|cafe|café|schedluer|quokka|break scheduler"
    assert [query for query in queries.split("|") if found(library, query) != [scribe.id]] == []


@every_client
def test_a_copy_of_a_whole_home_is_listed_and_counted_once(home, library, scribe):
    once = everything(library)
    shutil.copytree(home.path, synced := home.path.with_name("synced-home"))
    home.configure(f"homes = [{json.dumps(str(synced))}]")
    assert everything(library) == once
    assert sum(store.second_copies for store in library.doctor().stores) == 1
    scribe.prompt("Only here")
    assert said(library, scribe.id)[-1] == "Only here"
    scribe.path.unlink()
    assert library.session(scribe.id).path.startswith(str(synced)) and said(library, scribe.id) == BOTH_TURNS


@every_client
def test_markup_and_escape_sequences_stay_text(home, library, client):
    text = "[bold]a[/] [/x] <script>alert(1)</script> \x1b[2J\x1b]0;owned\x07 '; DROP TABLE sessions"
    scribe = home.add_session(text, text, client=client)
    scribe.shell(text, text)
    assert said(library, scribe.id) == [text, text] and found(library, "<script>alert(1)") == [scribe.id]
    exports = {format: library.export(scribe.id, format).text() for format in ("markdown", "json", "html")}
    assert not any("\x1b" in export or "[/x]" not in export.replace("\\", "") for export in exports.values())
    assert "<script>alert" not in exports["html"]


@every_client
def test_doctor_repeats_nothing_that_was_said(home, library, client):
    scribe = home.add_session("Classified question", "Classified answer", client=client)
    scribe.shell("cat Classified", "Classified output")
    scribe.title("Classified title")
    odd = iter([b'{"type": "Classified plan"}', b'{"Classified": tru', b'"Classified"'])
    change_records(scribe, lambda data: next(odd, data) if b"Classified" in data else data)
    diagnosis = library.doctor()
    assert problems(library) and "Classified" not in json.dumps(diagnosis.to_json())


@pytest.mark.parametrize(("client", "field"), [("claude-code", "version"), ("codex", "cli_version")])
def test_an_unknown_record_comes_with_the_version_that_wrote_it(library, scribe, field):
    insert_line(scribe, b'{"type": "hologram", "payload": {}}')
    version = re.search(rf'"{field}":"(.+?)"', scribe.path.read_text())[1]
    assert [u.version for store in library.doctor().stores for u in store.unknown_records] == [version]


@every_client
@pytest.mark.parametrize("prefix", ["", "\\\\?\\"])
def test_a_session_from_windows(home, library, client, prefix):
    scribe = scribe_for(client)(home.path, prefix + r"C:\Users\dev\My Shop", START, seed="windows")
    scribe.prompt("Fix it")
    scribe.edit("src/app.py", "a = 1\r\n", "a = 2\r\n")
    replace_bytes(scribe, b"Shop/src/app.py", rb"Shop\\src\\app.py")
    (session,) = library.sessions()
    assert (session.project, session.files_changed) == (r"C:\Users\dev\My Shop", ["src/app.py"])
    assert found(library, "file:src/app.py") == found(library, 'project:"My Shop"') == [scribe.id]
    assert [(file["added"], file["removed"]) for file in library.diff(session).to_json()["files"]] == [(1, 1)]


@pytest.mark.parametrize("client", ["claude-code"])
def test_a_reply_that_was_interrupted_is_still_a_reply(library, scribe):
    for text in ("Cats have long been", "No response requested."):
        scribe.record(
            "assistant", message={"model": "<synthetic>", "content": [{"type": "text", "text": text}]}
        )
    assert said(library, scribe.id) == [*BOTH_TURNS, "Cats have long been"]
    assert found(library, "cats") == [scribe.id] and library.session(scribe.id).models == [scribe.model]
