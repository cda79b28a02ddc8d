"""The log, a page at a time. No query's cost grows with a site's history."""

import sys
from collections.abc import Collection, Sequence

from monitor.store.database import Database, as_json
from monitor.store.record_states import CHANGES, STATES
from monitor.store.rows import LoggedChange, State

_BRIEF = "id, site, keyword, name, data, raw, notes, item_id"
_RUNS = 24
_MOST_CHECKS = 600
_MOST_STATES = 500


class Listings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def current(
        self, site: str, keyword: str | None = None, by: str | None = None, descending: bool = False
    ) -> list[State]:
        """The newest first. Sorted by a field, those without it come last."""
        by_field = "(SELECT value FROM json_each(data) WHERE key = ?3) COLLATE NOCASE"
        order = f"{by_field} {'DESC' if descending else 'ASC'} NULLS LAST, id" if by else "check_id DESC, id"
        sql = f"""SELECT {_BRIEF} FROM {"listed_items" if keyword is None else "listed_records"}
                  WHERE site = ?1 AND (?2 IS NULL OR keyword = ?2) ORDER BY {order}"""
        return list(self._db.each_as(State, sql, site, keyword, *([by] if by else [])))

    def missing(self, site: str, keyword: str | None) -> list[State]:
        """The items that the last check lacked, and that are removed if the next one does too."""
        sql = f"""SELECT {_BRIEF} FROM records AS own INDEXED BY records_in_view JOIN searches USING (site, keyword)
                  WHERE site = ?1 AND (?2 IS NULL OR keyword = ?2) AND in_view = 1 AND misses > 0 AND watched
                  AND ended_check_id IS NULL AND withdrawn_at IS NULL AND NOT EXISTS (
                      SELECT 1 FROM listed_records WHERE item_id = own.item_id AND (?2 IS NULL OR keyword = ?2))
                  GROUP BY item_id ORDER BY id"""
        return list(self._db.each_as(State, sql, site, keyword))

    def as_they_are(self, ids: Sequence[int], of_one_keyword: bool = False) -> list[State]:
        """For each of these states, itself or the one that has replaced it since."""
        sql = """SELECT records.*, started_at AS since,
                records.misses > 0 OR records.ended_check_id NOTNULL AS is_missing
            FROM json_each(?1) AS asked JOIN records AS was ON was.id = asked.value
            JOIN records ON records.id = iif(was.ended_check_id IS NULL, was.id, (
                SELECT id FROM records WHERE item_id = was.item_id AND withdrawn_at IS NULL
                AND (NOT ?2 OR keyword = was.keyword) ORDER BY id DESC LIMIT 1))
            JOIN checks ON checks.id = records.check_id WHERE records.withdrawn_at IS NULL ORDER BY asked.key"""
        return list(self._db.each_as(State, sql, as_json(ids), of_one_keyword))

    def by_id(self, id: int) -> State | None:
        return self._db.first(State, f"SELECT {_BRIEF} FROM records WHERE id = ? AND withdrawn_at IS NULL", id)

    def changes(self, site: str, limit: int, before: int = sys.maxsize, after: int | None = None) -> list[LoggedChange]:
        order = "DESC" if after is None else "ASC"
        sql = f"{CHANGES} WHERE change_log.site = ? AND id < ? AND id > ? ORDER BY id {order} LIMIT ?"
        return list(self._db.each_as(LoggedChange, sql, site, before, after or 0, limit))

    def news(self, sites: Collection[str], limit: int, before: int = sys.maxsize) -> list[LoggedChange]:
        """The newest changes of all these sites."""
        among = "+change_log.site IN (SELECT value FROM json_each(?))"  # the plus keeps the sites' index out of it
        sql = f"{CHANGES} WHERE {among} AND id < ? ORDER BY id DESC LIMIT ?"
        return list(self._db.each_as(LoggedChange, sql, as_json(list(sites)), before, limit))

    def states(self, site: str, id: int) -> list[State]:
        """All those of the item that had this one, oldest first."""
        item = "(SELECT item_id FROM records WHERE id = ? AND site = ? AND withdrawn_at IS NULL)"
        sql = f"{STATES} AND own.item_id = {item} ORDER BY own.id DESC LIMIT ?"
        return list(self._db.each_as(State, sql, id, site, _MOST_STATES))[::-1]

    def counts(self, site: str, keywords: Sequence[str]) -> list[int]:
        """The site's records in each of its last runs. A check that published nothing counts none."""
        sql = "SELECT keyword, records FROM checks WHERE site = ? ORDER BY id DESC LIMIT ?"
        series: dict[str, list[int]] = {keyword: [] for keyword in keywords}
        for row in self._db.each(sql, site, max(min(_RUNS * len(keywords), _MOST_CHECKS), 2 * len(keywords))):
            series.get(row["keyword"], []).append(row["records"])
        return [sum(run) for run in zip(*filter(None, series.values()))][::-1]
