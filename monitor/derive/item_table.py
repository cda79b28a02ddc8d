"""A list in a JSON response, as rows of plain values by their paths."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from monitor.digests import digest
from monitor.errors import PageError
from monitor.pages.data.markup import MAX_DEPTH, parse_json

Leaf = str | bool | None  # a number is its text
Leaves = dict[str, Leaf]
Path = tuple[str | int, ...]
_MOST_LISTS = 5
_DEEPEST_LIST = 8
_MOST_PATHS = 200
_MOST_CELLS = 30_000
# Half of an emoji is left where a site has cut a text short. The first group is what has to stay.
_LONE_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.I)
_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?")


@dataclass(frozen=True)
class ItemTable:
    path: Path  # of the list
    rows: list[Leaves]
    envelope: Leaves  # all that stands outside the list

    def column(self, path: str) -> list[Leaf]:
        return [row.get(path) for row in self.rows]

    @property
    def paths(self) -> list[str]:
        return list({path: None for row in self.rows for path in row})


def tables_in(body: str, is_wanted: Callable[[Path, list[Any]], bool]) -> list[ItemTable]:
    """Of its first few wanted lists, those that are small enough to be read on each check."""
    try:
        data = parse_json(_LONE_SURROGATE.sub(lambda found: found[1] or r"\ufffd", body))
        wanted = islice((each for each in _lists(data) if is_wanted(*each)), _MOST_LISTS)
        tables = [_table(data, path, items) for path, items in wanted]
    except PageError:
        return []
    return [each for each in tables if len(each.paths) <= min(_MOST_PATHS, _MOST_CELLS / max(len(each.rows), 1))]


def number_in(leaf: Leaf) -> float | None:
    """Many APIs quote their numbers."""
    return float(leaf) if isinstance(leaf, str) and _NUMBER.fullmatch(leaf) else None


def _lists(data: Any) -> Iterator[tuple[Path, list[Any]]]:
    """The outermost first."""
    waiting: deque[tuple[Path, Any]] = deque([((), data)])
    while waiting:
        path, value = waiting.popleft()
        if isinstance(value, list):
            yield path, value
        waiting += [((*path, key), each) for key, each in _members(value) if len(path) < _DEEPEST_LIST]


def _table(data: Any, path: Path, items: list[Any]) -> ItemTable:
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
