"""Whether a page is about one item, and that item's title, price and stock."""

import math
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from monitor.extract.amounts import currency_of, money_in
from monitor.extract.dom import is_disabled, is_for_screen_readers, lineage, names_of, text_of
from monitor.extract.item.declared import declarations
from monitor.extract.item.shown_amounts import ShownAmount, shown_amounts
from monitor.extract.lexicon import LEXICON, is_marked
from monitor.extract.notation import Notation
from monitor.extract.page import Element
from monitor.extract.prices import STRUCK
from monitor.extract.shapes import words_of
from monitor.extract.stock import (
    IN_STOCK,
    SOLD_OUT,
    buy_buttons,
    is_concealed,
    read_stock,
    stock_by_markup,
    stock_of_record,
    stock_texts,
)
from monitor.extract.suggestions import is_about_another_item, is_in_margin, is_in_review
from monitor.extract.values import value_or_none
from monitor.scoring import Features, Weights, logistic, score, shipped_weights, softmax

SURE = 0.6  # of a price, for it to be given at all
_SENTENCE = 24  # letters beside an amount, from which it is only mentioned


class Fact(NamedTuple):
    text: str
    element: Element


def fact_of(record: Element, name: str) -> Fact | None:
    """Of a whole page, or the stock of one record of a list."""
    if record.getparent() is not None:
        found = stock_of_record(record)
        if found is None and money_in(text_of(record)):  # many lists mark only what is sold out
            return Fact(IN_STOCK, record)
        return Fact(found[1], found[0]) if found else None
    fact: Fact | None = getattr(item_page(record), name)
    return fact


@lru_cache(maxsize=4)
def item_page(root: Element) -> "ItemPage":
    return ItemPage(root, shipped_weights("extract"))


