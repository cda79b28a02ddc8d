"""What a signature says for and against each candidate. A feature's name starts with its kind of evidence."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.dom import collapse
from monitor.extract.notices import digest
from monitor.extract.profile import Bag, Profile, cosine
from monitor.extract.shapes import KINDS, plain, words_of
from monitor.extract.signature import FieldSignature, Signature
from monitor.extract.tree import similarity
from monitor.extract.values import is_readable
from monitor.extract.verify import changed_kind
from monitor.induce.column import Column
from monitor.induce.model import Features

# Words that people and markup use for the same thing.
_SYNONYMS = [
    words_of(words)
    for words in (
        "title name headline heading caption subject",
        "snippet summary description abstract excerpt teaser subtitle standfirst intro lead",
        "author byline by writer creator contributor",
        "date published posted filed issued released timestamp",
        "price amount cost",
        "servings serves yield portions makes persons",
        "docket number no case",
        "judge justice panel author",
        "seller shop store vendor merchant",
        "company employer organisation",
        "location place city address",
        "rating stars score",
        "image img thumbnail photo picture",
        "calories kcal energy",
    )
]


# All amounts look alike, and which comes first says nothing. Only names and labels may decide between
# two of them, so that a repair abstains where those are silent.
_NO_CLUE_TO_A_PRICE = {
    **dict.fromkeys(
        ("markup.position", "markup.late", "profile.length", "profile.length_surprise", "profile.spread"), 0.0
    ),
    **dict.fromkeys(("profile.longer", "profile.digits", "profile.punctuation", "profile.distinct"), 0.0),
    **dict.fromkeys(("profile.shapes", "markup.path", "tree.field"), 0.7),
}
_MAY_BE_THE_FORMER_PRICE = dict.fromkeys(("known.values", "known.any", "known.long"), 0.0)


@dataclass(frozen=True, eq=False)
class Wanted:
    """A field to be found, as its signature knows it."""

    name: str
    was: FieldSignature
    signature: Signature
    kept: bool = True  # its present selector is not known to be wrong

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
    def _name(self) -> frozenset[str]:
        return words_of(self.name)

    @cached_property
    def _synonyms(self) -> frozenset[str]:
        return synonyms_of(self._name)

    @cached_property
    def _own_words(self) -> frozenset[str]:
        """Those of its name and labels that tell it from the other fields: prep, but not time."""
        return _telling_words(self.name, self.was) - self._others_words

    @cached_property
    def _others_words(self) -> frozenset[str]:
        others = (_telling_words(name, was) for name, was in self.signature.fields.items() if name != self.name)
        return frozenset().union(*others)

    @cached_property
    def _rival_words(self) -> frozenset[str]:
        return self._others_words - _telling_words(self.name, self.was) - self._synonyms - self._labels.keys()

    @cached_property
    def _partner(self) -> str | None:
        """For a link, the field that was its text."""
        length = self.was.profile["link_length"]
        texts = ((name, was.profile) for name, was in self.signature.fields.items() if was.profile["attribute"] < 0.5)
        return next((name for name, old in texts if old["link"] > 0.5 and abs(old["link_length"] - length) < 0.1), None)

    @cached_property
    def _labels(self) -> Bag:
        return _labels(self.was.profile)

    @property
    def is_price(self) -> bool:
        return self.was.profile["price"] > 0.5 or self.was.selector.type == "price"

    def shortlist(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that are worth a close look, judged by their values and by the words around the first."""
        old, most = self.was.profile, 40 if self.single else 12
        fitting = [column for column in columns if column.is_address == self.is_address]
        near = [c for c in fitting if self.is_address or abs(c.look.length - old["length"]) < 1.6 + old["spread"]]
        best = heapq.nlargest(most, near, key=self._promise) if len(near) > most else near
        kept = [column for column in columns if self.name in column.kept_for and column not in best]
        possible = [column for column in best + kept if not self._rules_out(column)]
        if self.is_price:  # the record whose price stands elsewhere is the one on sale
            return [
                c
                for c in possible
                if not any(c.cell_set < other.cell_set and other.look.price == 1 for other in possible)
            ]
        return possible

    def _promise(self, column: Column) -> float:
        old, look = self.was.profile.traits, column.look
        unlike = abs(look.length - old["length"]) + 2 * abs(look.digits - old.get("digits", 0))
        unlike += abs(look.date - old.get("date", 0)) + abs(look.price - old.get("price", 0))
        named = len(column.words & self._cues) + 2 * bool(column.words & self._own_words)
        fill = len(column.cell_set) / len(column.cells)
        return (
            3 * min(fill, self.fill)
            + 2 * (not self.known.isdisjoint(column.texts))
            + named / 2
            - unlike
            - column.remoteness
        )

    @cached_property
    def _cues(self) -> frozenset[str]:
        return self._name | self._synonyms | {*self._labels, *self.was.profile.path}

    def _rules_out(self, column: Column) -> bool:
        old, new, kind = self.was.profile, column.profile, self.was.selector.type
        if changed_kind(old, new) or (self.is_address and abs(old.path.get("=img", 0) - new.path.get("=img", 0)) > 0.5):
            return True
        if (
            kind in ("price", "number")
            and sum(is_readable(kind, c.text, "en") for c in column.cell_set) < new.values / 2
        ):
            return True
        return self.is_price and (
            (new["side_price"] + new["struck"] > 0.05 and old["side_price"] + old["struck"] < 0.5)
            or new["other_item"] > 0.5 > old["other_item"]
            or new["price"] + new["number"] < old["price"] + old["number"] - 0.12
            or new.fill < old.fill - 0.65
        )

    def features(self, column: Column, leads: Mapping[str, Column]) -> Features:
        old, new, take = self.was.profile, column.profile, column.take

        gap = defaultdict(float, {trait: abs(old[trait] - value) for trait, value in new.traits.items()}).__getitem__

        def named(words: frozenset[str], bag: Bag) -> float:
            return sum([bag.get(word, 0.0) for word in words])

        labels = _labels(new)
        nearby = new.header | (new.before or new.after) | (new.words if new["digits"] and new["length"] < 3.6 else {})
        # A date, price or duration may be written quite differently and still be the same thing.
        same_kind = max(min(old[kind], new[kind]) for kind in ("date", "price", "duration"))
        free = 1 - 0.7 * same_kind
        known = sum(text in self.known for text in column.texts) / new.values
        varied = new.values > 2 and old.values > 2
        furniture = (
            sum(digest(cell.text) in column.survey.furniture for cell in column.cell_set) / new.values * (1 - known)
        )
        features = {
            "base.found": 1.0,
            "base.kept": self.kept and self.name in column.kept_for and new.fill > old.fill - 0.25,
            "base.fill": new.fill,
            "base.fill_lost": max(0.0, old.fill - new.fill),
            "base.fill_gained": max(0.0, new.fill - old.fill),
            "base.piece": bool(take.after or take.before) and not column.drops_a_constant,
            "base.unlabelled": bool(take.after) and column.drops_a_constant,
            "base.piece_at_comma": ", " in (take.after, take.before),
            "base.text_node": bool(take.text_node or take.run),
            "base.part": bool(take.without),
            "profile.breadcrumb": max(0.0, new["trail"] - old["trail"]),
            "base.outside": column.is_outside,
            "base.hidden": max(0.0, new["hidden"] - old["hidden"]),
            "base.marginal": self.single and column.survey.by_element[column.first.element].marginal,
            "known.values": known,
            "known.any": known > 0,
            "known.long": known * min(new["length"], 4) / 4,
            "known.words": cosine(old.words, new.words),
            "known.furniture": furniture,
            "profile.length": free * min(gap("length"), 3),
            "profile.length_surprise": free * min(gap("length") / (0.15 + old["spread"]), 6) if varied else 0,
            "profile.longer": free * min(max(0.0, new["length"] - old["length"]), 3),
            "profile.spread": free * gap("spread") * varied,
            "profile.word_count": free * min(gap("word_count"), 3),
            "profile.digits": free * gap("digits"),
            "profile.capitals": free * gap("capitals"),
            "profile.punctuation": free * gap("punctuation"),
            "profile.sentence": gap("sentence"),
            "profile.kind_differs": sum(map(gap, KINDS)),
            "profile.kind_agrees": sum([min(old[kind], new[kind]) for kind in KINDS]),
            "profile.shapes": max(cosine(old.shapes, new.shapes), 0.7 * same_kind),
            "profile.distinct": free * gap("distinct") * varied,
            "profile.constant": (new.values > 2 and new["distinct"] < 0.15)
            * old["distinct"]
            * free
            * (1 - new["keyword"]),
            "phrase.keyword": 0 if self.is_address else gap("keyword"),
            "phrase.both": 0 if self.is_address else min(old["keyword"], new["keyword"]),
            "label.header": cosine(old.header, new.header),
            "label.header_differs": bool(old.header and new.header and not old.header.keys() & new.header.keys()),
            "label.before": cosine(old.before, new.before),
            "label.after": cosine(old.after, new.after),
            "label.any": cosine(self._labels, labels),
            "label.name": named(self._name, new.header | new.before) / len(self._name or " "),
            "label.name_after": named(self._name, new.after) / len(self._name or " "),
            "label.synonym": min(1.0, named(self._synonyms, new.header | new.before)),
            "label.own": min(1.0, named(self._own_words, nearby)),
            "label.rival": min(1.0, named(self._rival_words, nearby)),
            "markup.own": min(1.0, named(self._own_words, new.markup | new.context)),
            "markup.rival": min(1.0, named(self._rival_words, new.markup)),
            "markup.of_partner": linked(leads.get(self._partner or ""), column) if self.is_address else 0,
            "markup.of_lead": linked(next(iter(leads.values()), None), column) * old["link"] if self.is_address else 0,
            "markup.overlaps": not self.is_address
            and any(column.holds(lead) or lead.holds(column) for lead in leads.values()),
            "markup.other_item": max(0.0, new["other_item"] - old["other_item"]),
            "markup.borrowed": max(0.0, new["borrowed"] - old["borrowed"]),
            "markup.distance": min(gap("below_heading") + gap("above_heading"), 5),
            "markup.far": new["below_heading"] + new["above_heading"],
            "markup.above": max(0.0, new["above_heading"] - old["above_heading"]),
            "markup.earlier": max(0.0, new["earlier"] - old["earlier"]),
            "markup.alike": max(0.0, new["alike"] - old["alike"]),
            "markup.words": cosine(old.markup, new.markup),
            "markup.context": cosine(old.markup | old.context, new.markup | new.context),
            "markup.name": named(self._name, new.markup) / len(self._name or " "),
            "markup.name_around": named(self._name, new.context | new.markup) / len(self._name or " "),
            "markup.synonym": min(1.0, named(self._synonyms, new.context | new.markup)),
            "markup.path": cosine(old.path, new.path),
            "markup.link": gap("link"),
            "markup.link_length": min(gap("link_length"), 3) * min(old["link"], new["link"]),
            "markup.heading": gap("heading"),
            "markup.both_headings": min(old["heading"], new["heading"]),
            "markup.top_heading": gap("top_heading"),
            "markup.attribute": gap("attribute"),
            "markup.parts": max(0.0, new["parts"] - old["parts"]),
            "markup.cell": new["cell"],
            "markup.position": gap("position"),
            "markup.late": new["position"],
            "tree.field": similarity(self.was.tree, column.tree) if self.was.tree else 0,
        }
        if self.is_price:
            features |= _NO_CLUE_TO_A_PRICE if features["base.kept"] else _NO_CLUE_TO_A_PRICE | _MAY_BE_THE_FORMER_PRICE
        return features


def synonyms_of(name: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*(words for words in _SYNONYMS if words & name)) - name


def linked(text: Column | None, address: Column) -> float:
    """The share of the addresses that are where the text's own link leads."""
    pairs = zip(text.links if text else (), address.cells)
    same = [link is not None and collapse(link.get("href", "")) == cell.text for link, cell in pairs if cell]
    return sum(same) / len(same) if same else 0.0


def _telling_words(name: str, was: FieldSignature) -> frozenset[str]:
    old = was.profile
    return words_of(name) | {word for word, share in (old.header | old.before).items() if share > 0.6 and len(word) > 2}


def _labels(profile: Profile) -> Bag:
    """Whatever words recur with the values, wherever they stand."""
    recurring = {word: share for word, share in profile.words.items() if share > 0.5 and profile["digits"] > 0.03}
    return profile.markup | recurring | profile.after | profile.before | profile.header
