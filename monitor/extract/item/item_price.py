"""Which of a page's amounts is what its item costs, by fitted weights."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import chain, islice

from monitor.extract.item.item_parts import Fact, ItemParts
from monitor.extract.item.item_stock import ItemStock
from monitor.extract.item.shown_amounts import ShownAmount, shown_amounts
from monitor.extract.suggestions import is_in_margin, is_in_review
from monitor.fields.amounts import currency_of, money_in
from monitor.fields.notation import Notation
from monitor.fields.price import PRICE
from monitor.fields.price_roles import STRUCK
from monitor.pages.dom import lineage, names_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.scoring import Features, Models, softmax

SURE = 0.6  # of a price, for it to be given at all
_SENTENCE = 24  # letters beside an amount, from which it is only mentioned


class ItemPrice:
    def __init__(self, parts: ItemParts, stock: ItemStock, models: Models) -> None:
        self._parts, self._stock, self._models = parts, stock, models
        self._declared_prices = {price for each in parts.declared for price in each.prices}

    @cached_property
    def current(self) -> Fact | None:
        if not self.ranked or self.ranked[0][0] < SURE:
            return None
        value = self.ranked[0][1]
        if self._parts.anchor is self._parts.root and not self._declared_features(value) and len(self.amounts) > 3:
            return None  # with no heading to stand by, nothing sets it apart from the others
        shown = max(self.amounts[value], key=self._plainness, default=None)
        return self._as_fact(value, shown)

    @cached_property
    def former(self) -> Fact | None:
        """A higher amount that is marked as such, right beside the price."""
        if self.current is None:
            return None
        value = self.ranked[0][1]
        around = set(islice(lineage(self.current.element), 4)) - {self._parts.root}
        for each in chain.from_iterable(self.amounts.values()):
            is_former = (
                each.role in (STRUCK, "former_price") and each.value > value and not self._parts.is_hidden(each.element)
            )
            if is_former and not around.isdisjoint(each.line[:4]) and not self._parts.is_elsewhere(each.element):
                return self._as_fact(each.value, each)
        return None

    def _as_fact(self, value: float, shown: ShownAmount | None) -> Fact:
        """In the page's own words, unless those alone would be read otherwise."""
        if shown and PRICE.value_of(shown.text, Notation(None, self._parts.root.get("lang", ""))) == value:
            return Fact(shown.text, shown.element)
        currency = (shown and currency_of(shown.text)) or next(
            (each.currency for each in self._parts.declared if each.currency), ""
        )
        return Fact(f"{value:.2f} {currency}".strip(), shown.element if shown else self._parts.root)

    @cached_property
    def _shown(self) -> list[ShownAmount]:
        return shown_amounts(self._parts.root, self._declared_prices)

    @cached_property
    def amounts(self) -> dict[float, list[ShownAmount]]:
        """By value. One that is only declared is shown nowhere."""
        amounts = defaultdict(list)
        for each in self._shown:
            is_other = each.role in ("saving", "surcharge") or each.words > _SENTENCE or is_in_review(each.element)
            if each.value in self._declared_prices or not is_other:
                amounts[each.value].append(each)
        return {price: [] for each in self._parts.declared for price in each.prices[:20]} | amounts

    @cached_property
    def ranked(self) -> list[tuple[float, float]]:
        """Each value with its chance, the likeliest first. What they leave of 1 is the chance that none is right."""
        options = self.options
        chances = softmax([self._models["item price"].score(each) for each in options.values()])
        return sorted(((chance, value) for chance, value in zip(chances, options) if value), reverse=True)

    @cached_property
    def options(self) -> dict[float | None, Features]:
        nearest = max((each for each in self._shown if self._is_plain(each)), key=self._plainness, default=None)
        options: dict[float | None, Features] = {None: {"base": 1, "for.sold_out": self._stock.is_sold_out}}
        for value, shown in self.amounts.items():
            options[value] = self._declared_features(value) | {"against.not_shown": not shown}
            options[value]["for.declared_and_shown"] = bool(shown and self._declared_features(value))
            options[value]["against.contradicted"] = not shown and any(map(self.amounts.get, self._declared_prices))
            options[value]["for.only_declared_one"] = self._declared_prices == {value}
            if shown:
                options[value] |= self._shown_features(max(shown, key=self._plainness), shown)
                options[value]["for.nearest"] = nearest in shown
        return options

    def _declared_features(self, value: float) -> Features:
        features: Features = {}
        for each in self._parts.declared:
            if each.products <= 1 and value in each.prices:
                features[f"for.{each.source}"] = 1
                features["for.lowest_declared"] = features.get("for.lowest_declared") or value == min(each.prices)
                features["for.first_declared"] = features.get("for.first_declared") or value == each.prices[0]
        return features

    def _shown_features(self, best: ShownAmount, all_shown: list[ShownAmount]) -> Features:
        names = " ".join(names_of(node) for node in best.line[:3])
        beside = [each for each in self._shown if each.value != best.value and each.line[1] in best.line[1:4]]
        beside += [each for each in self._shown if each.value != best.value and best.line[1] in each.line[1:4]]
        own = [each for each in all_shown if not self._parts.is_elsewhere(each.element)]
        return {
            "for.by_heading": self._parts.nearness(best.element),
            "for.by_button": max(
                (self._parts.closeness(best.element, each) for each in self._parts.buttons), default=0
            ),
            "for.marked": is_marked("price", names),
            "for.current": is_marked("current_price", " ".join(map(names_of, best.own_line))),
            "for.said_current": bool(LEXICON.says("current_price", best.text)),
            "against.current_beside": any(LEXICON.says("current_price", each.text) for each in beside),
            "for.repeated": math.log(max(len(own), 1)),
            "for.reduced": any(each.role in (STRUCK, "former_price") and each.value > best.value for each in beside),
            "against.cheaper_beside": any(
                self._is_plain(each) and best.value / 3 < each.value < best.value for each in beside
            ),
            "against.struck": any(each.role == STRUCK for each in own),
            "against.former": best.role in (STRUCK, "former_price"),
            "against.other_role": best.role in ("saving", "surcharge", "rate"),
            "against.without_tax": best.is_without_tax,
            "against.hidden": self._parts.is_hidden(best.element),
            "against.elsewhere": not own,
            "against.margin": is_in_margin(best.element),
            "against.linked": is_linked(best),
            "against.option": any(node.tag == "label" for node in best.line[:3]),
            "against.basket": is_marked("basket", names) and not is_marked("buy", names),
            "against.wordy": math.log1p(best.words) / 3,
            "against.no_currency": not money_in(best.text),
            "against.before_heading": self._parts.place(best.element) < self._parts.place(self._parts.anchor),
        }

    def _is_plain(self, shown: ShownAmount) -> bool:
        return not (
            shown.role
            or self._parts.is_hidden(shown.element)
            or self._parts.is_elsewhere(shown.element)
            or shown.words > 12
        )

    def _plainness(self, shown: ShownAmount) -> tuple[bool, bool, bool, float]:
        return (
            not self._parts.is_elsewhere(shown.element),
            not shown.role,
            not self._parts.is_hidden(shown.element),
            self._parts.nearness(shown.element) - shown.words / 200,
        )


def is_linked(shown: ShownAmount) -> bool:
    return any(node.tag == "a" and node.get("href", "#")[:1] != "#" for node in shown.line[:5])
