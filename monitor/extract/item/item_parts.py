"""What an item's page is arranged around: its title, its buy buttons, and how near anything stands to them."""

import math
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from monitor.extract.item.declared import declarations
from monitor.extract.shapes import words_of
from monitor.extract.suggestions import is_about_another_item, is_in_margin
from monitor.fields.amounts import money_in
from monitor.fields.stock import (
    buy_buttons,
    is_concealed,
)
from monitor.pages.dom import is_for_screen_readers, lineage, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element


class Fact(NamedTuple):
    text: str
    element: Element


class ItemParts:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.declared = declarations(root)
        self.is_elsewhere = lru_cache(maxsize=None)(is_about_another_item)

    @cached_property
    def title(self) -> Fact | None:
        """The heading that the page's declarations and its <title> agree with best."""
        stated = [
            each.name for each in self.declared if each.name and (each.products == 1 or each.source == "open_graph")
        ]
        tab = self.root.find(".//title")
        names = [words_of(name) for name in (*stated, "" if tab is None else text_of(tab)) if name]

        def merit(heading: Element) -> float:
            words = words_of(_heading_text(heading))
            shared = sum(len(words & name) / len(words | name) for name in names if words) / (len(names) or 1)
            is_aside = is_in_margin(heading) or any(map(is_concealed, lineage(heading)))
            return 3 * shared + (heading.tag == "h1") - 0.8 * is_aside if words else -1

        best = max(
            islice(self.root.xpath("//h1 | //h2 | //*[@itemprop='name'][not(self::meta)]"), 60), key=merit, default=None
        )
        if best is not None and merit(best) >= 0.9:
            return Fact(_heading_text(best), best)
        if stated:
            return Fact(stated[0], self.root)
        return Fact(text_of(tab), self.root) if tab is not None and tab.text else None

    @cached_property
    def buttons(self) -> list[Element]:
        return [each for each in islice(buy_buttons(self.root), 60) if not self.is_elsewhere(each)]

    @property
    def anchor(self) -> Element:
        return self.title.element if self.title else self.root

    def is_hidden(self, element: Element) -> bool:
        """What hides the heading too is only waiting for a script."""
        return any(is_concealed(node) and node not in self._above_heading for node in lineage(element))

    @cached_property
    def _above_heading(self) -> set[Element]:
        return set(lineage(self.anchor))

    def nearness(self, element: Element) -> float:
        return self.closeness(element, self.anchor) if self.anchor is not self.root else 0

    def closeness(self, a: Element, b: Element) -> float:
        """From 1 for neighbours to 0 for some hundreds of elements apart."""
        return max(0.0, 1 - math.log1p(abs(self.place(a) - self.place(b))) / 6.5)

    def place(self, element: Element) -> int:
        return self.places[element]

    @cached_property
    def places(self) -> dict[Element, int]:
        return {element: place for place, element in enumerate(self.root.iter("*"))}


def _heading_text(heading: Element) -> str:
    left_out = [
        each
        for each in heading.iterdescendants("*")
        if is_for_screen_readers(each)
        or LEXICON.is_label("badge", text_of(each))
        or (money_in(text_of(each)) and len(text_of(each)) < 16)
    ]
    return text_of(heading, left_out) or text_of(heading)
