"""A list in a JSON response, as rows of plain values by their paths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from monitor.digests import digest
from monitor.errors import PageError
from monitor.extract.data.markup import MAX_DEPTH, parse_json

Leaf = str | bool | None  # a number is its text
Leaves = dict[str, Leaf]
_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?")


@dataclass(frozen=True)
class ItemTable:
    path: tuple[str | int, ...]  # of the list
    rows: list[Leaves]
    envelope: Leaves  # all that stands outside the list

    def column(self, path: str) -> list[Leaf]:
        return [row.get(path) for row in self.rows]

    @property
    def paths(self) -> list[str]:
        return list({path: None for row in self.rows for path in row})


def tables_in(body: str, length: int) -> list[ItemTable]:
    """Those of its lists that have this many items."""
    try:
        data = parse_json(body)
        return [_table(data, path, items) for path, items in _lists(data) if len(items) == length]
    except PageError:
        return []


def table_at(body: str, path: tuple[str | int, ...]) -> ItemTable | None:
    try:
        data = parse_json(body)
        return next((_table(data, path, items) for found, items in _lists(data) if found == path), None)
    except PageError:
        return None


def number_in(leaf: Leaf) -> float | None:
    """Many APIs quote their numbers."""
    return float(leaf) if isinstance(leaf, str) and _NUMBER.fullmatch(leaf) else None


def _lists(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], list[Any]]]:
    if isinstance(value, list):
        yield path, value
    for key, each in _members(value) if len(path) < MAX_DEPTH else ():
        yield from _lists(each, (*path, key))


def _table(data: Any, path: tuple[str | int, ...], items: list[Any]) -> ItemTable:
    # The envelope may hold a token, and is only ever compared.
    envelope = {
        key: f"#{digest(leaf)}" if isinstance(leaf, str) and leaf and number_in(leaf) is None else leaf
        for key, leaf in _leaves(data, without=items)
    }
    return ItemTable(path, [dict(_leaves(item)) for item in items], envelope)


def _leaves(value: Any, path: str = "", depth: int = 0, without: list[Any] | None = None) -> Iterator[tuple[str, Leaf]]:
    if depth > MAX_DEPTH:
        raise PageError("the JSON nests too deep")
    if not isinstance(value, dict | list):
        yield path, str(value) if isinstance(value, str) else value
    elif not value or value is without:
        yield path, ""
    else:
        for key, each in _members(value):
            yield from _leaves(each, f"{path}/{key}", depth + 1, without)


def _members(value: Any) -> Iterator[tuple[str | int, Any]]:
    if isinstance(value, dict):
        return iter(value.items())
    return enumerate(value if isinstance(value, list) else ())
