"""Candidate columns: every way of reading one value from each record of a list."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from monitor.extract.cells import Cell
from monitor.extract.shapes import look_of
from monitor.interpret.candidates.column import TEXT_ATTRIBUTES, WHOLE, Column, Recipe, ValuePart
from monitor.interpret.page_index import Node, PageIndex, place_among
from monitor.interpret.selectors.path_steps import Path, hooks_of, xpath_step
from monitor.interpret.selectors.paths import paths_to
from monitor.pages.dom import HEADINGS, HIGHLIGHTS, collapse, innermost, own_runs, text_of

MAX_RECORD_NODES = 400  # of one record, beyond which no more columns are looked for
ALL_BUT_HIGHLIGHTS = "*[not(self::b or self::strong or self::em or self::mark)]"
_LONGEST_VALUE = 3000
_LOOKS_LIKE_URL = re.compile(r"https?://.+|/\S+")


class ColumnFinder:
    """Finds the columns of lists on one page, reading each record once."""

    def __init__(self, index: PageIndex) -> None:
        self.index = index
        self._read: dict[tuple[Node, tuple[Node, ...], int], dict[Recipe, Cell]] = {}
        self._found: dict[Node, list[tuple[ValuePart, Cell]]] = {}

    def of_list(self, sample: Sequence[Node], members: Sequence[Node]) -> list[Column]:
        table: defaultdict[Recipe, list[Cell | None]] = defaultdict(lambda: [None] * len(sample))
        everyone = set(members)
        leader = _leader(members)
        runs = [
            tuple(takewhile(lambda each: each.tag_and_class != leader, _followers(record, everyone)))
            for record in sample
        ]
        run = sorted(map(len, runs))[(len(runs) - 1) // 2]  # what only the last record is followed by is not its own
        for row, (record, followers) in enumerate(zip(sample, runs)):
            for recipe, cell in self._cells(record, followers[:run], _own_end(record, members)).items():
                table[recipe][row] = cell
            for recipe, cell in self._cells_ahead(record, leader).items():
                table[recipe][row] = cell
        columns: dict[tuple[Cell | None, ...], Column] = {}
        least = 1 if len(sample) < 5 else 2
        for (path, part), found in table.items():
            # In a record with nothing to leave out, or no highlighting, a plainer part gives the same.
            plainer = WHOLE if part.without else ValuePart(text_node=part.run) if part.run else None
            if plainer and (others := table.get((path, plainer))):
                found = [cell or other for cell, other in zip(found, others)]
            is_odd_price = all(step.css for step in path) and look_of(next(filter(None, found)).text).price
            if len(found) - found.count(None) >= least or is_odd_price:
                cells = tuple(found)
                if cells not in columns:
                    columns[cells] = Column(self.index, sample, cells)
                columns[cells].recipes.append((path, part))
        return list(columns.values())

    def of_page(self, nodes: Sequence[Node] = ()) -> list[Column]:
        """For one record a page: a column of one for each value. Paths are found later, for the few that win."""
        columns: dict[Cell, Column] = {}
        for node in nodes or self.index.nodes:
            for part, cell in self._values(node):
                if cell not in columns:
                    columns[cell] = Column(self.index, [self.index.root], (cell,), [((), part)])
        return list(columns.values())

    def _cells(self, record: Node, followers: tuple[Node, ...], end: int) -> dict[Recipe, Cell]:
        if (cells := self._read.get((record, followers, end))) is None:
            cells = self._read[record, followers, end] = {}
            self._add_subtree(cells, record, (), end)
            for count, follower in enumerate(followers, 1):
                step = xpath_step(f"/following-sibling::*[{count}][self::{follower.tag}]", 2.5)
                self._add_subtree(cells, follower, (step,), follower.end)
            cells.update(self._outside(record))
        return cells

    def _cells_ahead(self, record: Node, leader: tuple[str, str] | None) -> dict[Recipe, Cell]:
        cells: dict[Recipe, Cell] = {}
        if leader and leader[0] != record.tag:
            element = next(record.element.itersiblings(leader[0], preceding=True), None)
            if element is not None and (node := self.index.by_element.get(element)):
                self._add_subtree(cells, node, (xpath_step(f"/preceding-sibling::{node.tag}[1]", 2.5),), node.end)
        return cells

    def _add_subtree(self, cells: dict[Recipe, Cell], top: Node, lead: Path, end: int) -> None:
        for node in self.index.nodes[top.start : min(end, top.start + MAX_RECORD_NODES)]:
            if parts := self._values(node):
                paths = [lead + path for path in paths_to(node, top, self.index)]
                for part, cell in parts:
                    for path in paths:
                        cells.setdefault((path, part), cell)

    def _values(self, node: Node) -> list[tuple[ValuePart, Cell]]:
        if (values := self._found.get(node)) is None:
            values = self._found[node] = [(part, cell) for part, cell in self._all_parts(node) if cell.text]
        return values

    def _all_parts(self, node: Node) -> Iterator[tuple[ValuePart, Cell]]:
        element = node.element
        for name, value in element.items():
            if value and _may_be_value(node, name, value):
                yield ValuePart(attribute=name), Cell(collapse(value), element, name)
        if node.size >= _LONGEST_VALUE:  # where tags are left open, its own text may still be one
            yield from self._own_parts(node)
        if not 0 < node.size < _LONGEST_VALUE:
            return
        text = self.index.text(node)
        holder = node
        while not holder.own and len(inner := [each for each in holder.children if each.size]) == 1:
            if inner[0].tag in HIGHLIGHTS:
                break
            holder = inner[0]
        yield WHOLE, Cell(text, holder.element)
        if node.children or len(node.own) > 1:
            yield from self._parts(node)

    def _parts(self, node: Node) -> Iterator[tuple[ValuePart, Cell]]:
        """Values with no element of their own."""
        element = node.element
        apart = [inner for inner in node.children if inner.size and inner.tag not in ("b", "strong", "em", "mark")]
        ways: dict[str, list[Node]] = {}
        if node.own:
            ways = {inner.tag: [each for each in apart if each.tag == inner.tag] for inner in apart[:3]}
            ways |= {ALL_BUT_HIGHLIGHTS: apart} if apart else {}
        if len(apart) + len(node.own) > 2 and node.size < 60:  # such as a badge after a price in two parts
            ways |= {f"{last.tag}{hook.xpath}": [last] for last in apart[-1:] for hook in hooks_of(last.element)[:1]}
        for without, left_out in ways.items():
            yield ValuePart(without=without), Cell(text_of(element, [inner.element for inner in left_out]), element)
        yield from self._own_parts(node)

    @staticmethod
    def _own_parts(node: Node) -> Iterator[tuple[ValuePart, Cell]]:
        element = node.element
        for count, text in enumerate(node.own[:3], 1):
            yield ValuePart(text_node=count), Cell(text, element)
        if node.own and any(inner.tag in HIGHLIGHTS for inner in node.children):
            for count, text in enumerate(own_runs(element)[:3], 1):
                yield ValuePart(run=count), Cell(text, element)

    def _outside(self, record: Node) -> Iterator[tuple[Recipe, Cell]]:
        """The link around a record, the text after it, and the heading of the section that it stands in."""
        element = record.element
        if (link := next(element.iterancestors("a"), None)) is not None and (href := link.get("href")):
            yield ((xpath_step("/ancestor::a[1]", 2),), ValuePart(attribute="href")), Cell(collapse(href), link, "href")
        if record.parent and (tail := collapse(element.tail or "")):
            step = xpath_step("/following-sibling::node()[1][self::text()]", 3)
            yield ((step,), WHOLE), Cell(tail, record.parent.element)
        if (heading := self._section_headings.get(record.start)) and (text := self.index.text(heading)):
            step = xpath_step(f"/preceding::{heading.tag}[1]", 4)
            yield ((step,), WHOLE), Cell(text, innermost(heading.element, text))

    @cached_property
    def _section_headings(self) -> dict[int, Node | None]:
        """For each node without a heading of its own, the last heading before it."""
        found: dict[int, Node | None] = {}
        last = None
        for node in self.index.nodes:
            found[node.start] = last if last and not node.headings and last.end <= node.start else None
            last = node if node.tag in HEADINGS and node.size else last
        return found


def _may_be_value(node: Node, name: str, value: str) -> bool:
    if name in ("href", "src"):
        return node.tag in ("a", "img", "source", "audio", "video") and not value.startswith(
            ("javascript:", "data:", "#")
        )
    if name in TEXT_ATTRIBUTES:
        return not node.size and node.tag != "img" and (name == "content" or any(map(str.isdigit, value)))
    return name.startswith("data-") and bool(_LOOKS_LIKE_URL.fullmatch(value))


def _own_end(record: Node, members: Sequence[Node]) -> int:
    """Where tags are left open, a record holds the next, which is not part of it."""
    at = place_among(members, record) + 1
    return min(record.end, members[at].start) if at < len(members) else record.end


def _leader(members: Sequence[Node]) -> tuple[str, str] | None:
    """The kind of sibling that stands before the records, and not after them, as a dt does before its dd."""
    first = members[0]
    run = [each for each in members if each.parent is first.parent]
    if first.parent is None or len(run) < 2:
        return None
    siblings = first.parent.children
    start, end = place_among(siblings, first), place_among(siblings, run[-1])
    if start == 0 or (kind := siblings[start - 1].tag_and_class) == first.tag_and_class:
        return None
    is_between = sum(each.tag_and_class == kind for each in siblings[start:end]) > len(run) / 3
    return kind if is_between and all(each.tag_and_class != kind for each in siblings[end + 1 : end + 4]) else None


def _followers(record: Node, members: set[Node]) -> tuple[Node, ...]:
    """The siblings between a record and the next, where records are runs of siblings."""
    siblings = record.parent.children if record.parent else []
    if len(members) < 2 or len(siblings) < 4:
        return ()
    at = place_among(siblings, record)
    if not any(near in members for near in siblings[max(0, at - 6) : at] + siblings[at + 1 : at + 7]):
        return ()
    run = []
    for sibling in siblings[at + 1 : at + 4]:
        if sibling in members:
            break
        run.append(sibling)
    return tuple(run)
