"""A field that a repair looks for, and all that is known of it."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from monitor.extract.shapes import common_ends, plain, words_of
from monitor.extract.wrapper import link_field, title_field
from monitor.fields.date import Date
from monitor.fields.field_type import Value
from monitor.fields.price import PRICE, Price
from monitor.fields.url import Url
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.evidence import Comparison, labels_of, synonyms_of
from monitor.scoring import Features
from monitor.signature.layout import FieldSignature
from monitor.signature.profile import Bag, Profile

if TYPE_CHECKING:
    from monitor.interpret.repair_task import RepairTask

_CLOSE_LOOKS = 12  # columns of a list that are compared with the field in full
_CLOSE_LOOKS_ON_A_PAGE = 40


@dataclass(frozen=True, eq=False)
class Wanted:
    name: str
    was: FieldSignature
    task: "RepairTask"

    @property
    def single(self) -> bool:
        return self.task.signature.single

    @property
    def kept(self) -> bool:
        """Its present selector is not known to be wrong."""
        return self.name not in self.task.faulty and not self.was.selector.lost

    @cached_property
    def is_address(self) -> bool:
        old = self.was.profile
        return self.was.selector.is_a(Url) or (old["attribute"] > 0.5 and old["address"] > 0.5)

    @cached_property
    def is_title(self) -> bool:
        return self.name == title_field(self.task.present) and not self.is_price

    @cached_property
    def is_main(self) -> bool:
        """No design does without it."""
        return self.is_title or (self.name == link_field(self.task.present) and self.fill > 0.9)

    @property
    def is_price(self) -> bool:
        return self.was.profile["price"] > 0.5 or self.was.selector.is_a(Price)

    @property
    def is_date(self) -> bool:
        return self.was.selector.is_a(Date) or "date" in self.name_words | self.synonyms

    @property
    def choice(self) -> str:
        return "address" if self.is_address else "amount" if self.is_price else "item" if self.single else "column"

    @property
    def fill(self) -> float:
        return self.was.profile.fill

    @cached_property
    def own_values(self) -> set[str]:
        return set(map(plain, self.was.known))

    @cached_property
    def known(self) -> set[str]:
        return self.own_values.union(map(plain, self.task.sources.titles if self.is_title else ()))

    @cached_property
    def known_amounts(self) -> set[Value]:
        return {PRICE.value_of(text) for text in self.was.known} - {None}

    @cached_property
    def common_start(self) -> str:
        """Of all its values, such as a label."""
        start, _ = common_ends(list(self.own_values))
        return start if len(self.own_values) > 2 and len(start) > 4 and not self.is_address else ""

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
        others = (_telling_words(name, was) for name, was in self.task.signature.fields.items() if name != self.name)
        return frozenset().union(*others)

    @cached_property
    def rival_words(self) -> frozenset[str]:
        return self._others_words - _telling_words(self.name, self.was) - self.synonyms - self.labels.keys()

    @cached_property
    def partner(self) -> str | None:
        """For a link, the field that was its text."""
        length = self.was.profile["link_length"]
        fields = self.task.signature.fields
        texts = ((name, was.profile) for name, was in fields.items() if was.profile["attribute"] < 0.5)
        return next((name for name, old in texts if old["link"] > 0.5 and abs(old["link_length"] - length) < 0.1), None)

    @cached_property
    def labels(self) -> Bag:
        return labels_of(self.view(self.was.profile))

    def view(self, profile: Profile) -> Profile:
        """That an amount follows the same field as the price did only says that it comes first."""
        return profile.with_labels_only(self._others_values) if self.is_price else profile

    @cached_property
    def _others_values(self) -> set[str]:
        others = (was for name, was in self.task.signature.fields.items() if name != self.name)
        return {word for was in others for word in was.profile.words}

    def features(self, column: Column, leads: Mapping[str, Column]) -> Features:
        return Comparison(self, column, leads).features()

    def possible(self, columns: Sequence[Column]) -> list[Column]:
        """Two things are exact: a link is no text, and a column that a person has turned down stays away."""
        return [each for each in columns if each.is_address == self.is_address and not self._was_refused(each)]

    def shortlist(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that are worth a close look."""
        possible, model = self.possible(columns), self.task.models["column outline"]
        most = _CLOSE_LOOKS_ON_A_PAGE if self.single else _CLOSE_LOOKS
        if len(possible) <= most:
            return possible
        best = heapq.nlargest(most, possible, key=lambda column: model.score(self.outline(column)))
        return best + [column for column in possible if self.name in column.kept_for and column not in best]

    def outline(self, column: Column) -> Features:
        """What is quick to tell: its values' look, and the words around the first."""
        old, look, part = self.was.profile, column.look, column.part
        return {
            "base.fill": min(len(column.cell_set) / len(column.cells), self.fill),
            "base.cut": bool(part.after or part.before or part.without or part.text_node or part.run),
            "profile.length": min(abs(look.length - old["length"]), 3),
            "profile.digits": abs(look.digits - old["digits"]),
            "profile.kind_differs": abs(look.date - old["date"]) + abs(look.price - old["price"]),
            "known.any": not self.known.isdisjoint(column.texts),
            "label.cues": min(len(column.words & self._cues), 6) / 2,
            "label.own": bool(column.words & self.own_words),
            "markup.link": abs((column.first_link is not None) - old["link"]),
            "markup.far": column.remoteness,
        }

    @cached_property
    def _cues(self) -> frozenset[str]:
        return self.name_words | self.synonyms | {*self.labels, *self.was.profile.path}

    def _was_refused(self, column: Column) -> bool:
        is_chosen = self.name in column.kept_for and not self.task.present[self.name].lost
        return not is_chosen and any(each.covers(column) for each in self.task.refused if each.name == self.name)


def _telling_words(name: str, was: FieldSignature) -> frozenset[str]:
    old = was.profile
    return words_of(name) | {word for word, share in (old.header | old.before).items() if share > 0.6 and len(word) > 2}
