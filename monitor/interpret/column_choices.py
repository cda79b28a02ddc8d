"""The columns that a person can choose among, where a repair took the wrong one for a field, or none."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from monitor.extract.cells import find
from monitor.extract.wrapper import Field, Layout
from monitor.fields.url import Url
from monitor.interpret.candidates.column import WHOLE, Column
from monitor.interpret.candidates.lists import Group
from monitor.interpret.ranking import Ranking
from monitor.interpret.repair_task import RepairTask
from monitor.interpret.selectors.field_selector import field_selector
from monitor.pages.page import Page
from monitor.scoring import Models
from monitor.signature.layout import Signature

MOST = 15
_SAMPLES = 4


@dataclass(frozen=True)
class Choice:
    field: Field
    samples: tuple[str, ...]  # from the first records; "" where one has none
    fill: float
    is_plain: bool
    is_present: bool = False
    name: str = ""  # that it suggests, for a new field


def choices_for(page: Page, layout: Layout, signature: Signature, name: str) -> list[Choice]:
    """The likeliest first. What a repair would rule out is offered too, since a person may know better."""
    task, present = RepairTask(page, layout, signature, Models()), layout.fields[name]
    if not (group := task.kept):
        return []
    target = next((target for target in task.targets if target.name == name), None)
    is_address = target.is_address if target else present.is_a(Url)
    columns = [each for each in Ranking(task).columns_of(group) if each.is_address == is_address]
    likely = target.shortlist(columns) if target else []
    features = [target.features(each, {}) for each in likely if target]
    scores = dict(zip(likely, task.models[target.choice].scores(features))) if target else {}

    def is_present(column: Column) -> bool:
        return name in column.kept_for and not present.lost

    def rank(column: Column) -> tuple[float, ...]:
        is_usable = present.kind.can_read(column.first.text)
        return is_present(column), is_usable, is_plain(column), scores.get(column, -math.inf), len(column.cell_set)

    def field_of(column: Column) -> Field | None:
        return present if is_present(column) else field_selector(column, group, name, present.type)

    offered = choices_among(sorted(columns, key=rank, reverse=True), group, field_of)
    return [replace(choice, is_present=is_present(column)) for column, choice in offered.items()]


def choices_among(
    columns: Sequence[Column], group: Group, field_of: Callable[[Column], Field | None], most: int = MOST
) -> dict[Column, Choice]:
    """The first few that each have values of their own."""
    found: dict[Column, Choice] = {}
    for column in columns[: 4 * most]:
        is_wanted = len(found) < most and not any(is_within(column.texts, other.texts) for other in found)
        if is_wanted and (field := field_of(column)):
            cells = (find(field, record.element) for record in group[:_SAMPLES])
            samples = tuple(cell.text[:200] if cell else "" for cell in cells)
            choice = Choice(field, samples, len(column.cell_set) / len(column.cells), is_plain(column))
            if all((choice.samples, choice.fill) != (other.samples, other.fill) for other in found.values()):
                found[column] = choice
    return found


def is_plain(column: Column) -> bool:
    """It is one element's whole text, and not several values run together."""
    return column.part == WHOLE and len(column.first.element.xpath("*[normalize-space()]")) < 2


def is_within(texts: Sequence[str], others: Sequence[str]) -> bool:
    """One column has no value that the other lacks."""
    return all(not ours or ours == theirs for ours, theirs in zip(texts, others))
