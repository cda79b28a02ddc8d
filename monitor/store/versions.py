"""Wrapper versions and their signatures, kept in step with the wrapper files.

A new version is committed first and written to its file second. `sync` finishes what a crash left between the two.
"""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from monitor import toml_files
from monitor.clock import stamp
from monitor.errors import RecordmonError, UsageError
from monitor.extract.wrapper import Wrapper
from monitor.signature.layout import Signature, signatures_for
from monitor.store.database import Database, Row
from monitor.store.files import free_path, write_whole
from monitor.store.renaming import rename_stored, renames_between
from monitor.store.wrapper_text import parse_wrapper

log = logging.getLogger(__name__)
Cause = Literal["edited by hand", "repaired", "rolled back", "learned", "discovered"]


class EditedMeanwhile(RecordmonError):
    pass


@dataclass(frozen=True)
class Version:
    id: int
    site: str
    number: int
    cause: Cause
    text: str
    restores: int | None = None
    created_at: str = ""
    report: str | None = None
    undone_at: str | None = None
    continues: int | None = None  # the version from which it differs only in comments or spelling

    @property
    def basis(self) -> int:
        """The id of the first version, in an unbroken row, that had its selectors."""
        return self.continues or self.id

    @property
    def wrapper(self) -> Wrapper:
        return parse_wrapper(self.text)


def _version(row: Row) -> Version:
    return Version(
        text=row["wrapper"], **{each.name: row[each.name] for each in fields(Version) if each.name != "text"}
    )


@cache
def _codec() -> TypeAdapter[list[Signature]]:
    return TypeAdapter(list[Signature])


def dump_signatures(signatures: Sequence[Signature]) -> str:
    return _codec().dump_json(list(signatures), exclude_defaults=True).decode()


def load_signatures(text: str) -> list[Signature]:
    return list(_loaded(text))


@lru_cache(maxsize=16)
def _loaded(text: str) -> list[Signature]:
    return _codec().validate_json(text)


