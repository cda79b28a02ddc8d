"""What a signature says for and against each candidate. A feature's name starts with its kind of evidence."""

import math
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.dom import spread
from monitor.extract.notices import digest
from monitor.extract.profile import Bag, Profile, cosine
from monitor.extract.shapes import KINDS, look_of, plain, words_of
from monitor.extract.signature import FieldSignature, Signature, record_context, record_markup, tree_around
from monitor.extract.tree import similarity, subtree
from monitor.extract.verify import changed_kind
from monitor.induce.columns import Column
from monitor.induce.lists import Group
from monitor.induce.model import Features
from monitor.induce.survey import Survey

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


@dataclass(frozen=True)
class Wanted:
    """A field to be found, as its signature knows it."""

    name: str
    was: FieldSignature
    single: bool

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
        return frozenset().union(*(words for words in _SYNONYMS if words & self._name)) - self._name

    @cached_property
    def _labels(self) -> Bag:
        return _labels(self.was.profile)

    def admits(self, column: Column) -> bool:
        """A quick test that spares most columns a close look."""
        if self.name in column.kept_for:
            return True
        if column.is_address != self.is_address:
            return False
        old = self.was.profile
        looks = [look_of(cell.text) for cell in column.cells if cell]
        gap = abs(sum(look.length for look in looks) / len(looks) - old["length"])
        lacks_digits = old["digits"] > 0.15 and not any(look.digits for look in looks)
        return self.is_address or (gap < 1.5 + old["spread"] and not lacks_digits)

    def rules_out(self, column: Column) -> bool:
        old, new = self.was.profile, column.profile
        is_side_price = new["side_price"] + new["struck"] > 0 and old["side_price"] + old["struck"] < 0.5
        return bool(changed_kind(old, new)) or (
            is_side_price and (old["price"] > 0.5 or self.was.selector.type == "price")
        )

    def features(self, column: Column) -> Features:
        old, new, take = self.was.profile, column.profile, column.take

        def gap(trait: str) -> float:
            return abs(old[trait] - new[trait])

        def named(words: frozenset[str], bag: Bag) -> float:
            return sum([bag.get(word, 0.0) for word in words])

        labels = _labels(new)
        known = sum(text in self.known for text in column.texts) / new.values
        varied = new.values > 2 and old.values > 2
        furniture = sum(digest(cell.text) in column.survey.furniture for cell in column.cells if cell) / new.values
        return {
            "base.found": 1.0,
            "base.kept": self.name in column.kept_for,
            "base.fill": new.fill,
            "base.fill_lost": max(0.0, old.fill - new.fill),
            "base.fill_gained": max(0.0, new.fill - old.fill),
            "base.piece": bool(take.after or take.before),
            "base.text_node": bool(take.text_node),
            "base.part": bool(take.without),
            "base.outside": column.is_outside,
            "base.hidden": max(0.0, new["hidden"] - old["hidden"]),
            "base.marginal": self.single and column.survey.by_element[column.first.element].marginal,
            "known.values": known,
            "known.any": known > 0,
            "known.long": known * min(new["length"], 4) / 4,
            "known.words": cosine(old.words, new.words),
            "known.furniture": furniture,
            "profile.length": min(gap("length"), 3),
            "profile.length_surprise": min(gap("length") / (0.15 + old["spread"]), 6) if varied else 0,
            "profile.longer": min(max(0.0, new["length"] - old["length"]), 3),
            "profile.spread": gap("spread") * varied,
            "profile.word_count": min(gap("word_count"), 3),
            "profile.digits": gap("digits"),
            "profile.capitals": gap("capitals"),
            "profile.punctuation": gap("punctuation"),
            "profile.sentence": gap("sentence"),
            "profile.kind_differs": sum(map(gap, KINDS)),
            "profile.kind_agrees": sum([min(old[kind], new[kind]) for kind in KINDS]),
            "profile.shapes": cosine(old.shapes, new.shapes),
            "profile.distinct": gap("distinct") * varied,
            "profile.constant": (new.values > 2 and new["distinct"] < 0.15) * old["distinct"],
            "phrase.keyword": gap("keyword"),
            "label.header": cosine(old.header, new.header),
            "label.header_differs": bool(old.header and new.header and not old.header.keys() & new.header.keys()),
            "label.before": cosine(old.before, new.before),
            "label.after": cosine(old.after, new.after),
            "label.any": cosine(self._labels, labels),
            "label.name": named(self._name, new.header | new.before) / len(self._name or " "),
            "label.name_after": named(self._name, new.after) / len(self._name or " "),
            "label.synonym": min(1.0, named(self._synonyms, new.header | new.before)),
            "markup.words": cosine(old.markup, new.markup),
            "markup.context": cosine(old.markup | old.context, new.markup | new.context),
            "markup.name": named(self._name, new.markup) / len(self._name or " "),
            "markup.name_around": named(self._name, new.context) / len(self._name or " "),
            "markup.synonym": min(1.0, named(self._synonyms, new.markup)),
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
            "tree.field": similarity(self.was.tree, tree_around(column.first, column.survey.around))
            if self.was.tree
            else 0,
        }


