"""A field that a repair looks for: what its signature knows of it, and which columns could be it."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from monitor.extract.cells import find
from monitor.extract.notation import ANY_WAY
from monitor.extract.shapes import plain, words_of
from monitor.extract.values import is_readable
from monitor.extract.wrapper import Field
from monitor.induce.candidates.column import Column
from monitor.induce.features.evidence import Comparison, labels_of, synonyms_of
from monitor.induce.page_index import Node
from monitor.scoring import Features
from monitor.signature.layout import FieldSignature, Signature
from monitor.signature.profile import Bag
from monitor.signature.wrong_values import changed_kind


@dataclass(frozen=True, eq=False)
class Wanted:
    """A field to be found, as its signature knows it."""

    name: str
    was: FieldSignature
    signature: Signature
    kept: bool = True  # its present selector is not known to be wrong
    refused: Sequence[Field] = ()  # selectors that a person has turned down for it
    _found: dict[Node, list[str]] = field(default_factory=dict, init=False)

    @property
    def single(self) -> bool:
        return self.signature.single

    @cached_property
    def is_address(self) -> bool:
        old = self.was.profile
        return self.was.selector.type == "url" or (old["attribute"] > 0.5 and old["address"] > 0.5)

    @property
    def choice(self) -> str:
        return "address" if self.is_address else "item" if self.single else "column"

    @property
    def fill(self) -> float:
        return self.was.profile.fill

    @cached_property
    def known(self) -> set[str]:
        return set(map(plain, self.was.known))

    @cached_property
    def name_words(self) -> frozenset[str]:
        return words_of(self.name)

    @cached_property
    def synonyms(self) -> frozenset[str]:
        return synonyms_of(self.name_words)

    @cached_property
    def own_words(self) -> frozenset[str]:
        """Those of its name and labels that tell it from the other fields: prep, but not time."""
        return _telling_words(self.name, self.was) - self._others_words

    @cached_property
    def _others_words(self) -> frozenset[str]:
        others = (_telling_words(name, was) for name, was in self.signature.fields.items() if name != self.name)
        return frozenset().union(*others)

    @cached_property
    def rival_words(self) -> frozenset[str]:
        return self._others_words - _telling_words(self.name, self.was) - self.synonyms - self.labels.keys()

    @cached_property
    def partner(self) -> str | None:
        """For a link, the field that was its text."""
        length = self.was.profile["link_length"]
        texts = ((name, was.profile) for name, was in self.signature.fields.items() if was.profile["attribute"] < 0.5)
        return next((name for name, old in texts if old["link"] > 0.5 and abs(old["link_length"] - length) < 0.1), None)

    @cached_property
    def labels(self) -> Bag:
        return labels_of(self.was.profile)

    @property
    def is_price(self) -> bool:
        return self.was.profile["price"] > 0.5 or self.was.selector.type == "price"

    def features(self, column: Column, leads: Mapping[str, Column]) -> Features:
        return Comparison(self, column, leads).features()

    def shortlist(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that are worth a close look, judged by their values and by the words around the first."""
        old, most = self.was.profile, 40 if self.single else 12
        fitting = [column for column in columns if column.is_address == self.is_address]
        near = [c for c in fitting if self.is_address or abs(c.look.length - old["length"]) < 1.6 + old["spread"]]
        best = heapq.nlargest(most, near, key=self._promise) if len(near) > most else near
        kept = [column for column in columns if self.name in column.kept_for and column not in best]
        possible = [column for column in best + kept if not self._rules_out(column)]
        # A column of prices must not leave out one that another has: that record is the one on sale.
        fuller = [column.cell_set for column in possible if self.is_price and column.look.price == 1]
        return [column for column in possible if not any(column.cell_set < cells for cells in fuller)]

    def _promise(self, column: Column) -> float:
        old, look = self.was.profile, column.look
        unlike = abs(look.length - old["length"]) + 2 * abs(look.digits - old["digits"])
        unlike += abs(look.date - old["date"]) + abs(look.price - old["price"])
        named = len(column.words & self._cues) / 2 + bool(column.words & self.own_words)
        fill = min(len(column.cell_set) / len(column.cells), self.fill)
        return 3 * fill + 2 * (not self.known.isdisjoint(column.texts)) + named - unlike - column.remoteness

    @cached_property
    def _cues(self) -> frozenset[str]:
        return self.name_words | self.synonyms | {*self.labels, *self.was.profile.path}

    def _stands_elsewhere(self, column: Column) -> bool:
        """Most records show one of the field's known values, and this column shows none."""
        if self.is_address or self.single or self.was.profile["digits"] > 0.2:
            return False
        shown = [
            (found, text)
            for record, text in zip(column.records, column.texts)
            if (found := self._known_in(record, column))
        ]
        in_column = any(text and (name in text or text in name) for found, text in shown for name in found)
        return len(shown) > max(2, len(column.records) / 2) and not in_column

    def _known_in(self, record: Node, column: Column) -> list[str]:
        if record not in self._found:
            whole = plain(column.index.text(record))
            self._found[record] = [text for text in self.known if len(text) > 5 and text in whole]
        return self._found[record]

    def _is_constant(self, column: Column) -> bool:
        """A field that used to vary is not one text for all, such as a heading, unless that was searched for."""
        old = self.was.profile
        texts = [text for text in column.texts if text]
        if old["distinct"] < 0.5 or old.values < 3 or len(texts) < 3 or len(set(texts)) > 1 or self.is_price:
            return False
        is_asked_for = any(term in texts[0] for term in column.index.terms) and len(column.cell_set) > 1
        return not (is_asked_for or (self.kept and self.name in column.kept_for))

    def _was_refused(self, column: Column) -> bool:
        for selector in self.refused:
            cells = (find(selector, record.element) for record in column.records)
            if [cell and cell.text for cell in cells] == [cell and cell.text for cell in column.cells]:
                return True
        return False

    def _rules_out(self, column: Column) -> bool:
        old, new, kind = self.was.profile, column.profile, self.was.selector.type
        if changed_kind(old, new) or (self.is_address and abs(old.path.get("=img", 0) - new.path.get("=img", 0)) > 0.5):
            return True
        if self._stands_elsewhere(column) or self._is_constant(column) or self._was_refused(column):
            return True
        readable = (is_readable(kind, cell.text, ANY_WAY) for cell in column.cell_set)
        if kind in ("price", "number") and sum(readable) < new.values / 2:
            return True
        return self.is_price and (
            (new["side_price"] + new["struck"] > 0.05 and old["side_price"] + old["struck"] < 0.5)
            or new["other_item"] > 0.5 > old["other_item"]
            or new["price"] + new["number"] < old["price"] + old["number"] - 0.12
            or new.fill < old.fill - 0.4
            or new["length"] > old["length"] + 1.2
        )


def _telling_words(name: str, was: FieldSignature) -> frozenset[str]:
    old = was.profile
    return words_of(name) | {word for word, share in (old.header | old.before).items() if share > 0.6 and len(word) > 2}
