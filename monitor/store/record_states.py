"""Records and their changes. A row of `records` is one state of a record, so a check with no news adds none."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from pydantic_core import from_json

from monitor.changes.diff import Change, Diff, Known
from monitor.changes.identity import Identity
from monitor.clock import stamp
from monitor.extract.records import Record
from monitor.store.database import Database, Row, as_json

_OPEN = "ended_check_id IS NULL AND withdrawn_at IS NULL"


def record_of(row: Row) -> Record:
    values, raw, notes = (from_json(row[column] or "{}") for column in ("data", "raw", "notes"))
    return Record(values, values | raw, notes)


def _known(rows: Iterable[Row]) -> list[Known]:
    return [Known(row["id"], record_of(row), row["misses"], bool(row["in_view"])) for row in rows]


class Records:
    def __init__(self, db: Database) -> None:
        self._db = db

    def in_view(self, site: str, keyword: str) -> list[Known]:
        sql = f"SELECT * FROM records WHERE site = ? AND keyword = ? AND in_view = 1 AND {_OPEN} ORDER BY id"
        return _known(self._db.each(sql, site, keyword))

    def names_in_view(self, site: str, keyword: str) -> frozenset[str]:
        sql = f"SELECT name FROM records WHERE site = ? AND keyword = ? AND in_view = 1 AND {_OPEN} AND NOT misses"
        return frozenset(row["name"] for row in self._db.each(sql, site, keyword))

    def has_misses(self, site: str, keyword: str) -> bool:
        sql = f"SELECT 1 FROM records WHERE site = ? AND keyword = ? AND in_view = 1 AND {_OPEN} AND misses"
        return self._db.row(sql, site, keyword) is not None

    def has_out_of_view(self, site: str, keyword: str) -> bool:
        sql = f"SELECT 1 FROM records WHERE site = ? AND keyword = ? AND in_view = 0 AND {_OPEN}"
        return self._db.row(sql, site, keyword) is not None

    def out_of_view(self, site: str, keyword: str, names: Collection[str]) -> list[Known]:
        """Those of these names that were pushed past the last page."""
        sql = f"""SELECT * FROM records INDEXED BY records_by_name WHERE site = ? AND {_OPEN}
                  AND name IN (SELECT value FROM json_each(?)) AND keyword = ? AND in_view = 0"""
        return _known(self._db.each(sql, site, as_json(list(names)), keyword))

    def namesakes(self, site: str, keywords: Collection[str], name: str, newer_than: int) -> list[Record]:
        """The records of this name that these searches have now."""
        sql = f"SELECT * FROM records INDEXED BY records_by_name WHERE site = ? AND name = ? AND id > ? AND {_OPEN}"
        return [record_of(row) for row in self._db.each(sql, site, name, newer_than) if row["keyword"] in keywords]

    def store(self, check: Row, diff: Diff, identity: Identity, repeats: Sequence[Change]) -> None:
        db, search = self._db, {"site": check["site"], "keyword": check["keyword"], "check_id": check["id"]}
        ids = {id(was.record): was.id for was in diff.ended}
        for was, record in diff.stored:
            raw = {name: text for name, text in record.raw.items() if text != record.values[name]}
            ids[id(record)] = db.insert(
                "records",
                **search,
                name=identity.of(record),
                data=as_json(record.values),
                raw=as_json(raw) if raw else None,
                notes=as_json(record.notes) if record.notes else None,
                version_id=check["version_id"],
                replaces=was.id if was else None,
            )
        for was in [*diff.ended, *(was for was, _ in diff.stored if was)]:
            db.update("records", was.id, ended_check_id=check["id"])
        for was in diff.updated:
            db.update("records", was.id, misses=was.misses, in_view=was.in_view)
        repeated = set(map(id, repeats))
        for change in diff.changes:
            fields = as_json(change.as_json()["fields"]) if change.fields else None
            row = {"kind": change.kind, "record_id": ids[id(change.record)], "fields": fields}
            db.insert("changes", **search, **row, repeated=id(change) in repeated)

    def withdraw(self, site: str, version_ids: Sequence[int]) -> int:
        """Mark what these versions published, and bring back what they ended. Returns how many records were marked."""
        versions = "(SELECT value FROM json_each(?))"
        checks = f"(SELECT id FROM checks WHERE site = ? AND version_id IN {versions})"
        db, ids = self._db, as_json(list(version_ids))
        db.execute(
            f"UPDATE changes SET withdrawn_at = ? WHERE withdrawn_at IS NULL AND check_id IN {checks}",
            stamp(),
            site,
            ids,
        )
        db.execute(f"UPDATE records SET ended_check_id = NULL, misses = 0 WHERE ended_check_id IN {checks}", site, ids)
        db.execute(f"DELETE FROM outbox WHERE version_id IN {versions}", ids)
        self.start_baseline(site)
        return db.execute(
            f"UPDATE records SET withdrawn_at = ? WHERE withdrawn_at IS NULL AND version_id IN {versions}", stamp(), ids
        )

    def start_baseline(self, site: str) -> None:
        """The next check of each search is compared with nothing."""
        self._db.execute("UPDATE searches SET scope = NULL WHERE site = ?", site)

    def current(self, site: str, since: str = "", until: str = "~") -> Iterator[Row]:
        sql = "SELECT * FROM current_records WHERE site = ? AND since >= ? AND since < ? ORDER BY keyword, id"
        return self._db.each(sql, site, since, until)

    def changes(self, site: str, since: str = "", until: str = "~", newest: int = -1) -> Iterator[Row]:
        sql = "SELECT * FROM change_log WHERE site = ? AND at >= ? AND at < ? ORDER BY id DESC LIMIT ?"
        return self._db.each(f"SELECT * FROM ({sql}) ORDER BY id", site, since, until, newest)

    def states(self, site: str, since: str = "", until: str = "~") -> Iterator[Row]:
        sql = """SELECT records.site, records.keyword, data, raw, first.started_at AS since, last.started_at AS until
                 FROM records JOIN checks AS first ON first.id = check_id
                 LEFT JOIN checks AS last ON last.id = ended_check_id
                 WHERE records.site = ? AND withdrawn_at IS NULL AND since >= ? AND since < ? ORDER BY records.id"""
        return self._db.each(sql, site, since, until)
