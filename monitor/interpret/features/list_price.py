"""What marks a column as the price of a list's records. It is judged by the amounts that it would give."""

import math
from collections.abc import Sequence
from functools import lru_cache

from monitor.extract.cells import Cell
from monitor.extract.main_price import PriceColumn, prices_in
from monitor.fields.amounts import money_in
from monitor.fields.number import notation_of
from monitor.fields.price import PRICE
from monitor.fields.price_roles import count_amounts
from monitor.fields.stock import buy_buttons
from monitor.interpret.candidates.column import WHOLE, Column
from monitor.interpret.selectors.field_selector import plainest_field
from monitor.pages.dom import names_of, text_of
from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element
from monitor.scoring import Features

_LONGEST = 160  # characters of a price with its former price and their labels


def may_be_price(column: Column) -> bool:
    if column.first.attribute or column.look.length > math.log(_LONGEST) or not column.look.digits:
        return False
    is_named = is_marked("price", f"{names_of(column.first.element)} {column.header}")
    return is_named or sum(bool(count_amounts(cell.text)) for cell in column.cell_set) > len(column.cell_set) / 2


def distinct_prices(columns: Sequence[Column]) -> list[Column]:
    """Return the columns but for those that are another one with gaps, or with other values where it has gaps."""
    priced = {column: _priced_cells(column) for column in columns}

    def is_outdone(column: Column, other: Column) -> bool:
        is_same = priced[column] == priced[other] and other.cell_set < column.cell_set
        return is_same or priced[column] < priced[other]

    return [column for column in columns if not any(is_outdone(column, other) for other in columns)]


def _priced_cells(column: Column) -> frozenset[Cell]:
    return frozenset(cell for cell, amount in zip(column.cells, amounts_of(column)) if cell and amount is not None)


@lru_cache(maxsize=64)
def amounts_of(column: Column) -> list[float | None]:
    """Return what a field of the type `price` would read from the column in each record."""
    cells: list[Cell | None] = list(column.cells)
    if column.part == WHOLE and (column.recipes or column.halves):
        whole = {
            record.element: cell and cell._replace(text=text_of(cell.element, amount=True))
            for record, cell in zip(column.records, cells)
        }
        prices = PriceColumn(plainest_field(column.halves[0] if column.halves else column, "price"), whole)
        cells = [prices.current(record.element) for record in column.records]
    notation = notation_of(column.index.page, (cell.text for cell in cells if cell), None)
    values = (PRICE.value_of(cell.text, notation) if cell and not cell.note else None for cell in cells)
    return [value if isinstance(value, int | float) else None for value in values]


def price_features(column: Column) -> Features:
    count, element = len(column.records), column.first.element
    rows = list(zip(amounts_of(column), (_plain_amounts(record.element) for record in column.records)))
    read = [(amount, others) for amount, others in rows if amount is not None]
    return {
        "base.fill": len(read) / count,  # a text that is no amount fills nothing
        "price.read": len(read) / count,
        "price.unread": sum(bool(cell) and amount is None for cell, (amount, _) in zip(column.cells, rows)) / count,
        "price.missed": sum(amount is None and bool(others) for amount, others in rows) / count,
        "price.first": sum(others[:1] == [amount] for amount, others in read) / count,
        "price.plain": sum(amount in others for amount, others in read) / count,
        "price.only": sum(set(others) == {amount} for amount, others in read) / count,
        "price.undercut": sum(any(amount / 3 < other < amount for other in others) for amount, others in read) / count,
        "price.dwarfed": sum(any(other > 3 * amount for other in others) for amount, others in read) / count,
        "price.different": len({amount for amount, _ in read}) / count,
        "price.currency": sum(bool(money_in(cell.text)) for cell in column.cell_set) / len(column.cell_set),
        "price.letters": math.log1p(sum(map(str.isalpha, column.first.text))),
        "price.whole": column.part == WHOLE,
        "price.joined": bool(column.halves),
        "price.named": is_marked("price", f"{names_of(element)} {column.header}"),
        "price.named_current": is_marked("current_price", names_of(element)),
        "price.side": column.profile["side_price"],
        "price.struck": column.profile["struck"],
        "price.with_button": element.find(".//button") is not None or next(buy_buttons(element), None) is not None,
    }


@lru_cache(maxsize=64)
def _plain_amounts(record: Element) -> list[float]:
    return [each.size for each in prices_in([record], record)]
