"""From the columns that discovery has ranked to all the fields of a list."""

from collections.abc import Collection, Mapping

from monitor.extract.cells import find
from monitor.extract.shapes import look_of
from monitor.extract.wrapper import Field
from monitor.interpret import finishing
from monitor.interpret.candidates.column import Column
from monitor.interpret.candidates.lists import Group
from monitor.interpret.creation_tasks import DiscoveryTask
from monitor.interpret.features.roles import Role, has_ranges, type_of
from monitor.interpret.further_fields import further_fields, left_out, stated_name
from monitor.interpret.page_index import PageIndex
from monitor.interpret.ranking import ListReading, Ranking
from monitor.interpret.selectors.field_selector import field_selector
from monitor.interpret.table_fields import quiet_columns
from monitor.pages.dom import lineage, spread
from monitor.pages.lexicon import LEXICON
from monitor.scoring import Models

_FIRST = ("title", "url", "price", "in_stock")


def selectors_for(columns: Mapping[str, Column], group: Group, locale: str | None) -> dict[str, Field]:
    written = ((name, field_selector(each, group, name, type_of(name, each, locale))) for name, each in columns.items())
    return {name: field for name, field in written if field}


def price_field(group: Group, columns: list[Column], index: PageIndex) -> Field | None:
    """Return the selector of the column that is ranked as the records' price, if any is."""
    reading = Ranking(DiscoveryTask(index, Models())).extended(ListReading(group, columns, {}), [Role("price")])
    column = reading.columns["price"]
    return field_selector(column, group, "price", "price") if column else None


def discovered_fields(
    reading: ListReading, ranked: Mapping[str, Column], locale: str | None
) -> tuple[dict[str, Field], list[str]]:
    """And a value of each text that none of them has."""
    group, columns = reading.group, dict(ranked)
    if "snippet" in columns and _takes_in_others(columns["snippet"], columns.values()):
        del columns["snippet"]  # it is the whole record
    price = field_selector(columns["price"], group, "price", "price") if "price" in columns else None
    if price and has_ranges(columns["price"]):  # the price is only their lower end, so a field of their own may follow
        del columns["price"]
    others = [each for each in reading.candidates if not _is_part_of(each, price)]
    columns |= further_fields(others, columns)
    unpriced = {name: column for name, column in columns.items() if name != "price"}
    fields = {
        name: _finished(name, field, columns[name], group)
        for name, field in selectors_for(unpriced, group, locale).items()
        if _keeps_its_kind(name, field, group)
    }
    if price:
        fields["price"] = price
        if finishing.shows_stock(group):
            fields["in_stock"] = finishing.stock_field(group)
    fields |= quiet_columns(group, fields)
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
    """A date that nobody asked for is written only if its selector gives nothing else in any record."""
    cells = (find(field, record.element) for record in spread(group, 200) if name == "date")
    return all(look_of(cell.text).date or not look_of(cell.text).digits for cell in cells if cell)
