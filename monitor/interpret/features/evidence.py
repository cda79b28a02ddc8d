"""What a field's signature says for and against a column. A feature's name starts with its kind of evidence."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from monitor.digests import digest
from monitor.extract.shapes import KINDS, plain, words_of
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.amounts import price_doubts, share_beside, share_undercut
from monitor.interpret.labels.noisy import likelihood
from monitor.pages.dom import collapse
from monitor.pages.lexicon import listed
from monitor.scoring import Features
from monitor.signature.profile import Bag, Profile, cosine
from monitor.signature.tree_matching import similarity
from monitor.signature.wrong_values import changed_kind

if TYPE_CHECKING:
    from monitor.interpret.features.wanted import Wanted

_SYNONYMS = [words_of(words) for words in listed("synonyms")]

# All amounts look alike, and which comes first says nothing. A price is chosen without these.
_NO_CLUE_TO_A_PRICE = (
    *("markup.position", "markup.late", "markup.path", "tree.field", "tree.carried"),
    *("profile.spread", "profile.distinct", "profile.length", "profile.length_surprise", "profile.longer"),
    *("profile.digits", "profile.punctuation", "profile.shapes", "known.words"),
)
_OLD_VALUES = ("known.values", "known.any", "known.long", "paper.likelihood", "aligned.same", "aligned.alike")


class Comparison:
    def __init__(self, wanted: "Wanted", column: Column, leads: Mapping[str, Column]) -> None:
        """The leads are the best columns of the fields before this one."""
        self.wanted, self.column, self.leads = wanted, column, leads
        self.old, self.new = wanted.view(wanted.was.profile), wanted.view(column.profile)

    def features(self) -> Features:
        wanted, column, tree = self.wanted, self.column, self.wanted.was.tree
        features = self._base() | self._known() | self._profile() | self._labels() | self._names() | self._setting()
        features |= self._sources() | self._role() | self._doubts()
        features["tree.field"] = similarity(tree, column.tree) if tree else 0
        return self._of_a_price(features) if wanted.is_price else features

    def _of_a_price(self, features: Features) -> Features:
        """Yesterday's amounts are evidence only so far as they cannot be the former prices of a sale."""
        trust = 1.0 if features["base.kept"] else 1 - share_undercut(self.column)
        clues = {name: value for name, value in features.items() if name not in _NO_CLUE_TO_A_PRICE}
        old_values = {name: trust * features[name] for name in _OLD_VALUES}
        beside = {"doubt.known_beside": share_beside(self.column, self.wanted.known_amounts)}
        return clues | old_values | beside | price_doubts(self.old, self.column)

    def _sources(self) -> Features:
        wanted, column, task = self.wanted, self.column, self.wanted.task
        fact = "title" if wanted.is_title else "price" if wanted.is_price else None
        return {
            **task.alignment.of_column(wanted.name, column),
            **task.item_facts.of_column(fact, column),
            "item.declared": task.item_facts.declares(wanted.name_words | wanted.synonyms, column),
        }

    def _role(self) -> Features:
        """What holds for titles and for running text on any site."""
        wanted, old, new = self.wanted, self.old, self.new
        is_title, is_prose = wanted.is_title, not (wanted.is_title or wanted.is_address) and old["length"] > 3.8
        return {
            "role.main": wanted.is_main,
            "role.main_gaps": wanted.is_main * max(0.0, old.fill - new.fill) ** 0.5,
            "role.title_link": is_title * fills_link(new),
            "role.title_heading": is_title * new["top_heading" if wanted.single else "heading"],
            "role.title_keyword": is_title * new["keyword"] * (1 - self._only_keyword),
            "role.title_distinct": is_title * new["distinct"],
            "role.title_address": is_title * new["address"],
            "role.prose_long": is_prose * min(max(new["length"] - 3.5, 0), 1.5) * (1 - new["borrowed"]),
            "role.prose_address": is_prose * (new["address"] + new["link"] / 2),
        }

    def _doubts(self) -> Features:
        wanted, column, old, new = self.wanted, self.column, self.old, self.new
        field = wanted.was.selector
        unread = (not field.kind.can_read(cell.text) for cell in column.cell_set if field.is_number)
        is_constant = new.values > 2 and not new["distinct"] and old["distinct"] >= 0.5 and old.values > 2
        is_asked_for = new["keyword"] and len(column.cell_set) > 1
        is_kept = wanted.kept and wanted.name in column.kept_for
        may_be_constant = wanted.is_price or new["date"] > 0.5 or is_asked_for or is_kept
        return {
            "doubt.kind": bool(changed_kind(old, new)) and not (new["date"] > 0.9 and wanted.is_date),
            "doubt.picture": wanted.is_address and abs(old.path.get("=img", 0) - new.path.get("=img", 0)) > 0.5,
            "doubt.unreadable": sum(unread) > new.values / 2,
            "doubt.constant": is_constant and not may_be_constant,
            "doubt.breadcrumb": self._rise("trail") > 0.6,
            "doubt.elsewhere": self._stands_elsewhere(),
        }

    def _stands_elsewhere(self) -> bool:
        """Most records show one of the field's known values, and this column shows none."""
        wanted, column = self.wanted, self.column
        if wanted.is_address or wanted.single or self.old["digits"] > 0.2:
            return False
        found = (wanted.task.known_in(wanted, record) for record in column.records)
        shown = [(values, text) for values, text in zip(found, column.texts) if values]
        in_column = any(text and (value in text or text in value) for values, text in shown for value in values)
        return len(shown) > max(2, len(column.records) / 2) and not in_column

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
            "base.only_keyword": self._only_keyword,
            "base.piece_after_number": bool(part.after) and self._follows_a_number(),
            "base.hidden": self._rise("hidden"),
            "base.marginal": wanted.single and column.index.by_element[column.first.element].marginal,
        }

    @cached_property
    def _only_keyword(self) -> float:
        """The share of its values that are no more than a highlighted keyword."""
        keyword = plain(self.column.index.keyword)
        return sum(text in keyword for text in self.column.texts if text) / self.new.values

    def _follows_a_number(self) -> bool:
        """Then what is cut off before it is a value, and no label."""
        first = self.column.first
        return any(map(str.isdigit, self.column.index.around.text(first.element).partition(first.text)[0]))

    def _known(self) -> Features:
        column, old, new = self.column, self.old, self.new
        known = sum(text in self.wanted.known for text in column.texts) / new.values
        labelled = len(self.wanted.known.intersection(column.texts))
        boilerplate = sum(digest(cell.text) in column.index.boilerplate for cell in column.cell_set) / new.values
        is_text, start = not self.wanted.is_address, self.wanted.common_start
        return {
            "known.values": known,
            "known.any": known > 0,
            "known.long": known * min(new["length"], 4) / 4,
            "paper.likelihood": max(likelihood(labelled, len(set(column.texts)) - labelled), 0) / 25,
            "known.common_start": sum(bool(start) and text.startswith(start) for text in column.texts) / new.values,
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
            "profile.repeats": varied * (old["distinct"] > 0.9) * (1 - new["distinct"]) ** 0.5,
            "profile.sentence": gap("sentence"),
            "profile.breadcrumb": self._rise("trail"),
            "profile.kind_differs": sum(map(gap, KINDS)),
            "profile.kind_agrees": sum([min(old[kind], new[kind]) for kind in KINDS]),
        }

    def _labels(self) -> Features:
        wanted, old, new = self.wanted, self.old, self.new
        old_units, new_units = _units(old), _units(new)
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
            "label.unit_differs": bool(old_units and new_units and old_units.isdisjoint(new_units)),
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


def fills_link(profile: Profile) -> float:
    """The share of its values that are links, if they are those links' whole texts."""
    return profile["link"] * (abs(profile["link_length"] - profile["length"]) < 0.3)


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


def _units(profile: Profile) -> set[str]:
    """The words that stand with nearly all of its numbers, such as "votes"."""
    has_numbers = profile.values > 2 and profile["digits"] > 0.08 and profile["length"] < 3.2 and not profile["date"]
    return {word for word, share in profile.words.items() if share > 0.4 and has_numbers}
