"""Repair: from a signature and a page that the wrapper no longer reads, a layout that does, and how sure that is."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.notices import no_results_notices
from monitor.extract.page import Page
from monitor.extract.records import extract, select
from monitor.extract.shapes import plain
from monitor.extract.signature import Signature, frame_of
from monitor.extract.tree import similarity, subtree
from monitor.extract.wrapper import Field, Layout
from monitor.induce import evidence
from monitor.induce.columns import Column
from monitor.induce.lists import Group, candidate_lists, without_ads
from monitor.induce.model import Features, Weights, logistic, logit, score, shipped_weights
from monitor.induce.ranking import Ranking, Reading, agree
from monitor.induce.survey import Survey
from monitor.induce.writing import field_selector, record_selector


@dataclass(frozen=True)
class FieldFinding:
    chance: float  # that the chosen column is the field; for a lost field, that the best column was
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


class RepairBrief:
    choice = "repair"

    def __init__(self, page: Page, layout: Layout, signature: Signature) -> None:
        self.layout, self.signature = layout, signature
        known = {plain(text) for was in signature.fields.values() for text in was.known if len(text) > 11}
        self.survey = Survey(page, known, set(signature.furniture))
        self.present = layout.fields
        self.targets = [
            evidence.Wanted(name, was, signature.single) for name, was in signature.fields.items() if was.profile.values
        ]
        self._outlines: dict[Group, Features] = {}

    @cached_property
    def kept(self) -> Group:
        """The records by the present selector."""
        if self.signature.single:
            return (self.survey.root,)
        nodes = (self.survey.by_element.get(element) for element in select(self.layout.record, self.survey.page.root))
        return tuple(node for node in nodes if node and node.size)

    def groups(self) -> list[Group]:
        return candidate_lists(self.survey, [self._tree_matches(), self.kept])

    def _tree_matches(self) -> Group:
        """The paper's candidates: the subtrees that are most like the stored record."""
        stored = self.signature.trees[0]
        size = math.expm1(self.signature.size)
        near = [node for node in self.survey.nodes if node.tag == stored.tag and size / 4 < node.size < size * 4]
        return tuple(node for node in near[:500] if similarity(stored, subtree(node.element)) >= 0.6)

    def outline(self, group: Group) -> Features:
        if group not in self._outlines:
            self._outlines[group] = evidence.outline(group, self.survey, self.signature) | {
                "base.kept": group == self.kept
            }
        return self._outlines[group]

    def structure(self, group: Group) -> Features:
        return evidence.structure(group, self.signature)

    def nothing(self) -> Features:
        """The evidence that the page has no records at all."""
        root, signature = self.survey.page.root, self.signature
        frame = set(signature.frame) & frame_of(root.iter())
        return {
            "base.says_none": bool(no_results_notices(root).keys() - set(signature.notices)),
            "markup.same_frame": len(frame) / (len(signature.frame) + 2),
            "known.same_furniture": self.survey.root.furniture / max(self.survey.root.size, 1),
        }


def repair(
    page: Page,
    layout: Layout,
    signature: Signature,
    threshold: float,
    suspects: Collection[str | None] | None = None,
    weights: Weights | None = None,
) -> Candidate | None:
    """The best layout for the page. Suspects limit what may change: fields by name, and None for the records."""
    brief = RepairBrief(page, layout, signature)
    if not brief.targets:
        return None
    ranking = Ranking(brief, weights or shipped_weights())
    if signature.single or (suspects is not None and None not in suspects):
        readings = [ranking.read(brief.kept)] if brief.kept else []
    else:
        groups = ranking.shortlist(brief.groups())
        groups = groups if signature.ads else list(filter(None, dict.fromkeys(map(without_ads, groups))))
        readings = ranking.rank(groups)
    drafts = (_Draft(brief, reading, ranking.weights, suspects).finish(threshold) for reading in readings[:3])
    return next(filter(None, drafts), None)


class _Draft:
    """Turns a reading into selectors, keeping each present one that still gives the same values."""

    def __init__(self, brief: RepairBrief, reading: Reading, weights: Weights, suspects: Collection[str | None] | None):
        self.brief, self.reading, self.weights = brief, reading, weights
        self.names = [name for name in reading.options if suspects is None or None in suspects or name in suspects]
        self.chances = {name: reading.chance_of(name, reading.columns[name]) for name in self.names}

    def finish(self, threshold: float) -> Candidate | None:
        brief, reading = self.brief, self.reading
        keeps_records = reading.group == brief.kept and bool(select(brief.layout.record, brief.survey.page.root))
        record = brief.layout.record if keeps_records else record_selector(reading.group, brief.survey)
        found = {name: field for name in self.names if (field := self._selector(name))}
        # A field in doubt is better null than wrong, so long as the record keeps most of itself.
        sure = dict(found)
        while self._confidence(sure) < threshold and len(sure) > 1 + len(self.names) / 2:
            del sure[min(sure, key=self.chances.__getitem__)]
        found = sure if self._confidence(sure) >= threshold else found
        lost = {name: brief.layout.fields[name].model_copy(update={"lost": True}) for name in self.names}
        if record is None:
            return None
        layout = Layout(record=record, fields=brief.layout.fields | lost | found)
        if not extract(layout, brief.survey.page).rows:
            return None
        return Candidate(
            layout=layout,
            confidence=self._confidence(found),
            list_chance=reading.chance,
            similarity=evidence.record_similarity(reading.group, brief.signature),
            known_share=reading.features.get("known.records", 0.0),
            fields={name: self._finding(name) for name in self.names},
            features=self._features(found),
        )

    def _selector(self, name: str) -> Field | None:
        column, present = self.reading.columns[name], self.brief.layout.fields[name]
        if column is None:
            return None
        kept = next((o.column for o in self.reading.options[name] if o.column and name in o.column.kept_for), None)
        if kept and kept.texts == column.texts:
            return present.model_copy(update={"lost": False})
        return field_selector(column, self.reading.group, name, present.type)

    def _confidence(self, found: Collection[str]) -> float:
        return logistic(score(self.weights["repair confidence"], self._features(found)))

    def _features(self, found: Collection[str]) -> Features:
        fields = math.prod(self.chances[name] for name in found)
        single = self.brief.signature.single
        return {
            "base.found": 1.0,
            "base.single": single,
            "chance.all": logit(self.reading.chance * fields),
            "chance.list": 0 if single else logit(self.reading.chance),
            "chance.fields": logit(fields),
            "fields.lost": 1 - len(found) / max(len(self.names), 1),
        }

    def _finding(self, name: str) -> FieldFinding:
        chosen = self.reading.columns[name]
        options = self.reading.options[name]
        features = next(option.features for option in options if option.column is chosen)
        others: list[Column] = []
        for option in options:
            if option.column and len(others) < 3 and not any(agree(option.column, c) for c in (chosen, *others)):
                others.append(option.column)
        samples = [[cell.text[:120] for cell in column.cells if cell][:3] for column in others]
        return FieldFinding(self.chances[name] if chosen else 0.0, features.get("tree.field", 0.0), samples)
