"""What items' own pages said. `site` is the name of the wrapper that reads them."""

import json
from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime

from monitor.clock import stamp
from monitor.extract.records import Record
from monitor.store.database import Database, as_json


class Items:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, site: str, links: Collection[str]) -> dict[str, tuple[str, Record | None]]:
        """When each was last tried, and its record, unless a person has changed or undone the wrapper since.

        A time that is yet to come is from a clock that ran ahead, and counts as long ago.
        """
        sql = """SELECT link, iif(tried_at > ?3, '', tried_at) AS tried_at, CASE WHEN version_id >= (
                     SELECT coalesce(max(id), 0) FROM versions WHERE site = ?1 AND cause != 'repaired'
                 ) THEN record END AS record FROM items WHERE site = ?1 AND link IN (SELECT value FROM json_each(?2))"""
        rows = self._db.each(sql, site, as_json(list(links)), stamp())
        return {row["link"]: (row["tried_at"], row["record"] and Record(**json.loads(row["record"]))) for row in rows}

    def newest(self, site: str) -> list[Record]:
        sql = "SELECT record FROM items WHERE site = ? AND record IS NOT NULL ORDER BY tried_at DESC LIMIT 5"
        return [Record(**json.loads(row["record"])) for row in self._db.each(sql, site)]

    def store(self, site: str, link: str, version_id: int, record: Record | None) -> None:
        row = (site, link, stamp(), version_id, record and as_json(asdict(record)))
        self._db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?)", *row)

    def drop(self, before: datetime) -> None:
        if self._db.row("SELECT 1 FROM items WHERE tried_at < ?", stamp(before)):
            self._db.execute("DELETE FROM items WHERE tried_at < ?", stamp(before))
