"""Whether a page is about one item, and that item's title, price and stock."""

import math
from functools import cached_property, lru_cache

from monitor.extract.item.item_parts import Fact, ItemParts
from monitor.extract.item.item_price import ItemPrice, is_linked
from monitor.extract.item.item_stock import ItemStock
from monitor.extract.suggestions import is_in_margin, is_under_a_linked_heading
from monitor.fields.amounts import money_in
from monitor.fields.stock import IN_STOCK, buy_buttons, stock_of_record
from monitor.pages.dom import is_disabled, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element
from monitor.scoring import Features, Models, logistic


def fact_of(record: Element, name: str) -> Fact | None:
    """Of a whole page, or the stock of one record of a list."""
    if record.getparent() is None:
        fact: Fact | None = getattr(item_page(record), "in_stock" if name == "not_sold_out" else name)
        return fact
    if found := stock_of_record(record):
        return Fact(found[1], found[0])
    is_on_offer = (
        name == "not_sold_out" and money_in(text_of(record)) and not any(map(is_disabled, buy_buttons(record)))
    )
    return Fact(IN_STOCK, record) if is_on_offer else None


@lru_cache(maxsize=4)
def item_page(root: Element) -> "ItemPage":
    return ItemPage(root, Models())


class ItemPage:
    def __init__(self, root: Element, models: Models) -> None:
        self.root, self.models = root, models
        self._parts = ItemParts(root)
        self._stock = ItemStock(self._parts)
        self.pricing = ItemPrice(self._parts, self._stock, models)

    @property
    def title(self) -> Fact | None:
        return self._parts.title

    @property
    def price(self) -> Fact | None:
        return self.pricing.current

    @property
    def former_price(self) -> Fact | None:
        return self.pricing.former

    @property
    def in_stock(self) -> Fact | None:
        return self._stock.in_stock

    @property
    def is_sold_out(self) -> bool:
        return self._stock.is_sold_out

    @property
    def chance(self) -> float:
        """That the page is about one item."""
        return logistic(self.models["item page"].score(self.page_features)) if self.title else 0.0

    @property
    def is_vouched_for(self) -> bool:
        """By a declaration of one product, or a buy button of the page's own. A list has prices and stock too."""
        has_button = not all(map(is_under_a_linked_heading, self._parts.buttons))
        return has_button or any(each.products == 1 for each in self._parts.declared)

    @property
    def is_headed_as_results(self) -> bool:
        title = self.title.text if self.title else ""
        return bool(LEXICON.says("results", title) or LEXICON.says("search", title))

    @cached_property
    def page_features(self) -> Features:
        title = self.title.text if self.title else ""
        best = self.pricing.ranked[0][1] if self.pricing.ranked else None
        shown = self.pricing.amounts.get(best or 0, [])
        own = [each for each in shown if not self._parts.is_elsewhere(each.element)]
        features: Features = {
            "base": 1,
            "for.own_price": bool(own),
            "for.price_by_heading": max((self._parts.nearness(each.element) for each in own), default=0),
            "for.sure_price": self.pricing.ranked[0][0] if own else 0,
            "for.own_button": bool(self._parts.buttons),
            "for.button_by_heading": max(map(self._parts.nearness, self._parts.buttons), default=0),
            "for.stock": self._stock.in_words is not None,
            "for.long_heading": min(len(title), 30) / 30,
            "for.quantity": bool(
                self.root.xpath(
                    "//*[self::input or self::select][contains(@name, 'qty') or contains(@name, 'uantity')]"
                )
            ),
            "against.article": any(each.is_article for each in self._parts.declared),
            "against.price_in_words": bool(own) and min(each.words for each in own) > 8,
            "against.price_in_margin": bool(own) and all(is_in_margin(each.element) for each in own),
            "against.no_amount": not self.pricing.amounts,
            "against.many_buttons": math.log1p(max(len(self._parts.buttons) - 3, 0)),
            "against.heading_of_results": self.is_headed_as_results,
            "against.price_in_link": bool(shown) and all(is_linked(each) for each in shown),
            "against.pager": bool(self.root.xpath("//*[self::a or self::link][@rel='next']")),
        }
        for each in self._parts.declared:
            features[f"for.{each.source}"] = each.products == 1
            features[f"for.{each.source}_price"] = each.products <= 1 and bool(each.prices)
            features[f"against.several_{each.source}"] = each.products > 2
        return features
