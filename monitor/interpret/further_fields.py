"""The fields that discovery adds to those that it has ranked. A change in a column that is left out is never told."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from monitor.fields.price_roles import label_before
from monitor.interpret.candidates.column import WHOLE, Column
from monitor.interpret.features.roles import FURTHER_ROLES, MAIN_ROLES
from monitor.interpret.selectors.path_steps import hooks_of
from monitor.pages.dom import is_for_screen_readers, lineage, names_of, text_of
from monitor.pages.lexicon import is_marked, listed
from monitor.pages.page import Element

_FIELD_NAMES = re.compile(f"(?<![a-z])({'|'.join(listed('field_names'))})(?![a-z])")
_RANKED = {role.name for role in (*MAIN_ROLES, *FURTHER_ROLES)}
_UNNAMED = "detail"
_MOST_BY_CLASS = 3
_PLAIN_CLASS = 2.5  # the most that a class may cost as a selector, to be one that a person has named


def further_fields(candidates: Sequence[Column], taken: Mapping[str, Column]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    varied = _varied(candidates)
    for name_of, room in ((stated_name, len(varied)), (class_name, _MOST_BY_CLASS)):
        most = len(found) + room
        for column in varied:
            name = name_of(column) if len(found) < most else ""
            if name == _UNNAMED:
                name = next(each for each in (name, f"{name}_2", f"{name}_3") if each not in found)
            if name and name not in taken and name not in found and _is_new(column, [*taken.values(), *found.values()]):
                found[name] = column
    return found


def left_out(candidates: Sequence[Column], taken: Sequence[Column]) -> list[str]:
    """A value of each text that the records show and no field has, so that a person can ask for it."""
    others: list[Column] = []
    for column in _varied(candidates):
        if _is_one_text(column) and _is_new(column, [*taken, *others]):
            others.append(column)
    return [column.first.text for column in others]


def _varied(candidates: Sequence[Column]) -> list[Column]:
    varied = (each for each in candidates if _fill(each) >= 0.5 and len(set(filter(None, each.texts))) > 1)
    return sorted((each for each in varied if not _is_furniture(each)), key=_fill, reverse=True)


def _is_furniture(column: Column) -> bool:
    """A button, a term, a tooltip or a highlight."""
    line = list(islice(lineage(column.first.element), 2))
    names = " ".join(map(names_of, line))
    is_button = (
        any(node.tag in ("button", "dt") for node in line) or is_marked("buy", names) or is_marked("control", names)
    )
    is_keyword = all(
        any(term in text for term in column.index.terms) and len(text) < 16 for text in column.texts if text
    )
    return is_button or is_keyword or is_for_screen_readers(line[0])


def _is_new(column: Column, others: Sequence[Column]) -> bool:
    texts = [each for each in others if not each.is_address]
    return not any(
        column.cell_set & each.cell_set or column.surrounds(each) or each.surrounds(column) for each in texts
    )


def stated_name(column: Column) -> str:
    """A table's header, a label, or a well-known word in the markup."""
    label = column.header if column.fills_cell else _label(column)
    if label:
        return name_from(label)
    known = _FIELD_NAMES.search(names_of(column.first.element).lower())
    return known[1] if known and _is_one_element(column) else ""


def name_from(label: str) -> str:
    return "_".join(re.findall(r"\w+", label.lower()))[:30]


def _label(column: Column) -> str:
    """A term, or words with a colon, that stand before the value in every record."""
    if column.is_address or column.first.attribute:
        return ""
    part = column.part
    if part.after and not part.before and part.occurrence == 1:
        labels = {part.after.strip()}
    elif part == WHOLE or part.without or part.text_node == 1:
        labels = {_label_of(cell.element, inside=part != WHOLE) for cell in column.cells if cell}
    else:
        return ""
    label = labels.pop() if len(labels) == 1 else ""
    return label if re.fullmatch(r"[^\W\d][^\d:]{0,28}[:：]", label) else ""


def _label_of(value: Element, inside: bool) -> str:
    if inside:
        return text_of(value[0]) if len(value) and not (value.text or "").strip() else ""
    for node in islice(lineage(value), 2):
        previous = node.getprevious()
        if previous is not None and previous.tag in ("dt", "th"):
            return text_of(previous).rstrip(": ") + ":"
        if (label := label_before(node)) or previous is not None:
            return label
    return ""


def class_name(column: Column) -> str:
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


def _is_one_text(column: Column) -> bool:
    """Its elements may have others within, for emphasis or links."""
    node = column.index.by_element.get(column.first.element)
    is_text = node is not None and column.index.is_text(node) and not column.first.attribute
    return is_text and column.part == WHOLE and not column.is_outside


def _is_one_element(column: Column) -> bool:
    return column.part == WHOLE and not column.profile["parts"] and not column.is_outside


def _fill(column: Column) -> float:
    return len(column.cell_set) / len(column.cells)
