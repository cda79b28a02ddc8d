"""Fitting a model to choices among options: first its weights, and then trees for what those get wrong."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy import optimize, sparse

import monitor
from monitor.scoring import Model, contenders, file_name, with_gaps
from training.priors import prior_of

_SHIPPED = Path(monitor.__file__).with_name("weights")
_WORD = "word."  # the start of a feature that stands for one word of the markup
_FEWEST_SITES = 8  # that have to use a word, for it to get a weight


class Choice(NamedTuple):
    kind: str
    site: str
    options: list[dict[str, float]]
    right: list[bool]
    weight: float = 1.0


class Settings(NamedTuple):
    shrink: float = 0.03  # how hard the weights are drawn towards their centres
    word_shrink: float = 3
    sharing: float = 0.0  # how hard the weights of the kinds that are fitted together are drawn towards each other
    trusted: str = ""  # a pattern for the features whose centre is their prior, and not 0
    priors: dict[str, float] | None = None  # in place of the usual ones
    trees: int = 0
    without_trees: tuple[str, ...] = ()  # the kinds that have too few real examples for them
    leaves: int = 12
    compares: bool = True  # the trees also see how far each option is below the highest


def fit(choices, settings):
    """Return a model for each kind of choice."""
    choices = [choice for choice in choices if any(choice.right)]
    models = {kind: Model(weights) for kind, weights in _fit_weights(choices, settings).items()}
    for kind in models.keys() - set(settings.without_trees) if settings.trees else ():
        models[kind] = _with_trees(models[kind], [each for each in choices if each.kind == kind], settings)
    return models


def write(models, folder=_SHIPPED):
    """Write each model into its file, with a weight or a tree on each line."""
    for kind, model in models.items():
        parts = [f'"weights": {json.dumps(model.weights, indent=1, sort_keys=True, ensure_ascii=False)}']
        if model.trees:
            trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in model.trees)
            parts += [f'"compared": {json.dumps(model.compared)}', f'"trees": [\n{trees}\n]']
        (folder / file_name(kind)).write_text("{" + ",\n".join(parts) + "}\n", encoding="utf-8")


class _Loss:
    """The log loss of choosing any right option, for the options of all choices in one row."""

    def __init__(self, choices):
        self._sizes = np.array([len(choice.options) for choice in choices])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._right = np.concatenate([choice.right for choice in choices]).astype(float)
        self._weights = np.array([choice.weight for choice in choices])

    def at(self, scores):
        """Return its value, its slope and its curvature."""
        powers = np.exp(scores - self._spread(np.maximum.reduceat(scores, self._starts))) + 1e-200
        every = np.add.reduceat(powers, self._starts)
        good = np.add.reduceat(powers * self._right, self._starts)
        chances = powers / self._spread(every)
        weights = self._spread(self._weights)
        slope = weights * (chances - powers * self._right / self._spread(good))
        return self._weights @ np.log(every / good), slope, weights * chances * (1 - chances)

    def _spread(self, values):
        return np.repeat(values, self._sizes)


def _fit_weights(choices, settings):
    kinds = sorted({choice.kind for choice in choices})
    used = _used_features(choices)
    names = sorted({name for _, name in used})
    places = {(kind, name): i * len(names) + j for i, kind in enumerate(kinds) for j, name in enumerate(names)}
    values, columns, row_starts = [], [], [0]
    for choice in choices:
        for option in choice.options:
            filled = [name for name, value in option.items() if value and (choice.kind, name) in used]
            values += [option[name] for name in filled]
            columns += [places[choice.kind, name] for name in filled]
            row_starts.append(len(values))
    table = sparse.csr_matrix((np.array(values, float), columns, row_starts), shape=(len(row_starts) - 1, len(places)))
    priors = np.array([settings.priors[name] if settings.priors else prior_of(name) for _, name in places], float)
    centre = priors * [bool(re.match(settings.trusted, name)) for _, name in places]
    shrink = np.array([settings.word_shrink if name.startswith(_WORD) else settings.shrink for _, name in places])
    loss = _Loss(choices)

    def penalised(weights):
        value, slope, _ = loss.at(table @ weights)
        by_kind = weights.reshape(len(kinds), -1)
        apart = (by_kind - by_kind.mean(axis=0)).ravel()
        off = weights - centre
        value += (shrink * off) @ off + settings.sharing * apart @ apart
        return value, table.T @ slope + 2 * shrink * off + 2 * settings.sharing * apart

    bounds = [(0, None) if prior > 0 else (None, 0) if prior < 0 else (None, None) for prior in priors]
    found = optimize.minimize(penalised, centre, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    weights = {pair: round(float(found[places[pair]]), 2) for pair in sorted(used)}
    return {kind: {name: each for (its, name), each in weights.items() if its == kind and each} for kind in kinds}


def _used_features(choices):
    on_sites = {(choice.kind, name, choice.site) for choice in choices for name in set().union(*choice.options)}
    sites = Counter((kind, name) for kind, name, site in on_sites if not site.startswith("made-up"))
    return {
        (kind, name) for kind, name, _ in on_sites if not name.startswith(_WORD) or sites[kind, name] >= _FEWEST_SITES
    }


def _with_trees(model, choices, settings):
    plain = sorted({name for each in choices for name in set().union(*each.options) if not name.startswith(_WORD)})
    compared = plain if settings.compares else []
    contests = [each for choice in choices if any((each := _contest(choice, model, compared)).right)]
    names = [*plain, *(f"{name} gap" for name in compared)]
    signs = [int(np.sign(prior_of(name))) for name in plain]
    options = [option for choice in contests for option in choice.options]
    table = np.array([[option.get(name, 0.0) for name in names] for option in options], np.float32)
    sums = np.array(list(map(model.score, options)))
    loss = _Loss(contests)
    parameters = {
        "objective": lambda scores, _: loss.at(sums + scores)[1:],
        "monotone_constraints": signs + [-sign for sign in signs if compared],
        "num_leaves": settings.leaves,
        "learning_rate": 0.06,
        "feature_fraction": 0.3,
        "min_data_in_leaf": 10,
        "min_sum_hessian_in_leaf": 1,
        "lambda_l2": 3,
        "max_bin": 31,
        "num_threads": 1,
        "verbose": -1,
    }
    booster = lightgbm.train(parameters, lightgbm.Dataset(table, params=parameters), settings.trees)
    trees = [_tree(each["tree_structure"], names) for each in booster.dump_model()["tree_info"]]
    asked = json.dumps(trees)
    return Model(model.weights, trees, [name for name in compared if f'"{name} gap"' in asked])


def _contest(choice, model, compared):
    """Return the choice as the trees meet it."""
    places = contenders(list(map(model.score, choice.options)))
    options = with_gaps([choice.options[place] for place in places], compared)
    return choice._replace(options=options, right=[choice.right[place] for place in places])


def _tree(node, names):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    low, high = (_tree(node[side], names) for side in ("left_child", "right_child"))
    return [names[node["split_feature"]], round(node["threshold"], 4), low, high]
