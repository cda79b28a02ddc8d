"""The amounts on a page that could be its item's price."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from monitor.fields.amounts import amounts_in, decimal_mark_in, money_in, normalised
from monitor.fields.notation import Notation
from monitor.fields.number import NUMBER
from monitor.fields.price import PRICE, role_in
from monitor.fields.price_roles import STRUCK, is_struck, label_before, role_by_markup
from monitor.pages.dom import UNSHOWN, children, lineage, names_of, shown_texts, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element

_DIGIT = re.compile(r"\d")
_LONGEST = 60  # characters; an amount in a longer text is only mentioned there
_MOST = 400
_NEAR = 4


@dataclass(frozen=True, eq=False)
class ShownAmount:
    element: Element
    text: str
    value: float

    @cached_property
    def line(self) -> list[Element]:
        return list(lineage(self.element))

    @cached_property
    def own_line(self) -> list[Element]:
        """It, and the elements around it that hold no other amount."""
        count = len(amounts_in(self.text))
        near = [node for node in self.line[1:_NEAR] if len(node) < 6]
        return [self.element, *(node for node in near if _is_short(node) and len(amounts_in(text_of(node))) <= count)]

    @cached_property
    def role(self) -> str:
        if any(
            map(
                is_struck,
                [*self.line[:_NEAR], *(each for each in self.element.iter("*") if text_of(each) == self.text)],
            )
        ):
            return STRUCK
        roles = (
            role_by_markup(names_of(node)) or role_in(label_before(node) or _line_before(node))
            for node in self.own_line
        )
        return next(filter(None, roles), "") or (role_in(self.text) if len(money_in(self.text)) < 2 else "")

    @property
    def is_without_tax(self) -> bool:
        return any(LEXICON.says("without_tax", f"{label_before(node)} {text_of(node)}") for node in self.own_line)

    @property
    def words(self) -> int:
        """Letters beside its numbers and currency."""
        currencies = sum(len(amount.currency or "") for amount in amounts_in(self.text))
        return max(sum(map(str.isalpha, self.text)) - currencies, 0)


def shown_amounts(root: Element, declared: Collection[float]) -> list[ShownAmount]:
    """A number without a currency counts where its markup or the page's declarations make it a price."""
    seeds = (element for element, text in shown_texts(root) if len(text) <= _LONGEST and _DIGIT.search(text))
    texts: dict[Element, str] = {}
    for seed in seeds:
        if seed.tag not in ("option", "title") and len(texts) < _MOST:
            element, text = _whole_amount(seed)
            if money_in(text) or _is_marked_as_price(element) or (declared and len(text) < 12):
                texts[element] = text
    marks = {decimal_mark_in(each.digits) for text in texts.values() for each in money_in(text)} - {"", None}
    notation = Notation(None, root.get("lang", ""), marks.pop() if len(marks) == 1 else None)
    found = []
    for element, text in ((element, part) for element, whole in texts.items() for part in _labelled_parts(whole)):
        if any(each in texts for each in islice(element.iterancestors(), 2) if text in texts.get(each, "")):
            continue
        ways = [PRICE.value_of(text, each) for each in (notation, *(Notation(decimal_mark=m) for m in ".,"))]
        stated = {*declared, NUMBER.value_of(element.get("content", ""), Notation(decimal_mark="."))} - {None}
        value = next((each for each in ways if each in stated), ways[0])
        is_price = money_in(text) or _is_marked_as_price(element) or value in declared
        is_shown = not any(node.tag in UNSHOWN for node in element.iterancestors())
        if is_price and is_shown and isinstance(value, int | float) and value > 0:
            found.append(ShownAmount(element, text, value))
    return found


def _line_before(element: Element) -> str:
    previous = element.getprevious()
    label = (
        text_of(previous) if previous is not None and previous.tag in ("p", "div", "td") and not len(previous) else ""
    )
    return label if len(label) <= 20 and not _DIGIT.search(label) else ""


def _labelled_parts(text: str) -> list[str]:
    """Such as "Was £89" and "Save £20". A range stays whole."""
    ends = [0, *(each.end for each in money_in(text))]
    parts = [normalised(text)[start:end].strip(" ,;·|") for start, end in pairwise(ends)]
    return parts if len(parts) > 1 and all(map(role_in, parts)) else [text]


def _whole_amount(seed: Element) -> tuple[Element, str]:
    """Its currency, its cents or the end of its range may have elements of their own. Other amounts are left out."""
    others = [child for child in children(seed) if money_in(text_of(child)) or is_struck(child)]
    element, text = seed, text_of(seed, others, amount=True)
    for above in islice(seed.iterancestors(), 0 if others else 3):
        if not _is_short(above):
            break
        wider = text_of(above, amount=True)
        if len(amounts_in(wider)) != 1 or len(wider) > 22:
            break
        if not money_in(text) or amounts_in(wider)[0].digits != amounts_in(text)[0].digits:
            element, text = above, wider
    return element, text if money_in(text) else _with_neighbours(element, text)


def _with_neighbours(element: Element, number: str) -> str:
    """Where its parent has more, the parts of one amount are only neighbours."""
    before, after = (
        "" if each is None or len(each) else text_of(each) for each in (element.getprevious(), element.getnext())
    )
    if number[-1:] in (".", ",") and re.fullmatch(r"\d\d", after):
        number, after = number + after, ""
    joined = (f"{before}{number}", f"{number} {after}")
    return next(
        (each for each in joined if len(each) < len(number) + 5 and len(amounts_in(each)) == len(money_in(each)) == 1),
        number,
    )


def _is_short(element: Element) -> bool:
    return next(islice(element.iter(), 14, None), None) is None and len(text_of(element)) <= _LONGEST


def _is_marked_as_price(element: Element) -> bool:
    return any(is_marked("price", names_of(node)) for node in islice(lineage(element), 2))
