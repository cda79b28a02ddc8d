"""Making a wrapper from nothing: discovery from keywords, and learning from noisy labels, on repair's ranking."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from monitor.errors import RecordmonError
from monitor.extract.cells import find
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.interpret import finishing
from monitor.interpret.candidates.column import Column
from monitor.interpret.candidates.lists import Group
from monitor.interpret.creation_tasks import DiscoveryTask, LearningTask
from monitor.interpret.discovered_fields import discovered_fields, selectors_for
from monitor.interpret.features.roles import Labelled
from monitor.interpret.further_fields import stated_name
from monitor.interpret.labels.annotators import Annotator
from monitor.interpret.labels.single_item import labels_the_headline, learn_single
from monitor.interpret.lead_record import lead_records
from monitor.interpret.page_index import PageIndex
from monitor.interpret.ranking import ListReading, Ranking
from monitor.interpret.readings import chance_of_list
from monitor.interpret.selectors.record_selector import record_selector
from monitor.pages.page import Page
from monitor.scoring import Models

CONFIDENT = 0.5  # that a list is right, for it to be watched where nobody has a look at it first
SURE_ENOUGH = 0.7  # of a field that nobody asked for, to be written at all


@dataclass(frozen=True)
class Creation:
    layout: Layout
    confidence: float
    left_out: Sequence[str] = ()  # a value of each text that no field has
    lists: Sequence["ListSample"] = ()  # the likeliest on the page
    key: tuple[str, ...] = ()  # the fields that tell its records apart, where the site says which


@dataclass(frozen=True)
class ListSample:
    size: int
    titles: list[str]

    @staticmethod
    def of(reading: ListReading) -> "ListSample":
        column = reading.columns.get("title")
        return ListSample(len(reading.group), [cell.text for cell in column.cells if cell] if column else [])


class Unlabelled(RecordmonError):
    pass


def learn(
    pages: Sequence[Page],
    annotators: Mapping[str, Annotator],
    single: bool = False,
    locale: str | None = None,
) -> Creation | None:
    task = LearningTask(PageIndex(pages), Models(), annotators)
    listed = None if single else create(task, locale)
    if listed is None and (missing := [name for name, each in task.labels.items() if not each.nodes]):
        raise Unlabelled(f"nothing on the pages matches what was given for {missing[0]}")
    is_item = single or any(map(labels_the_headline, task.labels.values()))
    is_list = listed is not None and listed.confidence >= 0.95 and len(task.index.values(listed.layout)) > len(pages)
    fields = learn_single(task.labels, locale) if listed is None or (is_item and not is_list) else None
    if fields is None:
        return listed
    return Creation(Layout(record=Selector(xpath="/html"), fields=fields), 1.0 if is_item else 0.5)


def further(
    pages: Sequence[Page], layout: Layout, annotators: Mapping[str, Annotator], locale: str | None
) -> dict[str, Field]:
    """More fields for the records that a layout has."""
    task = LearningTask(PageIndex(pages), Models(), annotators)
    if layout.is_of_page:
        found = learn_single(task.labels, locale) or {}
    else:
        group = tuple(task.index.select(layout.record))
        columns = Ranking(task).columns_of(group) if group else []
        targets = (target for target in task.targets if isinstance(target, Labelled))
        best = {each.name: max(each.shortlist(columns), key=partial(_merit, each), default=None) for each in targets}
        found = selectors_for({name: each for name, each in best.items() if each}, group, locale)
    for name in annotators.keys() - found.keys():
        raise Unlabelled(f"nothing in the records matches what was given for {name}")
    return found


def _merit(target: Labelled, column: Column) -> tuple[int, bool]:
    """A value's label finds it also in a record that lacks the value before."""
    return target.hits(column), bool(stated_name(column))


