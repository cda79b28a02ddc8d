"""The log, a page at a time. No query's cost grows with a site's history."""

from collections.abc import Sequence

from monitor.store.database import Database, as_json
from monitor.store.record_states import CHANGES, STATES
from monitor.store.rows import LoggedChange, State

_SHOWN = ("id", "site", "keyword", "name", "data", "raw", "notes", "since", "item_id")
_RUNS = 24
_MOST_CHECKS = 600
_MOST_STATES = 500


class Listings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def records(
        self, site: str, keyword: str | None, text: str, by: str | None, descending: bool, limit: int, offset: int
    ) -> tuple[list[State], int]:
        """Some of the current ones, and how many there are. Sorted by a field, those without it come last."""
        found = f"""FROM {"listed_items" if keyword is None else "listed_records"}
            WHERE site = ?1 AND (?2 IS NULL OR keyword = ?2)
            AND (?3 = '' OR instr(casefold(data || coalesce(raw, '')), ?4) AND EXISTS (
                SELECT 1 FROM json_each(data) WHERE instr(casefold(value), ?3)
                UNION ALL SELECT 1 FROM json_each(raw) WHERE instr(casefold(value), ?3)))"""
        asked = site, keyword, text.casefold(), as_json(text.casefold())[1:-1]
        by_field = (
            f"(SELECT value FROM json_each(data) WHERE key = ?5) COLLATE NOCASE {'DESC' if descending else 'ASC'}"
        )
        order = f"{by_field} NULLS LAST, id" if by else "check_id DESC, id"
        sql = f"""SELECT records.*, started_at AS since, total
            FROM (SELECT id AS found, count(*) OVER () AS total {found} ORDER BY {order} LIMIT ?6 OFFSET ?7)
            JOIN records ON records.id = found JOIN checks ON checks.id = check_id"""
        rows = self._db.rows(f"SELECT * FROM ({sql}) ORDER BY {order}", *asked, by, limit, offset)
        total = rows[0]["total"] if rows else self._db.rows(f"SELECT count(*) AS n {found}", *asked)[0]["n"]
        return [State(**{name: row[name] for name in _SHOWN}) for row in rows], total

    def changes(self, site: str, limit: int, before: int, after: int | None = None) -> list[LoggedChange]:
        order = "DESC" if after is None else "ASC"
        sql = f"{CHANGES} WHERE change_log.site = ? AND id < ? AND id > ? ORDER BY id {order} LIMIT ?"
        return list(self._db.each_as(LoggedChange, sql, site, before, after or 0, limit))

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
