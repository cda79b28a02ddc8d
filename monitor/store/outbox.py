"""Unsent alerts: written with their check, held until the site's run ends, and deleted once sent."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from monitor.clock import now, stamp
from monitor.store.database import Database, as_json
from monitor.store.rows import Backlog, UnsentAlert

FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(hours=1)
_AMONG = "id IN (SELECT value FROM json_each(?))"


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, target: str, site: str, alert: str, version_id: int | None, digest_at: datetime | None) -> int:
        due_at = stamp(digest_at) if digest_at else None
        return self._db.insert(
            "outbox", target=target, site=site, alert=alert, version_id=version_id, created_at=stamp(), due_at=due_at
        )

    def rewrite(self, ids: Sequence[int], alert: str) -> None:
        self._db.execute(f"UPDATE outbox SET alert = ? WHERE {_AMONG}", alert, as_json(ids))

    def of_versions(self, version_ids: Sequence[int]) -> list[UnsentAlert]:
        sql = "SELECT * FROM outbox WHERE version_id IN (SELECT value FROM json_each(?))"
        return list(self._db.each_as(UnsentAlert, sql, as_json(version_ids)))

    def drop_target(self, target: str) -> None:
        self._db.execute("DELETE FROM outbox WHERE target = ?", target)

    def held_sites(self) -> list[str]:
        return [row["site"] for row in self._db.each("SELECT DISTINCT site FROM outbox WHERE due_at IS NULL")]

    def held(self, site: str, target: str) -> list[UnsentAlert]:
        sql = "SELECT * FROM outbox WHERE site = ? AND target = ? AND due_at IS NULL ORDER BY id"
        return list(self._db.each_as(UnsentAlert, sql, site, target))

    def release(self, site: str) -> None:
        if self._db.row("SELECT 1 FROM outbox WHERE site = ? AND due_at IS NULL", site):
            self._db.execute("UPDATE outbox SET due_at = ? WHERE site = ? AND due_at IS NULL", stamp(), site)

    def shift(self, jump: timedelta) -> None:
        """After the clock has been set back, alerts are due as soon as they were."""
        moved = "strftime('%Y-%m-%dT%H:%M:%fZ', due_at, ?)"
        self._db.execute(f"UPDATE outbox SET due_at = {moved}", f"{jump.total_seconds():.0f} seconds")

    def bring_back(self) -> None:
        """Alerts that were written under a clock that ran ahead would wait for that time to come."""
        if self._db.row("SELECT 1 FROM outbox WHERE created_at > ?", stamp()):
            sql = "UPDATE outbox SET created_at = ?1, due_at = min(due_at, ?1) WHERE created_at > ?1"
            self._db.execute(sql, stamp())

    def due(self, target: str, retry_now: bool = False) -> list[UnsentAlert]:
        """A site's failed alerts go with its next one, so that none overtakes another."""
        sql = """SELECT * FROM outbox WHERE target = ?1 AND (due_at <= ?2 OR attempts > 0 AND NOT unanswered AND (
                     ?3 OR site IN (SELECT site FROM outbox WHERE target = ?1 AND due_at <= ?2))) ORDER BY id"""
        return list(self._db.each_as(UnsentAlert, sql, target, stamp(), retry_now))

    def sent(self, rows: Sequence[UnsentAlert]) -> None:
        self._db.execute(f"DELETE FROM outbox WHERE {_AMONG}", as_json([row.id for row in rows]))

    def failed(self, rows: Sequence[UnsentAlert], error: str, reached: Collection[int], is_unanswered: bool) -> None:
        """A message without an answer has most likely arrived, so it is not sent again soon, and ever more seldom."""
        attempts = max(row.attempts for row in rows)
        doubling = 2 ** min(attempts, 10)
        pause = LONGEST_RETRY * doubling if is_unanswered else min(FIRST_RETRY * doubling, LONGEST_RETRY)
        sql = f"UPDATE outbox SET attempts = ?, due_at = ?, error = ?, reached = ?, unanswered = ? WHERE {_AMONG}"
        ids = as_json([row.id for row in rows])
        self._db.execute(sql, attempts + 1, stamp(now() + pause), error, as_json(sorted(reached)), is_unanswered, ids)

    def waiting(self) -> list[Backlog]:
        sql = """SELECT target, count(*) AS alerts, min(created_at) AS since, min(due_at) AS due_at, max(error) AS error
                 FROM outbox GROUP BY target"""
        return list(self._db.each_as(Backlog, sql))
