"""The log of checks, and what each search's last ones left behind."""

import sys
from collections.abc import Collection
from dataclasses import replace

from monitor.store.database import Database
from monitor.store.rows import Check, SearchState


class Log:
    def __init__(self, db: Database) -> None:
        self._db = db

    def search(self, site: str, keyword: str) -> SearchState:
        sql = "SELECT * FROM searches WHERE site = ? AND keyword = ?"
        return self._db.first(SearchState, sql, site, keyword) or SearchState()

    def add_check(self, check: Check) -> Check:
        return self._db.add("checks", check)

    def set_search(self, check: Check, state: SearchState) -> None:
        self._db.upsert("searches", site=check.site, keyword=check.keyword, **vars(replace(state, check_id=check.id)))

    def set_report(self, check: Check, name: str) -> None:
        self._db.update("checks", check.id, report=name)

    def unwatch_others(self, searches: Collection[tuple[str, str]], spared: Collection[str]) -> None:
        """The records of all other searches, but for those of the spared sites, are no longer current."""
        for row in self._db.rows("SELECT site, keyword FROM searches WHERE watched"):
            if (row["site"], row["keyword"]) not in searches and row["site"] not in spared:
                self._db.execute("UPDATE searches SET watched = 0 WHERE site = ? AND keyword = ?", *row.values())

    def last_checks(self) -> dict[tuple[str, str], Check]:
        checks = self._db.each_as(Check, "SELECT checks.* FROM searches JOIN checks ON checks.id = check_id")
        return {(check.site, check.keyword): check for check in checks}

    def last_starts(self) -> dict[tuple[str, str], str]:
        return {search: check.started_at for search, check in self.last_checks().items()}

    def checks(self, site: str, newest: int, before: int = sys.maxsize) -> list[Check]:
        sql = "SELECT * FROM checks WHERE site = ? AND id < ? ORDER BY id DESC LIMIT ?"
        return list(self._db.each_as(Check, sql, site, before, newest))
