"""Making a wrapper from nothing: discovery from keywords, and learning from noisy labels, on repair's ranking."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.errors import RecordmonError
from monitor.extract.dom import spread
from monitor.extract.notices import no_results_notices
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.extract.surroundings import names_of
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.induce.annotators import Annotator
from monitor.induce.column import WHOLE, Column, Cut
from monitor.induce.lists import Group, agreement, candidate_lists, records_around, without_ads
from monitor.induce.model import Features, Weights, logistic, logit, score, shipped_weights
from monitor.induce.noisy import Labels, likelihood, prior
from monitor.induce.outline import outline, regularity, sizes_of
from monitor.induce.phrases import all_regions, key_phrases, ranked_phrases, regions
from monitor.induce.ranking import SAMPLE, Ranking, Reading, Target
from monitor.induce.roles import ROLES, Labelled, Role, type_of
from monitor.induce.single import labels_the_headline, learn_single
from monitor.induce.survey import Node, Survey
from monitor.induce.writing import field_selector, record_selector

CONFIDENT = 0.6  # lower than a repair needs, because a person is there to see the records
_FIELD_NAMES = re.compile(
    r"(?<![a-z])(company|employer|location|salary|author|seller|brand|category|rating|status|reference|stock)(?![a-z])"
)
SURE_ENOUGH = 0.7  # of a field that nobody asked for, to be written at all


@dataclass(frozen=True)
class Creation:
    layout: Layout
    confidence: float
    features: Features  # what the confidence was worked out from


class Unlabelled(RecordmonError):
    pass


class DiscoveryBrief:
    choice = "discover"

    def __init__(self, survey: Survey, weights: Weights, ranks: Mapping[str, int] | None = None) -> None:
        self.survey, self.weights, self.ranks = survey, weights, ranks or {}
        self.targets: Sequence[Target] = ROLES
        self.needed = ["title", "url"]
        self.present: dict[str, Field] = {}
        self.cuts: Sequence[Cut] = ()

    @cached_property
    def suggested(self) -> list[Group]:
        """By the paper's method."""
        return list(all_regions(regions(self.survey, self.ranks)))

    def groups(self) -> list[Group]:
        return [group for group in candidate_lists(self.survey, self.suggested) if len(group) > 1]

    def sample(self, group: Group) -> list[Node]:
        return spread(group, SAMPLE)

    def outline(self, group: Group) -> Features:
        count, survey = len(group), self.survey
        size = math.log1p(sorted(sizes_of(group))[count // 2])
        return outline(group, survey) | {
            "list.unlinked": sum([not node.links for node in group]) / count,
            "list.too_few_texts": sum([node.texts < 2 for node in group]) / count,
            "list.headed": sum([node.headings == 1 for node in group]) / count,
            "list.small": max(0.0, 4.5 - size),
            "list.large": max(0.0, size - 6),
            "list.pages_missed": 1 - len({survey.page_of(node) for node in spread(group, 30)}) / len(survey.pages),
            "known.furniture": sum([node.furniture for node in group]) / sum([node.size for node in group]),
        }

    def structure(self, group: Group) -> Features:
        return {
            "tree.regular": regularity(group),
            "paper.suggested": agreement(group, self.suggested),
            "paper.prior": prior(group, self.survey, self.weights["list prior"]) / 5,
        }

    def nothing(self) -> Features:
        return {"base.says_none": len(self.survey.pages) == 1 and bool(no_results_notices(self.survey.page.root))}


class LearningBrief(DiscoveryBrief):
    choice = "learn"

    def __init__(self, survey: Survey, weights: Weights, annotators: Mapping[str, Annotator]) -> None:
        super().__init__(survey, weights)
        self.labels = {name: Labels(annotator, survey) for name, annotator in annotators.items()}
        self.needed = list(annotators)
        self.targets = [
            *(Labelled(name, each, 0.7 if at else 1.0) for at, (name, each) in enumerate(self.labels.items())),
            *[Role("url")] * ("url" not in annotators),
        ]
        self.cuts = [cut for labels in self.labels.values() for cut in labels.cuts()]

    @cached_property
    def suggested(self) -> list[Group]:
        lists = (nodes for labels in self.labels.values() for nodes in labels.best_lists(self.weights["list prior"], 3))
        return [group for nodes in lists if (group := records_around(nodes, self.survey))]

    def groups(self) -> list[Group]:
        unplaced = not any(labels.nodes for labels in self.labels.values())  # as when only links are labelled
        return [
            group
            for group in super().groups()
            if unplaced or any(self._holding(group, each) for each in self.labels.values())
        ]

    def sample(self, group: Group) -> list[Node]:
        """Enough of it is labelled to tell the columns apart, however few the labels are."""
        labelled = [
            node for labels in self.labels.values() for node in spread(self._holding(group, labels), SAMPLE // 2)
        ]
        return sorted({*labelled, *spread(group, SAMPLE)}, key=lambda node: node.start)

    def outline(self, group: Group) -> Features:
        """The fields' likelihoods multiply, which is what learns them jointly."""
        held = [(len(self._holding(group, labels)), len(labels.nodes)) for labels in self.labels.values()]
        chance = sum(likelihood(hits, len(group) - hits) for hits, _ in held)
        best = sum(likelihood(total, 0) for _, total in held)
        return super().outline(group) | {
            "label.likelihood": max(chance / max(best, 1), -1),
            "label.share": sum(hits for hits, _ in held) / (sum(total for _, total in held) or 1),
            "label.hits": math.log1p(min(sum(hits for hits, _ in held), 12)),
        }

    @staticmethod
    def _holding(group: Group, labels: Labels) -> list[Node]:
        """The records that hold a label, with the siblings that follow each."""
        ends = (
            b.start if a.parent is b.parent and b.start > a.end else a.end
            for a, b in zip(group, [*group[1:], group[-1]])
        )
        return [node for node, end in zip(group, ends) if labels.any_between(node.start, end)]


def discover(
    sites: Mapping[str, Sequence[Page]], seen: Collection[str] = (), locales: Mapping[str, str | None] | None = None
) -> Iterator[tuple[str, Creation | None]]:
    """A wrapper for each site. `seen` has the titles that sites with working wrappers give."""
    compared = sites if len(sites) > 1 or seen else {}
    phrases = {name: set(key_phrases(Survey.of(compared[name])).values()) if compared else set() for name in sites}
    ranks = ranked_phrases([*phrases.values(), map(plain, seen)])
    titles = set(map(plain, seen))
    for name in sorted(sites, key=lambda name: -sum(ranks[phrase] - 1 for phrase in phrases[name])):
        shared = titles | {phrase for phrase in phrases[name] if ranks[phrase] > 1}
        survey = Survey.of(sites[name], {text for text in shared if len(text) > 7})
        creation = create(DiscoveryBrief(survey, shipped_weights(), ranks), (locales or {}).get(name))
        if creation and creation.confidence >= CONFIDENT:
            found = {plain(text) for text in extract(creation.layout, survey.page).texts("title")}
            ranks.update(found - phrases[name])
            titles |= found
        yield name, creation


def learn(
    pages: Sequence[Page],
    annotators: Mapping[str, Annotator],
    single: bool = False,
    locale: str | None = None,
    weights: Weights | None = None,
) -> Creation | None:
    brief = LearningBrief(Survey.of(pages), weights or shipped_weights(), annotators)
    listed = None if single else create(brief, locale)
    if listed is None and (missing := [name for name, each in brief.labels.items() if not each.nodes]):
        raise Unlabelled(f"nothing on the pages matches what was given for {missing[0]}")
    is_item = single or any(map(labels_the_headline, brief.labels.values()))
    fields = learn_single(brief.labels, locale) if listed is None or (is_item and listed.confidence < 0.95) else None
    return (
        Creation(Layout(record=Selector(xpath="/html"), fields=fields), 1.0 if is_item else 0.5, {})
        if fields
        else listed
    )


def create(brief: DiscoveryBrief, locale: str | None = None) -> Creation | None:
    ranking = Ranking(brief, brief.weights)
    groups = ranking.shortlist(brief.groups())
    readings = ranking.rank(dict.fromkeys(_organic(group) for group in groups))
    return next(filter(None, (_written(brief, reading, locale) for reading in readings[:3])), None)


def _organic(group: Group) -> Group:
    rest = without_ads(group)
    return rest if len(rest) > len(group) / 2 else group


def _written(brief: DiscoveryBrief, reading: Reading, locale: str | None) -> Creation | None:
    chances = {name: reading.chance_of(name, column) for name, column in reading.columns.items() if column}
    columns = {
        name: column
        for name, column in reading.columns.items()
        if column and (name in brief.needed or chances[name] > SURE_ENOUGH)
    }
    if brief.choice == "discover":
        if "snippet" in columns and any(columns["snippet"].holds(other) for other in columns.values()):
            del columns["snippet"]  # it is the whole record
        columns |= _named_columns(reading, columns)
    written = (
        (name, field_selector(column, reading.group, name, type_of(name, column, locale)))
        for name, column in columns.items()
    )
    fields = {name: field for name, field in written if field}
    record = record_selector(reading.group, brief.survey)
    required = brief.needed if brief.choice == "learn" else ["title"]
    if record is None or not fields.keys() >= set(required):
        return None
    sure = math.prod(chances[name] for name in brief.needed if name in fields)
    features = {
        "base.found": 1.0,
        "chance.all": logit(reading.chance * sure),
        "list.few": len(reading.group) < 4,
        "fields.lost": not fields.keys() >= set(brief.needed),
    }
    confidence = logistic(score(brief.weights[f"{brief.choice} confidence"], features))
    return Creation(Layout(record=record, fields=fields), confidence, features)


def _named_columns(reading: Reading, taken: Mapping[str, Column]) -> dict[str, Column]:
    """The other columns that the page names, by a table's header or by a well-known word in their markup."""
    found: dict[str, Column] = {}
    for column in sorted(reading.candidates, key=lambda column: -len(column.cell_set)):
        if column.fills_cell and column.header:
            name = "_".join(re.findall(r"\w+", column.header.lower()))[:30]
        else:
            own = _FIELD_NAMES.search(names_of(column.first.element).lower())
            name = own[1] if own and column.take == WHOLE and not column.profile["parts"] else ""
        others = [other for other in (*taken.values(), *found.values()) if not other.is_address]
        is_new = not any(column.cell_set & other.cell_set or column.holds(other) for other in others)
        if (
            name
            and name not in taken
            and is_new
            and len(column.cell_set) >= len(column.cells) / 2
            and len(set(column.texts)) > 1
        ):
            found.setdefault(name, column)
    return found
