"""The one ranking: which list holds the records, and which of its columns is each field."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Protocol

from monitor.extract.dom import spread
from monitor.extract.records import find
from monitor.extract.signature import located
from monitor.extract.wrapper import Field
from monitor.induce.columns import Column, Columns, pieces_of
from monitor.induce.lists import Group, overlap
from monitor.induce.model import Features, Weights, score, softmax
from monitor.induce.survey import Survey

SHORTLIST = 8  # lists whose columns are read
SAMPLE = 12  # records of each that are read
_BEAM = 40
_OPTIONS = 8  # columns that a field keeps for the joint assignment


class Target(Protocol):
    """A field that is looked for."""

    @property
    def name(self) -> str: ...
    @property
    def choice(self) -> str: ...
    @property
    def fill(self) -> float: ...
    def admits(self, column: Column) -> bool: ...
    def rules_out(self, column: Column) -> bool: ...
    def features(self, column: Column) -> Features: ...


class Brief(Protocol):
    """What is looked for on a page, and the evidence for it."""

    @property
    def choice(self) -> str: ...
    @property
    def survey(self) -> Survey: ...
    @property
    def targets(self) -> Sequence[Target]: ...
    @property
    def present(self) -> Mapping[str, Field]: ...
    def outline(self, group: Group) -> Features: ...
    def structure(self, group: Group) -> Features: ...
    def nothing(self) -> Features: ...


@dataclass(frozen=True)
class Option:
    column: Column | None  # None: the field is not on the page
    features: Features
    score: float


@dataclass
class Reading:
    """A list, with a column for each field."""

    group: Group
    options: dict[str, list[Option]]  # best first
    features: Features = field(default_factory=dict)
    chance: float = 1.0  # that these are the records

    @cached_property
    def _assignments(self) -> list[tuple[float, tuple[Column | None, ...]]]:
        """The likeliest ways to give the fields different columns, each with its chance."""
        beam: list[tuple[float, tuple[Column | None, ...]]] = [(0.0, ())]
        for options in self.options.values():
            shortlist = options[:_OPTIONS] + [option for option in options[_OPTIONS:] if option.column is None]
            grown = (
                (total + option.score, (*taken, option.column))
                for total, taken in beam
                for option in shortlist
                if option.column is None or not any(other and _clash(option.column, other) for other in taken)
            )
            beam = heapq.nlargest(_BEAM, grown, key=itemgetter(0))
        return list(zip(softmax([total for total, _ in beam]), (taken for _, taken in beam)))

    @cached_property
    def columns(self) -> dict[str, Column | None]:
        return dict(zip(self.options, self._assignments[0][1]))

    def chance_of(self, name: str, column: Column | None) -> float:
        """That the field's values are this column's, if these are the records."""
        at = list(self.options).index(name)
        return sum(chance for chance, taken in self._assignments if agree(taken[at], column))


def agree(a: Column | None, b: Column | None) -> bool:
    if a is b or a is None or b is None:
        return a is b
    pairs = [(x, y) for x, y in zip(a.texts, b.texts) if x or y]
    return sum(_much_the_same(x, y) for x, y in pairs) >= 0.8 * len(pairs)


def _much_the_same(a: str, b: str) -> bool:
    short, long = (a, b) if len(a) < len(b) else (b, a)
    return short in long and len(short) >= 0.75 * len(long)


def _clash(a: Column, b: Column) -> bool:
    if a.kept_for and b.kept_for and (a is not b or len(a.kept_for) > 1):
        return False  # the wrapper's author may well read one value twice
    shared = a.cell_set & b.cell_set
    return len(shared) > min(len(a.cell_set), len(b.cell_set)) / 2


class Ranking:
    def __init__(self, brief: Brief, weights: Weights) -> None:
        self.brief = brief
        self.weights = weights
        self._columns = Columns(brief.survey)

    def shortlist(self, groups: Iterable[Group]) -> list[Group]:
        weights = self.weights[f"{self.brief.choice} outline"]
        chosen: list[Group] = []
        for group in sorted(groups, key=lambda group: -score(weights, self.brief.outline(group))):
            if sum(overlap(group, other) > 0.5 for other in chosen) < SHORTLIST - 2:
                chosen.append(group)
            if len(chosen) == SHORTLIST:
                break
        return chosen

    def rank(self, groups: Iterable[Group]) -> list[Reading]:
        """The lists, likeliest first. What their chances leave of 1 is the chance that the page has no records."""
        readings = [self.read(group) for group in groups]
        for reading in readings:
            reading.features = self._features(reading, readings)
        weights = self.weights[f"{self.brief.choice} list"]
        chances = softmax([score(weights, each) for each in [*(r.features for r in readings), self.brief.nothing()]])
        for reading in readings:
            reading.chance = sum(chance for other, chance in zip(readings, chances) if _same_records(reading, other))
        return [reading for _, reading in sorted(zip(chances, readings), key=lambda pair: -pair[0])]

    def read(self, group: Group) -> Reading:
        sample = spread(group, SAMPLE)
        whole_page = group == (self.brief.survey.root,)
        columns = self._columns.of_page() if whole_page else self._columns.of_list(sample, group)
        by_cells = {column.cells: column for column in columns}
        for name, selector in self.brief.present.items():
            cells = tuple(located(find(selector, record.element)) for record in sample)
            if any(cells):
                by_cells.setdefault(cells, Column(self.brief.survey, sample, cells)).kept_for.add(name)
        pieces = [piece for column in columns for piece in pieces_of(column) if piece.cells not in by_cells]
        columns = [*by_cells.values(), *{piece.cells: piece for piece in pieces}.values()]
        return Reading(group, {target.name: self._options(target, columns) for target in self.brief.targets})

    def _options(self, target: Target, columns: list[Column]) -> list[Option]:
        weights = self.weights[target.choice]
        possible = [column for column in columns if target.admits(column) and not target.rules_out(column)]
        described: list[tuple[Column | None, Features]] = [(column, target.features(column)) for column in possible]
        described.append((None, {"base.absent_sparse": 1 - target.fill}))
        options = (Option(column, features, score(weights, features)) for column, features in described)
        return sorted(options, key=lambda option: -option.score)

    def _features(self, reading: Reading, rivals: list[Reading]) -> Features:
        strengths = [self._strength(reading, target) for target in self.brief.targets]
        usual = sum(target.fill for target in self.brief.targets) or 1
        complete = self._complete(reading)
        sound = complete * len(reading.group)
        near = [rival for rival in rivals if overlap(reading.group, rival.group) > 0.5]
        fullest = max(self._complete(rival) * len(rival.group) for rival in near)
        return {
            **self.brief.outline(reading.group),
            **self.brief.structure(reading.group),
            "fields.mean": sum(s * target.fill for s, target in zip(strengths, self.brief.targets)) / usual,
            "fields.first": strengths[0],
            "fields.found": sum(t.fill for t in self.brief.targets if reading.columns[t.name]) / usual,
            "fields.complete": complete,
            "fields.all_complete": complete == 1,
            "fields.left_out": 1 - sound / fullest if fullest else 1,
        }

    @staticmethod
    def _strength(reading: Reading, target: Target) -> float:
        """How much better its column is than none, held within bounds."""
        scores = {option.column: option.score for option in reading.options[target.name]}
        return min(max(scores[reading.columns[target.name]] - scores[None], 0), 12) / 12

    def _complete(self, reading: Reading) -> float:
        """The share of records that have every field that records nearly always have."""
        needed = [column for t in self.brief.targets if t.fill > 0.9 and (column := reading.columns[t.name])]
        rows = list(zip(*(column.cells for column in needed)))
        return sum(map(all, rows)) / len(rows) if rows else 0.0


def _same_records(a: Reading, b: Reading) -> bool:
    sizes = sorted((len(a.group), len(b.group)))
    return a is b or (sizes[0] >= 0.9 * sizes[1] and min(overlap(a.group, b.group), overlap(b.group, a.group)) >= 0.9)
