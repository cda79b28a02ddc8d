"""The one ranking: which list holds the records, and which of its columns is each field."""

import heapq
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
from typing import Protocol

from monitor.extract.cells import find
from monitor.extract.wrapper import Field
from monitor.interpret.candidates.column import WHOLE, Column, Cut
from monitor.interpret.candidates.derived import joined_prices, pieces_of
from monitor.interpret.candidates.finder import ColumnFinder
from monitor.interpret.candidates.lists import Group, overlap, without_ads
from monitor.interpret.features.twins import title_twins
from monitor.interpret.page_index import Node, PageIndex
from monitor.pages.dom import lineage
from monitor.scoring import Features, Models, logit, softmax
from monitor.signature.observation import located

SHORTLIST = 8  # lists whose columns are read
SAMPLE = 12  # records of each that are read
_LIKELY = 3.0  # log odds, beyond which the rare mistakes are of a kind that the model cannot see
_BEAM = 40
_DIGITS = re.compile(r"\d+")
_OPTIONS = 8  # columns that a field keeps for the joint assignment


class Target(Protocol):
    """A field that is looked for."""

    @property
    def name(self) -> str: ...
    @property
    def choice(self) -> str: ...
    @property
    def fill(self) -> float: ...
    def shortlist(self, columns: Sequence[Column]) -> list[Column]: ...
    def features(self, column: Column, leads: Mapping[str, Column]) -> Features: ...


class Task(Protocol):
    """What is looked for on a page, and the evidence for it."""

    @property
    def choice(self) -> str: ...
    @property
    def index(self) -> PageIndex: ...
    @property
    def reach(self) -> float: ...  # a list whose outline scores this far below the best is not read
    @property
    def models(self) -> Models: ...
    @property
    def targets(self) -> Sequence[Target]: ...
    @property
    def title(self) -> str: ...  # the target that names a record
    @property
    def present(self) -> Mapping[str, Field]: ...
    @property
    def cuts(self) -> Sequence[Cut]: ...
    def sample(self, group: Group) -> list[Node]: ...
    def outline(self, group: Group) -> Features: ...
    def structure(self, group: Group) -> Features: ...
    def nothing(self) -> Features: ...


@dataclass(frozen=True)
class Option:
    column: Column | None  # None: the field is not on the page
    features: Features
    score: float


@dataclass
class ListReading:
    """A list, with a column for each field."""

    group: Group
    candidates: list[Column]
    options: dict[str, list[Option]]  # best first
    features: Features = field(default_factory=dict)
    chance: float = 1.0  # that these are the records
    rough_chance: float = 1.0  # that they are, but for a few

    @cached_property
    def _assignments(self) -> list[tuple[float, tuple[Column | None, ...]]]:
        """The likeliest ways to give the fields different columns, each with its chance."""
        beam: list[tuple[float, tuple[Column | None, ...]]] = [(0.0, ())]
        clash = cache(_clash)
        for options in self.options.values():
            shortlist = options[:_OPTIONS] + [option for option in options[_OPTIONS:] if option.column is None]
            grown = (
                (total + option.score, (*taken, option.column))
                for total, taken in beam
                for option in shortlist
                if option.column is None or not any(other and clash(option.column, other) for other in taken)
            )
            beam = heapq.nlargest(_BEAM, grown, key=itemgetter(0))
        return list(zip(softmax([total for total, _ in beam]), (taken for _, taken in beam)))

    @cached_property
    def columns(self) -> dict[str, Column | None]:
        return dict(zip(self.options, self._assignments[0][1]))

    def certainty(self, of_fields: float) -> Features:
        """What a confidence starts from. Rival lists mostly differ in a record or two, so they count for half."""
        odds = logit(of_fields * self.rough_chance**0.5)
        return {"base.found": 1.0, "chance.all": min(odds, _LIKELY), "chance.beyond": max(odds - _LIKELY, 0.0)}

    def chance_of(self, name: str, column: Column | None) -> float:
        """That the field's values are this column's, if these are the records."""
        at = list(self.options).index(name)
        return sum(chance for chance, taken in self._assignments if agree(column, taken[at], gaps=True))

    def chance_of_its_text(self, name: str, column: Column) -> float:
        """That they are this column's, or only other cuts of its elements' texts."""
        at = list(self.options).index(name)
        rivals = ((chance, taken[at]) for chance, taken in self._assignments)
        return sum(chance for chance, rival in rivals if agree(column, rival, gaps=True) or _is_cut_from(column, rival))


