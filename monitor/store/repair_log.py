"""Repair attempts, the pages that they were made on, and what people have said of them."""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from monitor.clock import stamp
from monitor.extract.wrapper import Field, Wrapper
from monitor.interpret.refusals import Refusal
from monitor.pages.page import Page
from monitor.store.database import Database
from monitor.store.rows import Repair, WaitingProposal
from monitor.store.wrapper_text import parse_wrapper

_WAITING = """outcome = 'proposed' AND from_version_id >= (
    SELECT coalesce(continues, id) FROM versions WHERE site = repairs.site ORDER BY number DESC LIMIT 1)
    ORDER BY by_hand DESC, confidence DESC, id DESC"""


class Repairs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, repair: Repair, page: Page | None = None) -> Repair:
        if page:
            page_id = self._db.insert("pages", saved_at=stamp(), url=page.url, html=page.source, live=page.live)
            repair = replace(repair, page_id=page_id)
        return self._db.add("repairs", repair)

    def save(self, repair: Repair) -> None:
        self._db.update("repairs", **vars(repair))

    def count_again(self, repair: Repair) -> Repair | None:
        """An attempt that ends as an earlier one did is counted with that, which is returned."""
        sql = """SELECT * FROM repairs WHERE from_version_id = ?1 AND wrapper IS ?3 AND (
                     ?2 = 'proposed' AND outcome IN ('proposed', 'rejected', 'amended') OR outcome = ?2
                     AND report IN (SELECT report FROM incidents WHERE site = ?4 AND closed_at IS NULL))"""
        earlier = self._db.first(Repair, sql, repair.from_version_id, repair.outcome, repair.wrapper, repair.site)
        if earlier:
            confidence = earlier.confidence if earlier.by_hand else repair.confidence
            self._db.update("repairs", earlier.id, attempts=earlier.attempts + 1, confidence=confidence)
        return earlier

    def by_id(self, id: int) -> Repair | None:
        return self._db.first(Repair, "SELECT * FROM repairs WHERE id = ?", id)

    def by_report(self, name: str) -> Repair | None:
        return self._db.first(Repair, "SELECT * FROM repairs WHERE report = ? ORDER BY id DESC", name)

    def current(self, repair: Repair) -> Repair:
        """The one that has taken its place: a person's correction, or the proposal for a later design."""
        sql = "SELECT * FROM repairs WHERE site = ? AND corrects = ? AND outcome != 'rejected' ORDER BY id DESC"
        while correction := self._db.first(Repair, sql, repair.site, repair.id):
            repair = correction
        is_replaced = repair.outcome in ("outdated", "amended")
        return next(iter(self.proposals(repair.site)), repair) if is_replaced else repair

    def line_of(self, repair: Repair) -> list[Repair]:
        """Itself, the one that it corrects, and so on back."""
        earlier = self.by_id(repair.corrects) if repair.corrects else None
        return [repair, *(self.line_of(earlier) if earlier else ())]

    def mark_outdated(self, ids: Collection[int]) -> None:
        for id in ids:
            self._db.execute("UPDATE repairs SET outcome = 'outdated' WHERE id = ? AND outcome = 'proposed'", id)

    def newest(self, site: str, count: int) -> list[Repair]:
        sql = "SELECT * FROM repairs WHERE site = ? ORDER BY id DESC LIMIT ?"
        return list(self._db.each_as(Repair, sql, site, count))

    def proposals(self, site: str) -> list[Repair]:
        """Those that wait to replace the site's present wrapper, a person's and then the most confident first."""
        sql = f"SELECT * FROM repairs WHERE site = ? AND {_WAITING}"
        return list(self._db.each_as(Repair, sql, site))

    def waiting_proposals(self) -> list[WaitingProposal]:
        """Those of all sites, in that order."""
        sql = f"SELECT id, site, confidence, report FROM repairs WHERE {_WAITING}"
        return list(self._db.each_as(WaitingProposal, sql))

    def drop_proposals(self, site: str) -> None:
        """Once nothing is broken, nothing is waiting."""
        if not self._db.row("SELECT 1 FROM incidents WHERE site = ? AND closed_at IS NULL", site):
            sql = "UPDATE repairs SET outcome = 'not needed' WHERE site = ? AND outcome = 'proposed' AND NOT by_hand"
            self._db.execute(sql, site)

    def rejected(self, site: str) -> list[Wrapper]:
        """Those that a person has turned down or corrected."""
        sql = "SELECT DISTINCT wrapper FROM repairs WHERE site = ? AND outcome IN ('rejected', 'amended')"
        return [parse_wrapper(row["wrapper"]) for row in self._db.each(sql, site)]

    def refusals(self, site: str) -> list[Refusal]:
        """Those of each correction that a person has not withdrawn. A field has one selector, or a list of them."""
        sql = "SELECT refused, wrapper FROM repairs WHERE site = ? AND refused NOTNULL AND outcome != 'rejected'"
        return [
            Refusal(name, Field.model_validate(selector), parse_wrapper(row["wrapper"]).record)
            for row in self._db.each(sql, site)
            for name, selectors in json.loads(row["refused"]).items()
            for selector in (selectors if isinstance(selectors, list) else [selectors])
        ]

    def page_of(self, repair_id: int) -> Page | None:
        sql = "SELECT url, html, keyword, live FROM repairs JOIN pages ON pages.id = page_id WHERE repairs.id = ?"
        row = self._db.row(sql, repair_id)
        return Page(row["url"], row["html"], row["keyword"], live=bool(row["live"])) if row else None

    def drop_pages(self, before: datetime) -> list[str]:
        """Returns the names of the reports that showed them."""
        sql = "SELECT report FROM repairs JOIN pages ON pages.id = page_id WHERE saved_at < ?"
        if rows := self._db.rows(sql, stamp(before)):
            self._db.execute("DELETE FROM pages WHERE saved_at < ?", stamp(before))
        return [row["report"] for row in rows if row["report"]]
