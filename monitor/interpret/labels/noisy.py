"""Ranking the wrappers that noisy labels give: the labels' likelihood times the list's prior."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import combinations, pairwise, product

from rapidfuzz.distance import Levenshtein

from monitor.interpret.candidates.column import Cut
from monitor.interpret.labels.annotators import Annotator
from monitor.interpret.labels.inductors import (
    END,
    START,
    Inductor,
    as_delimiters,
    lr_features,
    members,
    top_down,
    xpath_features,
)
from monitor.interpret.page_index import Node, PageIndex
from monitor.pages.dom import HIGHLIGHTS, own_runs, spread

RECALL = 0.3  # the chance that a right node is labelled
FALSE_ALARM = 0.005  # and that a wrong one is
MOST_LABELS = 48  # that wrappers are enumerated from; all of them count in the ranking
_LONGEST_LABEL = 600
_LONGEST_SEGMENT = 120


def likelihood(labelled: float, unlabelled: float) -> float:
    """Of the labels, as a logarithm, given a wrapper whose output has so many nodes with a label and without."""
    return labelled * math.log(RECALL / FALSE_ALARM) + unlabelled * math.log((1 - RECALL) / (1 - FALSE_ALARM))


def list_traits(nodes: Sequence[Node], index: PageIndex) -> tuple[str, str]:
    """The schema size and the alignment of the page's segments between these nodes, each as a bucket's name."""
    neighbours = [(a, b) for a, b in pairwise(nodes) if index.page_of(a) is index.page_of(b)]
    segments = [
        _tags(index.nodes[a.start : min(b.start, a.start + _LONGEST_SEGMENT)]) for a, b in spread(neighbours, 4)
    ]
    if len(segments) < 2:
        return "schema unknown", "alignment unknown"
    shared = (SequenceMatcher(None, a, b, autojunk=False).find_longest_match() for a, b in pairwise(segments))
    schema = max(a[match.a : match.a + match.size].count("#") for a, match in zip(segments, shared))
    alignment = max(Levenshtein.distance(a, b) for a, b in combinations(segments, 2))
    return f"schema {min(schema.bit_length(), 5)}", f"alignment {min(alignment.bit_length(), 7)}"


def _tags(nodes: Sequence[Node]) -> list[str]:
    return [token for node in nodes if node.tag not in HIGHLIGHTS for token in (node.tag, *"#" * bool(node.own))]


def prior(nodes: Sequence[Node], index: PageIndex, distribution: Mapping[str, float]) -> float:
    """As a logarithm. The distribution has that of each bucket among working wrappers."""
    return sum(distribution.get(bucket, -5.0) for bucket in list_traits(nodes, index))


def _delimiter(text: str) -> str | None:
    """A stray letter or digit belongs to a value."""
    return text.strip(START + END) if len(text) > 2 else re.sub(rf"[\w{START}{END}]", "", text) or None


class Labels:
    """One field's labels on a index's pages, and the wrappers that they suggest."""

    def __init__(self, annotator: Annotator, index: PageIndex) -> None:
        self.annotator, self.index = annotator, index
        self.items = [node for node in index.nodes if index.is_text(node) and node.size < _LONGEST_LABEL]
        whole = [node for node in self.items if any(map(annotator.labels, self._texts(node)))]
        parts = {node: span for node in self.items if (span := annotator.part_of(index.text(node)))}
        self.parts = {node: span for node, span in parts.items() if not any(inner in parts for inner in node.children)}
        if len(whole) * 2 >= len(self.parts) or (whole and annotator.entries):
            self.parts = {}
        self.nodes = sorted({*whole, *self.parts}, key=lambda node: node.start)
        self.part_texts = {index.text(node)[slice(*span)] for node, span in self.parts.items()}
        self._starts = [node.start for node in self.nodes]

    def any_between(self, start: int, end: int) -> bool:
        return bisect_left(self._starts, start) < bisect_left(self._starts, end)

    def _texts(self, node: Node) -> list[str]:
        return [self.index.text(node), *([*node.own, *own_runs(node.element)] if node.children else ())]

    @cached_property
    def inductor(self) -> Inductor:
        return Inductor(map(xpath_features, self.items))

    def as_set(self, nodes: Sequence[Node]) -> int:
        chosen = set(nodes)
        return sum(1 << place for place, node in enumerate(self.items) if node in chosen)

    def as_nodes(self, items: int) -> list[Node]:
        return [self.items[place] for place in members(items)]

    def outputs(self) -> list[tuple[float, int]]:
        """Each XPATH wrapper's output with its likelihood, likeliest first."""
        labels = self.as_set(self.nodes)
        outputs = top_down(self.inductor, self.as_set(spread(self.nodes, MOST_LABELS))) if labels else {}
        scored = [(likelihood((found & labels).bit_count(), (found & ~labels).bit_count()), found) for found in outputs]
        return sorted(scored, reverse=True)

    def best_lists(self, distribution: Mapping[str, float], count: int) -> list[list[Node]]:
        lists = [(chance, self.as_nodes(found)) for chance, found in self.outputs()[: 4 * count]]
        ranked = sorted(lists, key=lambda pair: -pair[0] - prior(pair[1], self.index, distribution))
        return [nodes for _, nodes in ranked[:count]]

    def cuts(self) -> list[Cut]:
        """The delimiters of the LR wrappers that explain the most labels."""
        parts = spread(list(self.parts.items()), MOST_LABELS)
        inductor = Inductor(lr_features(self.index.text(node), *span) for node, span in parts)
        rules = top_down(inductor, (1 << len(parts)) - 1) if parts else {}
        cuts = []
        for found in sorted(rules, key=lambda found: -found.bit_count())[:4]:
            left, right = as_delimiters(rules[found])
            # The longest delimiters may hold the labelled records' own words. Their inner ends fit the others too.
            lefts = [left[-2:], left[-1:], *re.findall(r" [a-z]+ $|\b[^\W\d]+: $", left)]
            rights = [right[:2], right[:1], *re.findall(r"^ [a-z]+ ", right)]
            cuts += [(_delimiter(after), _delimiter(before)) for after, before in product(lefts, rights)]
        return [cut for cut in dict.fromkeys(cuts) if any(cut)]
