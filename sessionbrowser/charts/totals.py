"""The headline figures, and the notes that say what they leave out."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import one_line, plural, short_count
from sessionbrowser.charts.chart import Palette, fit
from sessionbrowser.charts.figures import LEFT_OUT, TOKEN_LABELS, cost_text, percent, tokens_text
from sessionbrowser.model.totals.stats import Group, Stats

_GAP, _WIDEST_GAP = 2, 6


class Figures:
    """Values under their labels, in bands that share their columns. A wide page has them in one band."""

    def __init__(self, bands: Sequence[Sequence[tuple[str, str]]], palette: Palette) -> None:
        self.bands, self.palette = bands, palette

    def draw(self, width: int) -> list[Text]:
        styles = [self.palette.strong, *[""] * len(self.bands)]
        bands = [
            [(*figure, style) for figure in band] for band, style in zip(self.bands, styles, strict=False)
        ]
        everything = [figure for band in bands for figure in band]
        layouts = [[everything], bands]
        layouts += [[everything[at : at + n] for at in range(0, len(everything), n)] for n in (4, 3, 2, 1)]
        for layout in layouts:
            widths = [
                max(cell_len(text) for band in layout if index < len(band) for text in band[index][:2])
                for index in range(max(map(len, layout)))
            ]
            gap = min((width - sum(widths)) // max(len(widths) - 1, 1), _WIDEST_GAP)
            if gap >= _GAP:
                break
        lines = []
        for band in layout:
            labels, values = Text(), Text()
            for (label, value, style), cells in zip(band, widths, strict=False):
                labels.append(fit(Text(label, self.palette.muted), cells + gap))
                values.append(fit(Text(value, style), cells + gap))
            labels.rstrip()
            values.rstrip()
            lines += [labels, values]
        return lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self.draw(options.max_width)


def token_figures(group: Group) -> list[tuple[str, str]]:
    kinds = [(label, short_count(getattr(group.tokens, kind, None))) for kind, label in TOKEN_LABELS.items()]
    return [*kinds, ("Cache hit rate", percent(group.cache_hit_rate))]


def totals(stats: Stats, palette: Palette, *, brief: bool = False) -> Figures:
    total = stats.total
    calls, failed = sum(tool.calls for tool in stats.tools), sum(tool.failed for tool in stats.tools)
    headline = [
        ("Cost", cost_text(total)),
        ("Tokens", tokens_text(total)),
        ("Sessions", f"{len(total.sessions):,}"),
        ("Requests", f"{total.requests:,}" if total.tokens else "–"),
        ("Tool calls", f"{calls:,}"),
        ("Failed calls", f"{failed:,} ({percent(failed / calls)})" if failed else "0"),
    ]
    return Figures([headline] if brief else [headline, token_figures(total)], palette)


def caveats(group: Group, palette: Palette) -> Text:
    """What to know about the figures of `group`. Empty if they are exact and whole."""
    notes = []
    if group.unpriced_models:
        names = ", ".join(one_line(model, 60) or "(no model)" for model in group.unpriced_models)
        sign = "" if group.cost_usd is None else f"{LEFT_OUT} "
        notes.append(Text(f"{sign}no price for {names}", palette.warning))
    if group.cost_estimated:
        notes.append(Text("~ estimated from tokens", palette.muted))
    if silent := sum(not session.has_usage for session in group.sessions):
        notes.append(Text(f"{plural(silent, 'session')} without usage", palette.muted))
    return Text(" · ", palette.muted).join(notes)


def range_text(since: float | None, until: float | None) -> str:
    """`2026-01-01 to 2026-01-31`, with a time only where an end is not that of a day."""
    start, end = (
        to_the_minute(moment).removesuffix(whole_day)
        for moment, whole_day in ((since, " 00:00"), (until, " 23:59"))
    )
    if start and end:
        return start if start == end else f"{start} to {end}"
    return f"since {start}" if start else f"until {end}" if end else "all time"
