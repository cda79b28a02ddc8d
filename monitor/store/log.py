"""The log of checks, repair attempts and incidents."""

import sys
from datetime import datetime

from monitor.clock import stamp
from monitor.extract.page import Page
from monitor.store.database import Database, Row


class Log:
    def __init__(self, db: Database) -> None:
        self._db = db

    def search(self, site: str, keyword: str) -> Row:
        """What the last published check of a search left behind. All is None for a search that has had none."""
        blank = dict.fromkeys(("records", "page_size", "version_id", "layout", "scope"), None) | {"baseline_checks": 0}
        return self._db.row("SELECT * FROM searches WHERE site = ? AND keyword = ?", site, keyword) or blank

    def add_check(self, check: Row, published: Row) -> Row:
        id = self._db.insert("checks", **check)
        self._db.upsert("searches", site=check["site"], keyword=check["keyword"], check_id=id, **published)
        return check | {"id": id}

    def last_checks(self) -> dict[tuple[str, str], Row]:
        rows = self._db.each("SELECT checks.* FROM searches JOIN checks ON checks.id = check_id")
        return {(row["site"], row["keyword"]): row for row in rows}

    def checks(self, site: str, newest: int, before: int = sys.maxsize) -> list[Row]:
        return self._db.rows(
            "SELECT * FROM checks WHERE site = ? AND id < ? ORDER BY id DESC LIMIT ?", site, before, newest
        )

    def add_repair(self, repair: Row, page: Page) -> tuple[Row, bool]:
        """The attempt's row, and whether it is new. One that ends as an earlier one did is counted with that."""
        sql = """SELECT * FROM repairs WHERE from_version_id = ?1 AND wrapper IS ?3 AND (
                     ?2 = 'proposed' AND outcome IN ('proposed', 'rejected', 'amended') OR outcome = ?2
                     AND report IN (SELECT report FROM incidents WHERE site = ?4 AND closed_at IS NULL))"""
        earlier = self._db.row(sql, repair["from_version_id"], repair["outcome"], repair["wrapper"], repair["site"])
        if earlier:
            self._db.update("repairs", earlier["id"], attempts=earlier["attempts"] + 1)
            return earlier, False
        page_id = self._db.insert("pages", saved_at=stamp(), url=page.url, html=page.source, live=page.live)
        repair = repair | {"created_at": stamp(), "page_id": page_id, "report": None}
        return repair | {"id": self._db.insert("repairs", **repair)}, True

    def proposals(self, site: str) -> list[Row]:
        """The repairs that wait to replace the site's present wrapper, a person's and then the most confident first."""
        sql = """SELECT * FROM repairs WHERE outcome = 'proposed'
                 AND from_version_id = (SELECT max(id) FROM versions WHERE site = ?)
                 ORDER BY by_hand DESC, confidence DESC, id DESC"""
        return self._db.rows(sql, site)

    def waiting_proposals(self) -> list[Row]:
        """Those of all sites, in that order, without their texts."""
        sql = """SELECT id, site, keyword, created_at, confidence, report FROM repairs WHERE outcome = 'proposed'
                 AND from_version_id IN (SELECT max(id) FROM versions GROUP BY site)
                 ORDER BY by_hand DESC, confidence DESC, id DESC"""
        return self._db.rows(sql)

    def drop_proposals(self, site: str) -> None:
        """Once nothing is broken, nothing is waiting."""
        if not self._db.row("SELECT 1 FROM incidents WHERE site = ? AND closed_at IS NULL", site):
            sql = "UPDATE repairs SET outcome = 'not needed' WHERE site = ? AND outcome = 'proposed' AND NOT by_hand"
            self._db.execute(sql, site)

    def repairs(self, site: str, newest: int) -> list[Row]:
        return self._db.rows("SELECT * FROM repairs WHERE site = ? ORDER BY id DESC LIMIT ?", site, newest)

    def repair(self, id: int) -> Row | None:
        return self._db.row("SELECT * FROM repairs WHERE id = ?", id)

    def page_of(self, repair_id: int) -> Page | None:
        sql = "SELECT url, html, keyword, live FROM repairs JOIN pages ON pages.id = page_id WHERE repairs.id = ?"
        row = self._db.row(sql, repair_id)
        return Page(row["url"], row["html"], row["keyword"], live=bool(row["live"])) if row else None

    def incidents(self, site: str) -> dict[str, Row]:
        """The open ones, by keyword."""
        rows = self._db.each("SELECT * FROM incidents WHERE site = ? AND closed_at IS NULL", site)
        return {row["keyword"]: row for row in rows}

    def open_incidents(self) -> list[Row]:
        return self._db.rows("SELECT * FROM incidents INDEXED BY open_incidents WHERE closed_at IS NULL")

    def drop_pages(self, before: datetime) -> list[str]:
        """Returns the names of the reports that showed them."""
        sql = "SELECT report FROM repairs JOIN pages ON pages.id = page_id WHERE saved_at < ?"
        if rows := self._db.rows(sql, stamp(before)):
            self._db.execute("DELETE FROM pages WHERE saved_at < ?", stamp(before))
        return [row["report"] for row in rows if row["report"]]