def _labels(profile: Profile) -> Bag:
    """Whatever words recur with the values, wherever they stand."""
    recurring = {word: share for word, share in profile.words.items() if share > 0.5 and profile["digits"] > 0.03}
    return profile.markup | recurring | profile.after | profile.before | profile.header


def outline(group: Group, survey: Survey, signature: Signature) -> Features:
    """What can be said of a list without reading its columns."""
    count, page = len(group), survey.root
    sizes = [math.log1p(node.size) for node in group]
    size = sum(sizes) / count
    total = sum(node.size for node in group)
    linked = sum(node.links > 0 for node in group) / count
    wants_links = any(was.profile["link"] > 0.5 for was in signature.fields.values())
    text_fields = sum(was.profile.fill for was in signature.fields.values() if was.profile["attribute"] < 0.5)
    ends = [group[0].element, group[-1].element][:count]
    return {
        "base.found": 1.0,
        "list.count": math.log(count),
        "list.one": count == 1,
        "list.few": count <= 3,
        "list.more_than_ever": max(0.0, math.log(count / max(signature.most, 1))),
        "list.share_of_page": min(1.0, total / max(page.size, 1)),
        "list.uneven": math.sqrt(sum((each - size) ** 2 for each in sizes) / count),
        "list.nested": any(a.end > b.start for a, b in zip(group, group[1:])),
        "list.siblings": count > 1 and group[0].parent is group[-1].parent,
        "list.one_route": count > 1 and group[0].route == group[-1].route,
        "list.marginal": sum(node.marginal for node in group) / count,
        "list.hidden": sum(node.hidden for node in group) / count,
        "list.rows": group[0].tag in ("tr", "li", "article"),
        "list.unlinked": (1 - linked) * wants_links,
        "list.too_few_texts": sum(node.texts < text_fields - 0.5 for node in group) / count,
        "list.many_links": math.log1p(sum(node.links for node in group) / count),
        "list.many_headings": sum(node.headings > 1 for node in group) / count,
        "profile.smaller": min(max(0.0, signature.size - size), 3),
        "profile.larger": min(max(0.0, size - signature.size), 3),
        "phrase.records": sum(node.keyword > 0 for node in group) / count,
        "phrase.covered": min(1.0, sum(node.keyword for node in group) / (page.keyword + 2)),
        "known.records": sum(node.known > 0 for node in group) / count,
        "known.covered": min(1.0, sum(node.known for node in group) / (page.known + 2)),
        "known.furniture": sum(node.furniture for node in group) / max(total, 1),
        "markup.record": cosine(signature.markup, record_markup(ends)),
    }


def structure(group: Group, signature: Signature) -> Features:
    elements = spread([node.element for node in group], 3)
    trees = list(map(subtree, elements))
    return {
        "tree.record": record_similarity(group, signature),
        "tree.regular": sum(map(similarity, trees, trees[1:])) / max(len(trees) - 1, 1),
        "markup.container": cosine(signature.context, record_context(elements)),
    }


def record_similarity(group: Group, signature: Signature) -> float:
    trees = [subtree(element) for element in spread([node.element for node in group], 2)]
    return max((similarity(old, new) for old in signature.trees[:2] for new in trees), default=0.0)
