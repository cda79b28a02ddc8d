"""Repair: from a signature and a page that the wrapper no longer reads, a layout that does, and how sure that is."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from monitor.extract.wrapper import Field, Layout
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.list_shape import by_page
from monitor.interpret.features.wanted import Wanted
from monitor.interpret.ranking import ListReading, Option, Ranking, agree
from monitor.interpret.refusals import Refusal
from monitor.interpret.repair_task import RepairTask
from monitor.interpret.selectors.field_selector import field_selector
from monitor.interpret.selectors.record_selector import record_selector
from monitor.interpret.sources import Sources
from monitor.pages.page import Page
from monitor.scoring import Features, Models, logistic
from monitor.signature.frame import is_restyled
from monitor.signature.layout import Signature

SURE_OF_A_PRICE = 0.75  # a wrong price sets off alerts, so less than this leaves it null
SURE_IT_IS_GONE = 0.97  # of a field, unless known records lack its values
_ITEMS = 2  # whose own pages are worth asking for
HOPELESS = 0.03  # a list that is less likely than this is not worth a person's look


@dataclass(frozen=True)
class FieldFinding:
    chance: float  # that its best column is the field
    similarity: float  # of the subtree around it, by clustered tree matching
    alternatives: list[list[str]]  # sample values of the next best columns


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    confidence: float
    list_chance: float
    similarity: float  # of the records' subtrees, by clustered tree matching
    known_share: float  # of the records that hold a value seen before
    fields: dict[str, FieldFinding]
    features: Features  # what the confidence was worked out from
    is_restyled: bool = False  # the page around the records has other markup too
    item_links: Sequence[str] = ()  # of a few records, as they are written
    objection: str = ""  # why only a person can accept it

    @property
    def lacks_keyword(self) -> bool:
        """No record holds it, as most used to."""
        return bool(self.features.get("phrase.absent"))


def repair(
    page: Page,
    layout: Layout,
    signature: Signature,
    threshold: float,
    faulty: Collection[str | None] = (),
    suspects: Collection[str | None] | None = None,
    models: Models | None = None,
    refused: Sequence[Refusal] = (),
    sources: Sources | None = None,
) -> Candidate | None:
    """The best layout for the page.

    Parts of a layout go by their field's name, and the record selector by None. The faulty ones are known to be wrong.
    Where suspects are named, nothing else may change. No field gets a column that a person has refused for it.
    """
    task = RepairTask(page, layout, signature, models or Models(), faulty, refused, sources)
    if not task.targets:
        return None
    ranking = Ranking(task)
    if signature.single or (suspects is not None and None not in suspects):
        readings = [ranking.read(task.kept)] if task.kept else []
    else:
        readings = ranking.rank(task.groups())
    if len(pages := _telling_pages(readings, task)) < len(task.index.sources):
        fewer = replace(task.sources, beside=pages[1:])
        return repair(pages[0], layout, signature, threshold, faulty, suspects, models, refused, fewer)
    drafts = (
        _Draft(task, reading, suspects).finish(threshold) for reading in readings[:3] if reading.chance > HOPELESS
    )
    return next(filter(None, drafts), None)


def _telling_pages(readings: Sequence[ListReading], task: RepairTask) -> Sequence[Page]:
    """Those with the likeliest list. Where all have the same one, as for "lamp" and "lamps", one says as much."""
    pages = task.index.sources
    if not readings or readings[0].features.get("pages.alike") == 1:
        return pages[:1]
    return [page for page, records in zip(pages, by_page(readings[0].group, task.index)) if records]


class _Draft:
    """Turns a reading into selectors, keeping each present one that still gives the same values."""

    def __init__(self, task: RepairTask, reading: ListReading, suspects: Collection[str | None] | None):
        self.task, self.reading = task, reading
        self.names = [name for name in reading.options if suspects is None or None in suspects or name in suspects]
        self.chances = {name: reading.chance_of(name, reading.columns[name]) for name in self.names}

    def finish(self, threshold: float) -> Candidate | None:
        task, reading = self.task, self.reading
        keeps_records = task.is_kept(reading.group) and bool(task.index.select(task.layout.record))
        record = task.layout.record if keeps_records else record_selector(reading.group, task.index)
        if record is None:
            return None
        found = {name: field for name in self.names if (field := self._selector(name))}
        # A field in doubt is better null than wrong, so long as the record keeps most of itself.
        sure = dict(found)
        for name in sorted(found, key=self.chances.__getitem__):
            if max(self._confidence(sure), self.chances[name]) < threshold and len(sure) > 1 + len(self.names) / 2:
                del sure[name]
        found = sure if self._confidence(sure) >= threshold else found
        lost = {name: task.layout.fields[name].as_lost(name in self._gone) for name in self.names if name not in found}
        layout = Layout(record=record, fields=task.layout.fields | lost | found)
        if not task.index.values(layout):
            return None
        return Candidate(
            layout=layout,
            confidence=self._confidence(found),
            list_chance=reading.chance,
            similarity=task.record_similarity(reading.group),
            known_share=reading.features.get("known.records", 0.0),
            fields={name: self._finding(name) for name in self.names},
            features=self._features(found),
            is_restyled=is_restyled(task.signature, task.same_frame),
            item_links=self._item_links(),
        )

    @cached_property
    def _gone(self) -> set[str]:
        return set(filter(self._is_gone, self.names))

    def _is_gone(self, name: str) -> bool:
        """The design no longer shows it, as against a repair that has not found it. A price is never given up."""
        target = self._target(name)
        if self.task.layout.fields[name].gone:
            return True
        is_refused = any(each.name == name for each in self.task.refused)
        if target.is_main or target.is_price or is_refused:
            return False
        if any(option.features.get("aligned.same", 0) > 0.3 for option in self.reading.options[name]):
            return False
        if self.task.alignment.is_unseen(name, self.task.sample(self.reading.group)):
            return True
        return self.reading.columns[name] is None and self.chances[name] > SURE_IT_IS_GONE

    def _item_links(self) -> list[str]:
        """Only a title's link is sure to lead to the item, and to do nothing else."""
        titles = (self.reading.columns[target.name] for target in self.task.targets if target.is_title)
        column = None if self.task.signature.single else next(titles, None)
        links = (link.get("href") for link in (column.links if column else ()) if link is not None)
        return list(dict.fromkeys(filter(None, links)))[:_ITEMS]

    def _target(self, name: str) -> Wanted:
        return next(target for target in self.task.targets if target.name == name)

    def _selector(self, name: str) -> Field | None:
        column, present = self.reading.columns[name], self.task.layout.fields[name]
        is_price = self._target(name).is_price
        if column is None or (is_price and self.chances[name] < SURE_OF_A_PRICE and not self._is_as_it_was(name)):
            return None
        kept = next((o.column for o in self.reading.options[name] if o.column and name in o.column.kept_for), None)
        if kept and kept.texts == column.texts:
            return present.as_found()
        found = field_selector(column, self.reading.group, name, present.type)
        return found and found.model_copy(update={"optional": present.optional})

    def _is_as_it_was(self, name: str) -> bool:
        """Return whether the present selectors, of the records and of the field, give its column."""
        return bool(self._option(name).features["base.kept"]) and self.task.is_kept(self.reading.group)

    def _option(self, name: str) -> Option:
        return next(option for option in self.reading.options[name] if option.column is self.reading.columns[name])

    def _confidence(self, found: Collection[str]) -> float:
        return logistic(self.task.models["repair confidence"].score(self._features(found)))

    def _features(self, found: Collection[str]) -> Features:
        reading, features = self.reading, self.reading.features
        return reading.certainty(math.prod(self.chances[name] for name in found)) | {
            "fields.lost": len(set(self.names) - set(found) - self._gone) / max(len(self.names), 1),
            "fields.untitled": features.get("fields.untitled", 0.0),
            "phrase.absent": features.get("phrase.absent", 0.0),
            "aligned.records": self._aligned,
            "pages.further": self._further,
            "markup.stood_beside": features.get("markup.stood_beside", 0.0),
            "list.side_box": self._is_unknown * max(0.0, 5 * features.get("markup.stranger", 0.0) - 2.5),
            "doubt.vacant": bool(features) and self.task.emptiness["markup.vacant"],
        }

    @property
    def _is_unknown(self) -> bool:
        """Whether another list than the old one has none of its values, and is seen on one page only."""
        features = self.reading.features
        is_other = bool(features) and not self.task.is_kept(self.reading.group)
        return is_other and not (features.get("known.records") or self._aligned or self._further)

    @cached_property
    def _aligned(self) -> float:
        return self.task.alignment.of_list(self.task.sample(self.reading.group))["aligned.records"]

    @cached_property
    def _further(self) -> float:
        """How many pages' worth of different records it reads, as a logarithm."""
        index = self.task.index
        pages = [{index.text(node) for node in each[:100]} for each in by_page(self.reading.group, index)]
        return math.log(len(set().union(*pages)) / max(map(len, pages)))

    def _finding(self, name: str) -> FieldFinding:
        chosen = self.reading.columns[name]
        options, features = self.reading.options[name], self._option(name).features
        others: list[Column] = []
        for option in options:
            if option.column and len(others) < 3 and not any(agree(option.column, c) for c in (chosen, *others)):
                others.append(option.column)
        samples = [[cell.text[:120] for cell in column.cells if cell][:3] for column in others]
        return FieldFinding(self.chances[name] if chosen else 0.0, features.get("tree.field", 0.0), samples)
