"""The three ways in which OpenCode has stored sessions. Of two copies of one, the later generation wins."""

FILES, V1, V2 = 0, 1, 2


def release(version: str) -> tuple[int, int] | None:
    """The major and minor number of `1.19.5`. None for a channel's build, which is `0.0.0-name`."""
    major, minor, *_ = [*version.removeprefix("v").split(".")[:2], ""]
    if not (major.isdecimal() and minor.isdecimal()) or version.startswith("0.0.0"):
        return None
    return int(major[:6]), int(minor[:6])
