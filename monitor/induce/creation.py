"""Making a wrapper from nothing: discovery from keywords, and learning from noisy labels, on repair's ranking."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from monitor.errors import RecordmonError
from monitor.extract.cells import find
from monitor.extract.dom import spread
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import look_of, plain
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.induce.candidates.column import Column
from monitor.induce.candidates.key_phrases import key_phrases, ranked_phrases
from monitor.induce.candidates.lists import Group, without_ads
from monitor.induce.creation_tasks import DiscoveryTask, LearningTask
from monitor.induce.features.roles import type_of
from monitor.induce.further_fields import further_fields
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


def create(task: DiscoveryTask, locale: str | None = None) -> Creation | None:
    ranking = Ranking(task, task.weights)
    groups = ranking.shortlist(task.groups())
    readings = ranking.rank(dict.fromkeys(without_ads(group, task.index) for group in groups))
    return next(filter(None, (_written(task, reading, locale) for reading in readings[:3])), None)


def _written(task: DiscoveryTask, reading: Reading, locale: str | None) -> Creation | None:
    chances = {name: reading.chance_of(name, column) for name, column in reading.columns.items() if column}
    columns = {
        name: column
        for name, column in reading.columns.items()
        if column and (name in task.needed or chances[name] > SURE_ENOUGH)
    }
    if task.choice == "discover":
        if "snippet" in columns and _takes_in_others(columns["snippet"], columns.values()):
            del columns["snippet"]  # it is the whole record
        columns |= further_fields(reading.candidates, columns)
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
    record = record_selector(reading.group, task.index)
    required = task.needed if task.choice == "learn" else ["title"]
    if record is None or not fields.keys() >= set(required):
        return None
    sure = math.prod(chances[name] for name in task.needed if name in fields)
    features = {
        "base.found": 1.0,
        "chance.all": logit(reading.chance * sure),
        "list.few": len(reading.group) < 4,
        "fields.lost": not fields.keys() >= set(task.needed),
    }
    confidence = logistic(score(task.weights[f"{task.choice} confidence"], features))
    return Creation(Layout(record=record, fields=fields), confidence, features)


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
