"""How a script makes one field's text from an item: by filling in a template, or by looking a value up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Literal

from monitor.derive.item_table import Leaf, Leaves, number_in
from monitor.pages.data.markup import as_plain_text
from monitor.pages.dom import collapse

_MOST_SLOTS = 4
_MOST_WORDS = 8
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]")
_MARKS = (("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", "."))  # of thousands, and of decimals


class Doubt(Exception):
    """What the browser would show is not certain. The message says why."""


@dataclass(frozen=True)
class NumberStyle:
    scale: int  # 2 where the JSON counts in cents
    decimals: int | None  # or as many as it takes
    marks: tuple[str, str]

    def write(self, number: str) -> str | None:
        """None where it would have to round."""
        amount = Decimal(number).scaleb(-self.scale).normalize()
        if self.decimals is not None and amount.scaleb(self.decimals).as_integer_ratio()[1] != 1:
            return None
        text = f"{amount:,f}" if self.decimals is None else f"{amount:,.{self.decimals}f}"
        return self.marks[1].join(part.replace(",", self.marks[0]) for part in text.split("."))


_STYLES = [NumberStyle(*each) for each in product((0, 2), (None, 1, 2), _MARKS)]


@dataclass(frozen=True)
class Source:
    path: str
    style: NumberStyle | Literal["text", "html", "day"] = "text"
    words: dict[str, str] | None = None  # what is shown for each value

    def text(self, row: Leaves) -> str | None:
        """Empty where the item has nothing there, and None where there is no telling."""
        leaf = row.get(self.path)
        if self.words is not None:
            return self.words.get(str(leaf))
        if not isinstance(leaf, str) or not leaf:
            return None if isinstance(leaf, bool) else ""
        if isinstance(self.style, NumberStyle):
            return None if number_in(leaf) is None else self.style.write(leaf)
        return leaf[:10] if self.style == "day" else collapse(as_plain_text(leaf) if self.style == "html" else leaf)


@dataclass(frozen=True)
class Slot:
    before: str
    sources: tuple[Source, ...]  # all that have explained it so far, such as a price and a sale price that are equal

    def text(self, row: Leaves) -> str:
        first, *others = {source.text(row) for source in self.sources}
        if others or first is None:
            raise Doubt(f"{self.sources[0].path} could be shown in more than one way")
        return first


@dataclass(frozen=True)
class Recipe:
    slots: tuple[Slot, ...]
    end: str

    def text(self, row: Leaves) -> str | None:
        texts = [slot.text(row) for slot in self.slots]
        if not all(texts):
            return None
        return "".join(slot.before + text for slot, text in zip(self.slots, texts)) + self.end or None

    @property
    def sources(self) -> list[Source]:
        return [source for slot in self.slots for source in slot.sources]


def recipe_for(texts: Sequence[str | None], rows: Sequence[Leaves], repeating: Sequence[str]) -> Recipe | None:
    """One that gives exactly these texts. Only the paths whose values repeat can be looked up."""
    shown = [(text, row) for text, row in zip(texts, rows) if text]
    if len(set(texts)) == 1:
        return Recipe((), texts[0] or "")
    recipe = _template([text for text, _ in shown], _candidates(shown, rows), _MOST_SLOTS)
    if recipe and [recipe.text(row) for row in rows] == list(texts):
        return recipe
    lookups = tuple(filter(None, (_lookup(path, texts, rows) for path in repeating)))
    return Recipe((Slot("", lookups),), "") if lookups else None


def _candidates(
    shown: Sequence[tuple[str, Leaves]], rows: Sequence[Leaves]
) -> list[tuple[list[str], tuple[Source, ...]]]:
    """The sources that stand in each of the texts, longest first. Those that are alike in all rows go together."""
    alike = defaultdict(list)
    for source in _sources(shown[0][1]):
        if all((part := source.text(row)) and part in text for text, row in shown):
            alike[tuple(source.text(row) for row in rows)].append(source)
    found = [
        ([sources[0].text(row) or "" for _, row in shown], tuple(sources))
        for parts, sources in alike.items()
        if len(set(parts)) > 1 and None not in parts
    ]
    return sorted(found, key=lambda each: -sum(map(len, each[0])))


def _sources(row: Leaves) -> Iterator[Source]:
    for path, leaf in row.items():
        yield Source(path)
        if number_in(leaf) is not None:
            yield from (Source(path, style) for style in _STYLES)
        else:
            yield Source(path, "day" if _ISO_TIME.match(str(leaf)) else "html")


def _template(
    texts: Sequence[str], candidates: Sequence[tuple[list[str], tuple[Source, ...]]], room: int
) -> Recipe | None:
    if len(set(texts)) == 1 and room < _MOST_SLOTS:
        return Recipe((), texts[0])
    for parts, sources in candidates if room else ():
        # A short value may also stand in the fixed text before it, which the latest of its places is past.
        before = texts[0][: max(text.find(part) for text, part in zip(texts, parts))]
        if not all(text.startswith(before + part) for text, part in zip(texts, parts)):
            continue
        if rest := _template([text[len(before + part) :] for text, part in zip(texts, parts)], candidates, room - 1):
            return Recipe((Slot(before, sources), *rest.slots), rest.end)
    return None


def _lookup(path: str, texts: Sequence[str | None], rows: Sequence[Leaves]) -> Source | None:
    leaves: list[Leaf] = [row.get(path) for row in rows]
    pairs = {(str(leaf), text or "") for leaf, text in zip(leaves, texts)}
    words = dict(pairs)
    return Source(path, words=words) if len(words) == len(pairs) <= _MOST_WORDS else None
