"""What a text says that a thing costs."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from monitor.fields.amounts import Amount, amounts_in, currency_of, normalised
from monitor.fields.currencies import are_same_currency
from monitor.fields.notation import Notation, Unreadable
from monitor.fields.number import Number
from monitor.pages.dom import text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element

ROLES = ("former_price", "saving", "surcharge", "rate")  # what else an amount can be
_LONGEST = 300
_DIGIT = re.compile(r"(?<![^\W\d])\d")
_FREE_OR_SHARE = re.compile(r"\d+(?:[.,]\d+)? ?% ?[^\W\d]*")
_QUANTITY = re.compile(r"/ ?\d+ ?[^\W\d]+|(?<![\d.,])\d{1,2} ?[x×](?= ?\D{0,6}\d)")  # as in "/ 100 g" and "3 x"


class Price(Number):
    description = "one price"

    def read(self, text: str, notation: Notation) -> int | float:
        if len(text) > _LONGEST:
            raise Unreadable("no price")
        if LEXICON.is_label("free", text):
            return 0
        text = normalised(_QUANTITY.sub(_without_digits, _FREE_OR_SHARE.sub("", text)))
        amounts = _without_upper_bounds(text, list(amounts_in(text)), notation)
        priced = [amount for amount in amounts if amount.currency]
        if not priced:
            return _bare_number(text, amounts).value(notation)
        if len(priced) < len(amounts):
            raise Unreadable("another number stands beside the price")
        if any(_may_be_abbreviated(text, amount) for amount in priced):
            raise Unreadable("the number may be abbreviated")
        values = [amount.value(notation) for amount in priced]
        if len(set(values)) == 1:
            return values[0]
        roles = _roles(text, priced)
        current = {value for value, role in zip(values, roles) if not role}
        former = [value for value, role in zip(values, roles) if role == "former_price"]
        if len(current) != 1 or any(value <= max(current) for value in former):
            raise Unreadable("more than one price")
        return current.pop()

    def text_of(self, element: Element, without: Collection[Element]) -> str:
        return text_of(element, without, amount=True)

    def same(self, before: str, now: str) -> bool:
        """Return whether they are not in two different currencies."""
        first = currency_of(before)
        second = currency_of(now)
        return not (first and second) or are_same_currency(first, second)


PRICE = Price()


def role_in(label: str) -> str:
    """What the words beside an amount say that it is, if not the price."""
    return _role_in(_DIGIT.sub("9", _FREE_OR_SHARE.sub("", label).strip()))  # so that a column's amounts are alike


@lru_cache(maxsize=8192)
def _role_in(label: str) -> str:
    role = next((role for role in ROLES if label and LEXICON.says(role, label)), "")
    return "" if role == "surcharge" and LEXICON.says("free", label) else role


def _without_digits(quantity: re.Match[str]) -> str:
    return "/unit" if quantity[0].startswith("/") else "payments "


def _without_upper_bounds(text: str, amounts: list[Amount], notation: Notation) -> list[Amount]:
    """A range gives its lower bound, which may leave its currency and multiplier to the upper one."""
    kept = amounts[:1]
    for low, high in pairwise(amounts):
        is_range = LEXICON.is_label("up_to", text[low.end : high.start]) and low is kept[-1]
        if is_range:
            low = replace(low, currency=low.currency or high.currency, end=high.end)
            shared = replace(low, multiplier=low.multiplier or high.multiplier)
            high = replace(high, currency=low.currency)
            bounds = [each for each in (shared, low) if each.value(notation) <= high.value(notation)]
            if bounds:
                kept[-1] = bounds[0]
                continue
        kept.append(high)
    return kept


def _bare_number(text: str, amounts: list[Amount]) -> Amount:
    """Without a currency, a number is a price if it stands alone, follows a label, or has cents."""
    if len(amounts) != 1:
        raise Unreadable("no price")
    (amount,) = amounts
    before = text[: amount.start].strip(" -−")
    after = text[amount.end :].strip(" *,.:-–")
    is_alone = not after and (not before or before.endswith(":"))
    has_cents = amount.has_cents and not amount.multiplier
    if not (is_alone or has_cents):
        raise Unreadable("no price")
    return amount


def _may_be_abbreviated(text: str, amount: Amount) -> bool:
    """No price has one decimal digit before a word, unless that word multiplies it."""
    is_before_word = amount.is_currency_first and text[amount.end :].lstrip()[:1].isalpha()
    return is_before_word and not amount.multiplier and bool(re.search(r"[.,]\d$", amount.digits))


def _roles(text: str, amounts: list[Amount]) -> list[str]:
    """Words between two amounts name the second. A unit belongs to the first, and a surcharge may to either."""
    ends = [0, *(amount.end for amount in amounts)]
    gaps = [text[end : amount.start].strip() for end, amount in zip(ends, amounts)] + [text[ends[-1] :].strip()]
    roles = []
    for place, (before, after) in enumerate(pairwise(gaps)):
        is_last = place == len(amounts) - 1
        role = "" if place and before.startswith("/") else role_in(before)
        if is_last or after.startswith("/"):
            role = role or role_in(after)
        elif role_in(after) == "surcharge" and after[0].isalpha() and after[-1].isalpha():
            role = "surcharge"
        if place and before.endswith(("+", "(")):
            role = role or "surcharge"
        roles.append(role)
    return roles
