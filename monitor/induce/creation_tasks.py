"""What discovery and learning look for on a site's pages, and the evidence for each candidate list."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from monitor.extract.dom import spread
from monitor.extract.notices import no_results_notices
from monitor.extract.wrapper import Field
from monitor.induce.candidates.column import Cut
from monitor.induce.candidates.key_phrases import all_regions, regions
from monitor.induce.candidates.lists import Group, agreement, candidate_lists, records_around
from monitor.induce.features.list_shape import outline, pages_missed, regularity, sizes_of
from monitor.induce.features.roles import ROLES, Labelled, Role
from monitor.induce.labels.annotators import Annotator
from monitor.induce.labels.noisy import Labels, likelihood, prior
from monitor.induce.page_index import Node, PageIndex
from monitor.induce.ranking import SAMPLE, Target
from monitor.scoring import Features, Weights


class DiscoveryTask:
    choice = "discover"

    def __init__(self, index: PageIndex, weights: Weights, ranks: Mapping[str, int] | None = None) -> None:
        self.index, self.weights, self.ranks = index, weights, ranks or {}
        self.targets: Sequence[Target] = ROLES
        self.needed = ["title", "url"]
        self.present: dict[str, Field] = {}
        self.cuts: Sequence[Cut] = ()

    @property
    def title(self) -> str:
        return self.targets[0].name

    @cached_property
    def suggested(self) -> list[Group]:
        """By the paper's method."""
        return list(all_regions(regions(self.index, self.ranks)))

    def groups(self) -> list[Group]:
        return [group for group in candidate_lists(self.index, self.suggested) if len(group) > 1]

    def sample(self, group: Group) -> list[Node]:
        return spread(group, SAMPLE)

    def outline(self, group: Group) -> Features:
        count, index = len(group), self.index
        size = math.log1p(sorted(sizes_of(group))[count // 2])
        return outline(group, index) | {
            "list.unlinked": sum([not node.links for node in group]) / count,
            "list.too_few_texts": sum([node.texts < 2 for node in group]) / count,
            "list.headed": sum([node.headings == 1 for node in group]) / count,
            "list.small": max(0.0, 4.5 - size),
            "list.large": max(0.0, size - 6),
            "list.pages_missed": pages_missed(group, index),
        }

    def structure(self, group: Group) -> Features:
        return {
            "tree.regular": regularity(group),
            "paper.suggested": agreement(group, self.suggested),
            "paper.prior": prior(group, self.index, self.weights["list prior"]) / 5,
        }

    def nothing(self) -> Features:
        return {"base.says_none": len(self.index.pages) == 1 and bool(no_results_notices(self.index.page))}


class LearningTask(DiscoveryTask):
    choice = "learn"

    def __init__(self, index: PageIndex, weights: Weights, annotators: Mapping[str, Annotator]) -> None:
        super().__init__(index, weights)
        self.labels = {name: Labels(annotator, index) for name, annotator in annotators.items()}
        self.needed = list(annotators)
        self.targets = [
            *(Labelled(name, each, 0.7 if at else 1.0) for at, (name, each) in enumerate(self.labels.items())),
            *[Role("url")] * ("url" not in annotators),
        ]
        self.cuts = [cut for labels in self.labels.values() for cut in labels.cuts()]

    @cached_property
    def suggested(self) -> list[Group]:
        lists = (nodes for labels in self.labels.values() for nodes in labels.best_lists(self.weights["list prior"], 3))
        return [group for nodes in lists if (group := records_around(nodes, self.index))]

    def groups(self) -> list[Group]:
        unplaced = not any(labels.nodes for labels in self.labels.values())  # as when only links are labelled
        return [
            group
            for group in super().groups()
            if unplaced or any(self._holding(group, each) for each in self.labels.values())
            if all(self._holding(group, each) for each in self._examples)
        ]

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
