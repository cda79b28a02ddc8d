"""Which items meet which conditions, and at what number each was last announced."""

from collections.abc import Collection

from monitor.store.database import Database, as_json
from monitor.store.rows import Check


class Matches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, site: str, condition: str) -> dict[int, float | None]:
        """By item."""
        rows = self._db.each("SELECT item_id, number FROM matches WHERE site = ? AND condition = ?", site, condition)
        return {row["item_id"]: row["number"] for row in rows}

    def add(self, check: Check, condition: str, item: int, number: float | None) -> None:
        self._db.upsert(
            "matches", site=check.site, condition=condition, item_id=item, number=number, version_id=check.version_id
        )

    def remove(self, site: str, condition: str, item: int) -> None:
        self._db.execute("DELETE FROM matches WHERE site = ? AND condition = ? AND item_id = ?", site, condition, item)

    def keep_only(self, site: str, conditions: Collection[str]) -> None:
        sql = "DELETE FROM matches WHERE site = ? AND condition NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, site, as_json(list(conditions)))
