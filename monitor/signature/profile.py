"""Value profiles: what a column of values is like, in a form that can be stored, merged and compared."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from operator import mul

from monitor.extract.cells import Cell
from monitor.extract.shapes import Look, look_of, plain, shapes_of, words_of
from monitor.extract.suggestions import is_about_another_item
from monitor.extract.surroundings import Setting, Surroundings
from monitor.pages.page import Element

Bag = dict[str, float]  # for each token, the share of values that have it
_BAG_SIZE = 48


@dataclass(frozen=True)
class Profile:
    rows: int = 0
    values: int = 0
    traits: Bag = field(default_factory=dict)  # means of Look, Setting and a few more
    shapes: Bag = field(default_factory=dict)
    markup: Bag = field(default_factory=dict)
    context: Bag = field(default_factory=dict)
    path: Bag = field(default_factory=dict)
    header: Bag = field(default_factory=dict)
    before: Bag = field(default_factory=dict)
    after: Bag = field(default_factory=dict)
    words: Bag = field(default_factory=dict)  # of the values themselves, so never in the portable copy

    @property
    def fill(self) -> float:
        return self.values / self.rows if self.rows else 0.0

    def __getitem__(self, trait: str) -> float:
        return self.traits.get(trait, 0.0)

    def merged(self, other: "Profile") -> "Profile":
        values = self.values + other.values
        share = other.values / values if values else 0.0
        names = [part.name for part in fields(self)[2:]]
        bags = {name: blend(getattr(self, name), getattr(other, name), share) for name in names}
        return Profile(self.rows + other.rows, values, **bags)

    def with_labels_only(self, private: Container[str] = ()) -> "Profile":
        """Neighbouring text stays only where it recurs, as a label does."""
        before, after = (
            {w: s for w, s in bag.items() if s >= 0.9 and w not in private} for bag in (self.before, self.after)
        )
        return replace(self, before=before, after=after)

    def anonymous(self, private: Container[str]) -> "Profile":
        """Without any trace of the values."""
        return replace(self.with_labels_only(private), words={})


def profile_of(
    records: Sequence[Element], column: Sequence[Cell | None], around: Surroundings, keyword: str = ""
) -> Profile:
    found = [(cell, record) for cell, record in zip(column, records) if cell]
    if not found:
        return Profile(rows=len(column))
    count = len(found)
    cells = [cell for cell, _ in found]
    texts = [cell.text for cell in cells]
    looks = list(map(look_of, texts))
    places = [around.place(cell.element, record) for cell, record in found]
    labels = list(map(around.labels, cells, places))
    traits = _means(Look._fields, looks) | _means(Setting._fields, [place.setting for place in places])
    terms = keyword.casefold().split()
    traits |= {
        "spread": math.sqrt(sum((look.length - traits["length"]) ** 2 for look in looks) / count),
        "distinct": (len(set(texts)) - 1) / (count - 1) if count > 1 else 1.0,
        "keyword": sum(any(term in text for term in terms) for text in map(plain, texts)) / count if terms else 0.0,
        "position": sum(_position(cell, record, around) for cell, record in found[:4]) / min(count, 4),
        "attribute": sum(bool(cell.attribute) for cell in cells) / count,
        "side_price": sum(around.side_prices([at for at, look in zip(found, looks) if look.price or look.number]))
        / count,
    }
    if len(records) == 1 and records[0].getparent() is None:
        traits |= around.standing(cells[0].element, records[0]) | {
            "other_item": is_about_another_item(cells[0].element)
        }
    return Profile(
        rows=len(column),
        values=count,
        traits=traits,
        shapes=bag_of(map(shapes_of, texts), count),
        markup=bag_of((place.markup for place in places), count),
        context=bag_of((place.context for place in places), count),
        path=bag_of((place.path for place in places), count) | bag_of(([f"@{c.attribute}"] for c in cells), count),
        header=bag_of((words_of(place.header) for place in places), count),
        before=bag_of((words_of(before) for before, _ in labels), count),
        after=bag_of((words_of(after) for _, after in labels), count),
        words=bag_of(map(words_of, texts), count),
    )


def _position(cell: Cell, record: Element, around: Surroundings) -> float:
    """How far into the record's text the value stands."""
    whole = around.text(record)
    at = whole.find((around.text(cell.element) if cell.attribute else cell.text)[:40])
    return at / len(whole) if at > 0 else 0.0


def _means(names: Sequence[str], rows: Sequence[Sequence[float]]) -> Bag:
    return {name: sum(column) / len(rows) for name, column in zip(names, zip(*rows))}


def bag_of(token_sets: Iterable[Iterable[str]], count: int) -> Bag:
    return {token: seen / count for token, seen in Counter(chain.from_iterable(token_sets)).items()}


def blend(old: Bag, new: Bag, share: float) -> Bag:
    mixed = {token: round((1 - share) * old.get(token, 0) + share * new.get(token, 0), 3) for token in old | new}
    kept = sorted(mixed, key=lambda token: (-mixed[token], token))[:_BAG_SIZE]
    return {token: mixed[token] for token in kept if mixed[token]}


def cosine(a: Mapping[str, float], b: Mapping[str, float]) -> float:
    shared = a.keys() & b.keys()
    if not shared:
        return 0.0
    return sum(a[token] * b[token] for token in shared) / (_norm(a) * _norm(b))


def _norm(bag: Mapping[str, float]) -> float:
    return math.sqrt(sum(map(mul, bag.values(), bag.values()))) or 1.0
