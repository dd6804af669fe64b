"""What the index knows of each store, for `doctor`."""

from collections import Counter

from sessionbrowser.index.db.blobs import Unreadable, unpack
from sessionbrowser.index.db.database import SESSIONS, Database
from sessionbrowser.index.index import Index
from sessionbrowser.index.refresh.backlog import backlog
from sessionbrowser.model.diagnosis import Diagnosis, IndexReport, StoreReport, UnknownRecords


def diagnose(index: Index, database: Database) -> Diagnosis:
    """A damaged index raises, and so is rebuilt before it is reported on."""
    for name in (SESSIONS, *database.shards):
        if database.rows("PRAGMA quick_check(1)", name=name) != [("ok",)]:
            raise Unreadable(f"{name}.db is damaged")
        with database.transaction(name) as connection:  # Before SQLite 3.44 the check leaves this out.
            connection.execute("INSERT INTO text (text) VALUES ('integrity-check')")
    stores = [_report(index, database, name) for name in index.named_stores()]
    size, waiting = database.size(), len(backlog(database))
    report = IndexReport(str(database.folder), size, waiting, index.fallback_cause, index.was_damaged)
    return Diagnosis(stores, report)


def _report(index: Index, database: Database, name: str) -> StoreReport:
    store = index.named_stores()[name]
    problems, unknown = list(index.scan_problems.get(name, ())), Counter[tuple[str, str]]()
    sql = "SELECT remarks FROM reads JOIN sources ON number = source WHERE store = ? AND remarks NOTNULL"
    for (remarks,) in database.rows(f"{sql} ORDER BY key", name):
        skipped, types = unpack(remarks)
        problems += skipped
        unknown.update(types)
    sql = """SELECT count(sessions.number), count(*) - count(sessions.number) FROM outlines
        JOIN sources ON sources.number = source LEFT JOIN sessions ON sessions.number = outlines.number
        WHERE store = ?"""
    shown, copies = database.rows(sql, name)[0]
    is_usual = store.root in store.default_roots(store.environment)
    return StoreReport(
        client=store.client,
        root=str(store.root),
        exists=store.root.exists(),
        sessions=shown,
        second_copies=copies,
        problems=problems,
        unknown_records=[UnknownRecords(*key, count) for key, count in sorted(unknown.items())],
        absent=is_usual and not (shown or problems or store.is_installed()),
        kept=store not in index.inputs.stores,
    )