class Versions:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def path(self, site: str) -> Path:
        return self._folder / f"{site}.toml"

    def latest(self, site: str) -> Version | None:
        row = self._db.row("SELECT * FROM versions WHERE site = ? ORDER BY number DESC", site)
        return _version(row) if row else None

    def numbers(self) -> dict[str, int]:
        """Of each site's present version."""
        return {
            row["site"]: row["n"] for row in self._db.each("SELECT site, max(number) AS n FROM versions GROUP BY site")
        }

    def rollbacks(self) -> dict[str, int]:
        """The id of each site's present version, where a rollback made that."""
        sql = "SELECT site, max(id) AS id, cause FROM versions GROUP BY site"
        return {row["site"]: row["id"] for row in self._db.each(sql) if row["cause"] == "rolled back"}

    def numbered(self, site: str, number: int) -> Version | None:
        row = self._db.row("SELECT * FROM versions WHERE site = ? AND number = ?", site, number)
        return _version(row) if row else None

    def by_id(self, id: int) -> Version:
        return _version(self._db.rows("SELECT * FROM versions WHERE id = ?", id)[0])

    def history(self, site: str, newest: int = -1, before: int = sys.maxsize) -> list[Version]:
        sql = "SELECT * FROM versions WHERE site = ? AND number < ? ORDER BY number DESC LIMIT ?"
        return list(map(_version, self._db.each(sql, site, before, newest)))

    def rolled_back(self, site: str) -> list[Wrapper]:
        """The repairs that were undone."""
        sql = "SELECT DISTINCT wrapper FROM versions WHERE site = ? AND undone_at IS NOT NULL AND cause = 'repaired'"
        return [parse_wrapper(row["wrapper"]) for row in self._db.each(sql, site)]

    def set_undone(self, version: Version, is_undone: bool) -> None:
        self._db.update("versions", version.id, undone_at=stamp() if is_undone else None)

    def set_report(self, version: Version, name: str) -> None:
        self._db.update("versions", version.id, report=name)

    def sync(self, site: str) -> Version:
        """The version that the file holds, logged as a new one if a person has changed it."""
        self.finish_writing(site)
        text = self._read(site)
        if text is None:
            advice = f"write it, or run `recordmon discover --site {site}` (`learn` for the pages of items)"
            raise UsageError(f"{self.path(site)} does not exist; {advice}")
        latest = self.latest(site)
        if latest and (latest.text == text or self._is_unwritten(site)):
            return latest
        wrapper = parse_wrapper(text, self.path(site))
        with self._db.transaction():
            version = self._insert(site, text, "edited by hand", self._inherited(site, latest), written=True)
            if latest and latest.wrapper.model_dump() == wrapper.model_dump():
                self._db.update("versions", version.id, continues=latest.basis)
            return self.by_id(version.id)

    def sync_or_set_aside(self, site: str) -> Path | None:
        """Before the file is replaced: one that cannot be a version is still somebody's work. Returns where it is."""
        if self.path(site).exists():
            try:
                self.sync(site)
            except UsageError:
                aside = self.path(site).replace(free_path(self.path(site).with_suffix(".toml.replaced")))
                log.warning("The file was not a valid wrapper, and is kept as %s", aside)
                return aside
        return None

    def remove_files(self, site: str) -> None:
        """The log still has each version."""
        self.sync_or_set_aside(site)
        for path in (self.path(site), self._portable_path(site)):
            path.unlink(missing_ok=True)

    def add(
        self, site: str, text: str, cause: Cause, signatures: Sequence[Signature], restores: int | None = None
    ) -> Version:
        """Call it in a transaction. The file is written once that is committed."""
        latest, present = self.latest(site), self._read(site)
        if present is not None and (latest is None or latest.text != present) and not self._is_unwritten(site):
            raise EditedMeanwhile(f"{self.path(site)} has been edited meanwhile, so it was left as it is")
        self._db.after_commit(lambda: self.finish_writing(site))
        return self._insert(site, text, cause, signatures, written=False, restores=restores)

    def finish_writing(self, site: str) -> None:
        for row in self._db.rows("SELECT * FROM versions WHERE site = ? AND NOT written ORDER BY number", site):
            version, before = _version(row), self.numbered(site, row["number"] - 1)
            if self._read(site) in (None, before and before.text):  # otherwise it is written, or a person's edit wins
                try:
                    write_whole(self.path(site), version.text)
                except OSError as error:
                    log.error(
                        "Version %d of %s is in use, but its file cannot be written: %s", version.number, site, error
                    )
                    return
            if signatures := self.signatures(version):
                self._write_portable(version, signatures)
            self._db.update("versions", version.id, written=1)

    def signatures(self, version: Version) -> list[Signature]:
        row = self._db.row("SELECT layouts FROM signatures WHERE version_id = ?", version.id)
        return load_signatures(row["layouts"]) if row else []

    def refresh(self, version: Version, signature: Signature) -> None:
        """Take in what a healthy check has learned of one layout."""
        earlier = self.signatures(version)
        signatures = signatures_for(version.wrapper, [signature, *earlier])
        self._store(version, signatures)
        first = self._db.execute(
            "UPDATE versions SET verified_at = ? WHERE id = ? AND verified_at IS NULL", stamp(), version.id
        )
        portable = self._portable_path(version.site)
        # A clone's first check leaves the copy that it came with alone, so that git shows no change.
        cloned = version.number == 1 and bool(earlier)
        if (first and not cloned) or len(signatures) > len(earlier) or not portable.exists():
            self._write_portable(version, signatures)

    def _insert(
        self,
        site: str,
        text: str,
        cause: Cause,
        signatures: Sequence[Signature],
        written: bool,
        restores: int | None = None,
    ) -> Version:
        latest = self.latest(site)
        if latest and (names := renames_between(latest.wrapper, parse_wrapper(text))):
            rename_stored(self._db, site, names)
            signatures = [each.renamed(names) for each in signatures]
        number = latest.number + 1 if latest else 1
        row = {"site": site, "number": number, "cause": cause, "wrapper": text, "restores": restores}
        verified_at = stamp() if signatures and not written else None
        id = self._db.insert("versions", **row, created_at=stamp(), written=written, verified_at=verified_at)
        version = self.by_id(id)
        self._store(version, signatures_for(version.wrapper, signatures))
        return version

    def _store(self, version: Version, signatures: Sequence[Signature]) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO signatures VALUES (?, ?, ?)", version.id, stamp(), dump_signatures(signatures)
        )

    def _inherited(self, site: str, latest: Version | None) -> list[Signature]:
        """The database's signatures, then the portable copy's, which may have come with the edit."""
        signatures = self.signatures(latest) if latest else []
        path = self._portable_path(site)
        try:
            return signatures + (load_signatures(toml_files.read_text(path)) if path.exists() else [])
        except (ValidationError, UsageError):
            log.warning("%s is damaged and was not used; the next healthy check writes it anew.", path)
            return signatures

    def _is_unwritten(self, site: str) -> bool:
        return self._db.row("SELECT 1 FROM versions WHERE site = ? AND NOT written", site) is not None

    def _read(self, site: str) -> str | None:
        return toml_files.read_text(self.path(site)) if self.path(site).exists() else None

    def _portable_path(self, site: str) -> Path:
        return self._folder / f"{site}.signature.json"

    def _write_portable(self, version: Version, signatures: Sequence[Signature]) -> None:
        try:
            write_whole(
                self._portable_path(version.site), dump_signatures([each.portable() for each in signatures]) + "\n"
            )
        except OSError as error:  # the database has them, so checks go on
            log.warning("The portable signature of %s was not written: %s", version.site, error)
