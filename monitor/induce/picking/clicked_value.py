"""The column that a person means by a click on one value, and a name for it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from monitor.extract.amounts import money_in
from monitor.extract.dom import HIGHLIGHTS, collapse, spread
from monitor.extract.notation import ANY_WAY
from monitor.extract.prices import is_struck
from monitor.extract.values import FieldType, value_or_none
from monitor.induce.candidates.column import WHOLE, Column
from monitor.induce.candidates.finder import ColumnFinder
from monitor.induce.candidates.lists import Group
from monitor.induce.further_fields import class_name, stated_name
from monitor.induce.page_index import Node, PageIndex
from monitor.induce.ranking import SAMPLE

_USUAL = 0.8  # the share of records that have a value, for it to be one in its own right
_LABEL = 12  # characters that may stand beside an amount in its element
_LONGEST_SALE = 200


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
            sample = sorted({self.record, *spread(self.group, size)}, key=lambda node: node.start)
            finder = ColumnFinder(self.index)
            is_item = self.record is self.index.root
            columns = finder.of_page(list(self._line())) if is_item else finder.of_list(sample, self.group)
            row = sample.index(self.record)
            own = [column for column in columns if column.cells[row]]
            wants_address = wants_address or not self.node.size
            if column := self._address(own, row) if wants_address else self._text(own, row):
                if _is_uniform(column) or column.look.price > _USUAL:  # a sale has markup of its own
                    return column
                found.append(column)
        return next(iter(found), None)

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
        while node.parent and node is not self.record and (node.tag in HIGHLIGHTS or self._is_keyword(node)):
            if not node.parent.own and node.parent.size > node.size and not self._is_keyword(node):
                break
            if not (self._is_keyword(node) and node.parent.size > node.size):
                yield node
            node = node.parent
        yield node

    def _whole_amount(self) -> Node:
        """The element that will also show the price during a sale."""
        found, *above = self._line()
        if any(is_struck(node.element) for node in (found, *above[:3])):
            return found
        for node in above[:5]:
            text, own = self.index.text(node), self.index.text(found)
            is_short = node.size <= found.size + _LABEL
            price = value_or_none("price", own, ANY_WAY) if money_in(own) else None
            is_same = is_short and price in (None, value_or_none("price", text, ANY_WAY))
            is_sale = price and node.size < _LONGEST_SALE and any(map(is_struck, node.element.iterfind("*")))
            if node is self.record or not (money_in(text) and ((is_same and (price or len(own) < 6)) or is_sale)):
                break
            found = node
        return found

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
        if own is None or whole.look.price or any(map(self._is_keyword, self.node.children)):
            return None
        differing = sum(bool(part) and part != text for part, text in zip(own.texts, whole.texts))
        return own if differing >= _USUAL * len(whole.cell_set) else None


def name_for(column: Column, kind: FieldType, taken: Collection[str]) -> str:
    by_kind = "image" if column.first.element.tag == "img" else kind if kind != "text" else ""
    name = stated_name(column) or by_kind or ("title" if not taken else class_name(column) or "detail")
    names = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def _at(node: Node, columns: Sequence[Column], row: int) -> list[Column]:
    return [column for column in columns if (cell := column.cells[row]) and cell.element is node.element]


def _fullest(columns: Sequence[Column], key: Callable[[Column], float] = lambda column: 0) -> Column | None:
    """One whose values have the same markup comes first. One by position slides where a record lacks the value."""
    return max(columns, key=lambda each: (key(each), _is_uniform(each), _fill(each)), default=None)


def _is_uniform(column: Column) -> bool:
    markup = {(cell.element.tag, cell.element.get("class", "").partition(" ")[0]) for cell in column.cell_set}
    return len(markup) == 1


def _variety(column: Column) -> float:
    return len(set(column.texts))


def _fill(column: Column) -> float:
    return len(column.cell_set) / len(column.cells)
