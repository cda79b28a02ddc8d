"""What the browser has been seen to show as it is. With anything else, a script may discount, hide, cut or sort."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Any

from monitor.derive.item_table import ItemTable, Leaf, Leaves, number_in
from monitor.derive.recipes import Doubt
from monitor.digests import digest

_STATE = re.compile(r"\D{1,24}")  # such as "closed", where a time or a token has digits


class OutOfRange(Doubt):
    pass


@dataclass(frozen=True)
class Roles:
    """Of the items' paths."""

    shown: frozenset[str]
    repeating: frozenset[str]  # with few values, any of which a script may act on
    serial: frozenset[str]  # such as ids and times, which rise without end


@dataclass(frozen=True)
class Precedent:
    roles: Roles
    traits: frozenset[int]  # digests of all that were seen
    laws: frozenset[str]  # that always held
    ranges: dict[str, tuple[float, float]]

    @staticmethod
    def of(tables: Sequence[ItemTable], roles: Roles) -> "Precedent":
        measured: defaultdict[str, list[float]] = defaultdict(list)
        for table in tables:
            for name, values in _measures(table, roles):
                measured[name] += values
        return Precedent(
            roles,
            frozenset(digest(trait) for table in tables for trait in _traits(table, roles)),
            frozenset.intersection(*(frozenset(_laws(table)) for table in tables)),
            {name: (min(values), max(values)) for name, values in measured.items()},
        )

    def with_ranges_of(self, others: Iterable["Precedent"]) -> "Precedent":
        ranges = dict(self.ranges)
        for other in others:
            for name in ranges.keys() & other.ranges.keys():
                ends = (*ranges[name], *other.ranges[name])
                ranges[name] = min(ends), max(ends)
        return replace(self, ranges=ranges)

    def require(self, table: ItemTable) -> None:
        for trait in _traits(table, self.roles):
            if digest(trait) not in self.traits:
                raise Doubt(f"it is new that {trait[:200]}")
        for name, values in _measures(table, self.roles):
            lowest, highest = self.ranges[name]
            is_higher = _is_past_a_round_number(highest, max(values)) and name not in self.roles.serial
            if is_higher or _is_past_a_round_number(min(values), lowest):
                raise OutOfRange(f"{name} is outside of {lowest:g} to {highest:g}")
        if broken := self.laws.difference(_laws(table)):
            raise Doubt(f"it no longer holds that {min(broken)}")


def repeating_paths(tables: Sequence[ItemTable]) -> list[str]:
    paths = {path: None for table in tables for path in table.paths}
    return [path for path in paths if all(len(set(t.column(path))) <= len(t.rows) / 2 for t in tables)]


def serial_paths(tables: Sequence[ItemTable]) -> list[str]:
    def is_serial(column: list[Leaf]) -> bool:
        return len(set(column)) == len(column) and all(isinstance(leaf, str) and leaf.isdecimal() for leaf in column)

    return [path for path in tables[0].paths if all(is_serial(t.column(path)) for t in tables)]


def _is_past_a_round_number(low: float, high: float) -> bool:
    """One of two digits, such as 75 or 1,200, which is where a script would draw a line."""
    step = 10 ** math.floor(math.log10(abs(low) or 1) - 1)
    return low < high and math.ceil(low / step - 1e-9) * step <= high


def _traits(table: ItemTable, roles: Roles) -> set[str]:
    traits = {f"the response has {_form(table.envelope)}", *(f"an item has {_form(row)}" for row in table.rows)}
    for path in table.paths:
        leaves = set(table.column(path))
        if path in roles.repeating:
            traits.update(f"{path} is {leaf}" for leaf in leaves)
        elif path not in roles.shown:
            traits.update(f"{path} is {text}" for text in _texts(leaves) if _STATE.fullmatch(text))
        if path in roles.shown:
            texts = _texts(leaves)
            decimals = {len(str(leaf).partition(".")[2]) for leaf in leaves if number_in(leaf)}
            traits.update(f"{path} has {count} decimals" for count in range(max(decimals, default=0) + 1))
            traits.update(f"{path} holds {_kind_of_character(each)}" for each in set("".join(texts)))
            traits.update(f"{path} begins with {_kind_of_character(text[0])}" for text in texts)
    return traits


def _texts(leaves: Iterable[Leaf]) -> list[str]:
    return [leaf for leaf in leaves if isinstance(leaf, str) and leaf and number_in(leaf) is None]


def _form(leaves: Leaves) -> str:
    return ", ".join(f"{path} as {_kind(leaf)}" for path, leaf in leaves.items())


def _kind(leaf: Leaf) -> str:
    if not (isinstance(leaf, str) and leaf):
        return repr(leaf)
    number = number_in(leaf)
    if number is None:
        return "a text"
    return "a number" if number > 0 else "zero" if number == 0 else "a negative number"


def _kind_of_character(character: str) -> str:
    if not character.isalnum():
        return repr(character)
    kind = "a digit" if character.isdigit() else "a capital" if character.isupper() else "a letter"
    return kind if character.isascii() else f"{kind} beyond ASCII"


def _measures(table: ItemTable, roles: Roles) -> Iterator[tuple[str, list[float]]]:
    yield "the number of items", [0, len(table.rows)]
    for path in table.paths:
        column = table.column(path)
        if numbers := [number for leaf in column if (number := number_in(leaf)) is not None]:
            yield path, numbers
        if path in roles.shown and (texts := _texts(column)):
            yield f"the length of {path}", [0, *map(len, texts)]


def _laws(table: ItemTable) -> Iterator[str]:
    """A script that sorts, counts, or takes the lower of two prices has done nothing while these hold."""
    yield from (f"{path} counts the items" for path, leaf in table.envelope.items() if leaf == str(len(table.rows)))
    numbers = {path: [number_in(leaf) or 0 for leaf in table.column(path)] for path in table.paths}
    numbers = {path: column for path, column in numbers.items() if any(column)}
    for path in table.paths:
        keys: list[Any] = list(filter(None, numbers.get(path, ()))) or [
            str(leaf).casefold() for leaf in table.column(path)
        ]
        yield from (f"each {path} is {order} the next" for order in _orders(list(pairwise(keys))))
    for path, other in combinations(sorted(numbers), 2):
        pairs = list(filter(all, zip(numbers[path], numbers[other])))
        for order in _orders(pairs):
            yield f"{path} is {order} {other}"
            yield from [f"{path} is not {other}"] * all(first != second for first, second in pairs)


def _orders(pairs: Sequence[tuple[Any, Any]]) -> Iterator[str]:
    if all(first <= second for first, second in pairs):
        yield "at most"
    if all(first >= second for first, second in pairs):
        yield "at least"