def _is_cut_from(whole: Column, other: Column | None) -> bool:
    return other is not None and whole.part == WHOLE and other.first.element is whole.first.element


def agree(a: Column | None, b: Column | None, gaps: bool = False) -> bool:
    """With gaps, b may lack values that a has, so long as it has most."""
    if a is b or a is None or b is None:
        return a is b
    gaps = gaps and len(b.cell_set) > 0.6 * len(a.cell_set)
    pairs = [(x, y) for x, y in zip(a.texts, b.texts) if y or (x and not gaps)]
    return sum(_much_the_same(x, y) for x, y in pairs) >= 0.8 * len(pairs)


def _much_the_same(a: str, b: str) -> bool:
    short, long = (a, b) if len(a) < len(b) else (b, a)
    if not short or short not in long:
        return False
    is_label = len(long) - len(short) <= 12 and (digits := _DIGITS.findall(short)) and digits == _DIGITS.findall(long)
    return len(short) >= 0.7 * len(long) or bool(is_label)


def _clash(a: Column, b: Column) -> bool:
    if a.kept_for and b.kept_for and (a is not b or len(a.kept_for) > 1):
        return False  # the wrapper's author may well read one value twice
    shared = a.cell_set & b.cell_set
    is_wrapped = a.first.element in lineage(b.first.element) or b.first.element in lineage(a.first.element)
    is_same_text = is_wrapped and not (a.first.attribute or b.first.attribute) and a.texts == b.texts
    return is_same_text or len(shared) > min(len(a.cell_set), len(b.cell_set)) / 2


def presence_of(best: Features, its_score: float, usual_fill: float) -> Features:
    """The evidence that a field is on the page at all: how good its best column is, apart from being the best."""
    return best | {"chance.score": its_score / 10, "base.sparse": 1 - usual_fill}


