"""Each of a person's steps, from one layout of a page to the next. They run selectors, so call them in the sandbox."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lxml import etree

from monitor.errors import RecordmonError
from monitor.extract.cells import Cell, find
from monitor.extract.item.item_page import item_page
from monitor.extract.records import Record, extract
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Field, Layout, Selector, item_layout, title_field
from monitor.fields.amounts import money_in
from monitor.fields.price import Price
from monitor.fields.price_roles import is_struck
from monitor.fields.stock import Stock
from monitor.fields.url import Url
from monitor.interpret.candidates.column import Column
from monitor.interpret.candidates.lists import Group, overlap
from monitor.interpret.column_choices import MOST, Choice, choices_among, is_plain, is_within
from monitor.interpret.creation import ListSample, distinct_lists, written
from monitor.interpret.creation_tasks import DiscoveryTask
from monitor.interpret.features.roles import type_of
from monitor.interpret.finishing import stock_field
from monitor.interpret.page_index import Node, PageIndex, place_among
from monitor.interpret.picking.clicked_value import ClickedValue, name_for
from monitor.interpret.picking.leaving_out import without_box, without_record
from monitor.interpret.ranking import Ranking
from monitor.interpret.repair import repair
from monitor.interpret.selectors.field_selector import field_selector
from monitor.interpret.selectors.record_selector import record_selector
from monitor.pages.dom import lineage, spread
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element, Page
from monitor.scoring import Models
from monitor.signature.layout import Signature

_LISTS_READ = 3  # of those that hold a click
_SAMPLE = 7
_MOST_MARKED = 500
_RUN = 3  # siblings after a record that may belong to it


@dataclass(frozen=True)
class Click:
    place: int  # of the element, in document order
    text: str = ""


@dataclass(frozen=True)
class View:
    records: Sequence[Record] = ()
    record_places: Sequence[int] = ()
    value_places: Sequence[Sequence[int]] = ()  # for each field


class _QuickTask(DiscoveryTask):
    reach = math.inf  # a person may mean any list

    def sample(self, group: Group) -> list[Node]:
        """The click has done half the choosing, and a person is waiting."""
        return spread(group, _SAMPLE)


class _Prepared:
    """What is worked out once for a page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.elements = list(page.root.iter(etree.Element))
        self.places = {element: place for place, element in enumerate(self.elements)}

    @cached_property
    def task(self) -> DiscoveryTask:
        return _QuickTask(PageIndex([self.page]), Models())


_prepared = lru_cache(maxsize=2)(_Prepared)


