"""The right records of some pages, placed in their index, to tell right candidates from wrong ones."""

import re
from bisect import bisect_left
from itertools import pairwise
from statistics import median_low

from monitor.extract.shapes import plain
from monitor.fields.number import notation_of
from monitor.fields.price import PRICE
from monitor.interpret.candidates.column import WHOLE
from monitor.interpret.features.list_price import amounts_of
from monitor.pages.dom import lineage
from monitor.signature.observation import located
from training.samples import LINK_FIELDS


class Truth:
    def __init__(self, samples, index):
        self.index = index
        self.rows = []
        self.spots = []  # for each record, the places of its values among the index's nodes
        self.records = []
        for sample, page in zip(samples, index.sources):
            for record, row in sample.rows(page).items():
                elements = (located(cell).element for cell in row.values())
                inside = [each for each in elements if record in lineage(each) and each in index.by_element]
                if inside:
                    self.rows.append({name: cell.text for name, cell in row.items()})
                    self.records.append(record)
                    self.spots.append([index.by_element[element].start for element in inside])
        self._is_nested = any(a in lineage(b) for a, b in pairwise(self.records))
        self._firsts = [spots[0] if self._is_nested else max(spots) for spots in self.spots]

    def has(self, name):
        return any(name in row for row in self.rows)

    def row_of(self, node):
        """Return the number of the one right record that the node holds."""
        at = bisect_left(self._firsts, node.start)
        if at < len(self._firsts) and self._is_nested and self.records[at] is node.element:
            return at
        return at if bisect_left(self._firsts, node.end) == at + 1 else None

    def quality(self, group):
        """Return the lower of a list's precision and recall."""
        if not self.rows or not 0.5 < len(group) / len(self.rows) < 2:
            return 0
        held = {at: node for node in group if (at := self.row_of(node)) is not None}
        cells = sum(node.start <= spot < node.end for at, node in held.items() for spot in self.spots[at])
        return min(len(held) / len(group), cells / sum(map(len, self.spots)))

    def right_lists(self, groups):
        """Return for each list whether it is among the best. Of two with the same values, that is the fuller one."""
        qualities = list(map(self.quality, groups))
        least = max(0.88, max(qualities, default=0) - 0.03)
        sizes = [sum(node.size for node in group) * (each >= least) for group, each in zip(groups, qualities)]
        return [size > 0.7 * max(sizes) for size in sizes]

    def right_columns(self, name, columns):
        """Return the best columns for a field, if they are good enough, or [None] if the page lacks the field."""
        wanted = self._wanted(name, columns)
        if not any(wanted):
            return [None]
        texts = list(map(plain, wanted))
        return _best({column: _agreement(name, column.texts, texts) for column in columns})

    def right_prices(self, columns):
        """Return the same for the price, which is judged by the amounts that it would give."""
        wanted = self._wanted("price", columns)
        notation = notation_of(self.index.page, wanted, None)
        amounts = [PRICE.value_of(text, notation) for text in wanted]
        if amounts.count(None) == len(amounts):
            return [None]
        pairs = {column: [each for each in zip(amounts_of(column), amounts) if any(each)] for column in columns}
        right = _best({column: sum(a == b for a, b in each) / max(len(each), 1) for column, each in pairs.items()})
        # The outermost element that holds nothing but amounts will also show a sale that has yet to begin.
        letters = {column: _usual_letters(column) for column in right if column.part == WHOLE and not column.halves}
        bare = [column for column in letters if letters[column] == min(letters.values())]
        return [column for column in bare if column.look.length == max(each.look.length for each in bare)] or right

    def _wanted(self, name, columns):
        if len(self.rows) == 1:
            return [self.rows[0].get(name, "")]
        places = map(self.row_of, columns[0].records if columns else [])
        return ["" if at is None else self.rows[at].get(name, "") for at in places]


def is_same(name, a, b):
    """Return whether two texts are one value, perhaps with a label or a unit."""
    short, long = sorted((a, b), key=len)
    if a == b or name in LINK_FIELDS or short not in long:
        return a == b
    numbers = re.findall(r"\d+", short)
    is_labelled_number = bool(numbers) and numbers == re.findall(r"\d+", long) and len(long) <= len(short) + 12
    return is_labelled_number or len(short) >= max(8, 0.6 * len(long))


def _agreement(name, texts, wanted):
    pairs = [(a, b) for a, b in zip(texts, wanted) if a or b]
    return sum(1 if a == b else 0.9 * is_same(name, a, b) for a, b in pairs) / len(pairs)


def _usual_letters(column):
    return median_low(sum(map(str.isalpha, text)) for text in column.texts if text)


def _best(marks):
    best = max(marks.values(), default=0)
    return [column for column, mark in marks.items() if mark >= max(0.7, best - 0.06)]
