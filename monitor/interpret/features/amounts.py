"""What speaks against a column of amounts being the price, held against the other amounts in its records."""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import islice

from monitor.extract.main_price import prices_in
from monitor.fields.field_type import Value
from monitor.fields.price import PRICE
from monitor.interpret.candidates.column import Column
from monitor.pages.dom import lineage
from monitor.pages.page import Element
from monitor.pages.style_sheets import FROM_SHEET
from monitor.scoring import Features
from monitor.signature.profile import Profile

_DEEPEST_CUT = 0.3  # the share of an amount below which another is no longer taken for its sale price
_TYPE_SIZE = re.compile(r"font-size:(\d{1,3})px")


def price_doubts(old: Profile, column: Column) -> Features:
    new = column.profile
    was_plain = old["side_price"] + old["struck"] < 0.5
    gaps = [record for record, cell in zip(column.records, column.cells) if not cell]
    return {
        "doubt.side_price": was_plain and new["side_price"] + new["struck"] > 0.05,
        "doubt.other_item": new["other_item"] > 0.5 > old["other_item"],
        "doubt.no_amounts": new["price"] + new["number"] < old["price"] + old["number"] - 0.12,
        "doubt.sparse": new.fill < old.fill - 0.4,
        "doubt.wordy": new["length"] > old["length"] + 1.2,
        "style.smaller": _share_in_smaller_type(column),
        # A record whose price it misses is likely the one on sale.
        "markup.misses_a_price": any(_prices(record.element) for record in gaps),
    }


def share_undercut(column: Column) -> float:
    """Of its amounts, those with a somewhat lower one beside them. Such an amount may be the former price."""
    count = 0
    for record, cell in zip(column.records, column.cells):
        amount = PRICE.value_of(cell.text) if cell else None
        if cell and isinstance(amount, int | float):
            around = _near(cell.element) if record.tag == "html" else record.element
            count += any(_DEEPEST_CUT * amount < other < amount for other in _prices(around))
    return count / len(column.cell_set)


def share_beside(column: Column, known: Container[Value]) -> float:
    """Return the share of its amounts that are new, while a known one stands unmarked in the same record."""
    count = 0
    for record, cell in zip(column.records, column.cells):
        if cell and PRICE.value_of(cell.text) not in known:
            around = _near(cell.element) if record.tag == "html" else record.element
            count += any(other in known for other in _prices(around))
    return count / len(column.cell_set)


def _share_in_smaller_type(column: Column) -> float:
    """Of its amounts, those that the browser drew smaller than another beside them."""
    count = 0
    for record, cell in zip(column.records, column.cells):
        if cell and (size := _type_size(cell.element)):
            count += size < _type_size(_near(cell.element) if record.tag == "html" else record.element)
    return count / len(column.cell_set)


def _type_size(element: Element) -> int:
    """Of the largest amount in it, in pixels, or 0 where no browser has told."""
    sizes = (_TYPE_SIZE.search(each.get(FROM_SHEET, "")) for each in element.iter("*"))
    return max((int(found[1]) for found in sizes if found), default=0)


def _near(element: Element) -> Element:
    return list(islice(lineage(element), 3))[-1]


@lru_cache(maxsize=64)
def _prices(record: Element) -> list[float]:
    return [each.size for each in prices_in([record], record)]
