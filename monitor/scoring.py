"""The model of every choice: a weighted sum of named features, and boosted trees. `training/` fits them."""

import heapq
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

Features = dict[str, float]
Tree = Any  # a leaf's score, or [feature, threshold, the tree for values up to it, the tree for higher ones]

CONTENDERS = 30  # options of one choice that the trees look at


@dataclass(frozen=True)
class Model:
    """Scores the options of one kind of choice. A feature that it was not fitted with counts for nothing."""

    weights: Mapping[str, float] = field(default_factory=dict)
    trees: Sequence[Tree] = ()
    compared: Sequence[str] = ()  # features for which the trees also ask how far an option is below the highest

    def score(self, features: Features) -> float:
        """Return the weighted sum, which is all that a model without trees has."""
        weights = self.weights
        return sum([value * weights.get(name, 0.0) for name, value in features.items() if value])

    def scores(self, options: Sequence[Features]) -> list[float]:
        """Return a score for each of some rival options. The trees correct the best sums, and the rest drop out."""
        sums = list(map(self.score, options))
        if not self.trees:
            return sums
        places = contenders(sums)
        scores = [-math.inf] * len(options)
        for place, features in zip(places, with_gaps([options[place] for place in places], self.compared)):
            scores[place] = sums[place] + self._correction(features)
        return scores

    def _correction(self, features: Features) -> float:
        total = 0.0
        value_of = features.get
        for node in self.trees:
            while type(node) is list:
                node = node[2] if value_of(node[0], 0.0) <= node[1] else node[3]
            total += node
        return total


class Models(dict[str, Model]):
    """A model for each kind of choice. Any that it has not been given is the shipped one."""

    def __missing__(self, kind: str) -> Model:
        return shipped(kind)


@cache
def shipped(kind: str) -> Model:
    return Model(**json.loads(files("monitor").joinpath("weights", file_name(kind)).read_text(encoding="utf-8")))


def file_name(kind: str) -> str:
    return f"{kind.replace(' ', '_')}.json"


def contenders(sums: Sequence[float]) -> list[int]:
    """Return the places of the highest sums."""
    return heapq.nlargest(CONTENDERS, range(len(sums)), key=sums.__getitem__)


def with_gaps(options: Sequence[Features], names: Sequence[str]) -> list[Features]:
    """Return the options, each with how far it is below the highest in these features."""
    highest = [(name, f"{name} gap", max((each.get(name, 0.0) for each in options), default=0.0)) for name in names]
    return [each | {gap: most - each.get(name, 0.0) for name, gap, most in highest} for each in options]


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    powers = [math.exp(each - top) for each in scores]
    total = sum(powers)
    return [power / total for power in powers]


def logit(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return math.log(chance / (1 - chance))


def logistic(odds: float) -> float:
    return softmax([odds, 0.0])[0]