def completed(pages: Sequence[Page], creation: Creation, locale: str | None) -> Creation:
    """With the fields that discovery finds in the same records."""
    task = DiscoveryTask(PageIndex(pages), Models())
    group = tuple(task.index.select(creation.layout.record))
    found = written(task, Ranking(task).read(group), locale) if group else None
    if found is None:
        return creation
    own = creation.layout.fields
    fields = found.layout.fields | own | {"title": finishing.uncut(own["title"], group)}
    return replace(creation, layout=Layout(record=creation.layout.record, fields=fields), left_out=found.left_out)


def create(task: DiscoveryTask, locale: str | None = None) -> Creation | None:
    """Return the likeliest list that can be written, for pages that are known to show one."""
    readings = Ranking(task).rank(task.groups())
    creation = next(filter(None, (written(task, reading, locale) for reading in readings[:3])), None)
    return creation and replace(creation, lists=samples_of(readings))


def samples_of(readings: Sequence[ListReading]) -> list[ListSample]:
    return [ListSample.of(reading) for reading in distinct_lists(readings)[:3]]


def distinct_lists(readings: Sequence[ListReading]) -> list[ListReading]:
    """Those that a person might mean, without the variants of each."""
    found: list[ListReading] = []
    seen: set[str] = set()
    for reading in readings:
        titles = ListSample.of(reading).titles
        if len(titles) > 1 and not reading.group[0].marginal and seen.isdisjoint(titles):
            found.append(reading)
            seen.update(titles)
    return found


def written(task: DiscoveryTask, reading: ListReading, locale: str | None) -> Creation | None:
    """Return the reading as a layout, if selectors can be found for it."""
    confidence = chance_of_list(task, reading)
    reading = Ranking(task).extended(reading, task.further_targets)
    columns = {
        name: column
        for name, column in reading.columns.items()
        if column and (name in (*task.needed, "price") or reading.chance_of_its_text(name, column) > SURE_ENOUGH)
    }
    if isinstance(task, LearningTask):
        fields, unused = _learned_fields(task, reading.group, columns, locale), list[str]()
    else:
        fields, unused = discovered_fields(reading, columns, locale)
    if not fields.keys() >= set(task.needed if task.choice == "learn" else ["title"]):
        return None
    needed = [fields[name] for name in task.needed if name in fields]
    wider = finishing.with_sparse_records(reading.group, task.index, needed) if len(needed) > 1 else reading.group
    leads = lead_records(wider, task.index, fields, locale) if task.choice == "discover" else ()
    if leads and (record := record_selector(tuple(sorted([*leads, *wider], key=lambda node: node.start)), task.index)):
        # What it lacks would seem to change when it joins the others.
        lacking = [name for name, field in fields.items() if not all(find(field, each.element) for each in leads)]
        unused += [cell.text for name in lacking if (cell := find(fields.pop(name), wider[0].element))]
    else:
        record = record_selector(wider, task.index) or record_selector(reading.group, task.index)
    if record is None:
        return None
    layout = Layout(record=record, fields=fields)
    if isinstance(task, LearningTask) and (holds := task.holds_examples(task.index.values(layout))) is not None:
        if not holds:
            return None
        confidence = 1.0  # a person has pointed these records out
    return Creation(layout, confidence, unused)


def _learned_fields(
    task: LearningTask, group: Group, columns: Mapping[str, Column], locale: str | None
) -> dict[str, Field]:
    fields = selectors_for(columns, group, locale)
    for name, labels in task.labels.items():
        if name in fields:
            fields[name] = _by_pattern(fields[name], columns[name], labels.annotator.patterns)
    return fields


def _by_pattern(field: Field, column: Column, patterns: Sequence[re.Pattern[str]]) -> Field:
    """The person's own pattern is stricter than delimiters, where it gives the same values."""
    for pattern in patterns if field.after or field.before else ():
        other = field.model_copy(update={"after": None, "before": None, "occurrence": 1, "pattern": pattern})
        if all(find(other, record.element) == find(field, record.element) for record in column.records):
            return other
    return field
