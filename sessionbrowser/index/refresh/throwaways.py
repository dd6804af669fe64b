"""Which sessions hold nothing to come back for: `/clear` and no more, or "hi"."""

import re

from sessionbrowser.base.text import fold
from sessionbrowser.model import Kind, Session
from sessionbrowser.repository.entries import Entries

# A list, as being short proves nothing: "什么是闭包" is a real question.
_SMALL_TALK = re.compile(
    r"""(\W|_)*
    (hi+|hey+|hel+o+|(hi|hey|hello)\ (there|world|claude|codex|gemini)|yo|hola|hallo|salut|bonjour|ciao|привет
    |你好|您好|在吗|测试|こんにちは|テスト|안녕|안녕하세요|test|testing|ping|warmup
    |say\ (hi|hello)|are\ you\ there|ok|okay|thanks|thank\ you|bye|exit|quit|clear|q|ls|asdf)
    (\W|_)*""",
    re.VERBOSE,
)


def is_throwaway(session: Session, entries: Entries) -> bool:
    """No tool ran, and nothing but small talk was typed, rewound turns included."""
    kinds = entries.kinds
    if session.relation == "subagent" or Kind.TOOL in kinds or Kind.TASK in kinds:
        return False
    if any(kind == Kind.SHELL and entries.names[entry] != "command" for entry, kind in enumerate(kinds)):
        return False  # A `!command`. What `/clear` or `/model` printed is worth nothing.
    prompts = [entry for entry, kind in enumerate(kinds) if kind == Kind.PROMPT]
    if len(entries.turn_starts) > session.user_prompts or (not prompts and Kind.REPLY in kinds):
        return False  # The model answered a command, or something that we cannot see.
    return all(_SMALL_TALK.fullmatch(fold(entries.openings.get(entry, ""))) for entry in prompts)
