"""Whether an item can be had."""

import re
from collections.abc import Collection, Iterable, Iterator

from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation, Unreadable
from monitor.pages.dom import is_disabled, is_hidden, lineage, names_of, shown_texts, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element

IN_STOCK, SOLD_OUT = "in stock", "sold out"  # stand for what the markup says without words
_LONGEST = 50
_CHOICES = ("option", "select", "label")  # which are about one size or colour
# The values of schema.org's availability, and OpenGraph's.
_CAN_BE_HAD = re.compile(r"in[ _]?stock|limited ?availability|online ?only|(?:pre|back)[ -]?order|pre ?sale|true|yes")
_CANNOT_BE_HAD = re.compile(r"out[ _]?of[ _]?stock|sold ?out|discontinued|oos|false|no")


class Stock(FieldType):
    description = "in or out of stock"

    def read(self, text: str, notation: Notation) -> bool:
        return read_stock(text)

    def text_of(self, element: Element, without: Collection[Element]) -> str:
        """Return its text or, for such as a coloured dot, what its markup says."""
        return text_of(element, without) if text_of(element) else stock_by_markup(element)


STOCK = Stock()


def read_stock(text: str) -> bool:
    stated = stated_stock(text)
    if stated is not None:
        return stated
    if LEXICON.says("sold_out", text):
        return False
    if count := re.fullmatch(r"(\d+)\+?(?: \D{1,20})?", text):
        if int(count[1]) == 0:
            return False
        if count[1] == text.rstrip("+"):
            return True
    if LEXICON.says("in_stock", text) or LEXICON.says("buy", text):
        return True
    raise Unreadable("it says nothing certain of stock")


def stated_stock(availability: str) -> bool | None:
    word = availability.rpartition("/")[2].strip().lower()
    return True if _CAN_BE_HAD.fullmatch(word) else False if _CANNOT_BE_HAD.fullmatch(word) else None


def stock_texts(scope: Element, apart: Iterable[Element] = ()) -> Iterator[tuple[Element, str]]:
    """The short texts in it that speak of stock, other than those of sizes and colours."""
    for element, text in shown_texts(scope, set(apart)):
        if len(text) <= _LONGEST and (LEXICON.says("sold_out", text) or LEXICON.says("in_stock", text)):
            line = list(lineage(element, scope))
            is_choice = any(node.tag in _CHOICES or is_marked("variant", names_of(node)) for node in line[:4])
            if not is_choice and not any(map(is_concealed, line)):
                is_belied = stock_by_markup(element) == SOLD_OUT and read_stock(text)
                yield element, SOLD_OUT if is_belied else text


def stock_by_markup(element: Element) -> str:
    names = names_of(element)
    return SOLD_OUT if is_marked("sold_out", names) else IN_STOCK if is_marked("in_stock", names) else ""


def is_concealed(element: Element) -> bool:
    is_closed_dialog = (
        element.get("aria-hidden") == "true" and len(element) > 0 and is_marked("dialog", names_of(element))
    )
    if is_closed_dialog or (element.tag == "dialog" and element.get("open") is None):
        return True
    return is_hidden(element) or any(is_marked("hidden", name) for name in element.get("class", "").split())


def buy_buttons(scope: Element) -> Iterator[Element]:
    for element in scope.iter("button", "input", "a"):
        if element.tag == "input" and element.get("type") not in ("submit", "button", "image"):
            continue
        if is_marked("buy", names_of(element)):
            yield element
        elif len(element) < 6:
            label = text_of(element) or element.get("value") or element.get("alt") or element.get("aria-label") or ""
            if len(label) < 30 and LEXICON.says("buy", label):
                yield element


def stock_of_record(record: Element) -> tuple[Element, str] | None:
    """What one record of a list says of it: in words, by its classes, or by its button."""
    titles = [each for each in record.iter("h1", "h2", "h3", "h4") if len(text_of(each)) > 20]
    said = [(element, text) for element, text in stock_texts(record, titles) if len(text) < 30]
    if said:
        return min(said, key=lambda each: read_stock(each[1]))
    for element in record.iter("*"):
        if (word := stock_by_markup(element)) and not any(map(is_concealed, lineage(element, record))):
            return element, word
    return next(((button, IN_STOCK) for button in buy_buttons(record) if not is_disabled(button)), None)
