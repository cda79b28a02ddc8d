"""A layout's reading of a page, and the signals against it: does it look like what the signature remembers?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from monitor.extract.cells import find
from monitor.extract.item.item_page import item_page
from monitor.extract.listed import without_hidden
from monitor.extract.main_price import main_price_field
from monitor.extract.notices import wall
from monitor.extract.records import LOST, Record, extract
from monitor.extract.suggestions import is_in_margin, is_suggestion
from monitor.extract.wrapper import Layout, link_field, title_field
from monitor.pages.dom import lineage, text_of
from monitor.pages.lexicon import Lexicon
from monitor.pages.page import Page
from monitor.signature.frame import container_digest, is_restyled, share_of_frame
from monitor.signature.layout import Signature
from monitor.signature.observation import Observation
from monitor.signature.wrong_values import FieldCheck, distance, has_known_records
from monitor.verify.explanation import Explanation
from monitor.verify.record_matches import matches_of, without_dividers, without_suggestions
from monitor.verify.signals import Signal

_STILL_AN_ITEM = 0.2  # the chance that is enough where a wrapper expects one


class LayoutReading:
    def __init__(
        self,
        page: Page,
        layout: Layout,
        signature: Signature | None,
        sibling: Signature | None = None,
        earlier: Sequence[Record] = (),
    ) -> None:
        """A layout that has never verified is held to a sibling's values, lest it pass only for being unknown."""
        self.page = page
        self.layout = layout
        self.signature = signature
        self._sibling = sibling
        self._earlier = earlier  # the search's last records
        self.lexicon = Lexicon(page.keyword)
        self._is_other_page = _is_no_items_page(page, layout, signature)
        matched = [] if self._is_other_page else matches_of(layout.record, page, signature)
        self.matched = without_suggestions(without_hidden(matched, page), signature, self.lexicon)
        self.extraction = without_dividers(extract(layout, page, self.matched), signature)
        self.seen = Observation(self.extraction, set(matched) - set(self.matched))

    @property
    def is_single(self) -> bool:
        return self.signature.single if self.signature else self.layout.is_of_page

    @cached_property
    def signals(self) -> list[Signal]:
        if self._is_other_page:
            what = "the text that is watched" if self.layout.text_field else "an item"
            return [Signal("no records", f"The page no longer shows {what}.")]
        if not self.extraction.rows:
            what = f"{len(self.matched)} records, but no value in them" if self.matched else "no records on the page"
            return [Signal("no records", f"The wrapper finds {what}.")]
        signals = [*self._selector_signals(), *self._sibling_signals()]
        if signature := self.signature:
            signals += self._list_signals(signature)
            for name in signature.fields:
                signals += self._field_signals(name, signature)
            empty = {name for name in signature.fields if not self.extraction.texts(name)}
            if any(signal.name == "lost field" for signal in signals) and is_mostly_lost(signature, empty):
                signals.append(Signal("wrong values", "Most of the fields are empty."))
        return list(map(self._eased, signals))

    @property
    def is_in_new_trouble(self) -> bool:
        """It reads the page wrongly, or misses a field that the wrapper does not have as lost."""
        missed = (each.field for each in self.signals if each.name == "lost field" and each.field)
        return any(each.is_grave for each in self.signals) or not all(self.layout.fields[name].lost for name in missed)

    def _eased(self, signal: Signal) -> Signal:
        """An optional field that is gone or looks wrong is null, and no trouble."""
        field = self.layout.fields.get(signal.field or "")
        is_optional = field is not None and (field.optional or field.gone)
        is_trouble = signal.name in ("lost field", "wrong values")
        return replace(signal, name="optional field") if is_optional and is_trouble else signal

    @cached_property
    def lacks_records(self) -> bool:
        """One row with little in it is a message, and no record."""
        rows = list(self.extraction.rows.values())
        if len(rows) != 1:
            return not rows
        cells = rows[0].values()
        if any(self.lexicon.says("no_results", cell.text) for cell in cells) and not any(c.attribute for c in cells):
            return not self.is_single
        if self.signature:
            return any(signal.is_grave for signal in self.signals)
        return len(cells) <= len(self.layout.fields) / 2

    def explanation(self, locale: str | None, more: Sequence[Signal] = ()) -> Explanation:
        found = Explanation("records", [*self.signals, *more], self.layout, is_single=self.is_single)
        records = self.extraction.records(locale, found.nulled)
        if self._has_only_ads:
            records = [replace(record, is_ad=True) for record in records]
        return replace(found, records=records)

    @cached_property
    def _has_only_ads(self) -> bool:
        """With no other record to set them apart, they are held to those of healthy pages."""
        return bool(self.signature and self.signature.marked is False and not self.is_single) and all(
            self.extraction.ad_marks()
        )

    def teaching(self, found: Explanation) -> Explanation:
        """With the signature that a healthy page leaves. Nothing is learned while a field is newly lost."""
        if self._has_only_ads or not all(self.layout.fields[name].lost for name in found.nulled):
            return found
        lesson = (
            self.seen.signature(self.signature)
            if found.signals
            else self.seen.lesson_for(self.signature, self._earlier)
        )
        if lesson and self.signature is None:
            lesson = replace(lesson, ads=round(len(self.extraction.ads) / len(self.extraction.rows), 3))
        return replace(found, signature=lesson, is_single=lesson.single if lesson else found.is_single)

    def _selector_signals(self) -> Iterator[Signal]:
        rows = self.extraction.rows
        for name, field in self.layout.fields.items():
            if field.lost:
                why = "was no longer shown" if field.gone else "is lost: it was not found again after a redesign"
                yield Signal("lost field", f"{name} {why}.", name)
                continue
            if field.item == "price" and not self.extraction.texts(name) and not item_page(self.page.root).is_sold_out:
                yield Signal("lost field", f"No amount on the page is surely the item's {name}.", name)
            first = self.extraction.column(name)[0] if len(rows) > 1 and field.expression.startswith("//") else None
            if first and any(node in rows for node in lineage(first.element)):
                advice = f'its XPath searches the whole page; write ".{field.expression}"'
                yield Signal("wrong values", f"Every record has the first one's {name}: {advice}.", name)

    def _sibling_signals(self) -> Iterator[Signal]:
        if self.signature or not self._sibling:
            return
        for name, was in self._sibling.fields.items():
            new = self.seen.profile(name) if name in self.layout.fields else None
            if new and new.values and was.profile.values and distance(was.profile, new) > 3:
                yield Signal("wrong values", f"{name} does not look as it does in the site's other layouts.", name)

    def _list_signals(self, signature: Signature) -> Iterator[Signal]:
        seen = self.seen
        count = len(seen.extraction.rows)
        if unseen := _unseen(seen.places, signature.places):
            yield Signal("new record markup", f"The markup of {unseen:.0%} of the records is new.")
        if self.layout.text_field and is_restyled(signature, share_of_frame(self.page.root, signature), kept=0.75):
            yield Signal("new design")
        strays = len(seen.strays)
        excess = strays / (strays + count) - signature.strays
        is_grave = excess > 0 and (self._has_dropped_records(signature) or (excess > 0.5 and strays > 3))
        if is_grave or excess > 0.05:
            message = f"The selector took {count} records and left out {strays} that look the same."
            yield Signal("records left out" if is_grave else "look-alikes left out", message)
        elif count < signature.fewest * 0.8:
            yield Signal("fewer records", f"There are {count} records, where there were at least {signature.fewest}.")
        if not (signature.aside or signature.single) and self._stands_aside(signature):
            yield Signal("suggestions", "The records stand in a box of suggestions, or beside the page's main part.")

    def _stands_aside(self, signature: Signature) -> bool:
        first = self.seen.sample[0]
        if is_suggestion(first, self.lexicon):
            return True
        return self.has_moved(signature) and is_in_margin(first) and not has_known_records(self.seen, signature)

    def has_moved(self, signature: Signature) -> bool:
        return container_digest(self.seen.sample[0].getparent()) not in signature.containers

    def _has_dropped_records(self, signature: Signature) -> bool:
        """Earlier records still stand beside the others, where the selector no longer takes them."""
        name, field = next(iter(self.layout.fields.items()))
        if name not in signature.fields or signature.strays or "not(" in str(self.layout.record):
            return False
        missing = set(signature.fields[name].known) - set(self.extraction.texts(name))
        parents = {record.getparent() for record in self.extraction.rows}
        cells = (find(field, stray) for stray in self.seen.strays if stray.getparent() in parents)
        return any(cell and cell.text in missing for cell in cells)

    def _field_signals(self, name: str, signature: Signature) -> Iterator[Signal]:
        was = signature.fields[name]
        old = was.profile
        if was.selector.lost or not old.values:
            return
        seen = self.seen
        texts = seen.extraction.texts(name)
        fill = len(texts) / len(seen.extraction.rows)
        if name == title_field(self.layout.fields) and fill < 1 and self._has_unnamed_records(name, signature):
            yield Signal("wrong values", f"Some records have neither {name} nor link.", name)
        elif not texts:
            signal = "lost field" if self._is_expected(name, signature) or self._has_vanished(name) else "less filled"
            yield Signal(signal, f"{name} is empty in every record; {old.fill:.0%} used to have it.", name)
        elif fill < old.fill - (0 if old["price"] > 0.8 and old.fill > 0.95 else 0.15):
            yield Signal("less filled", f"{name} is in {fill:.0%} of the records, down from {old.fill:.0%}.", name)
        has_collapsed = len(set(texts)) == 1 < len(texts) and old["distinct"] > 0.8
        if (seen.is_as_usual(name, signature, self._earlier) and not has_collapsed) or not seen.profile(name).values:
            return
        moved = _unseen(seen.field_places(name), was.places)
        if wrong := FieldCheck(seen, signature, name, moved > 0.5).fault():
            yield Signal("wrong values", f"{name} {wrong}.", name)
        elif moved > 0.2:
            yield Signal("new field markup", f"{name} stands in new markup.", name)
        elif distance(old, seen.profile(name)) > 1:
            yield Signal("other look", f"{name} looks a little different.", name)

    def _has_vanished(self, name: str) -> bool:
        """An optional field's various values have all gone at once. One for all, such as a badge, is a state."""
        were_various = len({each.raw.get(name) for each in self._earlier} - {None}) > 2
        was_lost = any(each.notes.get(name) == LOST for each in self._earlier)
        return self.layout.fields[name].optional and (were_various or was_lost)

    def _has_unnamed_records(self, title: str, signature: Signature) -> bool:
        """Known ones, or all. They would be taken for new ones."""
        link = link_field(self.layout.fields)
        unnamed = [row for row in self.extraction.rows.values() if title not in row and link not in row]
        telling = {name: was for name, was in signature.fields.items() if was.profile["distinct"] > 0.8}
        known = (cell.text[:300] in telling[n].known for row in unnamed for n, cell in row.items() if n in telling)
        is_each = link is not None and len(unnamed) == len(self.extraction.rows)
        return signature.fields[title].profile.fill == 1 and not signature.single and (is_each or any(known))

    def _is_expected(self, name: str, signature: Signature) -> bool:
        """A few new records may all lack a field, and what is sold out may have no price."""
        old = signature.fields[name].profile
        records = self.seen.sample
        if name == main_price_field(self.layout) and all(self.lexicon.says("sold_out", text_of(r)) for r in records):
            return False
        by_chance = (1 - old.values / (old.rows + 0.5)) ** min(len(records), 4)
        is_telling = len(records) > 3 or signature.single or has_known_records(self.seen, signature)
        return is_telling and (old.fill > 0.95 or by_chance < 0.002)


