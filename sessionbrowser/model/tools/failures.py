"""What a failed call says went wrong."""

import re

# The lines that may say what went wrong, best first.
_CAUSES = tuple(
    re.compile(pattern)
    for pattern in (
        r"^(?:FAILED|FAIL:?|--- FAIL:|ERROR:?) +\S",
        r"^(?:E +)?[\w.]*(?:Error|Exception)\b.*: \S",
        r"(?i)\b(?:error(?: ?\w*\d+|\[[\w-]+\])?|fatal|panic): \S",
        r"(?i)\b(?:not found|no such|no module|cannot|could not|denied|refused|timed out|undefined)\b",
        r"(?i)\b(?:fail\w*|error)\b|错误|失败|\bfall[oó]\b",
    )
)
_FRAMING = re.compile(
    r"(?i)(?:(?:command|process) exited with code|exit code:?|wall time:?|chunk id:|output:"
    r"|script (?:failed|error:)$)"
)


def error_line(output: str) -> str:
    """The one line of an output that best says what went wrong."""
    bare = re.sub(r"</?tool_use_error>|^Script failed\b", "", output[-200_000:])
    lines = [line[:400].strip(" =\t\r") for line in bare.split("\n")]
    lines = [line for line in lines[:200] + lines[200:][-400:] if line and not _FRAMING.match(line)]
    best = next((line for pattern in _CAUSES for line in lines if pattern.search(line)), None)
    return best or "".join(lines[-1:])
