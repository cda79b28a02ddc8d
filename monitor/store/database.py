"""The connection, its transactions, and the way times and JSON are written."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlite_utils

from monitor.errors import RecordmonError
from monitor.store.schema import migrations

Row = dict[str, Any]  # for use within the store
T = TypeVar("T")
OLDEST_SQLITE = (3, 35)  # for DROP COLUMN, and ON CONFLICT without a target
WAIT_SECONDS = 15  # for another process's write


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._after_commit: list[Callable[[], None]] = []
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            wanted = ".".join(map(str, OLDEST_SQLITE))
            raise RecordmonError(f"this Python has SQLite {sqlite3.sqlite_version}; use one with {wanted} or newer")
        try:
            self._db = sqlite_utils.Database(sqlite3.connect(path, timeout=WAIT_SECONDS), execute_plugins=False)
            for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
                self._db.execute(f"PRAGMA {setting}")
            self._migrate()
        except sqlite3.Error as error:
            raise RecordmonError(f"{path}: {error}") from None

    def _migrate(self) -> None:
        if migrations.pending(self._db):
            with self.transaction():
                migrations.apply(self._db)
        blank = sqlite_utils.Database(memory=True, execute_plugins=False)
        if len(migrations.applied(self._db)) > len(migrations.pending(blank)):
            raise RecordmonError(f"{self.path} was written by a newer recordmon; upgrade this one")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what is read inside stays true."""
        if self._db.conn.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._db.commit()
        except BaseException:
            self._db.rollback()
            raise
        finally:
            waiting, self._after_commit = self._after_commit, []
        for work in waiting:
            work()

    def after_commit(self, work: Callable[[], None]) -> None:
        """For what is slow, or writes files: other processes are not to wait for it, and a rollback drops it."""
        if self._db.conn.in_transaction:
            self._after_commit.append(work)
        else:
            work()

    async def wait_until_free(self) -> None:
        """SQLite's own wait for another process's write would stop the event loop, and every check's clock runs on."""
        ends = time.monotonic() + WAIT_SECONDS
        while True:
            self._db.execute("PRAGMA busy_timeout = 0")
            try:
                with self.transaction():
                    return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > ends:
                    raise
            finally:
                self._db.execute(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS:.0f}")
            await asyncio.sleep(0.05)

    def execute(self, sql: str, *parameters: object) -> int:
        """How many rows it changed."""
        return self._db.execute(sql, parameters).rowcount

    def each(self, sql: str, *parameters: object) -> Iterator[Row]:
        cursor = self._db.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row)) for row in cursor)

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return list(self.each(sql, *parameters))

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(f"{sql} LIMIT 1", *parameters)), None)

    def each_as(self, kind: type[T], sql: str, *parameters: object) -> Iterator[T]:
        """Columns that the dataclass has no field for are left out."""
        cursor = self._db.execute(sql, parameters)
        fields = getattr(kind, "__dataclass_fields__", {})
        places = {column[0]: place for place, column in enumerate(cursor.description) if column[0] in fields}
        return (kind(**{name: row[place] for name, place in places.items()}) for row in cursor)

    def first(self, kind: type[T], sql: str, *parameters: object) -> T | None:
        return next(iter(list(self.each_as(kind, f"{sql} LIMIT 1", *parameters))), None)

    def add(self, table: str, entry: T) -> T:
        """Returns the dataclass with its id."""
        values = vars(entry) | {"id": None}
        return type(entry)(**values | {"id": self.insert(table, **values)})

    def damage(self) -> str | None:
        verdict: str = self.rows("PRAGMA quick_check(1)")[0]["quick_check"]
        return None if verdict == "ok" else verdict

    def insert(self, table: str, **values: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self._db.execute(sql, list(values.values())).lastrowid or 0

    def upsert(self, table: str, **values: object) -> None:
        self.execute(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) "
            f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in values)}",
            *values.values(),
        )

    def update(self, table: str, id: int, **values: object) -> None:
        self.execute(
            f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?", *values.values(), id
        )

    def close(self) -> None:
        self._db.close()
