"""The new page held against the last healthy one, record by record."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from monitor.extract.cells import select
from monitor.extract.records import Row, extract
from monitor.extract.shapes import letters_of
from monitor.extract.wrapper import Layout
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.likeness import likeness, spellings
from monitor.interpret.page_index import Node, PageIndex
from monitor.pages.dom import lineage, spread, text_of
from monitor.pages.page import Element, Page
from monitor.scoring import Features
from monitor.signature.layout import Signature
from monitor.signature.observation import located
from monitor.signature.tree_matching import counterparts

_MOST_RECORDS = 300
_LARGEST_RECORD = 20_000  # characters
_SHORTEST_KEY = 6
_TREES = 2  # pairs of records whose trees are matched


class Alignment:
    def __init__(self, healthy: Page | None, layout: Layout, signature: Signature, index: PageIndex) -> None:
        self._healthy, self._layout, self._signature, self._index = healthy, layout, signature, index
        self._partner = cache(self._partner_of)
        self._contents = cache(self._contents_of)
        self._counterparts = cache(counterparts)

    @cached_property
    def _rows(self) -> dict[Element, Row]:
        """The old records. A value that the signature does not know was read by other selectors than it was then."""
        if self._healthy is None:
            return {}
        known = {name: set(was.known) for name, was in self._signature.fields.items()}
        records = select(self._layout.record, self._healthy.root)[:_MOST_RECORDS]
        rows = extract(self._layout, self._healthy, records).rows.items()
        sound = (
            (record, {name: cell for name, cell in row.items() if cell.text[:300] in known.get(name, ())})
            for record, row in rows
        )
        return {record: row for record, row in sound if row}

    @cached_property
    def _keys(self) -> dict[str, Element]:
        """Values that only one old record has."""
        keys = [(key, record) for record, row in self._rows.items() for key in _keys_of(row)]
        times = Counter(key for key, _ in keys)
        return {key: record for key, record in keys if times[key] == 1}

    def _contents_of(self, node: Node) -> str:
        addresses = (each.get("href") or each.get("src") or "" for each in node.element.iter("a", "img"))
        return letters_of(" ".join([self._index.text(node), *addresses]))

    def _partner_of(self, node: Node) -> Element | None:
        """The old record that this one continues: the only one, or by far the one, whose own values it shows."""
        if not self._keys or (node.size > _LARGEST_RECORD and not self._signature.single):
            return None
        if self._signature.single:  # it may well mention other items
            contents = letters_of(" ".join(map(text_of, node.element.iter("title", "h1"))))
        else:
            contents = self._contents(node)
        votes: Counter[Element] = Counter()
        for key, record in self._keys.items():
            if key in contents:
                votes[record] += len(key)
        (best, most), (_, second), *_ = [*votes.most_common(2), (None, 0), (None, 0)]
        return best if most >= 12 and most > 2 * second else None

    def _pairs(self, records: Sequence[Node]) -> list[tuple[int, Element]]:
        return [(place, old) for place, node in enumerate(records) if (old := self._partner(node)) is not None]

    def of_list(self, sample: Sequence[Node]) -> Features:
        pairs = self._pairs(sample)
        held = [key in self._contents(sample[place]) for place, old in pairs for key in _keys_of(self._rows[old])]
        paired = len({old for _, old in pairs}) / len(sample)
        return {
            "aligned.records": paired**0.5,
            "aligned.values_outside": paired**0.5 * held.count(False) / max(len(held), 1),
        }

    def of_column(self, name: str, column: Column) -> Features:
        pairs = self._pairs(column.records)
        cells = [(self._rows[old].get(name), column.cells[place]) for place, old in pairs]
        marks = [likeness(old.text, new.text) if new else 0.0 for old, new in cells if old]
        count = len(marks) + 0.3  # so that one pair says less than many
        return {
            "aligned.same": sum(mark > 0.9 for mark in marks) / count,
            "aligned.alike": sum(max(0.0, 2 * mark - 1) for mark in marks) / count,
            "aligned.differs": sum(mark < 0.6 for mark in marks) / count,
            "aligned.invented": sum(bool(new and not old) for old, new in cells) / (len(cells) + 0.3),
            "tree.carried": self._carried(name, column, pairs),
        }

    def _carried(self, name: str, column: Column, pairs: list[tuple[int, Element]]) -> float:
        """How often matching an old record's tree with a new one's takes the field to this column."""
        if self._signature.single:
            return 0.0
        pairs = pairs or list(zip(spread(range(len(column.records)), _TREES), spread(list(self._rows), _TREES)))
        hits = 0
        for place, old in spread(pairs, _TREES):
            was, now = located(self._rows[old].get(name)), column.cells[place]
            if was and now:
                found = self._counterparts(old, column.records[place].element).get(was.element)
                hits += found is not None and (found is now.element or _only_wraps(found, now.element))
        return hits / _TREES

    def is_unseen(self, name: str, sample: Sequence[Node]) -> bool:
        """Whether several known records, and most, no longer show their old value of the field anywhere."""
        cells = ((self._rows[old].get(name), sample[place]) for place, old in self._pairs(sample))
        unseen = [not any(key in self._contents(node) for key in spellings(cell.text)) for cell, node in cells if cell]
        return sum(unseen) > max(2, 0.6 * len(unseen))


def _keys_of(row: Row) -> set[str]:
    forms = (form for cell in row.values() for form in spellings(cell.text))
    return {form for form in forms if len(form) >= _SHORTEST_KEY and form.isalnum()}


def _only_wraps(outer: Element, inner: Element) -> bool:
    return outer in lineage(inner) and text_of(outer) == text_of(inner)
