"""A column: one value from each of some records, and the ways of taking it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from monitor.extract.cells import Cell
from monitor.extract.shapes import Look, look_of, plain, words_of
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.selectors.path_steps import Path
from monitor.pages.dom import is_cell, lineage
from monitor.pages.page import Element
from monitor.signature.observation import tree_around
from monitor.signature.profile import Profile, profile_of
from monitor.signature.tree_matching import Tree

TEXT_ATTRIBUTES = ("title", "aria-label", "content", "datetime", "alt")


class ValuePart(NamedTuple):
    """How a value is taken from an element. The default is all of its text."""

    attribute: str | None = None
    without: str | None = None
    text_node: int = 0
    run: int | None = None
    after: str | None = None
    before: str | None = None
    occurrence: int = 1


WHOLE = ValuePart()
Cut = tuple[str | None, str | None]  # the delimiters before and after a value
Recipe = tuple[Path, ValuePart]


@dataclass(eq=False)
class Column:
    index: PageIndex
    records: Sequence[Node]
    cells: tuple[Cell | None, ...]
    recipes: list[Recipe] = field(default_factory=list)
    kept_for: set[str] = field(default_factory=set)  # the fields whose present selector gives it
    halves: tuple["Column", ...] = ()  # it is two columns, each of which fills the other's gaps
    drops_a_constant: bool = False  # it is another column without a label or unit that all its values share

    def holds(self, other: "Column") -> bool:
        """Whether the other's values are parts of these."""
        if other.is_address or (len(self.cells) == 1 and other.first.element is not self.first.element):
            return False
        pairs = [(a, b) for a, b in zip(self.texts, other.texts) if a and len(b) > 5]
        return sum(b in a and a != b for a, b in pairs) > 0.7 * len(pairs) > 0

    def surrounds(self, other: "Column") -> bool:
        """Whether the other's values stand within these on the page, and are not just mentioned in them."""
        pairs = [(a, b) for a, b in zip(self.cells, other.cells) if a and b and not other.is_address]
        nested = [(a, b) for a, b in pairs if a.element in lineage(b.element) or b.element in lineage(a.element)]
        return sum(b.text in a.text for a, b in nested) > 0.7 * len(pairs) > 0

    @cached_property
    def first(self) -> Cell:
        return next(filter(None, self.cells))

    @cached_property
    def cell_set(self) -> frozenset[Cell]:
        return frozenset(filter(None, self.cells))

    @cached_property
    def texts(self) -> list[str]:
        return [plain(cell.text) if cell else "" for cell in self.cells]

    @cached_property
    def profile(self) -> Profile:
        records = [record.element for record in self.records]
        return profile_of(records, self.cells, self.index.around, self.index.keyword)

    @cached_property
    def look(self) -> Look:
        looks = [look_of(cell.text) for cell in self.cells[:6] if cell] or [look_of(self.first.text)]
        return looks[0] if len(looks) == 1 else Look(*(sum(trait) / len(looks) for trait in zip(*looks)))

    @cached_property
    def words(self) -> frozenset[str]:
        """All that name or label its first value."""
        place = self.index.around.place(self.first.element, self.first_record.element)
        labels = words_of(" ".join([place.header, *self.index.around.labels(self.first, place)]))
        return place.markup | place.context | place.path | labels | words_of(self.first.text[:30])

    @property
    def header(self) -> str:
        return self.index.around.place(self.first.element, self.first_record.element).header

    @property
    def fills_cell(self) -> bool:
        """It is the whole text of one cell of a table row."""
        above = lineage(self.first.element, self.first_record.element)
        cell = next((each for each in above if each.getparent() is self.first_record.element), None)
        return cell is not None and is_cell(cell) and self.index.around.text(cell) == self.first.text

    @cached_property
    def remoteness(self) -> float:
        """From the main heading, on a page about one item."""
        if self.first_record is not self.index.root:
            return 0.0
        standing = self.index.around.standing(self.first.element, self.index.root.element)
        return (standing["below_heading"] + standing["above_heading"] + standing["earlier"]) / 3

    @cached_property
    def tree(self) -> Tree:
        return tree_around(self.first, self.index.around)

    @cached_property
    def first_record(self) -> Node:
        return self.records[self.cells.index(self.first)]

    @cached_property
    def is_address(self) -> bool:
        return bool(self.first.attribute) and self.first.attribute not in TEXT_ATTRIBUTES

    @cached_property
    def is_outside(self) -> bool:
        """Its values stand beside their records, not in them."""
        return self.first_record.element not in lineage(self.first.element)

    @cached_property
    def part(self) -> ValuePart:
        parts = [part for _, part in self.recipes]
        return WHOLE if not parts or WHOLE in parts else parts[0]

    @cached_property
    def first_link(self) -> Element | None:
        return next((each for each in lineage(self.first.element) if each.tag == "a"), None)

    @cached_property
    def links(self) -> list[Element | None]:
        """For each value, the link that it stands in, or that its heading holds."""
        return [
            cell and next(chain(cell.element.iter("a"), cell.element.iterancestors("a")), None) for cell in self.cells
        ]
