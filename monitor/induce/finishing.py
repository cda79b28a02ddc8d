"""Going over a new layout with all its records, for what a person who wrote it would also have seen to."""

from collections.abc import Sequence
from functools import cache

from monitor.extract.amounts import money_in
from monitor.extract.cells import Cell, find
from monitor.extract.dom import HEADINGS, collapse, is_for_screen_readers, lineage, names_of, spread, tag_of, text_of
from monitor.extract.lexicon import LEXICON, is_marked
from monitor.extract.main_price import PriceColumn, prices_in
from monitor.extract.notation import ANY_WAY
from monitor.extract.page import Element
from monitor.extract.stock import buy_buttons, read_stock, stock_of_record
from monitor.extract.suggestions import is_suggestion
from monitor.extract.values import Value, value_or_none
from monitor.extract.wrapper import Field
from monitor.induce.candidates.column import WHOLE, Column
from monitor.induce.candidates.lists import Group, without_ads
from monitor.induce.page_index import PageIndex
from monitor.induce.selectors.field_selector import field_selector
from monitor.induce.selectors.path_steps import hooks_of

_SAMPLE = 40
_PRICE_TRIES = 8
_LABEL = 12  # letters beside an amount, from which they are another value
_ELLIPSES = ("…", "...")


def with_sparse_records(group: Group, index: PageIndex, needed: Sequence[Field]) -> Group:
    """With the neighbours in the same markup that only lack an optional field."""
    kinds = {(node.route, node.element.get("class")) for node in group if node.element.get("class")}
    regions = {node.parent.element.get("class") for node in group if node.parent}
    members = set(group)
    alike = (node for node in index.nodes if (node.route, node.element.get("class")) in kinds and node not in members)
    sparse = [
        node
        for node in alike
        if node.parent and node.parent.element.get("class") in regions and not (node.hidden or node.marginal)
        if all(find(field, node.element) for field in needed) and not is_suggestion(node.element, index.lexicon)
    ]
    return without_ads(tuple(sorted([*group, *sparse], key=lambda node: node.start)), index) if sparse else group


def linked_heading(columns: Sequence[Column], title: Column, url: Column) -> Column:
    """A heading that holds the record's link is its title, even where it is cut too short to look like one."""

    def heading_of(cell: Cell | None) -> Element | None:
        return next((node for node in lineage(cell.element) if node.tag in HEADINGS), None) if cell else None

    headings = list(map(heading_of, url.cells))
    if any(each is None for each in headings) or any(heading_of(cell) is not None for cell in title.cells):
        return title
    whole = (each for each in columns if each.part == WHOLE and each.recipes and not each.first.attribute)
    return next((each for each in whole if list(map(heading_of, each.cells)) == headings), title)


def price_field(group: Group, columns: Sequence[Column], ranked: Field | None) -> Field | None:
    """Sales and ranges make a price's texts unlike each other, so selectors are judged by the amounts they give."""
    records = [node.element for node in spread(group, _SAMPLE)]
    plain = {record: _plain_amounts(record) for record in records}
    with_amounts = sum(map(bool, plain.values()))
    if ranked is None and with_amounts < 0.6 * len(records):
        return None

    @cache
    def merit(field: Field) -> float:
        """Among equals, the one that does not slide to another value where there is no price."""
        prices = PriceColumn(field, {record: find(field, record) for record in records})
        cells = {record: prices.current(record) for record in records}
        right = sum(_amount(cell) in plain[record][:1] for record, cell in cells.items())
        return right - sum(bool(cell and not plain[record]) for record, cell in cells.items()) / len(records) / 2

    priced = [each for each in columns if each.part == WHOLE and each.recipes and _holds_only_amounts(each)]
    priced.sort(key=lambda each: (-len(each.cell_set), not _is_marked_as_price(each), -each.look.length))
    written = (field_selector(each, group, "price", "price") for each in priced[:_PRICE_TRIES])
    best = None
    for field in filter(None, written):
        best = field if best is None or merit(field) > merit(best) else best
        if merit(best) == with_amounts:  # none can do better
            break
    if best is None or merit(best) < 0.6 * len(records):
        return ranked
    if ranked is None:
        is_the_only_one = sum(len(set(amounts)) > 1 for amounts in plain.values()) < len(records) / 2
        return best if is_the_only_one else None
    found = [_amount(find(ranked, record)) for record in records]
    is_the_same_one = all(each is None or each in plain[record][:1] for record, each in zip(records, found))
    cell = find(ranked, records[0])
    is_better = merit(best) > merit(ranked) or (merit(best) == merit(ranked) and cell and _has_a_button(cell))
    return best if is_the_same_one and is_better else ranked


