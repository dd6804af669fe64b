"""Reading Claude Code's and agent-cli's stores without the index."""

from sessionbrowser.model import Kind, Tokens
from sessionbrowser.repository.clients.claude_code.store import ClaudeCodeStore
from sessionbrowser.repository.transcript import read_transcripts


def store_of(home, store_type=ClaudeCodeStore):
    return store_type(home.path / store_type.home_folder, home.environment())


def transcripts(home, store_type=ClaudeCodeStore):
    store = store_of(home, store_type)
    return [transcript for source in store.scan([]) for transcript in read_transcripts(store, source)]


def transcript(home, id_start, store_type=ClaudeCodeStore):
    [found] = [each for each in transcripts(home, store_type) if each.session.id.startswith(id_start)]
    return found


def reader_of(transcript):
    reader = transcript.store.reader(transcript.source)
    reader.read(transcript.store, transcript.source)
    return reader


def requests(transcript):
    [outline] = [each for each in reader_of(transcript).outlines if each.id == transcript.session.id]
    return outline.requests


def own_tokens(transcript):
    return sum((Tokens(*each[2:7]) for each in requests(transcript).values() if not each.inherited), Tokens())


def texts(transcript, *kinds):
    return [message.text for message in transcript.messages(kinds or (Kind.PROMPT, Kind.REPLY))]


def tools(transcript):
    return [message.tool for message in transcript.messages([Kind.TOOL, Kind.SHELL])]
