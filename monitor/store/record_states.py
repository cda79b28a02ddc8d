"""Records and their changes. A row of `records` is one state of a record, so a check with no news adds none."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from monitor.changes.diff import Change, Diff, Known
from monitor.changes.identity import Identity
from monitor.clock import stamp
from monitor.extract.records import LOST, Record
from monitor.store.database import Database, Row, as_json
from monitor.store.rows import Check, LoggedChange, State, record_of

_OPEN = "ended_check_id IS NULL AND withdrawn_at IS NULL"
_BY_NAME_OR_ADDRESS = """SELECT id FROM records WHERE site = ?1 AND name IN (SELECT value FROM json_each(?2))
    UNION ALL SELECT id FROM records WHERE site = ?1 AND address IN (SELECT value FROM json_each(?3))"""
_NAMESAKES = 200
# Each state of an item once. It lasts until the last search that had it has lost it, or has left the config.
STATES = """SELECT own.*, first.started_at AS since, (
        SELECT started_at FROM checks WHERE id = (
            SELECT CASE WHEN count(*) = count(ended) THEN max(ended) END FROM (
                SELECT coalesce(ended_check_id, CASE WHEN NOT watched THEN searches.check_id END) AS ended
                FROM records JOIN searches USING (site, keyword)
                WHERE (records.id = own.id OR repeats = own.id) AND withdrawn_at IS NULL))) AS until
    FROM records AS own JOIN checks AS first ON first.id = own.check_id
    WHERE own.withdrawn_at IS NULL AND own.repeats IS NULL"""

CHANGES = """SELECT change_log.*, record_id, (
        SELECT coalesce(json_patch(coalesce(earlier.raw, '{}'), json_extract(earlier.lapsed, '$.raw')), earlier.raw)
        FROM records JOIN records AS earlier ON earlier.id = records.replaces WHERE records.id = record_id
    ) AS raw_before
    FROM change_log JOIN changes USING (id)"""


def _known(rows: Iterable[Row]) -> list[Known]:
    return [
        Known(
            row["id"],
            row["item_id"],
            record_of(row["data"], row["raw"], row["notes"], bool(row["ad"])),
            Record(**json.loads(row["lapsed"])) if row["lapsed"] else None,
            row["misses"],
            bool(row["in_view"]),
        )
        for row in rows
    ]


def _columns(record: Record) -> Row:
    raw = {name: text for name, text in record.raw.items() if text != record.values[name]}
    return {
        "data": as_json(record.values),
        "raw": as_json(raw) if raw else None,
        "notes": as_json(record.notes) if record.notes else None,
    }


class Records:
    def __init__(self, db: Database) -> None:
        self._db = db

    def in_view(self, site: str, keyword: str) -> list[Known]:
        sql = f"""SELECT * FROM records INDEXED BY records_in_view
                  WHERE site = ? AND keyword = ? AND in_view = 1 AND {_OPEN} ORDER BY id"""
        return _known(self._db.each(sql, site, keyword))

    def has_out_of_view(self, site: str, keyword: str) -> bool:
        sql = f"SELECT 1 FROM records WHERE site = ? AND keyword = ? AND in_view = 0 AND {_OPEN}"
        return self._db.row(sql, site, keyword) is not None

    def out_of_view(self, site: str, keyword: str, names: Collection[str], addresses: Collection[str]) -> list[Known]:
        """Those of these names or addresses that were pushed past the last page."""
        sql = f"SELECT * FROM records WHERE id IN ({_BY_NAME_OR_ADDRESS}) AND {_OPEN} AND keyword = ?4 AND in_view = 0"
        return _known(self._db.each(sql, site, as_json(list(names)), as_json(list(addresses)), keyword))

    def namesakes(self, site: str, name: str, keyword: str | None = None, address: str = "") -> list[State]:
        """The newest states of this name or address, in any search or in one, current or not."""
        sql = f"""SELECT * FROM records WHERE id IN ({_BY_NAME_OR_ADDRESS})
                  AND (?4 IS NULL OR keyword = ?4) AND withdrawn_at IS NULL ORDER BY id DESC LIMIT ?5"""
        return list(self._db.each_as(State, sql, site, as_json([name]), as_json([address]), keyword, _NAMESAKES))

    def elsewhere(self, item: int, keyword: str) -> list[State]:
        """The item as the site's other searches have it now."""
        sql = f"""SELECT records.* FROM records INDEXED BY open_records_of_item JOIN searches USING (site, keyword)
                  WHERE item_id = ? AND keyword != ? AND {_OPEN} AND watched"""
        return list(self._db.each_as(State, sql, item, keyword))

    def store(
        self,
        check: Check,
        diff: Diff,
        identity: Identity,
        kin: Mapping[int, tuple[int | None, int | None]],
        repeated: Sequence[Change],
    ) -> dict[int, int]:
        """`kin` has, by the id() of each record to store, its item and the state that it repeats, if it has them.

        Returns the row of each such record, by its id().
        """
        db = self._db
        search = {"site": check.site, "keyword": check.keyword, "check_id": check.id}
        ids = {id(was.record): was.id for was in diff.ended}
        for was, record in diff.stored:
            item, repeats = kin[id(record)]
            lapsed = was and was.lapsing_in(record)
            ids[id(record)] = stored = db.insert(
                "records",
                **search,
                **_columns(record),
                name=identity.of(record),
                address=identity.address(record) or None,
                version_id=check.version_id,
                replaces=was and was.id,
                ad=record.is_ad,
                item_id=item,
                repeats=repeats,
                lapsed=lapsed and as_json(vars(lapsed)),
            )
            if item is None:
                db.update("records", stored, item_id=stored)
        for was in [*diff.ended, *(was for was, _ in diff.stored if was)]:
            db.update("records", was.id, ended_check_id=check.id)
        for was in diff.updated:
            address = identity.address(was.record) or None
            db.update(
                "records", was.id, **_columns(was.record), address=address, misses=was.misses, in_view=was.in_view
            )
        repeated_ids = set(map(id, repeated))
        for change in diff.changes:
            fields = as_json(change.as_json()["fields"]) if change.fields else None
            row = {"kind": change.kind, "record_id": ids[id(change.record)], "fields": fields}
            db.insert("changes", **search, **row, repeated=id(change) in repeated_ids)
        return ids

    def last_with_number(self, row: int, field: str) -> Record | None:
        """Of the earlier states of this one's item. A sold-out item often has no price for a time."""
        sql = """SELECT * FROM records WHERE item_id = (SELECT item_id FROM records WHERE id = ?1) AND id < ?1
                 AND withdrawn_at IS NULL AND (SELECT value FROM json_each(data) WHERE key = ?2) IS NOT NULL
                 ORDER BY id DESC"""
        state = self._db.first(State, sql, row, field)
        return state.record if state else None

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
        db.execute(f"DELETE FROM matches WHERE version_id IN {versions}", ids)
        withdrawn = f"(SELECT id FROM records WHERE site = ? AND version_id IN {versions})"
        db.execute(f"UPDATE records SET repeats = NULL WHERE repeats IN {withdrawn}", site, ids)
        self.start_baseline(site)
        return db.execute(
            f"UPDATE records SET withdrawn_at = ? WHERE withdrawn_at IS NULL AND version_id IN {versions}", stamp(), ids
        )

    def retract(self, site: str, version_ids: Sequence[int], names: Collection[str]) -> None:
        """What these versions read for these fields was wrong, so it becomes a loss, and no change."""
        db, ids = self._db, as_json(list(version_ids))
        of_versions = "site = ? AND version_id IN (SELECT value FROM json_each(?))"
        for row in db.rows(
            f"SELECT * FROM records WHERE {of_versions} AND withdrawn_at IS NULL ORDER BY id", site, ids
        ):
            was, nulls = record_of(row["data"], row["raw"], row["notes"]), dict.fromkeys(names)
            record = Record(was.values | nulls, was.raw | nulls, was.notes | dict.fromkeys(names, LOST))
            earlier = _known(db.each("SELECT * FROM records WHERE id = ?", row["replaces"]))
            lapsed = earlier[0].lapsing_in(record) if earlier else None
            db.update("records", row["id"], **_columns(record), lapsed=lapsed and as_json(vars(lapsed)))
        checks = f"(SELECT id FROM checks WHERE {of_versions})"
        for row in db.rows(f"SELECT id, fields FROM changes WHERE fields NOTNULL AND check_id IN {checks}", site, ids):
            if rest := {name: pair for name, pair in json.loads(row["fields"]).items() if name not in names}:
                db.update("changes", row["id"], fields=as_json(rest))
            else:
                db.update("changes", row["id"], withdrawn_at=stamp())
        db.execute(f"DELETE FROM matches WHERE {of_versions} AND number NOTNULL", site, ids)

    def start_baseline(self, site: str) -> None:
        """The next check of each search is compared with nothing."""
        self._db.execute("UPDATE searches SET scope = NULL WHERE site = ?", site)

    def current(self, site: str, since: str = "", until: str = "~") -> Iterator[State]:
        sql = """SELECT id, site, keyword, data, raw, since FROM current_records
                 WHERE site = ? AND since >= ? AND since < ? ORDER BY keyword, id"""
        return self._db.each_as(State, sql, site, since, until)

    def changes(self, site: str, since: str = "", until: str = "~", newest: int = -1) -> Iterator[LoggedChange]:
        sql = f"{CHANGES} WHERE change_log.site = ? AND at >= ? AND at < ? ORDER BY id DESC LIMIT ?"
        return self._db.each_as(LoggedChange, f"SELECT * FROM ({sql}) ORDER BY id", site, since, until, newest)

    def states(self, site: str, since: str = "", until: str = "~") -> Iterator[State]:
        sql = f"{STATES} AND own.site = ? AND since >= ? AND since < ? ORDER BY own.id"
        return self._db.each_as(State, sql, site, since, until)