def _plain_amounts(record: Element) -> list[Value]:
    amounts = (_amount(each.cell) for each in prices_in([record], record))
    return [each for each in amounts if each is not None]


def _amount(cell: Cell | None) -> Value:
    return value_or_none("price", cell.text, ANY_WAY) if cell and not cell.note else None


def _holds_only_amounts(column: Column) -> bool:
    texts = [cell.text for cell in column.cells if cell]
    bare = (len(text) < 30 and sum(map(str.isalpha, text)) < _LABEL for text in texts)
    is_short = sum(bare) >= len(texts) / 3 or _is_marked_as_price(column)
    if _has_a_button(column.first):
        return False
    return is_short and sum(bool(money_in(text)) for text in texts) > 0.7 * len(texts)


def _has_a_button(cell: Cell) -> bool:
    """It is then the box around the price."""
    return cell.element.find(".//button") is not None or next(buy_buttons(cell.element), None) is not None


def _is_marked_as_price(column: Column) -> bool:
    return is_marked("price", names_of(column.first.element))


def shows_stock(group: Group) -> bool:
    signs = _signs_of_stock(group)
    return False in signs or signs.count(True) > 0.6 * len(signs)


def stock_field(group: Group) -> Field:
    """Many lists mark only what is sold out. In the others, a record without a sign says nothing."""
    signs = _signs_of_stock(group)
    return Field.model_validate({"item": "in_stock" if signs.count(True) > signs.count(None) else "not_sold_out"})


def _signs_of_stock(group: Group) -> list[bool | None]:
    found = (stock_of_record(node.element) for node in spread(group, _SAMPLE))
    return [read_stock(each[1]) if each else None for each in found]


def uncut(title: Field, group: Group) -> Field:
    """Where titles are cut short, an attribute may have them whole."""
    cells = [cell for node in spread(group, _SAMPLE) if (cell := find(title, node.element))]
    if not (title.is_whole_text and any(cell.text.endswith(_ELLIPSES) for cell in cells)):
        return title
    for path in ("", "//a", "/ancestor::a[1]"):
        for attribute in ("title", "aria-label", "data-title"):
            whole = [collapse(cell.element.xpath(f"string(.{path}/@{attribute})")) for cell in cells]
            if all(text.startswith(cell.text.rstrip(" .…")) for text, cell in zip(whole, cells)):
                own = title.model_copy(update={"attribute": attribute})
                return Field(xpath=f"({title.expression})[1]{path}/@{attribute}") if path else own
    return title


def without_asides(field: Field, group: Group) -> Field:
    """Without a "Continue reading" link, or what only screen readers are told."""
    if not field.is_whole_text or field.type != "text":
        return field
    tests: dict[str, None] = {}
    for cell in filter(None, (find(field, node.element) for node in spread(group, _SAMPLE))):
        for inner in cell.element.iterdescendants("*"):
            if (
                _is_aside(inner)
                and not any(map(_is_aside, list(lineage(inner, cell.element))[1:]))
                and text_of(cell.element, [inner])
            ):
                hook = next((each.xpath for each in hooks_of(inner) if _names_an_aside(each.css)), None)
                tests[f".//{tag_of(inner)}{hook}" if hook else ".//a[last()]"] = None
    return field.model_copy(update={"without": " | ".join(tests)}) if tests else field


def _is_aside(element: Element) -> bool:
    is_link_on = element.tag == "a" and bool(LEXICON.says("read_on", text_of(element)[:25]))
    return is_link_on or is_for_screen_readers(element) or is_marked("read_on", element.get("class", ""))


def _names_an_aside(names: str) -> bool:
    return is_marked("read_on", names) or is_marked("for_screen_readers", names)
