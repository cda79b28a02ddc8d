"""Making a wrapper from nothing: discovery from keywords, and learning from noisy labels, on repair's ranking."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from monitor.errors import RecordmonError
from monitor.extract.cells import find, select
from monitor.extract.dom import lineage, spread
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import look_of, plain
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.induce import finishing
from monitor.induce.candidates.column import Column
from monitor.induce.candidates.key_phrases import key_phrases, ranked_phrases
from monitor.induce.candidates.lists import Group, without_ads
from monitor.induce.creation_tasks import DiscoveryTask, LearningTask
from monitor.induce.features.roles import type_of
from monitor.induce.further_fields import further_fields, left_out, stated_name
from monitor.induce.labels.annotators import Annotator
from monitor.induce.labels.single_item import labels_the_headline, learn_single
from monitor.induce.page_index import PageIndex
from monitor.induce.ranking import Ranking, Reading
from monitor.induce.selectors.field_selector import field_selector
from monitor.induce.selectors.record_selector import record_selector
from monitor.scoring import Features, logistic, logit, score, shipped_weights

CONFIDENT = 0.6  # lower than a repair needs, because a person is there to see the records
SURE_ENOUGH = 0.7  # of a field that nobody asked for, to be written at all


@dataclass(frozen=True)
class Creation:
    layout: Layout
    confidence: float
    features: Features  # what the confidence was worked out from
    left_out: Sequence[str] = ()  # a value of each text that no field has
    lists: Sequence["ListSample"] = ()  # the likeliest on the page


@dataclass(frozen=True)
class ListSample:
    size: int
    titles: list[str]


class Unlabelled(RecordmonError):
    pass


def discover(
    sites: Mapping[str, Sequence[Page]], seen: Collection[str] = (), locales: Mapping[str, str | None] | None = None
) -> Iterator[tuple[str, Creation | None]]:
    """A wrapper for each site. `seen` has the titles that sites with working wrappers give."""
    can_compare = len(sites) > 1 or bool(seen)
    phrases = {name: set(key_phrases(PageIndex.of(sites[name])).values()) if can_compare else set() for name in sites}
    ranks = ranked_phrases([*phrases.values(), map(plain, seen)])
    titles = set(map(plain, seen))
    for name in sorted(sites, key=lambda name: -sum(ranks[phrase] - 1 for phrase in phrases[name])):
        shared = titles | {phrase for phrase in phrases[name] if ranks[phrase] > 1}
        index = PageIndex.of(sites[name], {text for text in shared if len(text) > 7})
        creation = create(DiscoveryTask(index, shipped_weights(), ranks), (locales or {}).get(name))
        if creation and creation.confidence >= CONFIDENT:
            found = {plain(text) for text in extract(creation.layout, index.page).texts("title")}
            ranks.update(found - phrases[name])
            titles |= found
        yield name, creation


def learn(
    pages: Sequence[Page],
    annotators: Mapping[str, Annotator],
    single: bool = False,
    locale: str | None = None,
) -> Creation | None:
    task = LearningTask(PageIndex.of(pages), shipped_weights(), annotators)
    listed = None if single else create(task, locale)
    if listed is None and (missing := [name for name, each in task.labels.items() if not each.nodes]):
        raise Unlabelled(f"nothing on the pages matches what was given for {missing[0]}")
    is_item = single or any(map(labels_the_headline, task.labels.values()))
    fields = learn_single(task.labels, locale) if listed is None or (is_item and listed.confidence < 0.95) else None
    if fields is None:
        return listed
    return Creation(Layout(record=Selector(xpath="/html"), fields=fields), 1.0 if is_item else 0.5, {})


def further(
    pages: Sequence[Page], layout: Layout, annotators: Mapping[str, Annotator], locale: str | None
) -> dict[str, Field]:
    """More fields for the records that a layout has."""
    task = LearningTask(PageIndex.of(pages), shipped_weights(), annotators)
    if layout.record.xpath == "/html":
        found = learn_single(task.labels, locale) or {}
    else:
        nodes = (task.index.by_element.get(each) for each in select(layout.record, task.index.page.root))
        group = tuple(filter(None, nodes))
        columns = Ranking(task, task.weights).columns_of(group) if group else []
        best = {
            target.name: next(iter(target.shortlist(columns)), None)
            for target in task.targets
            if target.name in annotators
        }
        written = (
            (name, field_selector(each, group, name, type_of(name, each, locale)))
            for name, each in best.items()
            if each
        )
        found = {name: field for name, field in written if field}
    for name in annotators.keys() - found.keys():
        raise Unlabelled(f"nothing in the records matches what was given for {name}")
    return found


def create(task: DiscoveryTask, locale: str | None = None) -> Creation | None:
    ranking = Ranking(task, task.weights)
    groups = ranking.shortlist(task.groups())
    readings = ranking.rank(dict.fromkeys(without_ads(group, task.index) for group in groups))
    creation = next(filter(None, (_written(task, reading, locale) for reading in readings[:3])), None)
    return creation and replace(creation, lists=_samples(readings))


def _samples(readings: Sequence[Reading]) -> list[ListSample]:
    samples: list[ListSample] = []
    for reading in readings:
        column = reading.columns.get("title")
        titles = [cell.text for cell in column.cells if cell] if column else []
        if len(titles) > 1 and not any(set(titles) & set(each.titles) for each in samples):
            samples.append(ListSample(len(reading.group), titles))
    return samples[:3]


def _written(task: DiscoveryTask, reading: Reading, locale: str | None) -> Creation | None:
    chances = {name: reading.chance_of(name, column) for name, column in reading.columns.items() if column}
    columns = {
        name: column
        for name, column in reading.columns.items()
        if column and (name in task.needed or chances[name] > SURE_ENOUGH)
    }
    if task.choice == "discover":
        if "title" in columns and "url" in columns:
            columns["title"] = finishing.linked_heading(reading.candidates, columns["title"], columns["url"])
        if "snippet" in columns and _takes_in_others(columns["snippet"], columns.values()):
            del columns["snippet"]  # it is the whole record
        price = columns.get("price")
        ranked = field_selector(price, reading.group, "price", type_of("price", price, locale)) if price else None
        price_selector = finishing.price_field(reading.group, reading.candidates, ranked)
        others = [each for each in reading.candidates if not _is_part_of(each, price_selector)]
        columns |= further_fields(others, columns)
    written = (
        (name, field_selector(column, reading.group, name, type_of(name, column, locale)))
        for name, column in columns.items()
    )
    fields = {
        name: field
        for name, field in written
        if field and (name in task.needed or _keeps_its_kind(name, field, reading.group))
    }
    for name, labels in task.labels.items() if isinstance(task, LearningTask) else ():
        if name in fields:
            fields[name] = _by_pattern(fields[name], columns[name], labels.annotator.patterns)
    required = task.needed if task.choice == "learn" else ["title"]
    if not fields.keys() >= set(required):
        return None
    unused: list[str] = []
    if task.choice == "discover":
        fields = _finished(fields, price_selector, reading.group)
        guessed = [name for name in fields if name in columns and _is_a_guess(name, columns[name])]
        fields |= {name: fields[name].model_copy(update={"optional": True}) for name in guessed}
        unused = left_out(others, list(columns.values()))
    needed = [fields[name] for name in task.needed if name in fields]
    wider = finishing.with_sparse_records(reading.group, task.index, needed) if len(needed) > 1 else reading.group
    record = record_selector(wider, task.index) or record_selector(reading.group, task.index)
    if record is None:
        return None
    title = columns.get("title")
    is_table = bool(title and title.fills_cell and title.header)  # which is a list of records without any link
    sure = math.prod(chances[name] for name in task.needed if name in fields)
    features = {
        "base.found": 1.0,
        "chance.all": logit(reading.chance * sure),
        "list.few": len(reading.group) < 4,
        "fields.lost": not (fields.keys() >= set(task.needed) or is_table),
    }
    confidence = logistic(score(task.weights[f"{task.choice} confidence"], features))
    if is_table and _fills_the_page(reading.group, task.index):
        confidence = max(confidence, CONFIDENT)
    layout = Layout(record=record, fields=fields)
    if isinstance(task, LearningTask) and (holds := task.holds_examples(extract(layout, task.index.page))) is not None:
        if not holds:
            return None
        confidence = max(confidence, CONFIDENT)
    return Creation(layout, confidence, features, unused)


def _is_a_guess(name: str, column: Column) -> bool:
    """Nobody has asked for it, and the site has not said what it is."""
    is_stated = stated_name(column) or column.first.element.tag == "time"
    return name not in ("title", "url", "price") and not is_stated


def _fills_the_page(group: Group, index: PageIndex) -> bool:
    """A table with headers leaves no doubt if the page has little else."""
    rest = sum(len(text) for node in index.nodes if not (node.marginal or node.hidden) for text in node.own)
    return len(group) > 2 and len(group[0].children) > 2 and sum(node.size for node in group) > rest / 2


def _finished(fields: dict[str, Field], price: Field | None, group: Group) -> dict[str, Field]:
    fields = {name: each if name == "title" else finishing.without_asides(each, group) for name, each in fields.items()}
    fields["title"] = finishing.uncut(fields["title"], group)
    if price and (price.type == "price" or "price" in fields):
        fields["price"] = price
        if finishing.shows_stock(group):
            fields["in_stock"] = finishing.STOCK
    first = {name: fields[name] for name in ("title", "url", "price", "in_stock") if name in fields}
    return first | fields


def _is_part_of(column: Column, price: Field | None) -> bool:
    """Unless a header or a label gives it a name of its own, as "Salary" does."""
    cells = [
        (cell, find(price, record.element)) for cell, record in zip(column.cells, column.records) if cell and price
    ]
    is_inside = bool(cells) and all(whole and whole.element in lineage(cell.element) for cell, whole in cells)
    return is_inside and stated_name(column) in ("", "price")


def _takes_in_others(column: Column, others: Collection[Column]) -> bool:
    """Whole, or with one end cut off."""
    prices = (other for other in others if other is not column and other.look.price)
    has_price = any(all(a in b for a, b in zip(price.texts, column.texts)) for price in prices)
    return has_price or any(map(column.holds, others))


def _keeps_its_kind(name: str, field: Field, group: Group) -> bool:
    """A price or date that nobody asked for is written only if its selector gives nothing else in any record."""
    cells = (find(field, record.element) for record in spread(group, 200) if name in ("price", "date"))
    return all(getattr(look_of(cell.text), name) or not look_of(cell.text).digits for cell in cells if cell)


def _by_pattern(field: Field, column: Column, patterns: Sequence[re.Pattern[str]]) -> Field:
    """The person's own pattern is stricter than delimiters, where it gives the same values."""
    for pattern in patterns if field.after or field.before else ():
        other = field.model_copy(update={"after": None, "before": None, "occurrence": 1, "pattern": pattern})
        if all(find(other, record.element) == find(field, record.element) for record in column.records):
            return other
    return field
