"""What a page declares about its product: in JSON-LD, microdata and OpenGraph. It may be stale, so it only votes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from monitor.extract.suggestions import is_about_another_item
from monitor.fields.notation import Notation
from monitor.fields.price import PRICE
from monitor.fields.stock import stated_stock
from monitor.pages.dom import collapse, lineage, text_of
from monitor.pages.page import Element

_PRODUCT = re.compile(r"(?:Product(?:Group|Model)?|Book|Vehicle|Car)$", re.I)
_FORMER = re.compile("ListPrice|Strikethrough|MSRP", re.I)


@dataclass
class Declared:
    source: str
    products: int = 0
    name: str = ""
    prices: list[float] = field(default_factory=list)  # of its offers
    currency: str = ""
    stock: list[bool] = field(default_factory=list)
    is_article: bool = False

    def add_offer(self, price: object, currency: object, availability: object) -> None:
        if amount := _amount(price):
            self.prices.append(amount)
        self.currency = self.currency or (currency if isinstance(currency, str) and len(currency) == 3 else "")
        if isinstance(availability, str) and (stock := stated_stock(availability)) is not None:
            self.stock.append(stock)


def declarations(root: Element) -> list[Declared]:
    return [_json_ld(root), _microdata(root), _open_graph(root)]


def _amount(price: object) -> float | None:
    text = str(price).strip()
    if re.fullmatch(r"\d{1,12}(?:\.\d+)?", text):
        return float(text)
    value = PRICE.value_of(text, Notation()) if isinstance(price, str) else None
    return value if isinstance(value, int | float) else None


def _json_ld(root: Element) -> Declared:
    products: list[dict[str, Any]] = []
    for script in root.xpath("//script[contains(@type, 'ld+json')]"):
        with suppress(ValueError, RecursionError):
            products += _products_in(json.loads((script.text or "").strip().rstrip(";"), strict=False))
    names = {str(each.get("name")) for each in products}
    found = Declared("json_ld", len(names))
    for product in (each for each in products if each.get("name") == products[0].get("name")):
        found.name = collapse(unescape(str(product.get("name") or "")))
        for offer in _offers_of(product):
            stated = [each for each in _listed(offer.get("priceSpecification")) if not _FORMER.search(str(each))]
            terms = (stated[0] if stated else {}) | offer
            found.add_offer(
                terms.get("lowPrice") or terms.get("price"), terms.get("priceCurrency"), offer.get("availability")
            )
    return found


def _products_in(data: Any) -> Iterator[dict[str, Any]]:
    """Those that stand at the top. A list's, or another product's accessories, do not."""
    for entry in _listed(data):
        kinds = entry.get("@type")
        if any(_PRODUCT.search(str(kind)) for kind in (kinds if isinstance(kinds, list) else [kinds])):
            yield entry
        else:
            yield from _products_in(entry.get("@graph") or entry.get("mainEntity"))


def _offers_of(product: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for offer in _listed(product.get("offers")):
        yield offer
        yield from _offers_of(offer)
    for variant in _listed(product.get("hasVariant")):
        yield from _offers_of(variant)


def _listed(data: Any) -> list[dict[str, Any]]:
    return [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)]


def _microdata(root: Element) -> Declared:
    scopes = [each for each in root.xpath("//*[@itemtype]") if _PRODUCT.search(each.get("itemtype"))]
    own = next((each for each in scopes if each.find(".//h1") is not None), None)
    if own is None:
        own = next((each for each in scopes if not is_about_another_item(each)), None)
    found = Declared("microdata", 1 if own is not None and own.find(".//h1") is not None else len(scopes))
    others = set(scopes) - {own}
    for element in root.xpath("//*[@itemprop]"):
        name = element.get("itemprop")
        if name in ("price", "lowPrice", "priceCurrency", "availability", "name"):
            line = list(lineage(element))
            if next((each for each in line if each is own or each in others), own) is not own:
                continue
            value = element.get("content") or element.get("href") or text_of(element, amount=name != "name")
            if name != "name":
                terms = {name: value}
                found.add_offer(
                    terms.get("price") or terms.get("lowPrice"), terms.get("priceCurrency"), terms.get("availability")
                )
            elif own is not None and next((each for each in line[1:] if each.get("itemtype")), None) is own:
                found.name = found.name or collapse(element.get("content") or text_of(element))
    return found


def _open_graph(root: Element) -> Declared:
    tags: dict[str, str] = {}
    for meta in root.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").lower()
        if name.startswith(("og:", "product:")):
            tags.setdefault(name.partition(":")[2], meta.get("content", ""))
    kind = tags.get("type", "").lower()
    found = Declared("open_graph", "product" in kind and "group" not in kind, collapse(tags.get("title", "")))
    found.is_article = kind == "article"
    price = tags.get("sale_price:amount") or tags.get("price:amount")
    found.add_offer(price, tags.get("price:currency"), tags.get("availability"))
    return found
