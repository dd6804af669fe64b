"""A one-line progress bar on standard error."""

import sys

from sessionbrowser.model.search import Progress

_CELLS = 24


def show_progress(progress: Progress) -> None:
    """It erases itself at the end."""
    line = ""
    if progress.done < progress.total:
        share = progress.done / progress.total
        filled = int(share * _CELLS)
        line = f"{progress.label} {'━' * filled:·<{_CELLS}} {share:4.0%}"
    sys.stderr.write(f"\r{line:60}\r")
    sys.stderr.flush()
