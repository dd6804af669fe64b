"""Failures that a person can act on. Front ends show their message as it is, on one line."""

import sys

_LONGEST_WINDOWS_PATH = 248  # Of a folder.


class SessionBrowserError(Exception):
    """Its message names the cause and, where there is one, what to do next."""


class UsageError(SessionBrowserError):
    """An argument makes no sense, whatever the stores hold."""


class NotFoundError(SessionBrowserError):
    """No session, or more than one, answers to an id."""


class ConfigError(SessionBrowserError):
    """A setting is wrong. The message names the file and the field."""


class StoreError(SessionBrowserError):
    """A client's file or database cannot be read, or a new session cannot be written."""


class BadFileError(StoreError):
    """A file is damaged or past a limit, so there is no use in trying again until it changes."""


class UserDataError(SessionBrowserError):
    """What a person made (tags, links, kept copies) cannot be read or saved. It is left as it was."""


def cause(error: BaseException) -> str:
    """What went wrong in a few words, without Python's `[Errno 13]` framing."""
    if isinstance(error, OSError) and error.strerror:
        if sys.platform == "win32" and len(str(error.filename)) >= _LONGEST_WINDOWS_PATH:
            return f"{error.strerror} (the path may be too long: switch on LongPathsEnabled in Windows)"
        return error.strerror
    return str(error) or type(error).__name__