class Ranking:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._models = task.models
        self._columns = ColumnFinder(task.index)

    def shortlist(self, groups: Sequence[Group], most: int = SHORTLIST) -> dict[Group, float]:
        """Return the lists that are worth reading, without their ads, each with how far it is behind the best."""
        outlines = list(map(self.task.outline, groups))
        scores = dict(zip(groups, self._models[f"{self.task.choice} outline"].scores(outlines)))
        best = heapq.nlargest(most, scores, key=scores.__getitem__)
        shortlist: dict[Group, float] = {}
        for group in best:
            if (gap := scores[best[0]] - scores[group]) < self.task.reach:
                shortlist.setdefault(without_ads(group, self.task.index), gap)
        return shortlist

    def rank(self, groups: Sequence[Group], most: int = SHORTLIST) -> list[ListReading]:
        """Return the best lists, likeliest first. What their chances leave of 1 is the chance that none is right."""
        shortlist = self.shortlist(groups, most)
        readings = [self.read(group) for group in shortlist]
        for reading in readings:
            reading.features = self._features(reading, readings) | {"list.behind": shortlist[reading.group]}
        options = [*(reading.features for reading in readings), self.task.nothing()]
        chances = softmax(self._models[f"{self.task.choice} list"].scores(options))
        for reading in readings:
            overlaps = [_overlap(reading, other) for other in readings]
            reading.chance = sum(chance for chance, share in zip(chances, overlaps) if share >= 0.9)
            reading.rough_chance = sum(chance for chance, share in zip(chances, overlaps) if share >= 0.75)
        return [reading for _, reading in sorted(zip(chances, readings), key=lambda pair: -pair[0])]

    def columns_of(self, group: Group) -> list[Column]:
        sample = self.task.sample(group)
        whole_page = group == (self.task.index.root,)
        columns = self._columns.of_page() if whole_page else self._columns.of_list(sample, group)
        by_cells = {column.cells: column for column in columns}
        for name, selector in self.task.present.items():
            cells = tuple(located(find(selector, record.element)) for record in sample)
            if any(cells):
                by_cells.setdefault(cells, Column(self.task.index, sample, cells)).kept_for.add(name)
        for derived in chain(joined_prices(columns), *(pieces_of(column, self.task.cuts) for column in columns)):
            same = by_cells.setdefault(derived.cells, derived)
            same.halves = same.halves or derived.halves
        return list(by_cells.values())

    def read(self, group: Group) -> ListReading:
        return self.extended(ListReading(group, self.columns_of(group), {}), self.task.targets)

    def extended(self, reading: ListReading, targets: Sequence[Target]) -> ListReading:
        """Return the reading with options for these fields too. The fields that it has keep their columns."""
        options = {
            name: [option for option in each if option.column is reading.columns[name]]
            for name, each in reading.options.items()
        }
        for target in targets:
            columns = ((name, (option.column for option in each)) for name, each in options.items())
            leads = {name: best for name, each in columns if (best := next(filter(None, each), None))}
            options[target.name] = self._options(target, reading.candidates, leads)
        return replace(reading, options=options)

    def _options(self, target: Target, columns: list[Column], leads: Mapping[str, Column]) -> list[Option]:
        """Return a field's options, best first. The leads are the best columns of the fields before it."""
        shortlist = target.shortlist(columns)
        features = [target.features(column, leads) for column in shortlist]
        options = list(map(Option, shortlist, features, self._models[target.choice].scores(features)))
        best = max(options, key=lambda option: option.score, default=Option(None, {}, 0.0))
        presence = presence_of(best.features, best.score, target.fill)
        absent = Option(None, presence, best.score - self._models[f"{target.choice} present"].score(presence))
        return sorted([*options, absent], key=lambda option: -option.score)

    def _features(self, reading: ListReading, rivals: list[ListReading]) -> Features:
        strengths = [self._strength(reading, target) for target in self.task.targets]
        usual = sum(target.fill for target in self.task.targets) or 1
        complete = self._complete(reading)
        sound = complete * len(reading.group)
        near = [rival for rival in rivals if overlap(reading.group, rival.group) > 0.5]
        fullest = max(self._complete(rival) * len(rival.group) for rival in near)
        return {
            **self.task.outline(reading.group),
            **self.task.structure(reading.group),
            **title_twins(reading.group, reading.columns[self.task.title]),
            "fields.mean": sum(s * target.fill for s, target in zip(strengths, self.task.targets)) / usual,
            "fields.first": strengths[0],
            "fields.short_of_best": max(map(self._harvest, near)) - self._harvest(reading),
            "fields.found": sum(t.fill for t in self.task.targets if reading.columns[t.name]) / usual,
            "fields.complete": complete,
            "fields.all_complete": complete == 1,
            "fields.left_out": 1 - sound / fullest if fullest else 1,
        }

    def _harvest(self, reading: ListReading) -> float:
        """How many good values it gives, as a logarithm."""
        columns = ((target, reading.columns[target.name]) for target in self.task.targets)
        per_record = sum(self._strength(reading, t) ** 0.5 * column.profile.fill for t, column in columns if column)
        return math.log1p(per_record * len(reading.group))

    @staticmethod
    def _strength(reading: ListReading, target: Target) -> float:
        """How much better its column is than none, held within bounds."""
        scores = {option.column: option.score for option in reading.options[target.name]}
        return min(max(scores[reading.columns[target.name]] - scores[None], 0), 8) / 8

    def _complete(self, reading: ListReading) -> float:
        """The share of records that have every field that records nearly always have."""
        needed = [column for t in self.task.targets if t.fill > 0.9 and (column := reading.columns[t.name])]
        rows = list(zip(*(column.cells for column in needed)))
        return sum(map(all, rows)) / len(rows) if rows else 0.0


def _overlap(a: ListReading, b: ListReading) -> float:
    fewer, more = sorted((len(a.group), len(b.group)))
    return min(fewer / more, overlap(a.group, b.group), overlap(b.group, a.group))
