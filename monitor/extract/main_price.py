"""What each record's item costs now. A sale is read from the elements, and needs no other selector."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from monitor.extract.cells import Cell, select
from monitor.extract.wrapper import Field, Layout
from monitor.fields.amounts import amounts_in, normalised
from monitor.fields.notation import Notation
from monitor.fields.price import PRICE, Price, role_in
from monitor.fields.price_roles import STRUCK, count_amounts, is_struck, label_before, role_by_markup
from monitor.fields.text import PlainText
from monitor.pages.dom import children, is_for_screen_readers, is_hidden, lineage, names_of, spread, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element

_IS_STRUCK = "it is struck out"
_LOWEST_SALE = 0.2  # of the former price; a smaller amount without a label may as well be the shipping
_DIGIT = re.compile(r"\d")
_NEAR = 3  # elements above a former price, within which the present one is looked for
_LONGEST = 80  # characters; an amount in a longer text is only mentioned there


class Shown(NamedTuple):
    """One amount, in the smallest element that holds it."""

    cell: Cell
    role: str  # none for what the item costs

    @property
    def size(self) -> float:
        """For comparison only, so a mark that could be either is taken to group thousands."""
        text = self.cell.text
        value = PRICE.value_of(text, Notation(decimal_mark="," if "." in text else "."))
        return value if isinstance(value, int | float) else 0


def main_price_field(layout: Layout) -> str | None:
    """Other fields of the type may well be meant for the former price, or for the shipping."""
    prices = [name for name, field in layout.fields.items() if field.is_a(Price)]
    plain = (name for name in prices if not role_by_markup(f"{name} {layout.fields[name]}"))
    named = layout.fields.get("price")
    is_named = named is not None and (named.is_number or named.is_a(PlainText))
    name = "price" if is_named else next(plain, None)
    return name if name and layout.fields[name].is_whole_text else None


def prices_in(elements: Iterable[Element], record: Element) -> list[Shown]:
    """The amounts that nothing marks as another thing than a price."""
    shown = (_shown_in_whole(record) if each is record else _shown_in(each, record) for each in elements)
    return [each for amounts in shown for each in amounts if not each.role]


def has_one_regular_price(record: Element) -> bool:
    """Some shops label a price "regular" whether or not there is another."""
    return [each.role for each in _shown_in_whole(record)] == ["former_price"]


def price_near(heading: Element, is_elsewhere: Callable[[Element], bool]) -> Cell | None:
    """On a page about one item, the one price that is closest to its heading."""
    for above in heading.iterancestors():
        found = [each for each in prices_in([above], above) if not is_elsewhere(each.cell.element)]
        if found:
            return found[0].cell if len({each.size for each in found}) == 1 and found[0].size else None
    return None


class PriceColumn:
    def __init__(self, field: Field, cells: dict[Element, Cell | None]) -> None:
        """The cells are the selector's first matches, by record."""
        self._field = field
        self._cells = cells

    def current(self, record: Element) -> Cell | None:
        cell = self._cells[record]
        if cell is None or ("%" in cell.text and not count_amounts(cell.text)):
            return self._unmatched(record) or cell
        if cell.attribute or cell.element is record or len(cell.text) > 3 * _LONGEST:
            return cell
        cell = self._of_match(cell, record)
        if not re.search(r"[^\D0٠۰]", cell.text) and "0" in cell.text and self._is_unavailable(cell, record):
            return cell._replace(note="zero stands for no price here")
        return cell

    def _of_match(self, cell: Cell, record: Element) -> Cell:
        match = cell.element
        if not len(match) and not _role(match, cell.text, record):  # as nearly all are
            return self._beside(Shown(cell, ""), record) or cell
        spoken = [inner for inner in match.iterdescendants("*") if is_for_screen_readers(inner)]
        seen = text_of(match, spoken, amount=True) if spoken else ""
        if count_amounts(seen) > 1 and not any(map(is_struck, match.iter("*"))) and PRICE.can_read(seen):
            return cell._replace(text=seen)  # a range, which screen readers are told once more
        struck = [inner for inner in match.iterdescendants("*") if is_struck(inner)]
        if struck and not count_amounts(cell.text):  # bare numbers
            rest = text_of(match, struck, amount=True)
            return cell._replace(text=rest) if rest else cell._replace(note=_IS_STRUCK)
        shown = list(_shown_in(match, record)) or [Shown(cell, _role(match, cell.text, record))]
        current = [each for each in shown if not each.role]
        if current and len(shown) > 1:
            others = [each.cell.element for each in shown if each.role and each.cell.element is not match]
            cell = cell._replace(text=text_of(match, others, amount=True))
            return self._reduced(current, cell) or cell
        if current:
            return self._beside(Shown(cell, ""), record) or cell
        return self._in_place_of(shown[0], cell, record)

    def _reduced(self, shown: Sequence[Shown], whole: Cell | None = None) -> Cell | None:
        """Two bare amounts, where most records have one, are a former price and the lower present one."""
        if (
            len(shown) != 2
            or not shown[0].size > shown[1].size > _LOWEST_SALE * shown[0].size
            or not self._has_single_amounts
        ):
            return None
        if whole and len(whole.text) > len(shown[0].cell.text) + len(shown[1].cell.text) + 3:
            return None
        return shown[1].cell

    def _beside(self, matched: Shown, record: Element) -> Cell | None:
        """The match may have kept its markup, and the sale price have been put next to it."""
        element = matched.cell.element
        for sibling in (element.getnext(), element.getprevious()):
            if sibling is not None and is_marked("current_price", names_of(sibling)):
                lower = [each for each in prices_in([sibling], record) if 0 < each.size < matched.size]
                if len(lower) == 1:
                    return lower[0].cell
        matches = select(self._field, record)
        if len(matches) != 2 or matches[0].getparent() is not matches[1].getparent():
            return None
        return self._reduced(prices_in(matches, record))

    def _in_place_of(self, matched: Shown, cell: Cell, record: Element) -> Cell:
        """For a match that is marked as something else than the price."""
        is_former = matched.role in (STRUCK, "former_price")
        is_plainly_other = is_former or LEXICON.says("no_price", cell.text)
        if not is_plainly_other and (matched.role == "rate" or self._usual_role == matched.role):
            return cell  # this site's prices are like that
        scopes = [select(self._field, record)]
        for above in islice(cell.element.iterancestors(), _NEAR):
            scopes.append([above])
            if above is record:
                break
        for scope in scopes:
            found = [each for each in prices_in(scope, record) if not is_former or each.size < matched.size]
            if len({each.size for each in found}) == 1:
                return found[0].cell
            if found:
                return cell._replace(note="it is not the price, and several other amounts may be")
        if matched.role == STRUCK:
            return cell._replace(note=_IS_STRUCK)
        return cell if is_former else cell._replace(note="it is not what the item costs")

    def _unmatched(self, record: Element) -> Cell | None:
        """A sale often takes the place of the usual element."""
        shown = _shown_in_whole(record) if record.getparent() is not None else []
        current = [each for each in shown if not each.role and _is_bare(each.cell.text)]
        is_on_sale = any(each.role == STRUCK for each in shown)
        if not current or not (self._has_no_other_amounts if self._sample else is_on_sale and len(self._cells) < 3):
            return None
        if len(current) == 2 and current[0].cell.element.getnext() is current[1].cell.element:
            return self._reduced(sorted(current, key=lambda each: -each.size))
        return self._of_match(current[0].cell, record) if len(current) == 1 else None

    def _is_unavailable(self, cell: Cell, record: Element) -> bool:
        scope = record if len(self._cells) > 1 else [*lineage(cell.element)][: _NEAR + 1][-1]
        text = text_of(scope)
        if LEXICON.says("sold_out", text) or any(is_marked("sold_out", names_of(each)) for each in scope.iter("*")):
            return True
        usual = {_markup(each) for other in self._sample if other is not record for each in other.iter("*")}
        unusual = [each for each in record.iter("*") if _markup(each) not in usual]
        return bool(usual and unusual) and not any(LEXICON.says("free", text_of(each)) for each in unusual)

    @cached_property
    def _sample(self) -> dict[Element, Cell]:
        return dict(spread([(record, cell) for record, cell in self._cells.items() if cell], 9))

    @cached_property
    def _usual_role(self) -> str:
        roles = Counter(_role(cell.element, cell.text, record) for record, cell in self._sample.items())
        return roles.most_common(1)[0][0]

    @cached_property
    def _has_single_amounts(self) -> bool:
        counts = (sum(count_amounts(text_of(each)) for each in select(self._field, record)) for record in self._sample)
        return sum(count == 1 for count in counts) >= len(self._sample) / 2

    @cached_property
    def _has_no_other_amounts(self) -> bool:
        others = (
            any(each.cell.text not in cell.text for each in prices_in([record], record))
            for record, cell in self._sample.items()
        )
        return sum(others) < len(self._sample) / 4


