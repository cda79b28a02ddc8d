"""Whether the item that a page is about can be had."""

from functools import cached_property
from itertools import islice

from monitor.extract.item.item_parts import Fact, ItemParts
from monitor.extract.suggestions import is_in_margin, is_in_review
from monitor.fields.stock import (
    IN_STOCK,
    SOLD_OUT,
    read_stock,
    stock_by_markup,
    stock_texts,
)
from monitor.pages.dom import is_disabled, lineage, names_of, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element


class ItemStock:
    def __init__(self, parts: ItemParts) -> None:
        self._parts = parts

    @cached_property
    def in_stock(self) -> Fact | None:
        """By vote, since words may be about one size or one branch, and declarations may be stale."""
        button = next(filter(self._works, self._parts.buttons), None)
        marked = next(filter(None, map(stock_by_markup, lineage(self._parts.anchor))), "")
        declared = self._declared_stock
        votes = [
            self.in_words,
            Fact(marked, self._parts.root) if marked else None,
            None if declared is None else Fact(IN_STOCK if declared else SOLD_OUT, self._parts.root),
            Fact(IN_STOCK, button) if button is not None else None,
        ]
        if self._parts.buttons and all(map(is_disabled, self._parts.buttons)):
            # One that is off until a size is chosen speaks only where nothing else does.
            weight = not any(votes) if any(map(_awaits_a_choice, self._parts.buttons)) else 2
            votes += [Fact(SOLD_OUT, self._parts.root)] * weight
        ayes, noes = ([each for each in votes if each and read_stock(each.text) is side] for side in (True, False))
        if len(ayes) != len(noes):
            return max(ayes, noes, key=len)[0]
        is_plain = button is None and self.in_words in noes and self._parts.nearness(noes[0].element) > 0.4
        return noes[0] if is_plain else None

    def _works(self, button: Element) -> bool:
        return not (is_disabled(button) or self._parts.is_hidden(button) or LEXICON.says("sold_out", text_of(button)))

    @property
    def is_sold_out(self) -> bool:
        return self.in_stock is not None and not read_stock(self.in_stock.text)

    @cached_property
    def _declared_stock(self) -> bool | None:
        return next((any(each.stock) for each in self._parts.declared if each.stock and each.products <= 1), None)

    @cached_property
    def in_words(self) -> Fact | None:
        """The words that stand nearest to the heading, within the part of the page that is about the item."""
        for scope in islice(self._parts.anchor.iterancestors(), 5):
            if scope.tag in ("body", "html") and len(self._parts.places) > 300:
                break
            texts = stock_texts(scope, [self._parts.anchor])
            said = [Fact(text, element) for element, text in texts if self._speaks_for_item(element)]
            # Those with a label, and those that differ, may be about branches or ways of delivery.
            said = [each for each in said if ":" not in each.text] or said
            if said:
                return said[0] if len({read_stock(each.text) for each in said}) == 1 else None
        return None

    def _speaks_for_item(self, element: Element) -> bool:
        is_apart = self._parts.is_elsewhere(element) or is_in_margin(element) or is_in_review(element)
        return not is_apart and self._parts.nearness(element) > 0.15


def _awaits_a_choice(button: Element) -> bool:
    """A shop may keep its button off until a size or colour is chosen."""
    around = [*islice(lineage(button), 10)][-1]
    return any(is_marked("variant", names_of(each)) for each in around.iter("select", "ul", "div", "fieldset"))
