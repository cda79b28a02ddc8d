"""The model of every choice: a weighted sum of named features. The scripts in training/ fit the weights."""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

Features = dict[str, float]
Weights = dict[str, dict[str, float]]  # by kind of choice, then by feature


@cache
def shipped_weights(package: str = "induce") -> Weights:
    weights: Weights = json.loads(files("monitor").joinpath(package, "weights.json").read_text())
    return weights


def score(weights: dict[str, float], features: Features) -> float:
    return sum([value * weights.get(name, 0.0) for name, value in features.items() if value])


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
