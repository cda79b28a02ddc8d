"""From the columns that discovery has ranked to all the fields of a list."""

from collections.abc import Collection, Mapping

from monitor.extract.cells import find
from monitor.extract.dom import lineage, spread
from monitor.extract.lexicon import LEXICON, is_marked
from monitor.extract.prices import role_by_markup
from monitor.extract.shapes import look_of
from monitor.extract.wrapper import Field
from monitor.induce import finishing
from monitor.induce.candidates.column import Column
from monitor.induce.candidates.lists import Group
from monitor.induce.features.roles import type_of
from monitor.induce.further_fields import further_fields, left_out, stated_name
from monitor.induce.ranking import Reading
from monitor.induce.selectors.field_selector import field_selector
from monitor.induce.table_fields import quiet_columns

_FIRST = ("title", "url", "price", "in_stock")


def selectors_for(columns: Mapping[str, Column], group: Group, locale: str | None) -> dict[str, Field]:
    written = ((name, field_selector(each, group, name, type_of(name, each, locale))) for name, each in columns.items())
    return {name: field for name, field in written if field}


def discovered_fields(
    reading: Reading, ranked: Mapping[str, Column], locale: str | None
) -> tuple[dict[str, Field], list[str]]:
    """And a value of each text that none of them has."""
    group, columns = reading.group, dict(ranked)
    if "title" in columns and "url" in columns:
        columns["title"] = finishing.linked_heading(reading.candidates, columns["title"], columns["url"])
    if "snippet" in columns and _takes_in_others(columns["snippet"], columns.values()):
        del columns["snippet"]  # it is the whole record
    ranked_price = selectors_for({name: columns[name] for name in columns.keys() & {"price"}}, group, locale).get(
        "price"
    )
    price = finishing.price_field(group, reading.candidates, ranked_price)
    if price != ranked_price:
        columns.pop("price", None)
    others = [each for each in reading.candidates if not _is_part_of(each, price)]
    columns |= further_fields(others, columns)
    fields = {
        name: _finished(name, field, columns[name], group)
        for name, field in selectors_for(columns, group, locale).items()
        if _keeps_its_kind(name, field, group)
    }
    if price and (price.type == "price" or "price" in fields):
        fields["price"] = price
        if finishing.shows_stock(group):
            fields["in_stock"] = finishing.stock_field(group)
    fields |= quiet_columns(group, fields)
    priced = [name for name, field in fields.items() if field.type == "price" and is_marked("price", name)]
    if len(priced) == 1 and "price" not in fields and not role_by_markup(priced[0]):  # by its header, in any language
        fields["price"] = fields.pop(priced[0])
    unused = left_out(others, list(columns.values()))
    if "in_stock" in fields:
        unused = [text for text in unused if not (LEXICON.says("in_stock", text) or LEXICON.says("sold_out", text))]
    return {name: fields[name] for name in _FIRST if name in fields} | fields, unused


def _finished(name: str, field: Field, column: Column, group: Group) -> Field:
    if name == "title":
        return finishing.uncut(field, group)
    is_named_by_site = stated_name(column) or column.first.element.tag == "time"
    is_a_guess = name not in _FIRST and not is_named_by_site
    return finishing.without_asides(field, group).model_copy(update={"optional": is_a_guess})


def _is_part_of(column: Column, price: Field | None) -> bool:
    """Unless a header or a label gives it a name of its own, as "Salary" does."""
    cells = [
        (cell, find(price, record.element)) for cell, record in zip(column.cells, column.records) if cell and price
    ]
    is_inside = bool(cells) and all(whole and whole.element in lineage(cell.element) for cell, whole in cells)
    return is_inside and stated_name(column) in ("", "price")


def _takes_in_others(column: Column, others: Collection[Column]) -> bool:
    """Whole, or with one end cut off."""
    return any(column.surrounds(other) for other in others if other is not column)


def _keeps_its_kind(name: str, field: Field, group: Group) -> bool:
    """A price or date that nobody asked for is written only if its selector gives nothing else in any record."""
    cells = (find(field, record.element) for record in spread(group, 200) if name in ("price", "date"))
    return all(getattr(look_of(cell.text), name) or not look_of(cell.text).digits for cell in cells if cell)
