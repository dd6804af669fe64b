"""Vibe 3: `CURRENT` names a snapshot, whose history lies in chunks. A journal holds what came since."""

from dataclasses import replace
from pathlib import Path

from sessionbrowser.base.encoding import dump
from sessionbrowser.model import Kind, Message, Request, ToolCall
from sessionbrowser.repository.clients.vibe.chat_log import described, model_name, note_effects
from sessionbrowser.repository.fields import Json, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.chat import decode_parts, text_of
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_FORMAT = "mistral.vibe.unified-session-store/v1"


def parse(path: Path, log: ReadLog) -> ParsedSession:
    folder, current = path.parent, as_object(log.document(str(path)))
    if current.get("store_format") != _FORMAT:
        log.unknown(current.get("store_format"))
    generation = folder / "generations" / _name(current.get("generation"))
    state, entries = _history(folder, generation, log)
    runtime = log.side_document(str(generation / "runtime-state.json"))
    meta, facts = log.side_document(str(folder / "meta.json")), as_object(state.get("session"))

    session = described(meta, folder.name)
    session.title = session.title or as_text(facts.get("title"))
    session.created = session.created or as_time(facts.get("createdAt"))
    session.project = session.project or as_text(as_object(runtime.get("session_metadata")).get("cwd"))
    identity = as_object(runtime.get("identity"))
    if identity.get("kind") in ("fork", "subagent"):
        session.parent_id, session.relation = as_text(identity.get("parent_session_id")), identity["kind"]
    else:  # Resuming a session of Vibe 2 copies its text into a new one.
        original = as_object(as_object(runtime.get("import_provenance")).get("source"))
        session.parent_id, session.relation = as_text(original.get("session_id")), "continuation"
    for entry in entries:
        with log.record():
            messages = _decode(entry, Kind.TASK if session.relation == "subagent" else Kind.PROMPT, log)
            stamp(messages, as_text(entry.get("id")), as_time(entry.get("createdAt")))
            session.messages += messages

    if usage := as_object(facts.get("tokenUsage")):
        if session.relation == "subagent":  # It has no `meta.json`, and uses its parent's model.
            meta = log.side_document(str(folder.parent / _name(session.parent_id) / "meta.json"))
        cached = as_count(usage.get("cachedInputTokens"))
        session.requests[f"vibe:{session.id}"] = Request(
            session.created or 0.0,
            model_name(meta),
            input=max(0, as_count(usage.get("inputTokens")) - cached),
            output=as_count(usage.get("outputTokens")),
            cache_read=cached,
        )
    session.records_usage = bool(usage)
    return session


def _name(value: object) -> str:
    """A file's name that was read from a file, and so may not lead out of its folder."""
    return Path(as_text(value)).name


def _history(folder: Path, generation: Path, log: ReadLog) -> tuple[Json, list[Json]]:
    """The session's state and its entries, with the journal played over the snapshot."""
    manifest = as_object(log.document(str(generation / "manifest.json")))
    state = as_object(as_object(log.document(str(generation / "projection-state.json"))).get("snapshot"))
    entries = _by_id(as_object(state.get("history")).get("entries"))
    chunks = as_object(manifest.get("projection_state")).get("chunks")
    for chunk in chunks if type(chunks) is list else ():
        entries |= _by_id(log.document(str(folder / "chunks" / f"{_name(chunk)}.json")))
    journal = str(folder / "journal" / _name(as_object(manifest.get("recovery_journal_segment")).get("path")))
    for record in log.records(journal) if journal.endswith(".jsonl") and look_at(journal) else ():
        payload = as_object(record.get("payload"))
        if record.get("type") == "projection_advanced":
            state = as_object(payload.get("snapshot"))
            entries = _by_id(as_object(state.get("history")).get("entries"))
        for change in as_objects(payload.get("delta")):
            match change.get("op"):
                case "append_entry" | "replace_entry":
                    entries |= _by_id([change.get("entry")])
                case "remove_entry":
                    entries.pop(as_text(change.get("id")), None)
                case "set_history_entries":
                    entries = _by_id(change.get("entries"))
                case "set_envelope":
                    state = as_object(change.get("state"))
    return state, list(entries.values())


def _by_id(entries: object) -> dict[str, Json]:
    return {as_text(entry.get("id")): entry for entry in as_objects(entries)}


def _decode(entry: Json, asker: Kind, log: ReadLog) -> list[Message]:
    match entry.get("type"):
        case "message" if entry.get("role") == "assistant":
            return decode_parts(entry.get("content"))
        case "message":
            is_own = entry.get("source") != "harness" or as_text(entry.get("id")).startswith("imported-")
            is_typed = is_own and entry.get("role") == "user"
            return decode_parts(text_of(entry.get("content")), asker if is_typed else Kind.NOTICE)
        case "reasoning":
            return decode_parts(as_text(entry.get("text")), Kind.THINKING)
        case "effect":
            # What the person ran with `!` belongs to no turn.
            is_typed = as_object(entry.get("detail")).get("kind") == "shell" and not entry.get("turnId")
            return [Message(Kind.SHELL if is_typed else Kind.TOOL, tool=_call(entry))]
        case "checkpoint" | "notice":
            kind = Kind.ERROR if entry.get("level") == "error" else Kind.NOTICE
            kind = Kind.COMPACTION if entry.get("kind") == "compaction" else kind
            return [Message(kind, as_text(entry.get("message")))]
        case other if other != "callback":
            log.unknown(other)
    return []


def _call(entry: Json) -> ToolCall:
    detail, state = as_object(entry.get("detail")), as_object(entry.get("state"))
    name = as_text(detail.get("toolName")).removeprefix("file_system.").removeprefix("vibe.")
    call = ToolCall(as_text(entry.get("id")), name, detail.get("input"))
    call.child_id = as_text(detail.get("childSessionId")) or None
    note_effects(call)
    if state.get("status") not in ("completed", "failed", "cancelled", "skipped"):
        return call
    output = as_object(state.get("output"))
    fields = as_object(output.get("structured_content"))
    call.failed = state["status"] != "completed" or bool(fields.get("returncode") or fields.get("timed_out"))
    said = state.get("outputText") or as_object(state.get("error")).get("message")
    call.output = as_text(said) or _text(fields)
    notes = as_object(as_object(output.get("_meta")).get("mistralai.vibe.sdk.search_replace"))
    if before := as_text(notes.get("previous_content")):
        call.edits = tuple(replace(edit, before=before) for edit in call.edits)
    elif fields.get("file_existed") is False:
        call.edits = tuple(replace(edit, action="create") for edit in call.edits)
    return call


def _text(fields: Json) -> str:
    if "stdout" in fields:
        ending = f"Exit code {fields['returncode']}" if fields.get("returncode") else ""
        return as_text(fields.get("stdout")) + as_text(fields.get("stderr")) + ending
    return as_text(fields.get("content")) or (dump(fields).decode() if fields else "")