class ItemPage:
    def __init__(self, root: Element, weights: Weights) -> None:
        self.root = root
        self.weights = weights
        self._declared = declarations(root)
        self._declared_prices = {price for each in self._declared for price in each.prices}
        self._is_elsewhere = lru_cache(maxsize=None)(is_about_another_item)

    # What kind of page it is

    @property
    def chance(self) -> float:
        """That the page is about one item."""
        return logistic(score(self.weights["item page"], self.page_features)) if self.title else 0.0

    @cached_property
    def page_features(self) -> Features:
        title = self.title.text if self.title else ""
        best = self._ranked[0][1] if self._ranked else None
        shown = self._amounts.get(best or 0, [])
        own = [each for each in shown if not self._is_elsewhere(each.element)]
        features: Features = {
            "base": 1,
            "for.own_price": bool(own),
            "for.price_by_heading": max((self._nearness(each.element) for each in own), default=0),
            "for.sure_price": self._ranked[0][0] if own else 0,
            "for.own_button": bool(self._buttons),
            "for.button_by_heading": max(map(self._nearness, self._buttons), default=0),
            "for.stock": self._stock_in_words is not None,
            "for.long_heading": min(len(title), 30) / 30,
            "for.quantity": bool(
                self.root.xpath(
                    "//*[self::input or self::select][contains(@name, 'qty') or contains(@name, 'uantity')]"
                )
            ),
            "against.article": any(each.is_article for each in self._declared),
            "against.price_in_words": bool(own) and min(each.words for each in own) > 8,
            "against.price_in_margin": bool(own) and all(is_in_margin(each.element) for each in own),
            "against.no_amount": not self._amounts,
            "against.many_buttons": math.log1p(max(len(self._buttons) - 3, 0)),
            "against.heading_of_results": bool(LEXICON.says("results", title) or LEXICON.says("search", title)),
            "against.price_in_link": bool(shown) and all(self._is_linked(each) for each in shown),
            "against.pager": bool(self.root.xpath("//*[self::a or self::link][@rel='next']")),
        }
        for each in self._declared:
            features[f"for.{each.source}"] = each.products == 1
            features[f"for.{each.source}_price"] = each.products <= 1 and bool(each.prices)
            features[f"against.several_{each.source}"] = each.products > 2
        return features

    # Its title

    @cached_property
    def title(self) -> Fact | None:
        """The heading that the page's declarations and its <title> agree with best."""
        stated = [
            each.name for each in self._declared if each.name and (each.products == 1 or each.source == "open_graph")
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

    # Its price

    @cached_property
    def price(self) -> Fact | None:
        if not self._ranked or self._ranked[0][0] < SURE:
            return None
        value = self._ranked[0][1]
        if self._anchor is self.root and not self._declared_features(value) and len(self._amounts) > 3:
            return None  # with no heading to stand by, nothing sets it apart from the others
        shown = max(self._amounts[value], key=self._plainness, default=None)
        return self._as_fact(value, shown)

    @cached_property
    def former_price(self) -> Fact | None:
        """A higher amount that is marked as such, right beside the price."""
        if self.price is None:
            return None
        value = self._ranked[0][1]
        around = set(islice(lineage(self.price.element), 4)) - {self.root}
        for each in chain.from_iterable(self._amounts.values()):
            is_former = (
                each.role in (STRUCK, "former_price") and each.value > value and not self._is_hidden(each.element)
            )
            if is_former and not around.isdisjoint(each.line[:4]) and not self._is_elsewhere(each.element):
                return self._as_fact(each.value, each)
        return None

    def _as_fact(self, value: float, shown: ShownAmount | None) -> Fact:
        """In the page's own words, unless those alone would be read otherwise."""
        if shown and value_or_none("price", shown.text, Notation(None, self.root.get("lang", ""))) == value:
            return Fact(shown.text, shown.element)
        currency = (shown and currency_of(shown.text)) or next(
            (each.currency for each in self._declared if each.currency), ""
        )
        return Fact(f"{value:.2f} {currency}".strip(), shown.element if shown else self.root)

    @cached_property
    def _shown(self) -> list[ShownAmount]:
        return shown_amounts(self.root, self._declared_prices)

    @cached_property
    def _amounts(self) -> dict[float, list[ShownAmount]]:
        """By value. One that is only declared is shown nowhere."""
        amounts = defaultdict(list)
        for each in self._shown:
            is_other = each.role in ("saving", "surcharge") or each.words > _SENTENCE or is_in_review(each.element)
            if each.value in self._declared_prices or not is_other:
                amounts[each.value].append(each)
        return {price: [] for each in self._declared for price in each.prices[:20]} | amounts

    @cached_property
    def _ranked(self) -> list[tuple[float, float]]:
        """Each value with its chance, the likeliest first. What they leave of 1 is the chance that none is right."""
        options = self.price_options
        chances = softmax([score(self.weights["item price"], each) for each in options.values()])
        return sorted(((chance, value) for chance, value in zip(chances, options) if value), reverse=True)

    @cached_property
    def price_options(self) -> dict[float | None, Features]:
        nearest = max((each for each in self._shown if self._is_plain(each)), key=self._plainness, default=None)
        options: dict[float | None, Features] = {None: {"base": 1, "for.sold_out": self.is_sold_out}}
        for value, shown in self._amounts.items():
            options[value] = self._declared_features(value) | {"against.not_shown": not shown}
            options[value]["for.declared_and_shown"] = bool(shown and self._declared_features(value))
            options[value]["against.contradicted"] = not shown and any(map(self._amounts.get, self._declared_prices))
            options[value]["for.only_declared_one"] = self._declared_prices == {value}
            if shown:
                options[value] |= self._shown_features(max(shown, key=self._plainness), shown)
                options[value]["for.nearest"] = nearest in shown
        return options

    def _declared_features(self, value: float) -> Features:
        features: Features = {}
        for each in self._declared:
            if each.products <= 1 and value in each.prices:
                features[f"for.{each.source}"] = 1
                features["for.lowest_declared"] = features.get("for.lowest_declared") or value == min(each.prices)
                features["for.first_declared"] = features.get("for.first_declared") or value == each.prices[0]
        return features

    def _shown_features(self, best: ShownAmount, all_shown: list[ShownAmount]) -> Features:
        names = " ".join(names_of(node) for node in best.line[:3])
        beside = [each for each in self._shown if each.value != best.value and each.line[1] in best.line[1:4]]
        beside += [each for each in self._shown if each.value != best.value and best.line[1] in each.line[1:4]]
        own = [each for each in all_shown if not self._is_elsewhere(each.element)]
        return {
            "for.by_heading": self._nearness(best.element),
            "for.by_button": max((self._closeness(best.element, each) for each in self._buttons), default=0),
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
            "against.hidden": self._is_hidden(best.element),
            "against.elsewhere": not own,
            "against.margin": is_in_margin(best.element),
            "against.linked": self._is_linked(best),
            "against.option": any(node.tag == "label" for node in best.line[:3]),
            "against.basket": is_marked("basket", names) and not is_marked("buy", names),
            "against.wordy": math.log1p(best.words) / 3,
            "against.no_currency": not money_in(best.text),
            "against.before_heading": self._place(best.element) < self._place(self._anchor),
        }

    def _is_plain(self, shown: ShownAmount) -> bool:
        return not (
            shown.role or self._is_hidden(shown.element) or self._is_elsewhere(shown.element) or shown.words > 12
        )

    def _plainness(self, shown: ShownAmount) -> tuple[bool, bool, bool, float]:
        return (
            not self._is_elsewhere(shown.element),
            not shown.role,
            not self._is_hidden(shown.element),
            self._nearness(shown.element) - shown.words / 200,
        )

    @staticmethod
    def _is_linked(shown: ShownAmount) -> bool:
        return any(node.tag == "a" and node.get("href", "#")[:1] != "#" for node in shown.line[:5])

    # Its stock

    @cached_property
    def in_stock(self) -> Fact | None:
        """By vote, since words may be about one size or one branch, and declarations may be stale."""
        button = next(filter(self._works, self._buttons), None)
        marked = next(filter(None, map(stock_by_markup, lineage(self._anchor))), "")
        declared = self._declared_stock
        votes = [
            self._stock_in_words,
            Fact(marked, self.root) if marked else None,
            None if declared is None else Fact(IN_STOCK if declared else SOLD_OUT, self.root),
            Fact(IN_STOCK, button) if button is not None else None,
        ]
        if self._buttons and all(map(is_disabled, self._buttons)):
            # One that is off until a size is chosen speaks only where nothing else does.
            weight = not any(votes) if any(map(_awaits_a_choice, self._buttons)) else 2
            votes += [Fact(SOLD_OUT, self.root)] * weight
        ayes, noes = ([each for each in votes if each and read_stock(each.text) is side] for side in (True, False))
        if len(ayes) != len(noes):
            return max(ayes, noes, key=len)[0]
        is_plain = button is None and self._stock_in_words in noes and self._nearness(noes[0].element) > 0.4
        return noes[0] if is_plain else None

    def _works(self, button: Element) -> bool:
        return not (is_disabled(button) or self._is_hidden(button) or LEXICON.says("sold_out", text_of(button)))

    @property
    def is_sold_out(self) -> bool:
        return self.in_stock is not None and not read_stock(self.in_stock.text)

    @cached_property
    def _declared_stock(self) -> bool | None:
        return next((any(each.stock) for each in self._declared if each.stock and each.products <= 1), None)

    @cached_property
    def _stock_in_words(self) -> Fact | None:
        """The words that stand nearest to the heading, within the part of the page that is about the item."""
        for scope in islice(self._anchor.iterancestors(), 5):
            if scope.tag in ("body", "html") and len(self._places) > 300:
                break
            texts = stock_texts(scope, [self._anchor])
            said = [Fact(text, element) for element, text in texts if self._speaks_for_item(element)]
            # Those with a label, and those that differ, may be about branches or ways of delivery.
            said = [each for each in said if ":" not in each.text] or said
            if said:
                return said[0] if len({read_stock(each.text) for each in said}) == 1 else None
        return None

    def _speaks_for_item(self, element: Element) -> bool:
        is_apart = self._is_elsewhere(element) or is_in_margin(element) or is_in_review(element)
        return not is_apart and self._nearness(element) > 0.15

    @cached_property
    def _buttons(self) -> list[Element]:
        return [each for each in islice(buy_buttons(self.root), 60) if not self._is_elsewhere(each)]

    # Where things stand

    @property
    def _anchor(self) -> Element:
        return self.title.element if self.title else self.root

    def _is_hidden(self, element: Element) -> bool:
        """What hides the heading too is only waiting for a script."""
        return any(is_concealed(node) and node not in self._above_heading for node in lineage(element))

    @cached_property
    def _above_heading(self) -> set[Element]:
        return set(lineage(self._anchor))

    def _nearness(self, element: Element) -> float:
        return self._closeness(element, self._anchor) if self._anchor is not self.root else 0

    def _closeness(self, a: Element, b: Element) -> float:
        """From 1 for neighbours to 0 for some hundreds of elements apart."""
        return max(0.0, 1 - math.log1p(abs(self._place(a) - self._place(b))) / 6.5)

    def _place(self, element: Element) -> int:
        return self._places[element]

    @cached_property
    def _places(self) -> dict[Element, int]:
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


def _awaits_a_choice(button: Element) -> bool:
    """A shop may keep its button off until a size or colour is chosen."""
    around = [*islice(lineage(button), 10)][-1]
    return any(is_marked("variant", names_of(each)) for each in around.iter("select", "ul", "div", "fieldset"))
