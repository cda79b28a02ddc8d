"""Repair: from a signature and a page that the wrapper no longer reads, a layout that does, and how sure that is."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from monitor.extract.cells import select
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.wrapper import Field, Layout
from monitor.induce.candidates.column import Column
from monitor.induce.candidates.lists import without_ads
from monitor.induce.ranking import Option, Ranking, Reading, agree
from monitor.induce.repair_task import RepairTask
from monitor.induce.selectors.field_selector import field_selector
from monitor.induce.selectors.record_selector import record_selector
from monitor.scoring import Features, Weights, logistic, logit, score, shipped_weights
from monitor.signature.layout import Signature

SURE_OF_A_PRICE = 0.75  # a wrong price sets off alerts, so less than this leaves it null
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
    objection: str = ""  # why only a person can accept it


def repair(
    page: Page,
    layout: Layout,
    signature: Signature,
    threshold: float,
    faulty: Collection[str | None] = (),
    suspects: Collection[str | None] | None = None,
    weights: Weights | None = None,
    refused: Sequence[tuple[str, Field]] = (),
) -> Candidate | None:
    """The best layout for the page.

    Parts of a layout go by their field's name, and the record selector by None. The faulty ones are known to be wrong.
    Where suspects are named, nothing else may change. No field gets a column that a person has refused for it.
    """
    task = RepairTask(page, layout, signature, faulty, refused)
    if not task.targets:
        return None
    ranking = Ranking(task, weights or shipped_weights())
    if signature.single or (suspects is not None and None not in suspects):
        readings = [ranking.read(task.kept)] if task.kept else []
    else:
        groups = ranking.shortlist(task.groups())
        readings = ranking.rank(dict.fromkeys(without_ads(group, task.index) for group in groups))
    drafts = (
        _Draft(task, reading, ranking.weights, suspects).finish(threshold)
        for reading in readings[:3]
        if reading.chance > HOPELESS
    )
    return next(filter(None, drafts), None)


class _Draft:
    """Turns a reading into selectors, keeping each present one that still gives the same values."""

    def __init__(self, task: RepairTask, reading: Reading, weights: Weights, suspects: Collection[str | None] | None):
        self.task, self.reading, self.weights = task, reading, weights
        self.names = [name for name in reading.options if suspects is None or None in suspects or name in suspects]
        self.chances = {name: reading.chance_of(name, reading.columns[name]) for name in self.names}

    def finish(self, threshold: float) -> Candidate | None:
        task, reading = self.task, self.reading
        keeps_records = task.is_kept(reading.group) and bool(select(task.layout.record, task.index.page.root))
        record = task.layout.record if keeps_records else record_selector(reading.group, task.index)
        if record is None:
            return None
        found = {name: field for name in self.names if (field := self._selector(name))}
        # A field in doubt is better null than wrong, so long as the record keeps most of itself.
        sure = dict(found)
        while self._confidence(sure) < threshold and len(sure) > 1 + len(self.names) / 2:
            del sure[min(sure, key=self.chances.__getitem__)]
        found = sure if self._confidence(sure) >= threshold else found
        lost = {name: task.layout.fields[name].model_copy(update={"lost": True}) for name in self.names}
        layout = Layout(record=record, fields=task.layout.fields | lost | found)
        if not extract(layout, task.index.page).rows:
            return None
        return Candidate(
            layout=layout,
            confidence=self._confidence(found),
            list_chance=reading.chance,
            similarity=task.record_similarity(reading.group),
            known_share=reading.features.get("known.records", 0.0),
            fields={name: self._finding(name) for name in self.names},
            features=self._features(found),
        )

    def _selector(self, name: str) -> Field | None:
        column, present = self.reading.columns[name], self.task.layout.fields[name]
        is_price = any(target.name == name and target.is_price for target in self.task.targets)
        if column is None or (
            is_price and self.chances[name] < SURE_OF_A_PRICE and not self._option(name).features["base.kept"]
        ):
            return None
        kept = next((o.column for o in self.reading.options[name] if o.column and name in o.column.kept_for), None)
        if kept and kept.texts == column.texts:
            return present.model_copy(update={"lost": False})
        found = field_selector(column, self.reading.group, name, present.type)
        return found and found.model_copy(update={"optional": present.optional})

    def _option(self, name: str) -> Option:
        return next(option for option in self.reading.options[name] if option.column is self.reading.columns[name])

    def _confidence(self, found: Collection[str]) -> float:
        return logistic(score(self.weights["repair confidence"], self._features(found)))

    def _features(self, found: Collection[str]) -> Features:
        return {
            "base.found": 1.0,
            "chance.all": logit(self.reading.chance * math.prod(self.chances[name] for name in found)),
            "fields.lost": 1 - len(found) / max(len(self.names), 1),
            "phrase.absent": self.reading.features.get("phrase.absent", 0.0),
        }

    def _finding(self, name: str) -> FieldFinding:
        chosen = self.reading.columns[name]
        options, features = self.reading.options[name], self._option(name).features
        others: list[Column] = []
        for option in options:
            if option.column and len(others) < 3 and not any(agree(option.column, c) for c in (chosen, *others)):
                others.append(option.column)
        samples = [[cell.text[:120] for cell in column.cells if cell][:3] for column in others]
        return FieldFinding(self.chances[name] if chosen else 0.0, features.get("tree.field", 0.0), samples)
