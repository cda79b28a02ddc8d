"""What a field's signature says for and against a column. A feature's name starts with its kind of evidence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from monitor.digests import digest
from monitor.extract.dom import collapse
from monitor.extract.lexicon import listed
from monitor.extract.shapes import KINDS, words_of
from monitor.induce.candidates.column import Column
from monitor.scoring import Features
from monitor.signature.profile import Bag, Profile, cosine
from monitor.signature.tree_matching import similarity

if TYPE_CHECKING:
    from monitor.induce.features.wanted import Wanted

_SYNONYMS = [words_of(words) for words in listed("synonyms")]

# All amounts look alike, and which comes first says nothing. Only names and labels may decide between two of them,
# so that a repair abstains where those are silent.
_NO_CLUE_TO_A_PRICE = {
    **dict.fromkeys(("markup.position", "markup.late", "profile.spread", "profile.distinct"), 0.0),
    **dict.fromkeys(("profile.length", "profile.length_surprise", "profile.longer"), 0.0),
    **dict.fromkeys(("profile.digits", "profile.punctuation"), 0.0),
    **dict.fromkeys(("profile.shapes", "markup.path", "tree.field"), 0.7),
}
_MAY_BE_THE_FORMER_PRICE = dict.fromkeys(("known.values", "known.any", "known.long"), 0.0)


class Comparison:
    def __init__(self, wanted: "Wanted", column: Column, leads: Mapping[str, Column]) -> None:
        """The leads are the best columns of the fields before this one."""
        self.wanted, self.column, self.leads = wanted, column, leads
        self.old, self.new = wanted.was.profile, column.profile

    def features(self) -> Features:
        tree = self.wanted.was.tree
        features = self._base() | self._known() | self._profile() | self._labels() | self._names() | self._setting()
        features["tree.field"] = similarity(tree, self.column.tree) if tree else 0
        if self.wanted.is_price:
            features |= _NO_CLUE_TO_A_PRICE | ({} if features["base.kept"] else _MAY_BE_THE_FORMER_PRICE)
        return features

    def _gap(self, trait: str) -> float:
        return abs(self.old[trait] - self.new[trait])

    def _rise(self, trait: str) -> float:
        return max(0.0, self.new[trait] - self.old[trait])

    def _base(self) -> Features:
        wanted, column, old, new, part = self.wanted, self.column, self.old, self.new, self.column.part
        return base_features(column) | {
            "base.kept": wanted.kept and wanted.name in column.kept_for and new.fill > old.fill - 0.25,
            "base.fill_lost": max(0.0, old.fill - new.fill),
            "base.fill_gained": max(0.0, new.fill - old.fill),
            "base.unlabelled": bool(part.after) and column.drops_a_constant,
            "base.piece_at_comma": ", " in (part.after, part.before),
            "base.hidden": self._rise("hidden"),
            "base.marginal": wanted.single and column.index.by_element[column.first.element].marginal,
        }

    def _known(self) -> Features:
        column, old, new = self.column, self.old, self.new
        known = sum(text in self.wanted.known for text in column.texts) / new.values
        boilerplate = sum(digest(cell.text) in column.index.boilerplate for cell in column.cell_set) / new.values
        is_text = not self.wanted.is_address
        return {
            "known.values": known,
            "known.any": known > 0,
            "known.long": known * min(new["length"], 4) / 4,
            "known.words": cosine(old.words, new.words),
            "known.boilerplate": boilerplate * (1 - known),
            "phrase.keyword": is_text * self._gap("keyword"),
            "phrase.both": is_text * min(old["keyword"], new["keyword"]),
        }

    def _profile(self) -> Features:
        old, new, gap = self.old, self.new, self._gap
        # A date, price or duration may be written quite differently and still be the same thing.
        same_kind = max(min(old[kind], new[kind]) for kind in ("date", "price", "duration"))
        varied = new.values > 2 and old.values > 2
        spelling = {
            "profile.length": min(gap("length"), 3),
            "profile.length_surprise": min(gap("length") / (0.15 + old["spread"]), 6) * varied,
            "profile.longer": min(self._rise("length"), 3),
            "profile.spread": gap("spread") * varied,
            "profile.word_count": min(gap("word_count"), 3),
            "profile.digits": gap("digits"),
            "profile.capitals": gap("capitals"),
            "profile.punctuation": gap("punctuation"),
            "profile.distinct": gap("distinct") * varied,
            "profile.constant": (new.values > 2 and new["distinct"] < 0.15) * old["distinct"] * (1 - new["keyword"]),
        }
        return {name: (1 - 0.7 * same_kind) * value for name, value in spelling.items()} | {
            "profile.shapes": max(cosine(old.shapes, new.shapes), 0.7 * same_kind),
            "profile.sentence": gap("sentence"),
            "profile.breadcrumb": self._rise("trail"),
            "profile.kind_differs": sum(map(gap, KINDS)),
            "profile.kind_agrees": sum([min(old[kind], new[kind]) for kind in KINDS]),
        }

    def _labels(self) -> Features:
        wanted, old, new = self.wanted, self.old, self.new
        nearby = new.header | (new.before or new.after) | (new.words if new["digits"] and new["length"] < 3.6 else {})
        return {
            "label.header": cosine(old.header, new.header),
            "label.header_differs": bool(old.header and new.header and not old.header.keys() & new.header.keys()),
            "label.before": cosine(old.before, new.before),
            "label.after": cosine(old.after, new.after),
            "label.any": cosine(wanted.labels, labels_of(new)),
            "label.name": _all_in(wanted.name_words, new.header | new.before),
            "label.name_after": _all_in(wanted.name_words, new.after),
            "label.synonym": any_in(wanted.synonyms, new.header | new.before),
            "label.own": any_in(wanted.own_words, nearby),
            "label.rival": any_in(wanted.rival_words, nearby),
        }

    def _names(self) -> Features:
        wanted, old, new = self.wanted, self.old, self.new
        return {
            "markup.words": cosine(old.markup, new.markup),
            "markup.context": cosine(old.markup | old.context, new.markup | new.context),
            "markup.path": cosine(old.path, new.path),
            "markup.name": _all_in(wanted.name_words, new.markup),
            "markup.name_around": _all_in(wanted.name_words, new.context | new.markup),
            "markup.synonym": any_in(wanted.synonyms, new.context | new.markup),
            "markup.own": any_in(wanted.own_words, new.markup | new.context),
            "markup.rival": any_in(wanted.rival_words, new.markup),
        }

    def _setting(self) -> Features:
        column, leads, old, new, gap = self.column, self.leads, self.old, self.new, self._gap
        is_address = self.wanted.is_address
        return {
            "markup.of_partner": is_address and linked(leads.get(self.wanted.partner or ""), column),
            "markup.of_lead": is_address and linked(next(iter(leads.values()), None), column) * old["link"],
            "markup.overlaps": not is_address and overlaps(column, leads),
            "markup.link_length": min(gap("link_length"), 3) * min(old["link"], new["link"]),
            "markup.both_headings": min(old["heading"], new["heading"]),
            "markup.cell": new["cell"],
            "markup.late": new["position"],
            "markup.distance": min(gap("below_heading") + gap("above_heading"), 5),
            "markup.far": new["below_heading"] + new["above_heading"],
            "markup.above": self._rise("above_heading"),
            **{f"markup.{trait}": gap(trait) for trait in ("link", "heading", "top_heading", "attribute", "position")},
            **{f"markup.{name}": self._rise(name) for name in ("parts", "borrowed", "earlier", "alike", "other_item")},
        }


def base_features(column: Column) -> Features:
    """How full it is and how it is taken, which counts whatever field it is meant for."""
    part = column.part
    return {
        "base.found": 1.0,
        "base.fill": column.profile.fill,
        "base.piece": bool(part.after or part.before) and not column.drops_a_constant,
        "base.text_node": bool(part.text_node or part.run),
        "base.part": bool(part.without),
        "base.outside": column.is_outside,
    }


def any_in(words: frozenset[str], bag: Bag) -> float:
    return min(1.0, sum([bag.get(word, 0.0) for word in words]))


def _all_in(words: frozenset[str], bag: Bag) -> float:
    return sum([bag.get(word, 0.0) for word in words]) / max(len(words), 1)


def overlaps(column: Column, leads: Mapping[str, Column]) -> bool:
    return any(column.holds(lead) or lead.holds(column) for lead in leads.values())


def synonyms_of(name: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*(words for words in _SYNONYMS if words & name)) - name


def linked(text: Column | None, address: Column) -> float:
    """The share of the addresses that are where the text's own link leads."""
    pairs = zip(text.links if text else (), address.cells)
    same = [link is not None and collapse(link.get("href", "")) == cell.text for link, cell in pairs if cell]
    return sum(same) / len(same) if same else 0.0


def labels_of(profile: Profile) -> Bag:
    """Whatever words recur with the values, wherever they stand."""
    recurring = {word: share for word, share in profile.words.items() if share > 0.5 and profile["digits"] > 0.03}
    return profile.markup | recurring | profile.after | profile.before | profile.header
