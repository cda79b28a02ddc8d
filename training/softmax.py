"""Fitting the weights of choices among options."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

import monitor
from monitor.scoring import shipped_weights

# What is known beforehand: each weight, by how its name starts, is drawn towards its value here, and keeps its sign.
# That stops a small corpus from teaching nonsense, and from ignoring evidence that it seldom needs.
PRIORS = {
    0: "fields.lost markup.cell markup.late profile.longer",
    -12: "doubt.side_price",
    -6: "doubt.",
    3: """role.main$ chance.score fields.mean base.says_none known.values known.covered label.header$ label.likelihood
        label.share markup.of_partner markup.vacant item.agrees item.declared aligned.same aligned.alike""",
    1.5: """known.long known.words known.records label.own label.name$ label.any markup.own markup.name markup.words
        markup.of_lead markup.record profile.shapes aligned.records""",
    -3: """list.side_box list.suggestion list.marginal look.trail markup.other_item phrase.lost pages.alike pages.missed
        markup.misses_a_price fields.untitled fields.neighbours_left_out""",
    -1.5: """base.hidden base.marginal base.fill_lost base.piece base.only_keyword fields.left_out fields.short
        known.boilerplate label.header_differs label.rival list.giants list.half list.header list.hidden list.look
        list.mixed list.one_behind list.pages_missed list.runts list.too_few list.unlinked look.hidden markup.overlaps
        markup.rival markup.stranger markup.as_before_left_out markup.was_frame phrase.absent profile.breadcrumb
        fields.titles_left_out fields.several_titles role.main_gaps
        markup.few_in_old_frame label.unit_differs profile.repeats
        aligned. style.smaller item.differs role.title_address role.prose_address""",
    1: """base.kept base.fill$ chance. fields. known. label. list.left_out_as_before list.usual_count phrase.any
        list.share_of_content look.distinct
        look.fills_link markup.both markup.container markup.context markup.has_name markup.path
        markup.says markup.synonym paper. phrase.both phrase.covered phrase.in_value phrase.records profile.kind_agrees
        tree.""",
    0.8: "for. role. pages.",
    -0.8: "against.",
    -0.3: "list.doubt list.nested list.uneven markup. phrase.keyword profile. base.cut",
}


def prior_of(name):
    return next((value for value, starts in PRIORS.items() if f"{name}$".startswith(tuple(starts.split()))), 0)


class Choice(NamedTuple):
    kind: str
    site: str
    options: list[dict[str, float]]
    right: list[bool]
    weight: float = 1.0


def fit(choices, shrink=0.03, sharing=0.0, trusted="", priors=None):
    """Weights for each kind of choice. Sharing draws the kinds' weights towards each other."""
    choices = [choice for choice in choices if any(choice.right)]
    kinds = sorted({choice.kind for choice in choices})
    used = {(c.kind, name) for c in choices for option in c.options[:2] + c.options[-1:] for name in option}
    names = sorted({name for _, name in used})
    at = {(kind, name): i * len(names) + j for i, kind in enumerate(kinds) for j, name in enumerate(names)}
    values, columns, row_starts = [], [], [0]
    for choice in choices:
        for option in choice.options:
            filled = [name for name, value in option.items() if value]
            values += [option[name] for name in filled]
            columns += [at[choice.kind, name] for name in filled]
            row_starts.append(len(values))
    table = sparse.csr_matrix((np.array(values, float), columns, row_starts), shape=(len(row_starts) - 1, len(at)))
    sizes = np.array([len(choice.options) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    right = np.concatenate([choice.right for choice in choices]).astype(float)
    weight = np.array([choice.weight for choice in choices])

    prior = np.array([priors[name] if priors else prior_of(name) for _, name in at], float)
    centre = prior * [bool(re.match(trusted, name)) for _, name in at]

    def loss(w):
        scores = table @ w
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-200
        every, good = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        slope = powers * (np.repeat(weight / every, sizes) - right * np.repeat(weight / good, sizes))
        apart = (w.reshape(len(kinds), -1) - w.reshape(len(kinds), -1).mean(axis=0)).ravel()
        value = weight @ np.log(every / good) + shrink * (w - centre) @ (w - centre) + sharing * apart @ apart
        return value, table.T @ slope + 2 * shrink * (w - centre) + 2 * sharing * apart

    bounds = [(0, None) if value > 0 else (None, 0) if value < 0 else (None, None) for value in prior]
    found = optimize.minimize(loss, centre, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    weights = {pair: round(float(found[place]), 2) for pair, place in at.items() if pair in used}
    return {kind: {name: weights[kind, name] + 0.0 for name in names if (kind, name) in used} for kind in kinds}


def write(package, weights):
    """These kinds of choice replace the shipped ones."""
    text = json.dumps(shipped_weights(package) | weights, indent=1, sort_keys=True)
    Path(monitor.__file__).with_name(package).joinpath("weights.json").write_text(text + "\n")
