"""What `doctor` found."""

import sys
from sqlite3 import sqlite_version

from rich.table import Table

from sessionbrowser.base.text import one_line, plural, short_size
from sessionbrowser.cli.output import console
from sessionbrowser.library import Library
from sessionbrowser.model.diagnosis import Diagnosis
from sessionbrowser.version import VERSION


def versions() -> dict[str, str]:
    return {
        "version": VERSION,
        "python": sys.version.split()[0],
        "sqlite": sqlite_version,
        "platform": sys.platform,
    }


def print_diagnosis(library: Library, diagnosis: Diagnosis) -> None:
    out = console()

    def short(path: str) -> str:
        return one_line(library.environment.tilde(path))

    out.print(
        "sessionbrowser {version} · Python {python} · SQLite {sqlite} · {platform}\n".format(**versions())
    )
    table = Table("Client", "Root", box=None, pad_edge=False)
    table.columns[1].overflow = "fold"
    for heading in ("Sessions", "Skipped"):
        table.add_column(heading, justify="right")
    # With no client here, where we looked is what a person needs to know.
    is_any_here = not all(store.absent or store.kept for store in diagnosis.stores)
    for store in diagnosis.stores:
        if store.absent and is_any_here:
            continue
        if store.kept and not (store.sessions or store.problems):  # Its clients still have every original.
            continue
        counts = (f"{store.sessions:,}", f"{len(store.problems):,}") if store.exists else ("not there", "")
        name = f"{store.client} (kept)" if store.kept else store.client
        table.add_row(name, short(store.root), *counts, style=None if store.exists else "dim")
    out.print(table)
    for store in diagnosis.stores:
        lines = [f"{short(p.path)}{f':{p.line}' if p.line else ''}: {p.cause}" for p in store.problems]
        lines += [
            f"unknown record type {odd.type}: {odd.count:,}, written by version {odd.version or '?'}"
            for odd in store.unknown_records
        ]
        if store.second_copies:
            lines.append(f"{plural(store.second_copies, 'session')} listed from another copy")
        if lines:
            out.print(f"\n{store.client} in {short(store.root)}", style="bold", soft_wrap=True)
            out.print("\n".join(f"  {one_line(line)}" for line in lines), soft_wrap=True)
    if any(store.kept for store in diagnosis.stores):
        out.print(f"\n{library.keep_status().summary()}", soft_wrap=True)
    if diagnosis.exclusions:
        out.print("\nHidden by exclude_projects", style="bold")
    for each in diagnosis.exclusions:
        line = f"  {one_line(each.rule)}: {plural(each.sessions, 'session')}"
        out.print(line, style=None if each.sessions else "yellow", soft_wrap=True)
    for problem in (*diagnosis.plugin_problems, *diagnosis.settings_problems):
        out.print(f"\n{one_line(problem)}", style="yellow")
    here = {store.client for store in diagnosis.stores if not store.absent}
    if is_any_here and (absent := [name for name in library.clients if name not in here]):
        out.print(f"\nNot found: {', '.join(absent)} (see doctor --json)", style="dim")
    report = diagnosis.index
    out.print(f"\nIndex: healthy, {short_size(report.bytes)} in {short(report.path)}", soft_wrap=True)
    if report.rebuilt:
        out.print("  It was damaged, and has been built anew.", style="yellow")
    if report.sessions_waiting:
        waiting = plural(report.sessions_waiting, "session")
        out.print(
            f"  The tool text of {waiting} will be indexed by the next search, or by `sessionbrowser index`."
        )
    if report.temporary_because:
        why = one_line(report.temporary_because)
        out.print(
            f"  It is temporary, and so built anew by every command. Cannot write to {why}.", style="yellow"
        )
