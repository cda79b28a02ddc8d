"""Candidate columns: every way of reading one value from each record of a list."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

from monitor.extract.dom import HEADINGS, HIGHLIGHTS, collapse, innermost, lineage, own_runs, text_of
from monitor.extract.page import Element
from monitor.extract.profile import Profile, profile_of
from monitor.extract.records import Cell, between
from monitor.extract.shapes import Look, look_of, plain, words_of
from monitor.extract.signature import tree_around
from monitor.extract.tree import Tree
from monitor.induce.steps import FRAGILE, Path, child, descendant, hooks_of, literal, with_only_class, xpath_step
from monitor.induce.survey import Node, Survey

MAX_RECORD_NODES = 400  # of one record, beyond which no more columns are looked for
ALL_BUT_HIGHLIGHTS = "*[not(self::b or self::strong or self::em or self::mark)]"
_LONGEST_VALUE = 3000
_DELIMITERS = (" - ", " – ", " — ", " | ", " · ", " • ", ": ", " (", ", ", " / ", " › ", " [")
_LABEL = re.compile(r"[^\W\d][^\d]{1,28}")
_TEXT_ATTRIBUTES = ("title", "aria-label", "content", "datetime", "alt")
_LOOKS_LIKE_URL = re.compile(r"https?://.+|/\S+")


class Take(NamedTuple):
    """How a value is taken from an element. The default is all of its text."""

    attribute: str | None = None
    without: str | None = None
    text_node: int = 0
    run: int | None = None
    after: str | None = None
    before: str | None = None


WHOLE = Take()
Cut = tuple[str | None, str | None]  # the delimiters before and after a value
Recipe = tuple[Path, Take]


@dataclass(eq=False)
class Column:
    survey: Survey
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
        return profile_of(records, self.cells, self.survey.around, self.survey.page.keyword)

    @cached_property
    def look(self) -> Look:
        looks = [look_of(cell.text) for cell in self.cells[:6] if cell] or [look_of(self.first.text)]
        return looks[0] if len(looks) == 1 else Look(*(sum(trait) / len(looks) for trait in zip(*looks)))

    @cached_property
    def words(self) -> frozenset[str]:
        """All that name or label its first value."""
        place = self.survey.around.place(self.first.element, self._first_record.element)
        labels = words_of(" ".join([place.header, *self.survey.around.labels(self.first, place)]))
        return place.markup | place.context | place.path | labels | words_of(self.first.text[:30])

    @property
    def header(self) -> str:
        return self.survey.around.place(self.first.element, self._first_record.element).header

    @property
    def fills_cell(self) -> bool:
        """It is the whole text of one cell of a table row."""
        return any(len(path) == 1 and path[0].xpath.startswith("/td[") and take == WHOLE for path, take in self.recipes)

    @cached_property
    def remoteness(self) -> float:
        """From the main heading, on a page about one item."""
        if self._first_record is not self.survey.root:
            return 0.0
        standing = self.survey.around.standing(self.first.element, self.survey.root.element)
        return (standing["below_heading"] + standing["above_heading"] + standing["earlier"]) / 3

    @cached_property
    def tree(self) -> Tree:
        return tree_around(self.first, self.survey.around)

    @cached_property
    def _first_record(self) -> Node:
        return self.records[self.cells.index(self.first)]

    @cached_property
    def is_address(self) -> bool:
        return bool(self.first.attribute) and self.first.attribute not in _TEXT_ATTRIBUTES

    @cached_property
    def is_outside(self) -> bool:
        """Its values stand beside their records, not in them."""
        return self._first_record.element not in lineage(self.first.element)

    @cached_property
    def take(self) -> Take:
        takes = [take for _, take in self.recipes]
        return WHOLE if not takes or WHOLE in takes else takes[0]

    @cached_property
    def links(self) -> list[Element | None]:
        """For each value, the link that it stands in, or that its heading holds."""
        return [
            cell and next(chain(cell.element.iter("a"), cell.element.iterancestors("a")), None) for cell in self.cells
        ]


class Columns:
    """Finds the columns of lists on one page, reading each record once."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._read: dict[tuple[Node, tuple[Node, ...], int], dict[Recipe, Cell]] = {}

    def of_list(self, sample: Sequence[Node], members: Sequence[Node]) -> list[Column]:
        table: defaultdict[Recipe, list[Cell | None]] = defaultdict(lambda: [None] * len(sample))
        everyone = set(members)
        runs = [_followers(record, everyone) for record in sample]
        run = sorted(map(len, runs))[(len(runs) - 1) // 2]  # what only the last record is followed by is not its own
        for row, (record, followers) in enumerate(zip(sample, runs)):
            for recipe, cell in self._cells(record, followers[:run], _own_end(record, members)).items():
                table[recipe][row] = cell
        columns: dict[tuple[Cell | None, ...], Column] = {}
        least = 1 if len(sample) < 5 else 2
        for (path, take), found in table.items():
            if (
                take.without and len(found) > 1 and (whole := table.get((path, WHOLE)))
            ):  # a record may have nothing to leave out
                found = [cell or entire for cell, entire in zip(found, whole)]
            if take.run and (plain_text := table.get((path, Take(text_node=take.run)))):  # or no highlighting
                found = [cell or bare for cell, bare in zip(found, plain_text)]
            is_odd_price = all(step.css for step in path) and look_of(next(filter(None, found)).text).price
            if len(found) - found.count(None) >= least or is_odd_price:
                cells = tuple(found)
                if cells not in columns:
                    columns[cells] = Column(self.survey, sample, cells)
                columns[cells].recipes.append((path, take))
        return list(columns.values())

    def of_page(self) -> list[Column]:
        """For one record a page: a column of one for each value. Paths are found later, for the few that win."""
        columns: dict[Cell, Column] = {}
        for node in self.survey.nodes:
            for take, cell in self._takes(node):
                if cell not in columns:
                    columns[cell] = Column(self.survey, [self.survey.root], (cell,), [((), take)])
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

    def _add_subtree(self, cells: dict[Recipe, Cell], top: Node, lead: Path, end: int) -> None:
        for node in self.survey.nodes[top.start : min(end, top.start + MAX_RECORD_NODES)]:
            if takes := list(self._takes(node)):
                paths = [lead + path for path in paths_to(node, top, self.survey)]
                for take, cell in takes:
                    for path in paths:
                        cells.setdefault((path, take), cell)

    def _takes(self, node: Node) -> Iterator[tuple[Take, Cell]]:
        element = node.element
        for name, value in element.items():
            if value and _may_be_value(node, name, value):
                yield Take(attribute=name), Cell(collapse(value), element, name)
        if node.size >= _LONGEST_VALUE:  # where tags are left open, its own text may still be one
            yield from self._own_parts(node)
        if not 0 < node.size < _LONGEST_VALUE:
            return
        text = self.survey.text(node)
        holder = node
        while not holder.own and len(inner := [each for each in holder.children if each.size]) == 1:
            if inner[0].tag in HIGHLIGHTS:
                break
            holder = inner[0]
        yield WHOLE, Cell(text, holder.element)
        if node.children or len(node.own) > 1:
            yield from self._parts(node)

    def _parts(self, node: Node) -> Iterator[tuple[Take, Cell]]:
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
            yield Take(without=without), Cell(text_of(element, [inner.element for inner in left_out]), element)
        yield from self._own_parts(node)

    @staticmethod
    def _own_parts(node: Node) -> Iterator[tuple[Take, Cell]]:
        element = node.element
        for count, text in enumerate(node.own[:3], 1):
            yield Take(text_node=count), Cell(text, element)
        if node.own and any(inner.tag in HIGHLIGHTS for inner in node.children):
            for count, text in enumerate(own_runs(element)[:3], 1):
                yield Take(run=count), Cell(text, element)

    def _outside(self, record: Node) -> Iterator[tuple[Recipe, Cell]]:
        """The link around a record, the text after it, and the heading of the section that it stands in."""
        element = record.element
        if (link := next(element.iterancestors("a"), None)) is not None and (href := link.get("href")):
            yield ((xpath_step("/ancestor::a[1]", 2),), Take(attribute="href")), Cell(collapse(href), link, "href")
        if record.parent and (tail := collapse(element.tail or "")):
            step = xpath_step("/following-sibling::node()[1][self::text()]", 3)
            yield ((step,), WHOLE), Cell(tail, record.parent.element)
        if heading := self._section_headings.get(record.start):
            step = xpath_step(f"/preceding::{heading.tag}[1]", 4)
            text = self.survey.text(heading)
            yield ((step,), WHOLE), Cell(text, innermost(heading.element, text))

    @cached_property
    def _section_headings(self) -> dict[int, Node | None]:
        """For each node without a heading of its own, the last heading before it."""
        found: dict[int, Node | None] = {}
        last = None
        for node in self.survey.nodes:
            found[node.start] = last if last and not node.headings and last.end <= node.start else None
            last = node if node.tag in HEADINGS and node.size else last
        return found


def _may_be_value(node: Node, name: str, value: str) -> bool:
    if name in ("href", "src"):
        return node.tag in ("a", "img", "source", "audio", "video") and not value.startswith(
            ("javascript:", "data:", "#")
        )
    if name in _TEXT_ATTRIBUTES:
        return not node.size and node.tag != "img" and (name == "content" or any(map(str.isdigit, value)))
    return name.startswith("data-") and bool(_LOOKS_LIKE_URL.fullmatch(value))


def _own_end(record: Node, members: Sequence[Node]) -> int:
    """Where tags are left open, a record holds the next, which is not part of it."""
    at = _index(members, record) + 1
    return min(record.end, members[at].start) if at < len(members) else record.end


def _followers(record: Node, members: set[Node]) -> tuple[Node, ...]:
    """The siblings between a record and the next, where records are runs of siblings."""
    siblings = record.parent.children if record.parent else []
    if len(members) < 2 or len(siblings) < 4:
        return ()
    at = _index(siblings, record)
    if not any(near in members for near in siblings[max(0, at - 6) : at] + siblings[at + 1 : at + 7]):
        return ()
    run = []
    for sibling in siblings[at + 1 : at + 4]:
        if sibling in members:
            break
        run.append(sibling)
    return tuple(run)


def _index(siblings: Sequence[Node], node: Node) -> int:
    return bisect_left(siblings, node.start, key=lambda sibling: sibling.start)


def paths_to(node: Node, top: Node, survey: Survey, reach: int = 3) -> list[Path]:
    """Paths from top that a person might write for this node. Each may match others too."""
    if node is top:
        return [()]
    tag, hooks = node.tag, hooks_of(node.element)[:reach]
    own = [descendant(tag), *(descendant(tag, hook) for hook in hooks)]
    paths: list[Path] = [(step,) for step in own]
    if hooks and (names := node.element.get("class")) and re.fullmatch(r"[\w-]+", names):
        paths.append((with_only_class(tag, names, hooks[0].cost + 1),))
    by_position: Path = (child(tag, node.nth),)
    by_tag: Path = (child(tag),)
    above, anchors = node.parent, 0
    while above and above is not top:
        if anchors < reach and (starts := _anchors(above, top)):
            anchors += 1
            for start in starts:
                paths += [(*start, step) for step in own[:2]]
                if len(by_position) <= 2:
                    paths.append(start + by_position)
        by_position, by_tag = (child(above.tag, above.nth), *by_position), (child(above.tag), *by_tag)
        above = above.parent
    paths += [by_position, by_tag, *_labelled(node, top, survey)]
    if node.parent and node.nth > 1 and hooks and node.parent.children[-1] is node:
        paths.append((own[1], xpath_step("[last()]", 2.5)))
    return paths


def _anchors(node: Node, top: Node) -> list[Path]:
    starts: list[Path] = [
        (descendant(node.tag, hook),) for hook in hooks_of(node.element)[:2] if hook.cost <= FRAGILE + 0.5
    ]
    if node.tag in HEADINGS or node.tag in ("ins", "header", "article"):
        starts.append((descendant(node.tag),))
    if node.parent is top and node.tag == "td":
        starts.append((child("td", node.nth),))
    return starts


def _labelled(node: Node, top: Node, survey: Survey) -> Iterator[Path]:
    """Paths by way of the label beside the value, or beside an element that only wraps it."""
    below: Path = ()
    while (parent := node.parent) and node is not top and parent.size == node.size and len(below) < 2:
        below, node = (child(node.tag), *below), parent
    if parent is None or node is top or (parent.tag == "tr" and len(parent.children) > 2):
        return
    if node.own and node.size < 60 and (label := _LABEL.match(survey.text(node))) and label[0].rstrip()[-1] == ":":
        yield (xpath_step(f"//{node.tag}[starts-with(normalize-space(),{literal(label[0].rstrip())})]", 2.3), *below)
    if len(parent.own) == 1 and _LABEL.fullmatch(parent.own[0]):
        test = f"text()[normalize-space()={literal(parent.own[0])}]"
        yield (xpath_step(f"//{parent.tag}[{test}]/{node.tag}", 2.4), *below)
    at = _index(parent.children, node)
    for axis, side in (
        ("following", parent.children[max(0, at - 2) : at][::-1]),
        ("preceding", parent.children[at + 1 :][:1]),
    ):
        neighbour = next((each for each in side if each.size), None)
        if neighbour and neighbour.size < 30 and _LABEL.fullmatch(text := survey.text(neighbour)):
            test = f"//{neighbour.tag}[normalize-space()={literal(text)}]"
            cost = (2.3 if text.endswith(":") else 3.1) + (axis == "preceding")
            yield (xpath_step(f"{test}/{axis}-sibling::{node.tag}[1]", cost), *below)


def joined_prices(columns: Sequence[Column]) -> Iterator[Column]:
    """An item on sale often has its price in other markup than the rest."""
    partial = [
        c for c in columns if len(c.cell_set) < len(c.cells) and c.take == WHOLE and c.recipes and c.look.price == 1
    ]
    current = [column for column in partial[:30] if not column.profile["side_price"] + column.profile["struck"]]
    for a, b in combinations(current, 2):
        if not any(map(all, zip(a.cells, b.cells))):
            yield Column(a.survey, a.records, tuple(x or y for x, y in zip(a.cells, b.cells)), halves=(a, b))


def _constant_ends(texts: list[str], terms: list[str]) -> Iterator[Cut]:
    """Labels and units. Titles may share a word by chance, so it has to be marked off, or stand by a number."""
    if len(set(texts)) < 3:
        return
    label = re.match(r"\D*[\s:#]", os.path.commonprefix(texts))
    unit = re.search(r"\s\D*$", os.path.commonprefix([text[::-1] for text in texts])[::-1])
    numeric = all(look_of(text).digits > 0.1 for text in texts)
    if (
        label
        and (numeric or not label[0].rstrip()[-1:].isalnum())
        and not any(term in label[0].casefold() for term in terms)
    ):
        yield label[0], None
    if unit and numeric and not any(term in unit[0].casefold() for term in terms):
        yield None, unit[0]


def pieces_of(column: Column, suggested: Sequence[Cut] = ()) -> Iterator[Column]:
    """The parts of a column's values that delimiters mark off."""
    texts = [cell.text for cell in column.cells if cell]
    if column.first.attribute or not column.recipes:
        return
    cuts = list(_constant_ends(texts, column.survey.terms))
    cuts += [cut for cut in suggested if any(all(mark in text for mark in cut if mark) for text in texts)]
    constants = list(cuts)
    for mark in _DELIMITERS:
        if sum(mark in text for text in texts) > 0.7 * len(texts):
            cuts += [(None, mark), (mark, {" (": ")", " [": "]"}.get(mark, mark if mark.strip() in "|·•" else None))]
    for after, before in dict.fromkeys(cuts):
        cells = tuple(
            (cell and (text := between(cell.text, after, before)) and cell._replace(text=text)) or None
            for cell in column.cells
        )
        if any(cells) and cells != column.cells:
            recipes = [(path, take._replace(after=after, before=before)) for path, take in column.recipes]
            yield Column(column.survey, column.records, cells, recipes, drops_a_constant=(after, before) in constants)
