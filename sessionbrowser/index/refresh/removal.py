"""Sessions that have left the index, and making one leave it."""

from collections.abc import Collection

from sessionbrowser.index.db.database import SESSIONS, Database, set_meta
from sessionbrowser.index.db.holdings import holdings
from sessionbrowser.index.refresh.write import remove
from sessionbrowser.model import Session


def departed(database: Database) -> list[Session]:
    """Those that were listed once, with no more than what names them."""
    sql = """SELECT id, client, project, parent_id, relation FROM departed
        WHERE key NOT IN (SELECT key FROM sessions)"""
    return [
        Session(id, client, "", project, parent_id=parent_id, relation=relation)
        for id, client, project, parent_id, relation in database.rows(sql)
    ]


def drop(database: Database, keys: Collection[str]) -> None:
    """Take them out until the next refresh, and leave the files to be purged."""
    with database.lock(SESSIONS, lambda: None):
        held = holdings(database, keys)
        with database.transaction() as connection:
            for _, store, source in held:
                remove(connection, store, source.key)
            connection.execute("DELETE FROM glances")
            set_meta(connection, "stale_text", 1)
