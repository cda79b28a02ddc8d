"""Making a wrapper from nothing: discovery from keywords, and learning from noisy labels, on repair's ranking."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from monitor.errors import RecordmonError
from monitor.extract.cells import find
from monitor.extract.page import Page
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.induce import finishing
from monitor.induce.candidates.column import Column
from monitor.induce.candidates.key_phrases import key_phrases, ranked_phrases
from monitor.induce.candidates.lists import Group, without_ads
from monitor.induce.creation_tasks import DiscoveryTask, LearningTask
from monitor.induce.discovered_fields import discovered_fields, selectors_for
from monitor.induce.features.list_shape import share_of_content
from monitor.induce.features.roles import Labelled
from monitor.induce.further_fields import stated_name
from monitor.induce.labels.annotators import Annotator
from monitor.induce.labels.single_item import labels_the_headline, learn_single
from monitor.induce.lead_record import lead_records
from monitor.induce.page_index import PageIndex
from monitor.induce.ranking import SHORTLIST, Ranking, Reading
from monitor.induce.selectors.record_selector import record_selector
from monitor.scoring import Features, logistic, score, shipped_weights

CONFIDENT = 0.5  # lower than a repair needs, because a person is there to see the records
SURE_ENOUGH = 0.7  # of a field that nobody asked for, to be written at all


@dataclass(frozen=True)
class Creation:
    layout: Layout
    confidence: float
    features: Features  # what the confidence was worked out from
    left_out: Sequence[str] = ()  # a value of each text that no field has
    lists: Sequence["ListSample"] = ()  # the likeliest on the page
    key: tuple[str, ...] = ()  # the fields that tell its records apart, where the site says which


@dataclass(frozen=True)
class ListSample:
    size: int
    titles: list[str]

    @staticmethod
    def of(reading: Reading) -> "ListSample":
        column = reading.columns.get("title")
        return ListSample(len(reading.group), [cell.text for cell in column.cells if cell] if column else [])


class Unlabelled(RecordmonError):
    pass


def discover(
    sites: Mapping[str, Sequence[Page]], seen: Collection[str] = (), locales: Mapping[str, str | None] | None = None
) -> Iterator[tuple[str, Creation | None]]:
    """A wrapper for each site. `seen` has the titles that sites with working wrappers give."""
    can_compare = len(sites) > 1 or bool(seen)
    phrases = {name: set(key_phrases(PageIndex(sites[name])).values()) if can_compare else set() for name in sites}
    ranks = ranked_phrases([*phrases.values(), map(plain, seen)])
    titles = set(map(plain, seen))
    for name in sorted(sites, key=lambda name: -sum(ranks[phrase] - 1 for phrase in phrases[name])):
        shared = titles | {phrase for phrase in phrases[name] if ranks[phrase] > 1}
        index = PageIndex(sites[name], {text for text in shared if len(text) > 7})
        creation = create(DiscoveryTask(index, shipped_weights(), ranks), (locales or {}).get(name))
        if creation and creation.confidence >= CONFIDENT:
            found = {plain(row["title"]) for row in index.values(creation.layout) if "title" in row}
            ranks.update(found - phrases[name])
            titles |= found
        yield name, creation


def learn(
    pages: Sequence[Page],
    annotators: Mapping[str, Annotator],
    single: bool = False,
    locale: str | None = None,
) -> Creation | None:
    task = LearningTask(PageIndex(pages), shipped_weights(), annotators)
    listed = None if single else create(task, locale)
    if listed is None and (missing := [name for name, each in task.labels.items() if not each.nodes]):
        raise Unlabelled(f"nothing on the pages matches what was given for {missing[0]}")
    is_item = single or any(map(labels_the_headline, task.labels.values()))
    is_list = listed is not None and listed.confidence >= 0.95 and len(task.index.values(listed.layout)) > len(pages)
    fields = learn_single(task.labels, locale) if listed is None or (is_item and not is_list) else None
    if fields is None:
        return listed
    return Creation(Layout(record=Selector(xpath="/html"), fields=fields), 1.0 if is_item else 0.5, {})


def further(
    pages: Sequence[Page], layout: Layout, annotators: Mapping[str, Annotator], locale: str | None
) -> dict[str, Field]:
    """More fields for the records that a layout has."""
    task = LearningTask(PageIndex(pages), shipped_weights(), annotators)
    if layout.is_of_page:
        found = learn_single(task.labels, locale) or {}
    else:
        group = tuple(task.index.select(layout.record))
        columns = Ranking(task, task.weights).columns_of(group) if group else []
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
    task = DiscoveryTask(PageIndex(pages), shipped_weights())
    group = tuple(task.index.select(creation.layout.record))
    found = written(task, Ranking(task, task.weights).read(group), locale) if group else None
    if found is None:
        return creation
    own = creation.layout.fields
    fields = found.layout.fields | own | {"title": finishing.uncut(own["title"], group)}
    return replace(creation, layout=Layout(record=creation.layout.record, fields=fields), left_out=found.left_out)


def create(task: DiscoveryTask, locale: str | None = None) -> Creation | None:
    readings = ranked_lists(task, task.groups())
    creation = next(filter(None, (written(task, reading, locale) for reading in readings[:3])), None)
    samples = [ListSample.of(reading) for reading in distinct_lists(readings)[:3]]
    return creation and replace(creation, lists=samples)


def ranked_lists(task: DiscoveryTask, groups: Sequence[Group], most: int = SHORTLIST) -> list[Reading]:
    ranking = Ranking(task, task.weights)
    return ranking.rank(dict.fromkeys(without_ads(group, task.index) for group in ranking.shortlist(groups)[:most]))


def distinct_lists(readings: Sequence[Reading]) -> list[Reading]:
    """Those that a person might mean, without the variants of each."""
    found: list[Reading] = []
    seen: set[str] = set()
    for reading in readings:
        titles = ListSample.of(reading).titles
        if len(titles) > 1 and not reading.group[0].marginal and seen.isdisjoint(titles):
            found.append(reading)
            seen.update(titles)
    return found


def written(task: DiscoveryTask, reading: Reading, locale: str | None) -> Creation | None:
    chances = {name: reading.chance_of(name, column) for name, column in reading.columns.items() if column}
    columns = {
        name: column
        for name, column in reading.columns.items()
        if column and (name in task.needed or reading.chance_of_its_text(name, column) > SURE_ENOUGH)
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
    title = columns.get("title")
    is_table = bool(title and title.fills_cell and title.header)  # which is a list of records without any link
    sure = math.prod(chances[name] for name in task.needed if name in fields)
    features = reading.certainty(sure) | {
        "list.doubt": 1 - reading.chance,
        "list.few": len(reading.group) < 4,
        "fields.lost": not (fields.keys() >= set(task.needed) or is_table),
    }
    confidence = logistic(score(task.weights[f"{task.choice} confidence"], features))
    is_shop = {"url", "price"} <= fields.keys() and task.choice == "discover"
    if (is_table or is_shop) and _fills_the_page(reading.group, task.index):
        confidence = max(confidence, CONFIDENT)
    layout = Layout(record=record, fields=fields)
    if isinstance(task, LearningTask) and (holds := task.holds_examples(task.index.values(layout))) is not None:
        if not holds:
            return None
        confidence = max(confidence, CONFIDENT)
    return Creation(layout, confidence, features, unused)


def _learned_fields(
    task: LearningTask, group: Group, columns: Mapping[str, Column], locale: str | None
) -> dict[str, Field]:
    fields = selectors_for(columns, group, locale)
    for name, labels in task.labels.items():
        if name in fields:
            fields[name] = _by_pattern(fields[name], columns[name], labels.annotator.patterns)
    return fields


def _fills_the_page(group: Group, index: PageIndex) -> bool:
    """A table with headers, or cards with prices, leave no doubt if the page has little else."""
    return len(group) > 2 and group[0].texts > 1 and share_of_content(group, index) > 0.5


def _by_pattern(field: Field, column: Column, patterns: Sequence[re.Pattern[str]]) -> Field:
    """The person's own pattern is stricter than delimiters, where it gives the same values."""
    for pattern in patterns if field.after or field.before else ():
        other = field.model_copy(update={"after": None, "before": None, "occurrence": 1, "pattern": pattern})
        if all(find(other, record.element) == find(field, record.element) for record in column.records):
            return other
    return field
