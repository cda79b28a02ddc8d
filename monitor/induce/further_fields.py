"""The fields that discovery adds to those that it has ranked. A change in a column that is left out is never told."""

import re
from collections.abc import Mapping, Sequence

from monitor.extract.dom import names_of
from monitor.extract.lexicon import listed
from monitor.induce.candidates.column import WHOLE, Column
from monitor.induce.features.roles import ROLES, is_price
from monitor.induce.ranking import agree
from monitor.induce.selectors.path_steps import hooks_of

_FIELD_NAMES = re.compile(f"(?<![a-z])({'|'.join(listed('field_names'))})(?![a-z])")
_RANKED = {role.name for role in ROLES}
_UNNAMED = "detail"
_MOST_BY_CLASS = 3
_PLAIN_CLASS = 2.5  # the most that a class may cost as a selector, to be one that a person has named


def further_fields(candidates: Sequence[Column], taken: Mapping[str, Column]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    if "price" not in taken and (price := _only_price(candidates)):
        found["price"] = price
    varied = [column for column in candidates if _fill(column) >= 0.5 and len(set(column.texts)) > 1]
    varied.sort(key=_fill, reverse=True)
    for name_of, room in ((_stated_name, len(varied)), (_class_name, _MOST_BY_CLASS)):
        most = len(found) + room
        for column in varied:
            name = name_of(column) if len(found) < most else ""
            if name == _UNNAMED:
                name = next(each for each in (name, f"{name}_2", f"{name}_3") if each not in found)
            if name and name not in taken and name not in found and _is_new(column, [*taken.values(), *found.values()]):
                found[name] = column
    return found


def _is_new(column: Column, others: Sequence[Column]) -> bool:
    return not any(column.cell_set & each.cell_set or column.holds(each) for each in others if not each.is_address)


def _only_price(candidates: Sequence[Column]) -> Column | None:
    """Where nearly every record shows an amount, and no other that could be taken for it."""
    prices = [column for column in candidates if is_price(column) and _fill(column) > 0.8 and column.part == WHOLE]
    plainest = min(prices, key=lambda column: column.look.length, default=None)
    if plainest is None or plainest.look.length > 3:
        return None
    return plainest if all(agree(plainest, other) or plainest.texts[0] in other.texts[0] for other in prices) else None


def _stated_name(column: Column) -> str:
    """A table's header, or a well-known word in the markup."""
    if column.fills_cell and column.header:
        return "_".join(re.findall(r"\w+", column.header.lower()))[:30]
    known = _FIELD_NAMES.search(names_of(column.first.element).lower())
    return known[1] if known and _is_one_element(column) else ""


def _class_name(column: Column) -> str:
    """For a few words that every record has, such as a place or a seller, in whatever language the markup is."""
    words = {re.sub(r"[\W\d]", "", text) for text in column.texts}
    is_words = len(words) > 2 and column.look.digits < 0.25 and not any(text[:1].isdigit() for text in column.texts)
    if not (is_words and column.look.length < 3.5 and _fill(column) > 0.9 and _is_one_element(column)):
        return ""
    if column.profile["hidden"] or column.look.date > 0.3 or column.look.price:
        return ""
    element = column.first.element
    is_named = any(hook.cost <= _PLAIN_CLASS for hook in hooks_of(element))
    name = re.findall(r"[^\W\d_]{3,}", element.get("class", "").partition(" ")[0].lower())[-1:]
    return name[0] if is_named and name and name[0] not in _RANKED else _UNNAMED


def _is_one_element(column: Column) -> bool:
    return column.part == WHOLE and not column.profile["parts"] and not column.is_outside


def _fill(column: Column) -> float:
    return len(column.cell_set) / len(column.cells)
