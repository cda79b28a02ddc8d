"""The signatures of each site's controls, and their copy beside the wrapper file."""

import logging
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from monitor import toml_files
from monitor.errors import UsageError
from monitor.extract.wrapper import Selector
from monitor.signature.controls import ControlSignature
from monitor.store.database import Database, as_json
from monitor.store.files import write_whole

log = logging.getLogger(__name__)


@cache
def _codec() -> TypeAdapter[dict[str, ControlSignature]]:
    return TypeAdapter(dict[str, ControlSignature])


def signature_key(configured: str, replacement: Selector | None) -> str:
    """Editing either selector starts a new signature, and a rollback brings the old one back."""
    return f"{configured} → {replacement}" if replacement else configured


class ControlSignatures:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def of(self, site: str) -> dict[str, ControlSignature]:
        """By selector. A fresh clone has only the copy."""
        sql = "SELECT json_group_object(selector, json(signature)) AS signatures FROM controls WHERE site = ?"
        return self._copied(site) | _codec().validate_json(self._db.rows(sql, site)[0]["signatures"])

    def store(self, site: str, selector: str, signature: ControlSignature) -> None:
        text = as_json(_codec().dump_python({selector: signature}, mode="json")[selector])
        self._db.execute("INSERT OR REPLACE INTO controls VALUES (?, ?, ?)", site, selector, text)
        if selector not in (copied := self._copied(site)):
            try:
                write_whole(self._path(site), _codec().dump_json(copied | {selector: signature}).decode() + "\n")
            except OSError as error:  # the database has them, so checks go on
                log.warning("The portable control signatures of %s were not written: %s", site, error)

    def remove_copy(self, site: str) -> None:
        self._path(site).unlink(missing_ok=True)

    def _copied(self, site: str) -> dict[str, ControlSignature]:
        try:
            return _codec().validate_json(toml_files.read_text(self._path(site)))
        except (ValidationError, UsageError):
            return {}

    def _path(self, site: str) -> Path:
        return self._folder / f"{site}.controls.json"
