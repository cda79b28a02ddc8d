"""Fields that are looked for without a signature: by what a title, a link or a price is like, or by labels."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from monitor.extract.shapes import KINDS, words_of
from monitor.fields.amounts import money_in
from monitor.fields.notation import Unreadable
from monitor.fields.number import notation_of
from monitor.fields.registry import type_named
from monitor.fields.url import read_url
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.evidence import any_in, base_features, fills_link, linked, overlaps, synonyms_of
from monitor.interpret.features.list_price import distinct_prices, may_be_price, price_features
from monitor.interpret.features.naming import naming
from monitor.interpret.labels.noisy import Labels, likelihood
from monitor.pages.lexicon import is_marked
from monitor.scoring import CONTENDERS, Features

_SHORTLIST = 14


# For each field that discovery can name: how often records have it, and which columns could be it.
_ROLES: dict[str, tuple[float, Callable[[Column], bool]]] = {
    "title": (1.0, lambda column: not column.first.attribute and column.look.length > 1.2),
    "url": (1.0, lambda column: column.is_address and column.first.element.tag != "img"),
    "snippet": (
        0.4,
        lambda column: not column.first.attribute and column.look.length > 3.6 and column.profile["borrowed"] < 0.7,
    ),
    "price": (0.1, may_be_price),
    "date": (0.1, lambda column: not column.is_address and column.look.date > 0.7 and column.look.length < 3.7),
    "image": (
        0.1,
        lambda column: column.is_address and column.first.element.tag == "img" and column.profile["distinct"] > 0.6,
    ),
}


def appearance(name: str, column: Column, leads: Mapping[str, Column]) -> Features:
    new = column.profile
    names = words_of(name) | synonyms_of(words_of(name))
    lead = next(iter(leads.values()), None)
    traits = ("digits", "capitals", "punctuation", "sentence", "trail", "distinct", "spread", *KINDS)
    setting = ("link", "heading", "hidden", "parts", "borrowed", "cell", "position", "attribute")
    return (
        base_features(column)
        | naming(column, lead)
        | {
            **{f"look.{trait}": new[trait] for trait in (*traits, *setting)},
            "look.short": max(0.0, 3 - new["length"]),
            "look.middling": min(max(0.0, new["length"] - 3), 1.3),
            "look.long": max(0.0, new["length"] - 4.3),
            "look.very_long": max(0.0, new["length"] - 5.7),
            "look.link_length": min(new["link_length"], 4),
            "look.fills_link": fills_link(new),
            "phrase.in_value": new["keyword"],
            "known.values": sum(text in column.index.known for text in column.texts) / new.values,
            "label.name": any_in(names, new.header | new.before),
            "markup.name": any_in(names, new.markup),
            "markup.of_lead": linked(lead, column) if column.is_address else 0,
            "markup.overlaps": not column.is_address and overlaps(column, leads),
        }
    )


@dataclass(frozen=True)
class Role:
    name: str

    @property
    def choice(self) -> str:
        return self.name

    @property
    def fill(self) -> float:
        return _ROLES[self.name][0]

    def shortlist(self, columns: Sequence[Column]) -> list[Column]:
        fitting = [c for c in columns if len(c.cell_set) >= 0.3 * len(c.cells) and _ROLES[self.name][1](c)]
        fitting.sort(key=_plainness, reverse=True)
        different = {(tuple(column.texts), tuple(column.links)): column for column in reversed(fitting)}
        kept = set(different.values())
        shortlist = [column for column in fitting if column in kept][
            : CONTENDERS if self.name == "title" else _SHORTLIST
        ]
        return distinct_prices(shortlist) if self.name == "price" else shortlist

    def features(self, column: Column, leads: Mapping[str, Column]) -> Features:
        return appearance(self.name, column, leads) | (price_features(column) if self.name == "price" else {})


MAIN_ROLES = [Role("title"), Role("url")]  # by which lists are ranked
FURTHER_ROLES = [Role("price"), Role("snippet"), Role("date"), Role("image")]


def _plainness(column: Column) -> float:
    part = column.part
    return (
        3 * len(set(column.texts)) / len(column.cells)
        + (column.links.count(None) < len(column.links))
        - 1.5 * bool(part.after or part.before)
        - bool(part.text_node) / 2
    )


@dataclass(frozen=True, eq=False)
class Labelled:
    name: str
    labels: Labels
    fill: float
    choice: str = "labelled"
    _hits: dict[Column, int] = field(default_factory=dict, init=False)

    def hits(self, column: Column) -> int:
        if column not in self._hits:
            self._hits[column] = sum(
                self._is_labelled(text, column) for text in {cell.text for cell in column.cell_set}
            )
        return self._hits[column]

    def _is_labelled(self, text: str, column: Column) -> bool:
        if self.labels.annotator.labels(text) or text in self.labels.part_texts:
            return True
        try:
            return column.is_address and self.labels.annotator.labels(read_url(text, column.index.page.base))
        except Unreadable:
            return False

    def shortlist(self, columns: Sequence[Column]) -> list[Column]:
        return heapq.nlargest(
            _SHORTLIST, filter(self.hits, columns), key=lambda column: 2 * self.hits(column) + _plainness(column)
        )

    def features(self, column: Column, leads: Mapping[str, Column]) -> Features:
        hits = self.hits(column)
        return appearance(self.name, column, leads) | {
            "label.likelihood": likelihood(hits, len(set(column.texts)) - hits) / 10,
            "label.share": hits
            / max(hits, sum(self.labels.any_between(node.start, node.end) for node in column.records)),
        }


def has_ranges(column: Column) -> bool:
    """Return whether most of its values have more than one amount."""
    return sum(len(money_in(cell.text)) > 1 for cell in column.cell_set) > len(column.cell_set) / 2


def type_of(name: str, column: Column, locale: str | None) -> str:
    """A date that could not be read stays text, which is better than null."""
    if column.is_address:
        return "url"
    texts = [cell.text for cell in column.cells if cell]
    if name == "title":
        return "text"
    if name != "price" and has_ranges(column):
        return "text"  # of a range, a number would keep only one end
    is_price = column.look.price > 0.7 or (column.look.number > 0.7 and is_marked("price", name))
    kind: str = "price" if is_price else "date" if column.look.date > 0.7 else "text"
    notation = notation_of(column.index.page, texts, locale)
    return kind if sum(type_named(kind).can_read(text, notation) for text in texts) > 0.8 * len(texts) else "text"
