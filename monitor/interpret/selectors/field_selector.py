"""Writing a field selector as a person would: the cheapest that gives the chosen column."""

import math
import re
from collections.abc import Iterator
from itertools import compress
from operator import itemgetter

from monitor.extract.cells import Cell, find
from monitor.extract.shapes import words_of
from monitor.extract.wrapper import Field, compile_xpath
from monitor.fields.field_type import Value
from monitor.fields.price import PRICE
from monitor.interpret.candidates.column import WHOLE, Column, Recipe, ValuePart
from monitor.interpret.candidates.finder import ALL_BUT_HIGHLIGHTS
from monitor.interpret.candidates.lists import Group
from monitor.interpret.page_index import Node
from monitor.interpret.selectors.path_steps import Path, cost_of, spelled, xpath_step
from monitor.interpret.selectors.paths import paths_to
from monitor.pages.dom import spread
from monitor.pages.page import Element

_HAS_TEXT = xpath_step("[normalize-space()]", 1.0)
_BARE_TAG = re.compile("/+(?:span|div|small|b|strong|em|i)")
_TRIES = 12


def field_selector(column: Column, group: Group, name: str, kind: str) -> Field | None:
    if column.halves and not any("@" in step.xpath for path, _ in column.recipes for step in path[-1:]):
        a, b = (field_selector(half, tuple(compress(half.records, half.cells)), name, kind) for half in column.halves)
        return _either(a, b) if a and b else None
    best, least, usable = None, math.inf, 0
    for cost, field in sorted(_field_candidates(column, name, kind), key=itemgetter(0)):
        if cost >= least or usable == _TRIES:  # faults only add to the cost
            break
        if (faults := _faults(field, column, group)) is not None:
            usable += 1
            if cost + faults < least:
                best, least = field, cost + faults
    return _uncut(best, column) if best and kind == "price" else best


def plainest_field(column: Column, kind: str) -> Field:
    """Return a selector for the column without trying it, which is enough to look around its values."""
    return _field(*min(column.recipes, key=lambda recipe: cost_of(recipe[0])), kind)


def _uncut(field: Field, column: Column) -> Field:
    """A price needs no delimiters to shed its sign or label, and only its whole element shows a sale."""
    whole = field.model_copy(update={"after": None, "before": None, "occurrence": 1})

    def prices(selector: Field) -> list[Value]:
        cells = (find(selector, record.element) for record in column.records)
        return [PRICE.value_of(cell.text) if cell else None for cell in cells]

    return whole if whole != field and prices(whole) == prices(field) else field


def _faults(field: Field, column: Column, group: Group) -> float | None:
    """What it costs that the selector is not exact, or misses records outside the sample. None if it will not do."""
    found = (find(field, record.element) for record in column.records)
    wrong = sum(_text(cell) != _text(meant) for cell, meant in zip(found, column.cells)) / len(column.cells)
    if wrong >= 0.15:
        return None
    others = spread(group, 60)
    missing = sum(find(field, record.element) is None for record in others) / len(others)
    matches = [compile_xpath(field.expression)(record.element) for record in column.records[:4]]
    loose = any(each and each[0] is not cell.element for each, cell in zip(matches, column.cells) if cell)
    # On a page about one item, a second match would step in unnoticed when the first goes.
    is_item = len(column.index.pages) == len(column.records)
    ambiguous = any(map(_has_rivals, matches)) * (4 if is_item else 2.5)
    return 50 * wrong + 20 * missing + ambiguous + loose


def _has_rivals(matches: list[Element]) -> bool:
    """A further match that stands inside the first goes when that does."""
    return any(not isinstance(each, Element) or matches[0] not in each.iterancestors() for each in matches[1:])


def _either(a: Field, b: Field) -> Field:
    if a.css and b.css:
        return Field(css=f"{a.css}, {b.css}", type=a.type)
    return Field(xpath=f"{a.expression} | {b.expression}", type=a.type)


def _text(cell: Cell | None) -> str | None:
    return cell.text if cell else None


def _field_candidates(column: Column, name: str, kind: str) -> Iterator[tuple[float, Field]]:
    recipes = list(_page_recipes(column)) if column.records == [column.index.root] else column.recipes
    for path, part in recipes:
        apt = any(words_of(name) & words_of(step.xpath) for step in path)
        cost = cost_of(path) - 0.8 * apt - 1.3 * any(re.match(r"/+h\d", step.xpath) for step in path)
        # A made-up class fails loudly. A position slides to the next value in a record that lacks one.
        cost += 3 * bool(path and re.fullmatch(r"/(?!td)\w+\[\d+\]", path[-1].xpath))
        # Any badge that a record gains would match a bare tag too.
        cost += 3 * bool(path and _BARE_TAG.fullmatch(path[-1].xpath) and not any("@" in step.xpath for step in path))
        # A page's one top heading outlasts any name.
        cost -= 1.2 * ([step.xpath for step in path] == ["//h1"] and column.first_record.tag == "html")
        yield cost, _field(path, part, kind)
        if part.without == ALL_BUT_HIGHLIGHTS:
            yield cost - 0.1, _field(path, part._replace(without="*"), kind)
        if path and not part.attribute:
            yield cost + _HAS_TEXT.cost, _field((*path, _HAS_TEXT), part, kind)


def _page_recipes(column: Column) -> Iterator[Recipe]:
    index = column.index
    node: Node | None = index.by_element[column.first.element]
    size = node.size if node else 0
    while node and node.size == size:
        yield from ((path, column.part) for path in paths_to(node, index.root, index, reach=5))
        node = node.parent if column.part._replace(after=None, before=None, occurrence=1) == WHOLE else None


def _field(path: Path, part: ValuePart, kind: str) -> Field:
    selector, attribute = spelled(path, relative=True), part.attribute
    if part.text_node:
        selector = spelled((*path, xpath_step(f"/text()[normalize-space()][{part.text_node}]", 0)), relative=True)
    elif attribute and "xpath" in selector:
        selector, attribute = {"xpath": f"{selector['xpath']}/@{attribute}"}, None
    elif attribute == "href" and kind == "url":
        attribute = None
    return Field.model_construct(
        None,
        **selector,
        attribute=attribute,
        without=part.without,
        run=part.run,
        after=part.after,
        before=part.before,
        occurrence=part.occurrence,
        type=kind,
    )
