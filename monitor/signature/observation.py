"""One page's records, described in a signature's terms."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from monitor.digests import digest
from monitor.extract.cells import Cell, find, select
from monitor.extract.main_price import has_one_regular_price, main_price_field, prices_in
from monitor.extract.notices import no_results_notices, wall_parts
from monitor.extract.records import Extraction, Record
from monitor.extract.shapes import KINDS, look_of
from monitor.extract.suggestions import is_suggestion
from monitor.extract.surroundings import Surroundings, words_naming
from monitor.fields.amounts import money_in
from monitor.fields.price import Price
from monitor.pages.dom import UNSHOWN, classes, collapse, innermost, lineage, spread, tag_of
from monitor.pages.lexicon import Lexicon
from monitor.pages.page import Element
from monitor.signature.frame import container_digest, frame_of, spelled_markup
from monitor.signature.layout import FieldSignature, Signature
from monitor.signature.profile import Bag, Profile, bag_of, blend, profile_of
from monitor.signature.tree_matching import Tree, subtree

T = TypeVar("T")
SAMPLE = 24  # records of a page that are looked at closely
# A profile that kept learning would follow a slow slide into wrong data, so it stops once it has seen enough.
SETTLED_CHECKS = 8
SETTLED_VALUES = 200
_FEW = 0.1  # of a column's values, which cannot make it another column


class Observation:
    """One extraction, described in a signature's terms."""

    def __init__(self, extraction: Extraction, set_aside: Collection[Element] = ()) -> None:
        """Ads say nothing of what the site's own records are like, nor does "sold out" of its prices."""
        self._taken = {*extraction.rows, *set_aside}
        organic = {record: row for record, row in extraction.rows.items() if record not in extraction.ads}
        if (name := main_price_field(extraction.layout)) and extraction.layout.fields[name].is_a(Price):
            organic = {record: _without_wordy(row, name) for record, row in organic.items()}
        self.extraction = extraction = replace(extraction, rows=organic)
        self.around = Surroundings()
        self._columns: dict[str, list[Cell | None]] = {}
        self._profiles: dict[str, Profile] = {}
        self.sample = spread(extraction.elements, SAMPLE)

    def column(self, name: str) -> list[Cell | None]:
        if name not in self._columns:
            self._columns[name] = [located(self.extraction.rows[record].get(name)) for record in self.sample]
        return self._columns[name]

    def profile(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = profile_of(self.sample, self.column(name), self.around, self.extraction.page.keyword)
        return self._profiles[name]

    def field_places(self, name: str) -> list[int]:
        places = []
        for cell, record in zip(self.column(name), self.sample):
            if cell:
                place = self.around.place(cell.element, record)
                label = place.before if record.getparent() is None and not re.search(r"\d", place.before) else ""
                width = len(record.findall("td"))
                places.append(
                    digest(f"{spelled_markup(list(lineage(cell.element, record))[:3])} {place.header} {label} {width}")
                )
        return places

    def has_side_prices(self, name: str) -> bool:
        """In most records. A few are on sale or the like, which is no matter of the layout."""
        found = [(cell, record) for cell, record in zip(self.column(name), self.sample) if cell]
        if self.profile(name)["price"] + self.profile(name)["number"] <= 0.5:
            return False
        if self.extraction.layout.fields[name].is_a(Price):  # it tells several amounts in one text apart itself
            found = [(cell, record) for cell, record in found if len(money_in(cell.text)) < 2]
        sides = [record for (_, record), is_side in zip(found, self.around.side_prices(found)) if is_side]
        half = self.profile(name).values / 2
        return len(sides) > half and sum(not has_one_regular_price(record) for record in sides) > half

    def has_several(self, name: str) -> bool:
        """Whether the selector matches more than one price in most records."""
        field = self.extraction.layout.fields[name]
        matches = {record: found for record in self.sample if len(found := select(field, record)) > 1}
        if len(matches) <= len(self.sample) / 2:
            return False
        amounts = ({each.cell.text for each in prices_in(found, record)} for record, found in matches.items())
        return sum(len(each) > 1 for each in amounts) > len(self.sample) / 2

    @cached_property
    def places(self) -> list[int]:
        return [digest(spelled_markup(list(lineage(record))[:2])) for record in self.sample]

    @cached_property
    def strays(self) -> list[Element]:
        """Elements that the selector left out, though they are marked up as its records and fill their fields."""
        extraction = self.extraction
        kinds = {_kind(record) for record in self.sample}
        alike = extraction.page.root.iter(*{tag_of(record) for record in self.sample})
        left_out = [element for element in alike if element not in self._taken and _kind(element) in kinds]
        if not left_out:
            return []
        fields = extraction.layout.fields
        profiles = {name: self.profile(name) for name in fields}
        usual = [fields[name] for name, each in profiles.items() if each.fill > 0.7 and each["price"] < 0.5]
        return [element for element in left_out if all(find(selector, element) for selector in usual)]

    def unknown(self, name: str, signature: Signature, earlier: Sequence[Record] = ()) -> set[str]:
        """The field's values that no healthy page has had. The earlier records are this search's."""
        texts = set(self.extraction.texts(name)).difference(record.raw.get(name) for record in earlier)
        return {text[:300] for text in texts}.difference(signature.fields[name].known if texts else ())

    def is_as_usual(self, name: str, signature: Signature, earlier: Sequence[Record] = ()) -> bool:
        """Healthy pages have had all of the field's values, or all but a few of the usual kind."""
        unknown, profile = self.unknown(name, signature, earlier), signature.fields[name].profile
        texts = self.extraction.texts(name)
        if sum(text[:300] in unknown for text in texts) > _FEW * len(texts):
            return False
        return all(getattr(look_of(text), kind) == (profile[kind] > 0.5) for text in unknown for kind in KINDS)

    def lesson_for(self, signature: Signature | None, earlier: Sequence[Record] = ()) -> Signature | None:
        """The signature, having verified it without a doubt and learned from it. None if there is nothing to learn."""
        if signature is None or signature.fields.keys() != self.extraction.layout.fields.keys():
            return self.signature(signature)
        was, count = signature.fields, len(self.extraction.rows)
        if not any(self.unknown(name, signature, earlier) for name in was):
            return None
        if signature.checks < SETTLED_CHECKS:
            return self.signature(signature)
        # The page around the records changes slowly, so it is looked at only now and then.
        if signature.checks % (2 * SETTLED_CHECKS) == SETTLED_CHECKS or any(
            each.profile.values < 8 for each in was.values()
        ):
            return self.signature(signature)
        return replace(
            signature,
            fields={name: replace(each, known=self._known(name, each)) for name, each in was.items()},
            checks=signature.checks + 1,
            most=max(signature.most, count),
            fewest=min(signature.fewest, count),
        )

    def signature(self, earlier: Signature | None = None) -> Signature:
        """The earlier signature, having learned from this healthy extraction."""
        extraction, sample = self.extraction, self.sample
        was = earlier or Signature(extraction.layout.record.expression, {})
        share = 1 / min(was.checks + 1, SETTLED_CHECKS)
        size = sum(math.log1p(len(self.around.text(record))) for record in sample) / len(sample)
        root = extraction.page.root
        outside = list(_outside(extraction))
        texts = (text for node in outside for text in _own_texts(node))
        return Signature(
            record=was.record,
            fields={name: self._field(name, was) for name in extraction.layout.fields},
            checks=was.checks + 1,
            most=max(was.most, len(extraction.rows)),
            fewest=min(was.fewest or len(extraction.rows), len(extraction.rows)),
            size=round(was.size + share * (size - was.size), 3),
            trees=_newest([subtree(record, 1 if record is root else 6) for record in spread(sample, 2)], was.trees, 3),
            markup=blend(was.markup, record_markup(sample), share),
            context=blend(was.context, record_context(sample), share),
            places=_newest(self.places, was.places, 40),
            container_tag=tag_of(next(sample[0].iterancestors(), root)),
            containers=_newest([container_digest(r.getparent()) for r in sample], was.containers, 10),
            strays=max(was.strays, round(len(self.strays) / (len(self.strays) + len(extraction.rows)), 3)),
            ads=was.ads,
            marked=was.marked or any(extraction.ad_marks()),
            aside=was.aside or is_suggestion(sample[0], Lexicon(extraction.page.keyword)),
            frame=tuple(sorted(frame_of(outside))[:1000]),
            boilerplate=_newest(map(digest, texts), was.boilerplate, 1000),
            notices=_newest([*no_results_notices(extraction.page), *wall_parts(extraction.page)], was.notices, 40),
        )

    def _field(self, name: str, signature: Signature) -> FieldSignature:
        selector = self.extraction.layout.fields[name]
        was = signature.fields.get(name, FieldSignature(selector))
        settled = was.profile.values >= SETTLED_VALUES or (
            signature.checks >= SETTLED_CHECKS and was.profile.values >= 8
        )
        if selector.item:  # it depends on no markup, so there is nothing to hold it to or to repair
            return FieldSignature(selector, known=self._known(name, was))
        cell = next(filter(None, self.column(name)), None)
        return FieldSignature(
            selector=selector,
            profile=was.profile if settled or selector.lost else was.profile.merged(self.profile(name)),
            tree=tree_around(cell, self.around) if cell else was.tree,
            side_prices=was.side_prices or self.has_side_prices(name),
            several=was.several or self.has_several(name),
            places=_newest(self.field_places(name), was.places, 40),
            known=self._known(name, was),
        )

    def _known(self, name: str, was: FieldSignature) -> tuple[str, ...]:
        return _newest((text[:300] for text in self.extraction.texts(name)), was.known, 300)


def _without_wordy(row: dict[str, Cell], price: str) -> dict[str, Cell]:
    if price not in row or any(map(str.isdigit, row[price].text)):
        return row
    return {name: cell for name, cell in row.items() if name != price}


def located(cell: Cell | None) -> Cell | None:
    """The cell at the innermost element, wherever its selector happened to stop."""
    return cell if cell is None or cell.attribute else cell._replace(element=innermost(cell.element, cell.text))


def _outside(extraction: Extraction) -> Iterator[Element]:
    """The nodes that are in no record and hold no value, in document order."""
    root = extraction.page.root
    taken = {*extraction.rows, *(cell.element for row in extraction.rows.values() for cell in row.values())}
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += [child for child in reversed(node) if child not in taken]


def _own_texts(node: Element) -> Iterator[str]:
    texts = (None if node.tag in UNSHOWN else node.text, *(child.tail for child in node))
    return filter(None, (collapse(text) for text in texts if text))


def tree_around(cell: Cell, around: Surroundings) -> Tree:
    """The smallest subtree that holds the value and something more."""
    text = around.text(cell.element)
    wider = (node for node in lineage(cell.element) if node.tag in ("td", "th") or around.text(node) != text)
    return subtree(next(wider, cell.element), depth=2, width=6)


def record_markup(records: Sequence[Element]) -> Bag:
    return bag_of((words_naming([record, *record[:1]]) | {f"<{tag_of(record)}"} for record in records), len(records))


def record_context(records: Sequence[Element]) -> Bag:
    return bag_of((words_naming(list(lineage(record))[1:5]) for record in records), len(records))


def _kind(element: Element) -> tuple[str, ...]:
    """Coarser than its markup: a look-alike may differ by a modifier class."""
    marker = classes(element)[:1] if element.tag != "tr" else []
    return (tag_of(element), *marker) if marker else (tag_of(element), *(tag_of(child) for child in element[:12]))


def _newest(new: Iterable[T], old: Iterable[T], limit: int) -> tuple[T, ...]:
    return tuple(dict.fromkeys([*new, *old]))[:limit]
