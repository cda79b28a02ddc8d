"""The ways in which a field can have values, and the wrong ones."""

import re
from dataclasses import dataclass
from functools import lru_cache

from monitor.extract.ages import timeless
from monitor.extract.shapes import KINDS, common_ends, look_of, plain, words_of
from monitor.fields.price import Price
from monitor.pages.lexicon import is_marked
from monitor.signature.layout import FieldSignature, Signature
from monitor.signature.observation import Observation
from monitor.signature.profile import Profile, cosine


@dataclass
class FieldCheck:
    seen: Observation
    signature: Signature
    name: str
    moved: bool  # most of its values stand in markup that is new

    def __post_init__(self) -> None:
        self.was = self.signature.fields[self.name]
        self.old, self.new = self.was.profile, self.seen.profile(self.name)
        self.texts = self.seen.extraction.texts(self.name)
        self.gap = distance(self.old, self.new)

    def fault(self) -> str | None:
        """The end of a sentence that starts with the field's name."""
        if slid := self._slid_value():
            return f"holds another field's value in a record that lacks something, such as “{slid[:60]}”"
        if self.old["price"] > 0.8 and (wrong := self._wrong_prices()):
            return wrong
        wrong = (
            self._other_field()
            if self._is_restated()
            else self._other_kind() or self._other_field() or self._taken_in()
        )
        return wrong and f"{wrong}, such as “{self.texts[0][:60]}”"

    def _is_restated(self) -> bool:
        """In unchanged markup, a stock, an age or a typed price may be put in quite other words."""
        old, new = self.old, self.new
        is_stock = is_marked("stock_field", self.name) and not new["price"]
        is_time = new["date"] > 0.5 and (
            old["date"] > 0.5 or (old["digits"] > 0 and timeless(self.texts[0]) != self.texts[0])
        )
        is_price = self.was.selector.is_a(Price) and not changed_kind(old, new)
        return not self.moved and (is_stock or is_time or is_price)

    def _other_kind(self) -> str | None:
        old, new = self.old, self.new
        if not self.moved and new.values <= 2:  # one "TBC" among dates is only a value
            return None
        if changed := changed_kind(old, new):
            return changed
        if min(new.values, old.values) >= 5 and old["distinct"] > 0.8 and new["distinct"] < 0.1:
            tolerance = 0.8 if self.moved and has_known_records(self.seen, self.signature) else 1.5
            if new["keyword"] <= 0.5 and self.texts[0] not in self.was.known and self.gap >= tolerance:
                return "is the same in nearly every record"
        far = self.gap > (2 if self.moved else 3) + 3 / min(new.values, old.values)
        return "no longer looks as it did" if far else None

    def _other_field(self) -> str | None:
        old, new = self.old, self.new
        for other, rival in self.signature.fields.items():
            if other != self.name and rival.profile.values and self._looks_like(rival):
                return f"now looks like {other}"
        if new["other_item"] > 0.5 > old["other_item"] and (self.moved or old["price"] > 0.8):
            return "now comes from another item's card"
        other_header = new.header and old.header and not cosine(old.header, new.header)
        if other_header and _known_share(self.seen, self.name, self.signature) < 0.5:
            if self._is_header_elsewhere():
                return "stands under another header, and its own is over another column"
            return "has another header and other values" if has_known_records(self.seen, self.signature) else None
        return None

    def _is_header_elsewhere(self) -> bool:
        cell = next(filter(None, self.seen.column(self.name)))
        headers = (dict.fromkeys(words_of(text), 1.0) for text in self.seen.around.headers(cell.element))
        return any(cosine(self.old.header, header) > 0.9 for header in headers)

    def _looks_like(self, rival: FieldSignature) -> bool:
        new, values = self.new, _plain_set(tuple(self.texts))
        is_in_its_place = not self.moved and (
            self.seen.extraction.page.is_data or cosine(new.header, self.old.header) > 0.9
        )
        if is_in_its_place and new["number"] > 0.9:
            return False  # small numbers are alike by chance
        theirs, ours = (len(values & _plain_set(each.known)) for each in (rival, self.was))
        if len(values) > 2 and theirs > len(values) / 2 and ours < theirs / 4:
            return True
        if new.header and cosine(new.header, rival.profile.header) > 0.9 > cosine(new.header, self.old.header) + 0.4:
            return True
        if is_in_its_place:
            return False  # its column or key says what it is
        return new.values > 2 and self.gap > (1 if self.moved else 1.5) and distance(rival.profile, new) < self.gap / 3

    def _taken_in(self) -> str | None:
        old, new = self.old, self.new
        grew = new["length"] > old["length"] + 0.3 or new["address"] > old["address"] + 0.5
        has_parts = self.moved and grew and old["parts"] < 0.2 and new["parts"] > 0.6
        if new.values > 2 and (has_parts or new["trail"] > old["trail"] + 0.6):
            return "now takes in the text of another element"
        label = not new["attribute"] and leaked_label(self.texts, old, self.seen.extraction.page.keyword, self.moved)
        return f"now carries the label “{label}”" if label else None

    def _slid_value(self) -> str | None:
        """A price or date where none has been, in a record whose field for those has none."""
        for kind in ("price", "date") if self.old["length"] < 3.4 else ():
            owners = [name for name, was in self.signature.fields.items() if was.profile[kind] > 0.9]
            for row in self.seen.extraction.rows.values() if owners and not self.old[kind] else ():
                has = {name for name, cell in row.items() if _is_just(kind, cell.text)}
                if self.name in has and has.isdisjoint(owners):
                    return row[self.name].text
        return None

    def _wrong_prices(self) -> str | None:
        seen, was = self.seen, self.was
        if has_new_side_prices(seen, self.name, was) and (self.moved or self.new.values > 2 or self.new["struck"]):
            return "now includes struck-out, partial, shipping, unit or instalment prices"
        if (
            not was.several
            and len(seen.sample) > 1
            and seen.has_several(self.name)
            and has_known_records(seen, self.signature)
        ):
            return "now matches more than one amount in a record"
        texts = [cell.text for cell in seen.extraction.column(self.name) if cell and not cell.note]
        is_zero = set(re.findall(r"\d", "".join(texts))) == {"0"}
        return "is zero in every record" if is_zero and re.search("[1-9]", "".join(was.known)) else None


