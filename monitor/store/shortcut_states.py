"""How far each search has got in earning a shortcut."""

from monitor.store.database import Database, Row

_BLANK: Row = dict.fromkeys(("kind", "check_id", "audited_at", "http_failed_at", "barred_until", "proof"))


class Shortcuts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, site: str, keyword: str) -> Row:
        row = self._db.row("SELECT * FROM shortcuts WHERE site = ? AND keyword = ?", site, keyword)
        return row or _BLANK | {"checks_left": 0, "misses": 0}

    def set(self, site: str, keyword: str, /, **values: object) -> None:
        self._db.upsert("shortcuts", site=site, keyword=keyword, **values)

    def in_use(self) -> dict[tuple[str, str], str]:
        """The kind of each that the next check would try."""
        sql = (
            "SELECT site, keyword, kind FROM shortcuts JOIN searches USING (site, keyword, check_id) WHERE kind NOTNULL"
        )
        return {(row["site"], row["keyword"]): row["kind"] for row in self._db.each(sql)}
