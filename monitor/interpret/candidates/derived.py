"""Columns that are made from other columns: their pieces between delimiters, and two halves joined."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from monitor.extract.cells import between
from monitor.extract.shapes import common_ends, look_of
from monitor.interpret.candidates.column import WHOLE, Column, Cut

_SEPARATORS = (" | ", " · ", " • ")
_DELIMITERS = (" - ", " – ", " — ", *_SEPARATORS, ": ", " (", ", ", " / ", " › ", " [")


def joined_prices(columns: Sequence[Column]) -> Iterator[Column]:
    """An item on sale often has its price in other markup than the rest."""
    partial = [
        c for c in columns if len(c.cell_set) < len(c.cells) and c.part == WHOLE and c.recipes and c.look.price == 1
    ]
    current = [column for column in partial[:30] if not column.profile["side_price"] + column.profile["struck"]]
    for a, b in combinations(current, 2):
        if not any(map(all, zip(a.cells, b.cells))):
            yield Column(a.index, a.records, tuple(x or y for x, y in zip(a.cells, b.cells)), halves=(a, b))


def _constant_ends(texts: list[str], terms: list[str]) -> Iterator[Cut]:
    """Labels and units. Titles may share a word by chance, so it has to be marked off, or stand by a number."""
    if len(set(texts)) < 3:
        return
    prefix, suffix = common_ends(texts)
    label = re.match(r"\D*[\s:#]", prefix)
    unit = re.search(r"\s\D*$", suffix)
    numeric = all(look_of(text).digits > 0.1 for text in texts)
    if (
        label
        and (numeric or not label[0].rstrip()[-1:].isalnum())
        and not any(term in label[0].casefold() for term in terms)
    ):
        yield label[0], None
    if unit and numeric and not any(term in unit[0].casefold() for term in terms):
        yield None, unit[0]


def pieces_of(column: Column, suggested: Sequence[Cut] = ()) -> Iterator[Column]:
    """The parts of a column's values that delimiters mark off."""
    texts = [cell.text for cell in column.cells if cell]
    if column.first.attribute or not column.recipes:
        return
    cuts = list(_constant_ends(texts, column.index.terms))
    cuts += [cut for cut in suggested if any(all(mark in text for mark in cut if mark) for text in texts)]
    constants = list(cuts)
    whole = "\n".join(texts)
    marks = [mark for mark in _DELIMITERS if mark in whole]
    for mark in marks:
        if sum(mark in text for text in texts) > 0.7 * len(texts):
            cuts += [(None, mark), (mark, {" (": ")", " [": "]"}.get(mark, mark if mark in _SEPARATORS else None))]
    ways = [(*cut, 1) for cut in dict.fromkeys(cuts)]
    for mark in filter(_SEPARATORS.__contains__, marks):  # a line of several values
        ways += [
            (mark, mark, nth) for nth in (2, 3) if sum(text.count(mark) >= nth for text in texts) > 0.7 * len(texts)
        ]
    for after, before, nth in ways:
        parts = ((cell, between(cell.text, after, before, nth) if cell else "") for cell in column.cells)
        cells = tuple(cell._replace(text=text) if cell and text else None for cell, text in parts)
        if any(cells) and cells != column.cells:
            recipes = [
                (path, part._replace(after=after, before=before, occurrence=nth)) for path, part in column.recipes
            ]
            yield Column(column.index, column.records, cells, recipes, drops_a_constant=(after, before) in constants)
