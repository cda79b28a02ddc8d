"""A renamed field keeps its stored values, so that its history goes on and its next change is seen."""

import json
from collections.abc import Mapping
from typing import Any

from monitor.extract.wrapper import Wrapper, renamed_fields
from monitor.store.database import Database, as_json

# By table, the JSON columns in which fields are named, each with the keys under which they stand.
_PLACES: dict[str, dict[str, tuple[str, ...]]] = {
    "records": {"data": (), "raw": (), "notes": (), "lapsed": ("values", "raw")},
    "changes": {"fields": ()},
    "searches": {"layout": ("fields",)},
}


def renames_between(before: Wrapper, after: Wrapper) -> dict[str, str]:
    """A repair puts the layout that it replaces behind its own, so each is held against each."""
    pairs = ((old, new) for old in before.layouts for new in after.layouts if old.record == new.record)
    return {old: new for pair in pairs for old, new in renamed_fields(*pair).items()}


def rename_stored(db: Database, site: str, names: Mapping[str, str]) -> None:
    def renamed(value: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
        if keys:
            return value | {key: renamed(value[key], ()) for key in keys}
        return {names.get(name, name): each for name, each in value.items()}

    for table, columns in _PLACES.items():
        for column, keys in columns.items():
            for row in db.rows(f"SELECT rowid AS at, {column} FROM {table} WHERE site = ? AND {column} NOTNULL", site):
                text = as_json(renamed(json.loads(row[column]), keys))
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", text, row["at"])
