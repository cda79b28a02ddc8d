"""How far each search has got in earning a shortcut."""

from monitor.store.database import Database
from monitor.store.rows import ShortcutState


class Shortcuts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, site: str, keyword: str) -> ShortcutState:
        sql = "SELECT * FROM shortcuts WHERE site = ? AND keyword = ?"
        return self._db.first(ShortcutState, sql, site, keyword) or ShortcutState()

    def set(self, site: str, keyword: str, /, **values: object) -> None:
        """Only the given columns are written, since a proof is long."""
        self._db.upsert("shortcuts", site=site, keyword=keyword, **values)

    def data_proofs(self, site: str) -> list[str]:
        sql = "SELECT proof FROM shortcuts WHERE site = ? AND kind = 'data' ORDER BY audited_at DESC LIMIT 100"
        return [row["proof"] for row in self._db.each(sql, site)]

    def samples(self, site: str, keyword: str) -> str | None:
        row = self._db.row("SELECT samples FROM shortcut_samples WHERE site = ? AND keyword = ?", site, keyword)
        return row["samples"] if row else None

    def keep_samples(self, site: str, keyword: str, samples: str | None) -> None:
        self._db.upsert("shortcut_samples", site=site, keyword=keyword, samples=samples)

    def in_use(self) -> dict[tuple[str, str], str]:
        """The kind of each that the next check would try."""
        sql = (
            "SELECT site, keyword, kind FROM shortcuts JOIN searches USING (site, keyword, check_id) WHERE kind NOTNULL"
        )
        return {(row["site"], row["keyword"]): row["kind"] for row in self._db.each(sql)}
