"""What discovery and learning look for on a site's pages, and the evidence for each candidate list."""

import heapq
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from monitor.extract.shapes import plain
from monitor.extract.wrapper import Field
from monitor.interpret.candidates.column import Cut
from monitor.interpret.candidates.key_phrases import all_regions, key_phrases, ranked_phrases, regions
from monitor.interpret.candidates.lists import Group, agreement, candidate_lists, records_around
from monitor.interpret.features.list_content import content, names
from monitor.interpret.features.list_shape import outline, regularity
from monitor.interpret.features.roles import FURTHER_ROLES, MAIN_ROLES, Labelled, Role
from monitor.interpret.features.totals import Totals
from monitor.interpret.labels.annotators import Annotator
from monitor.interpret.labels.noisy import Labels, likelihood, prior
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.ranking import SAMPLE, Target
from monitor.pages.dom import spread
from monitor.pages.page import Page
from monitor.scoring import Features, Models

_MOST_GROUPS = 120


def largest(groups: Iterable[Group]) -> list[Group]:
    """Return the lists with the most text, which are all that are worth a look."""
    return heapq.nlargest(_MOST_GROUPS, groups, key=lambda group: sum([node.size for node in group]))


class DiscoveryTask:
    choice = "discover"
    reach = 3.5

    def __init__(self, index: PageIndex, models: Models, ranks: Mapping[str, int] | None = None) -> None:
        self.index, self.models, self.ranks = index, models, ranks or {}
        self.targets: Sequence[Target] = MAIN_ROLES
        self.further_targets: Sequence[Target] = FURTHER_ROLES  # that are looked for only in the chosen list
        self.needed = ["title", "url"]
        self.present: dict[str, Field] = {}
        self.cuts: Sequence[Cut] = ()
        self._outlines: dict[Group, Features] = {}

    @property
    def title(self) -> str:
        return self.targets[0].name

    @cached_property
    def suggested(self) -> list[Group]:
        """By the paper's method."""
        return list(all_regions(regions(self.index, self.ranks)))

    @cached_property
    def totals(self) -> Totals:
        return Totals(self.index)

    @cached_property
    def all_groups(self) -> list[Group]:
        return [group for group in candidate_lists(self.index, self.suggested) if len(group) > 1]

    def groups(self) -> list[Group]:
        return largest(self.all_groups)

    def sample(self, group: Group) -> list[Node]:
        return spread(group, SAMPLE)

    def outline(self, group: Group) -> Features:
        if group not in self._outlines:
            self._outlines[group] = outline(group, self.index) | content(group, self.totals) | names(group, self.totals)
        return self._outlines[group]

    def structure(self, group: Group) -> Features:
        return {
            "tree.regular": regularity(group),
            "paper.suggested": agreement(group, self.suggested),
            "paper.prior": prior(group, self.index, self.models["list prior"].weights) / 5,
        }

    def nothing(self) -> Features:
        return {}


def discovery_tasks(sites: Mapping[str, Sequence[Page]], seen: Collection[str]) -> Iterator[tuple[str, DiscoveryTask]]:
    """Yield a task for each site, with the phrases that it shares with the others and with the titles seen before."""
    can_compare = len(sites) > 1 or bool(seen)
    phrases = {name: set(key_phrases(PageIndex(sites[name])).values()) if can_compare else set() for name in sites}
    titles = set(map(plain, seen))
    ranks = ranked_phrases([*phrases.values(), titles])
    for name, pages in sites.items():
        shared = titles | {phrase for phrase in phrases[name] if ranks[phrase] > 1}
        yield name, DiscoveryTask(PageIndex(pages, {text for text in shared if len(text) > 7}), Models(), ranks)


class LearningTask(DiscoveryTask):
    choice = "learn"
    reach = 6.0

    def __init__(self, index: PageIndex, models: Models, annotators: Mapping[str, Annotator]) -> None:
        super().__init__(index, models)
        self.labels = {name: Labels(annotator, index) for name, annotator in annotators.items()}
        self.needed = list(annotators)
        self.further_targets = ()
        self.targets = [
            *(Labelled(name, each, 0.7 if at else 1.0) for at, (name, each) in enumerate(self.labels.items())),
            *[Role("url")] * ("url" not in annotators),
        ]
        self.cuts = [cut for labels in self.labels.values() for cut in labels.cuts()]

    @cached_property
    def suggested(self) -> list[Group]:
        lists = (
            nodes
            for labels in self.labels.values()
            for nodes in labels.best_lists(self.models["list prior"].weights, 3)
        )
        return [group for nodes in lists if (group := records_around(nodes, self.index))]

    def groups(self) -> list[Group]:
        unplaced = not any(labels.nodes for labels in self.labels.values())  # as when only links are labelled
        return largest(
            group
            for group in self.all_groups
            if unplaced or any(self._holding(group, each) for each in self.labels.values())
            if all(self._holding(group, each) for each in self._examples)
        )

    @cached_property
    def _examples(self) -> list[Labels]:
        """Each on its own. Unlike other labels, they are taken to be right, so the list has to hold them all."""
        examples = (each for labels in self.labels.values() for each in labels.annotator.each_example())
        return [labels for each in examples if (labels := Labels(each, self.index)).nodes]

    def holds_examples(self, records: Sequence[Mapping[str, str]]) -> bool | None:
        """None if the page has none."""
        held = []
        for name, labels in self.labels.items():
            texts = [record[name] for record in records if name in record]
            for example in labels.annotator.each_example():
                if Labels(example, self.index).nodes:
                    held.append(any(example.labels(text) or example.part_of(text) for text in texts))
        return all(held) if held else None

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
