"""How far indexing has come."""

from textual.content import Content

from sessionbrowser.model.search import Progress

_WIDTH = 12


def progress_bar(progress: Progress) -> Content:
    share = min(1, progress.done / max(progress.total, 1))
    done = round(share * _WIDTH)
    bar = (("━" * done, "$accent"), ("┄" * (_WIDTH - done), "$border"))
    return Content.assemble(f"{progress.label} ", *bar, f" {share:.0%}")
