"""A table's columns that show little today: mostly empty, alike in all rows, or icons. They may still change."""

import re
from collections.abc import Mapping

from monitor.extract.cells import find
from monitor.extract.wrapper import Field
from monitor.fields.stock import stated_stock
from monitor.interpret.candidates.lists import Group
from monitor.interpret.further_fields import name_from
from monitor.interpret.selectors.path_steps import literal
from monitor.pages.dom import children, lineage, spread, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element

_HEADERS = "../../*/tr[1]/th"  # from a row


def quiet_columns(group: Group, taken: Mapping[str, Field]) -> dict[str, Field]:
    rows = [node.element for node in spread(group, 12) if node.tag == "tr"]
    headers = rows[0].xpath(f"({_HEADERS})[1]/../*") if rows else []
    if not headers or any(len(children(row)) != len(headers) for row in rows):
        return {}
    values = (find(field, row) for field in taken.values() for row in rows)
    read = {element for value in values if value for element in lineage(value.element)}
    found = {}
    for header, *cells in zip(headers, *map(children, rows)):
        name = name_from(text_of(header))
        if re.search(r"[^\W\d]", name) and name not in taken and read.isdisjoint(cells) and not _are_controls(cells):
            found[name] = _field(header, cells)
    return found


def _are_controls(cells: list[Element]) -> bool:
    controls = ".//button | .//input | .//select" + " | .//a" * (len(set(map(text_of, cells))) == 1)
    return any(cell.xpath(controls) for cell in cells)


def _field(header: Element, cells: list[Element]) -> Field:
    """It is found by its header, because no values could show that its column has moved."""
    named = f"../{_HEADERS}[normalize-space()={literal(header.xpath('normalize-space()'))}]"
    xpath = f"*[position() = count({named}/preceding-sibling::*) + 1][{named}]"
    icons = [icon for cell in cells if not text_of(cell) for icon in cell.xpath(".//img/@alt")]
    is_stock = LEXICON.says("in_stock", text_of(header)) and all(stated_stock(icon) is not None for icon in icons)
    return Field(
        xpath=xpath + "//img/@alt" * bool(icons), type="stock" if icons and is_stock else "text", optional=True
    )