@dataclass(frozen=True)
class Picker:
    page: Page
    locale: str | None = None
    signature: Signature | None = None  # by which a site's fields are found again in another list

    def view(self, layout: Layout, leave_out: Collection[str] = ()) -> View:
        prepared = _prepared(self.page)
        extraction = extract(layout, prepared.page).without(leave_out)
        rows = list(extraction.rows.values())[:_MOST_MARKED]
        return View(
            extraction.records(self.locale),
            [] if layout.is_of_page else [prepared.places[each] for each in extraction.elements[:_MOST_MARKED]],
            [[prepared.places[row[name].element] for row in rows if name in row] for name in layout.fields],
        )

    def list_at(self, layout: Layout | None, click: Click) -> Layout:
        """The likeliest other list that holds the click, with the clicked value as one of its fields."""
        prepared, node = _prepared(self.page), self._node(click)
        present = self._group(layout) if layout else ()
        holding = [group for group in prepared.task.all_groups if _record_at(node, group)]
        holding = [g for g in holding if all(each.marginal == node.marginal for each in g)] or holding
        holding = [g for g in holding if len(g) != len(present) or overlap(g, present) < 1] or holding
        for reading in Ranking(prepared.task).rank(holding, _LISTS_READ):
            creation = written(prepared.task, reading, self.locale)
            record = creation.layout.record if creation else record_selector(reading.group, self._index)
            if record is None:
                continue
            found = self._with_known_fields(record, layout) or (creation and creation.layout)
            with suppress(RecordmonError):
                return self.field_at(found or Layout.model_construct(record=record, fields={}), click)
            if found:
                return found
        raise RecordmonError("that is not in a list of like things; if the page is about one item, say so")

    def as_item(self) -> Layout:
        """What a shop's page says of its item needs no selectors. Any other page starts with its heading."""
        prepared, layout = _prepared(self.page), item_layout()
        root, item = prepared.page.root, item_page(prepared.page.root)
        if item.chance < 0.5:
            shown = (node.element for node in self._index.nodes if node.own and not (node.hidden or node.marginal))
            heading = item.title.element if item.title and item.title.element in self._index.by_element else root
            first = next(shown, root) if heading is root else heading
            found = self.field_at(
                Layout.model_construct(record=layout.record, fields={}), Click(prepared.places[first])
            )
            return Layout(record=layout.record, fields={"title": next(iter(found.fields.values()))})
        stated = {name for name, field in layout.fields.items() if find(field, root)}
        wanted = stated | ({"former_price"} if "price" in stated else set())
        return Layout(record=layout.record, fields={name: f for name, f in layout.fields.items() if name in wanted})

    def field_at(self, layout: Layout, click: Click, name: str = "") -> Layout:
        """The clicked value as a new field, or as the one of this name."""
        node, group = self._node(click), self._group(layout)
        record, present = self._record_holding(node, group), layout.fields.get(name)
        if node.size and not (name or node.children):
            _require_new(Cell(self._index.text(node), node.element), record, layout)  # the quick way to tell
        is_link = present is not None and present.is_a(Url)
        clicked = ClickedValue(self._index, group, record, node, click.text)
        column = clicked.column(is_link)
        if column is None or (present and column.is_address and not is_link):
            raise RecordmonError("there is no link there" if is_link else "there is no text there to read")
        if not name and (cell := column.cells[column.records.index(record)]):
            _require_new(cell, record, layout)
        price = clicked.price() if present is None or present.is_a(Price) else None
        field = price or self._field(column, group, name, present)
        if field is None:
            raise RecordmonError("that value stands differently in each record, so it cannot be found in all")
        new_name = "in_stock" if field.is_a(Stock) and "in_stock" not in layout.fields else None
        return layout.with_fields({name or new_name or name_for(column, field.type, layout.fields): field})

    def title_at(self, layout: Layout, click: Click) -> str | None:
        """Of the clicked record, if that is the way to leave it out: it is in no box, and has a title of its own."""
        group, title = self._group(layout), title_field(layout.fields)
        record = self._record_holding(self._node(click), group)
        extraction = extract(layout, self._index.page)
        cell = extraction.rows.get(record.element, {}).get(title)
        is_own = cell and extraction.texts(title).count(cell.text) == 1
        return cell.text if cell and is_own and not without_box(group, record, self._index) else None

    def without(self, layout: Layout, click: Click) -> Layout:
        group = self._group(layout)
        record = self._record_holding(self._node(click), group)
        selector = without_box(group, record, self._index) or without_record(layout, self._index.page, record.element)
        return Layout(record=selector, fields=layout.fields)

    def lists(self) -> list[tuple[ListSample, Click]]:
        """Each with a click that chooses it."""
        prepared = _prepared(self.page)
        readings = distinct_lists(Ranking(prepared.task).rank(prepared.task.groups()))
        titles = ((reading, column.first) for reading in readings if (column := reading.columns["title"]))
        return [(ListSample.of(reading), Click(prepared.places[cell.element], cell.text)) for reading, cell in titles]

    def choices(self, layout: Layout, name: str = "") -> list[Choice]:
        """Values for a new field, or for the one of this name."""
        task, group, present = _prepared(self.page).task, self._group(layout), layout.fields.get(name)
        columns = Ranking(task).columns_of(group) if group else []
        records = columns[0].records if columns else []
        fields = (field for other, field in layout.fields.items() if other != name and not field.lost)
        taken = [[plain(cell.text) if (cell := find(f, r.element)) else "" for r in records] for f in fields]
        columns = [
            column
            for column in columns
            if not any(is_within(column.texts, texts) for texts in taken)
            if present is None or column.is_address == (present.is_a(Url))
        ]

        def rank(column: Column) -> tuple[float, ...]:
            node = task.index.by_element[column.first.element]
            is_shown = not (node.hidden or node.marginal)
            return is_shown, is_plain(column), len(set(column.texts)) > 1, len(column.cell_set), -column.remoteness

        most = 3 * MOST if layout.is_of_page else MOST
        ranked = sorted(columns, key=rank, reverse=True)
        offered = choices_among(ranked, group, lambda column: self._field(column, group, name, present), most)
        return [replace(c, name=name or name_for(column, c.field.type, layout.fields)) for column, c in offered.items()]

    def _field(self, column: Column, group: Group, name: str, present: Field | None) -> Field | None:
        text = column.first.text
        is_stock = len(text) < 30 and (LEXICON.says("in_stock", text) or LEXICON.says("sold_out", text))
        if is_stock and present is None:
            return stock_field(group)
        return field_selector(column, group, name, present.type if present else type_of(name, column, self.locale))

    def _with_known_fields(self, record: Selector, layout: Layout | None) -> Layout | None:
        if layout is None or self.signature is None or self.signature.single:
            return None
        names = list(layout.fields)
        known = replace(self.signature, fields={n: was for n, was in self.signature.fields.items() if n in names})
        unread = {name: field.as_lost() for name, field in layout.fields.items() if not field.item}
        start = Layout.model_construct(record=record, fields=layout.fields | unread)
        candidate = repair(_prepared(self.page).page, start, known, 0, names, names)
        return candidate.layout if candidate else None

    @property
    def _index(self) -> PageIndex:
        return _prepared(self.page).task.index

    def _node(self, click: Click) -> Node:
        elements: list[Element] = _prepared(self.page).elements[click.place : click.place + 1]
        nodes = (self._index.by_element.get(above) for element in elements for above in lineage(element))
        if node := next(filter(None, nodes), None):
            return node
        raise RecordmonError("that is no part of this page")

    def _group(self, layout: Layout) -> Group:
        return tuple(self._index.select(layout.record))

    @staticmethod
    def _record_holding(node: Node, group: Group) -> Node:
        if record := _record_at(node, group):
            return record
        raise RecordmonError("that is outside the marked records; to watch it, choose another list")


def _require_new(cell: Cell, record: Node, layout: Layout) -> None:
    for name, field in layout.fields.items():
        if own := None if field.lost else find(field, record.element):
            is_around = own.element in lineage(cell.element) or cell.element in lineage(own.element)
            is_its_amount = field.is_a(Price) and money_in(cell.text) and not is_struck(cell.element)
            if is_around and (own.text == cell.text or is_its_amount):
                raise RecordmonError(f"that is {name} already")


def _record_at(node: Node, group: Group) -> Node | None:
    """The one that holds it, or that leads the run of siblings in which it stands."""
    place = place_among(group, node)
    record = group[place] if place < len(group) and group[place] is node else group[place - 1] if place else None
    if record is None or node.start < record.end:
        return record
    parent = record.parent
    if parent is None or len(group) < 2 or not (group[0].parent is group[1].parent is parent):
        return None
    first, second, own = (place_among(parent.children, each) for each in (group[0], group[1], record))
    run = parent.children[own + 1 : own + second - first] if second - first <= _RUN + 1 else []
    return record if any(each.start <= node.start < each.end for each in run) else None