@lru_cache(maxsize=64)
def _shown_in_whole(record: Element) -> Sequence[Shown]:
    """Each selector that is tried for a price asks this of the same few records."""
    return list(_shown_in(record, record))


def _shown_in(element: Element, record: Element) -> Iterator[Shown]:
    text = text_of(element, amount=True)
    is_worth_a_look = _DIGIT.search(text) if len(text) > 10 * _LONGEST else count_amounts(text)
    if not is_worth_a_look or is_hidden(element):
        return
    inner = [each for child in children(element) for each in _shown_in(child, record)]
    yield from inner
    if inner:
        text = text_of(element, [each.cell.element for each in inner], amount=True)
    if len(text) <= _LONGEST and count_amounts(text):
        yield Shown(Cell(text, element), _role(element, text, record))


def _is_bare(text: str) -> bool:
    """Amounts with a short word or two at most, and no sentence that mentions one."""
    text = normalised(text)
    return len(text) - sum(amount.end - amount.start for amount in amounts_in(text)) <= 7 * count_amounts(text) + 2


def _role(element: Element, text: str, record: Element) -> str:
    """By its markup, that of the elements which hold no other amount, and the label before it."""
    line = list(islice(lineage(element, record), _NEAR))
    if any(map(is_struck, line)):
        return STRUCK
    if count_amounts(text) > 1:  # its words tell them apart, when the text is read
        return ""
    for node in line:
        role = role_by_markup(names_of(node)) or role_in(label_before(node))
        if role and (node is element or count_amounts(text_of(node)) == 1):
            return role
    return role_in(text)


def _markup(element: Element) -> tuple[object, ...]:
    return element.tag, element.get("class")
