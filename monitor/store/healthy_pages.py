"""The last healthy page of each layout: the newest that taught its signature anything."""

import zlib

from monitor.clock import stamp
from monitor.extract.wrapper import Layout
from monitor.pages.page import Page
from monitor.store.database import Database


class HealthyPages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, site: str, layout: Layout, page: Page) -> None:
        html = zlib.compress(str(page.source).encode(errors="replace"), 1)
        where = {"site": site, "record": layout.record.expression, "keyword": page.keyword, "url": page.url}
        self._db.upsert("healthy_pages", **where, saved_at=stamp(), live=page.live, html=html)

    def of(self, site: str, layout: Layout) -> Page | None:
        row = self._db.row("SELECT * FROM healthy_pages WHERE site = ? AND record = ?", site, layout.record.expression)
        if row is None:
            return None
        return Page(row["url"], zlib.decompress(row["html"]).decode(), row["keyword"], live=bool(row["live"]))
