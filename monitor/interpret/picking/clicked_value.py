"""The column that a person means by a click on one value, and a name for it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.cells import find
from monitor.extract.wrapper import Field
from monitor.fields.amounts import money_in
from monitor.fields.price_roles import is_struck
from monitor.interpret.candidates.column import WHOLE, Column
from monitor.interpret.candidates.finder import ColumnFinder
from monitor.interpret.candidates.lists import Group
from monitor.interpret.discovered_fields import price_field
from monitor.interpret.further_fields import class_name, stated_name
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.ranking import SAMPLE
from monitor.pages.dom import HIGHLIGHTS, collapse, lineage, spread

_USUAL = 0.8  # the share of records that have a value, for it to be one in its own right
_AMOUNT = 16  # characters
_RUNNING_TEXT = 30  # characters around a highlight, from which it is no value of its own


@dataclass(frozen=True)
class ClickedValue:
    index: PageIndex
    group: Group
    record: Node
    node: Node
    text: str  # the stretch of text under the pointer

    def column(self, wants_address: bool) -> Column | None:
        """Among many records, what only the clicked one has is taken for no column, so a few are tried next."""
        found = []
        for size in (SAMPLE, 3):
            columns, row = self._columns(size)
            own = [column for column in columns if column.cells[row]]
            wants_address = wants_address or not self.node.size
            if column := self._address(own, row) if wants_address else self._text(own, row):
                if _is_told_by_markup(column):
                    return column
                found.append(column)
        return next(iter(found), None)

    def _columns(self, size: int) -> tuple[list[Column], int]:
        """Of so many records, and the clicked one's place among them."""
        sample = sorted({self.record, *spread(self.group, size)}, key=lambda node: node.start)
        if self.record is self.index.root:
            return self._finder.of_page(list(self._line())), 0
        return self._finder.of_list(sample, self.group), sample.index(self.record)

    @cached_property
    def _finder(self) -> ColumnFinder:
        return ColumnFinder(self.index)

    def _line(self) -> Iterator[Node]:
        node: Node | None = self.node
        while node:
            yield node
            node = None if node is self.record else node.parent

    def _address(self, columns: Sequence[Column], row: int) -> Column | None:
        """A picture's, or that of the link around the text."""
        addresses = [column for column in columns if column.is_address]
        found = (_fullest(_at(node, addresses, row), key=_variety) for node in self._line())
        return next(filter(None, found), None)

    def _text(self, columns: Sequence[Column], row: int) -> Column | None:
        texts = [column for column in columns if not column.first.attribute]
        best = None
        for node in self._readings():
            whole = _fullest([each for each in texts if each.part == WHOLE and self._is_all_of(node, each, row)])
            if whole and (best is None or _fill(best) < min(_USUAL, _fill(whole))):
                best = self._beside_a_label(whole, _at(node, texts, row), row) or whole
        return best

    def _readings(self) -> Iterator[Node]:
        """The clicked element and, where that may be only a part of a value, those around it."""
        node = self._whole_amount()
        while (parent := node.parent) and node is not self.record and self._is_highlight(node):
            beside = parent.size - node.size
            if beside and not parent.own and not self._is_keyword(node):
                break
            if not beside or not (self._is_keyword(node) or beside > _RUNNING_TEXT):
                yield node
            node = parent
        yield node

    def _whole_amount(self) -> Node:
        """A currency's sign or raised cents may have an element of their own."""
        found, *above = self._line()
        if found.size > 8 or money_in(self.index.text(found)):
            return found
        around = (node for node in above[:2] if node is not self.record and (node.size <= _AMOUNT or found.size == 1))
        return next((node for node in around if money_in(self.index.text(node))), found)

    def price(self) -> Field | None:
        """If the click is on what the item costs, by the selector that will also hold during a sale."""
        node = self._whole_amount()
        is_former = any(is_struck(each.element) for each in self._line())
        if self.record is self.index.root or is_former or not money_in(self.index.text(node)):
            return None
        field = price_field(self.group, self._columns(SAMPLE)[0], self.index)
        cell = field and find(field, self.record.element)
        return (
            field if cell and (cell.element in lineage(node.element) or node.element in lineage(cell.element)) else None
        )

    def _is_highlight(self, node: Node) -> bool:
        return node.tag in HIGHLIGHTS or (node.tag != "a" and self._is_keyword(node))

    def _is_keyword(self, node: Node) -> bool:
        return bool(node.keyword) and self.index.text(node).casefold() in self.index.keyword.casefold()

    def _is_all_of(self, node: Node, column: Column, row: int) -> bool:
        cell = column.cells[row]
        inner = cell and self.index.by_element.get(cell.element)
        return bool(cell and inner and node.start <= inner.start < node.end and cell.text == self.index.text(node))

    def _beside_a_label(self, whole: Column, parts: Sequence[Column], row: int) -> Column | None:
        """Text that shares its element with other elements, in most records, is a value of its own."""
        clicked = collapse(self.text)
        own = _fullest([each for each in parts if each.part != WHOLE and (c := each.cells[row]) and c.text == clicked])
        others = (each for each in self.node.children if each.size or each.tag == "br")
        is_divided = any(not self._is_highlight(each) or self.index.text(each).endswith(":") for each in others)
        if own is None or whole.look.price or not is_divided:
            return None
        differing = sum(bool(part) and part != text for part, text in zip(own.texts, whole.texts))
        return own if differing >= _USUAL * len(whole.cell_set) else None


def name_for(column: Column, kind: str, taken: Collection[str]) -> str:
    by_kind = "image" if column.first.element.tag == "img" else kind if kind != "text" else ""
    price = "former_price" if is_struck(column.first.element) else "" if "price" in taken else "price"
    name = (
        (price if kind == "price" else "")
        or stated_name(column)
        or by_kind
        or ("title" if not taken else class_name(column) or "detail")
    )
    names = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def _at(node: Node, columns: Sequence[Column], row: int) -> list[Column]:
    return [column for column in columns if (cell := column.cells[row]) and cell.element is node.element]


def _fullest(columns: Sequence[Column], key: Callable[[Column], float] = lambda column: 0) -> Column | None:
    """A column by position slides to another value where a record lacks this one, so it comes last."""
    return max(columns, key=lambda each: (key(each), _is_told_by_markup(each), _fill(each)), default=None)


def _is_told_by_markup(column: Column) -> bool:
    markup = {(cell.element.tag, cell.element.get("class", "").partition(" ")[0]) for cell in column.cell_set}
    is_named = any("@" in path[-1].xpath for path, _ in column.recipes if path)
    is_of_one_kind = len({any(map(str.isdigit, cell.text)) for cell in column.cell_set}) == 1
    return len(markup) == 1 or column.fills_cell or (is_named and is_of_one_kind)


def _variety(column: Column) -> float:
    return len(set(column.texts))


def _fill(column: Column) -> float:
    return len(column.cell_set) / len(column.cells)