def _is_just(kind: str, text: str) -> bool:
    look = look_of(text)
    return len(text) < 25 and bool(getattr(look, kind)) and look.digits > 0.15


@lru_cache(maxsize=32)
def _plain_set(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(plain, texts))


def has_new_side_prices(seen: Observation, name: str, was: FieldSignature) -> bool:
    return was.profile["price"] > 0.8 and not was.side_prices and seen.has_side_prices(name)


def has_known_records(seen: Observation, signature: Signature) -> bool:
    """So that a difference is the site's doing, and not another keyword's."""
    varied = (name for name, was in signature.fields.items() if was.profile["distinct"] > 0.8)
    known = [_known_share(seen, name, signature) > 0.5 for name in varied if seen.extraction.texts(name)]
    return 2 * sum(known) >= len(known) > 0


def _known_share(seen: Observation, name: str, signature: Signature) -> float:
    texts = set(seen.extraction.texts(name))
    return len(texts.intersection(signature.fields[name].known)) / (len(texts) or 1)


def changed_kind(old: Profile, new: Profile) -> str | None:
    """Dates, prices and the like stay what they are, through any redesign."""
    for kind in ("date", "price") if old["attribute"] < 0.5 else ():
        if old[kind] > 0.9 and new[kind] < 0.4 and not (kind == "price" and new["number"] > 0.6):
            return f"no longer holds {kind}s"
        if new[kind] > 0.9 and old[kind] < 0.1 and new.values > 2 and not (kind == "price" and old["number"] > 0.6):
            return f"now holds {kind}s"
    return None


def distance(old: Profile, new: Profile) -> float:
    """How unlike two columns' values are. Below 1 is usual between keywords; above 2 is rare."""
    length = abs(old["length"] - new["length"]) / (0.6 + old["spread"])
    mix = sum(abs(old[trait] - new[trait]) for trait in ("digits", "punctuation"))
    kind = max(abs(old[kind] - new[kind]) for kind in KINDS)
    return 0.6 * length + 1.5 * mix + 0.7 * kind + (1 - cosine(old.shapes, new.shapes))


def leaked_label(texts: list[str], old: Profile, keyword: str, moved: bool) -> str | None:
    """Words that now begin or end every value, and did not before."""
    distinct = sorted(set(texts))
    if len(distinct) < 3 or old.values < 3:
        return None
    prefix, suffix = common_ends(distinct)
    # Titles may well share their first word, so in unchanged markup only a marked-off label counts.
    patterns = (r".*\w ?[:›»>|] ?", r" ?[›»|·] .*") if not moved else (r".*[^\W\d]{3}\W+", r"\W+[^\W\d]{3}.*")
    for found in (re.match(patterns[0], prefix), re.search(patterns[1], suffix)):
        label = found[0].strip() if found else ""
        marks = {mark for mark in ":›»>|·" if mark in label}
        usual = any(share > 0.3 and marks & set(shape) for shape, share in old.shapes.items())
        words = {word for word in words_of(label) - words_of(keyword) if old.words.get(word, 0) < 0.2}
        if words and not usual and (marks or (old.words and not old["date"])):
            return label
    return None
