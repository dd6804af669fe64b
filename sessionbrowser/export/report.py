"""A report as Markdown, HTML or JSON. Each format is made from the same redacted data."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from itertools import cycle
from typing import Any

from markdown_it import MarkdownIt

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.redaction import MARK
from sessionbrowser.base.text import plural, short_count
from sessionbrowser.export.html_format import page_head
from sessionbrowser.model import Client
from sessionbrowser.model.export import Export, ExportOptions
from sessionbrowser.model.markdown import code_span, inline
from sessionbrowser.model.session import folder_name
from sessionbrowser.model.totals.report import PAUSE_MINUTES
from sessionbrowser.model.usage import cost_in_words

Json = dict[str, Any]
_MOST_LISTED = 25
_OWN_MARKUP = ("heading", "list", "table", "emphasis", "backticks", "escape", "entity")


class ReportDocument(Export):
    def __init__(self, report: Json, format: str, clients: Mapping[str, Client]) -> None:
        self.options, self._report, self._clients = ExportOptions(format), report, clients

    @property
    def redacted(self) -> int:
        return self.text().count(MARK)

    def __iter__(self) -> Iterator[str]:
        if self.options.format == "json":
            yield encode_json(self._report, indent=True).decode() + "\n"
            return
        title = f"Work report: {_period(self._report)}"
        markdown = "\n\n".join(filter(None, self._blocks(title))) + "\n"
        if self.options.format == "markdown":
            yield markdown
            return
        body = MarkdownIt("zero").enable(_OWN_MARKUP).render(markdown)
        yield page_head(title)
        yield f'<div class="report">\n{body}</div>\n</main>\n</body>\n</html>\n'

    def _blocks(self, title: str) -> Iterator[str]:
        report, projects = self._report, self._report["projects"]
        yield f"# {title}"
        if not projects:
            yield "No session was active in this period."
            return
        yield _figures(report)
        if len(projects) > 1:
            rows = (
                f"| {_name(p)} | {p['sessions']} | {_hours(p['active_s'])} | {_cost(p)} |" for p in projects
            )
            yield "\n".join(["| Project | Sessions | Active | Cost |", "| --- | --: | --: | --: |", *rows])
        for project in projects:
            yield f"## {_name(project)}"
            yield " · ".join(filter(None, (code_span(project["project"] or ""), _figures(project))))
            for branch in project["branches"]:
                yield from self._branch(branch, is_alone=len(project["branches"]) == 1)
        yield _small_print(report)

    def _branch(self, branch: Json, is_alone: bool) -> Iterator[str]:
        if branch["branch"] or not is_alone:
            yield f"### {inline(branch['branch'] or 'No branch recorded')}"
        yield "" if is_alone else _figures(branch)
        yield "\n".join(map(self._work, branch["work"]))
        for heading, name in (("Outcomes", "outcomes"), ("Still open", "open")):
            if items := branch[name]:
                earlier = [f"- {len(items) - _MOST_LISTED:,} earlier ones"] * (len(items) > _MOST_LISTED)
                yield "\n".join([f"**{heading}**\n", *earlier, *map(_item, items[-_MOST_LISTED:])])

    def _work(self, work: Json) -> str:
        files = work["files_changed"]
        facts = [self._clients[work["client"]].label, _hours(work["active_s"])]
        facts += [f"{plural(len(files), 'file')} changed"] * bool(files)
        line = f"- **{_prose(work['title'])}** ({', '.join(facts)})"
        if work["topics"]:
            return "\n".join([line, *(f"  - {_prose(topic)}" for topic in work["topics"])])
        return f"{line}: {_prose(work['summary'])}" if work["summary"] else line


def _prose(text: str) -> str:
    """Escaped, but what was written as code stays code."""
    parts = re.split(r"( ?)`([^`]+)`( ?)", text)
    forms: list[Callable[[str], str]] = [inline, str, code_span, str]
    return "".join(form(part) for form, part in zip(cycle(forms), parts))


def _item(item: Json) -> str:
    return f"- {_prose(item['text'])}" + f" ({inline(item['detail'])})" * bool(item["detail"])


def _name(project: Json) -> str:
    return inline(folder_name(project["project"]) or "No project")


def _figures(group: Json) -> str:
    counts = [count for count in group["tokens"].values() if count is not None]
    spent = [f"{short_count(sum(counts))} tokens", _cost(group)] * bool(counts)
    return " · ".join([plural(group["sessions"], "session"), f"{_hours(group['active_s'])} active", *spent])


def _cost(group: Json) -> str:
    cost = cost_in_words(group["cost_usd"], group["cost_estimated"], group["unpriced_models"])
    return cost.replace("~", "≈")  # Two tildes may strike out.


def _hours(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min" if minutes else "under 1 min"


def _period(report: Json) -> str:
    first, last = (report[end] and datetime.fromisoformat(report[end]).date() for end in ("from", "to"))
    if first and last:
        return _day(first) if first == last else f"{_day(first)} to {_day(last)}"
    return f"since {_day(first)}" if first else f"up to {_day(last)}" if last else "all time"


def _day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def _small_print(report: Json) -> str:
    notes = [
        f"Active time leaves out pauses of over {PAUSE_MINUTES} minutes, and counts parallel sessions once."
    ]
    notes += ["≈ marks a cost that is estimated at API prices."] * report["cost_estimated"]
    if models := report["unpriced_models"]:
        notes.append(f"No price is known for {inline(', '.join(models))}.")
    return f"*{' '.join(notes)}*"
