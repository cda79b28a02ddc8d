"""The models that score every choice."""

import math
from importlib.resources import files

import pytest

from monitor.scoring import CONTENDERS, Model, shipped


def test_a_feature_without_a_weight_and_a_weight_without_a_feature_count_for_nothing():
    model = Model({"size": 2, "gone": 5}, [["gone", 0.5, 1, 9]])
    assert model.scores([{"size": 1, "new": 7}, {}]) == [3, 1]


def test_trees_see_how_far_an_option_is_below_the_highest():
    model = Model({}, [["size gap", 2, 1, -1]], ["size"])
    assert model.scores([{"size": 10}, {"size": 9}, {"size": 3}]) == [1, 1, -1]


def test_trees_look_only_at_the_best_sums():
    scores = Model({"size": 1}, [0.5]).scores([{"size": size} for size in range(CONTENDERS + 1)])
    assert scores[:2] == [-math.inf, 1.5]


@pytest.mark.parametrize("name", sorted(each.name for each in files("monitor").joinpath("weights").iterdir()))
def test_each_shipped_model_loads(name):
    model = shipped(name.removesuffix(".json").replace("_", " "))
    assert model.weights and math.isfinite(model.scores([dict.fromkeys(model.weights, 1.0)])[0])