def first_reading(
    page: Page, layout: Layout, old: Signature, locale: str | None
) -> tuple[Explanation, LayoutReading] | None:
    """Of a new layout that finds any record, which gives it its first signature.

    A lost field keeps its own, to be known when it returns.
    """
    lost = {
        name: replace(old.fields[name], selector=field)
        for name, field in layout.fields.items()
        if field.lost and name in old.fields
    }
    reading = LayoutReading(page, layout, replace(old, strays=1.0))
    if not reading.seen.sample:
        return None
    reading.signature = reading.seen.signature(Signature(layout.record.expression, lost, ads=old.ads))
    return replace(reading.explanation(locale), signature=reading.signature), reading


def is_mostly_lost(signature: Signature, lost: set[str]) -> bool:
    needed = {name: was for name, was in signature.fields.items() if not (was.selector.lost or was.selector.optional)}
    usual = {name for name, was in needed.items() if was.profile.fill > 0.5}
    return len(usual & lost) > len(usual) / 2


def _is_no_items_page(page: Page, layout: Layout, signature: Signature | None) -> bool:
    """Facts are found on any page. One that has kept the item's title is the item's, whatever else it has lost."""
    if layout.text_field:
        familiar = {*signature.notices, *signature.boilerplate} if signature else set()
        return not find(layout.fields[layout.text_field], page.root) or bool(wall(page, familiar))
    if not any(field.item in ("title", "price") for field in layout.fields.values()):
        return False
    item = item_page(page.root)
    known = {text for was in signature.fields.values() for text in was.known} if signature else set()
    return item.chance < _STILL_AN_ITEM and not (item.title and item.title.text in known)


def _unseen(places: list[int], known: tuple[int, ...]) -> float:
    return sum(place not in known for place in places) / len(places)
