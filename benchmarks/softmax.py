"""Fitting the weights of choices among options."""

import re
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

# What is known beforehand: each weight is drawn towards its value here, and keeps its sign.
# That stops a small corpus from teaching nonsense, and from ignoring evidence that it seldom needs.
PRIORS = {
    r"label\.(likelihood|share)|known\.(values|covered)|label\.header$|markup\.of_partner|base\.says_none|fields\.mean|chance\.score": 3,
    r"known\.(long|words|records)|label\.(own|name$|any)|markup\.(own|name|words|of_lead|record)|profile\.shapes": 1.5,
    r"label\.(?!header_differs|rival)|tree\.|phrase\.(records|covered|both)|markup\.(context|synonym|path|both|container)": 1,
    r"known\.(any|all)|profile\.kind_agrees|fields\.(first|found|complete|all_complete)|base\.(kept|fill$)|chance\.": 1,
    r"list\.left_out_as_before": 1,
    r"markup\.vacant": 3,
    r"markup\.(says|has_name)|paper\.|phrase\.in_value|look\.(distinct|fills_link)": 1,
    r"look\.trail|list\.(suggestion|marginal)|phrase\.lost": -3,
    r"phrase\.absent|list\.pages_missed|look\.hidden|profile\.breadcrumb|known\.furniture|label\.(header_differs|rival)|markup\.(overlaps|rival|was_frame|stranger)|fields\.(left_out|short)": -1.5,
    r"base\.(hidden|marginal|fill_lost|piece)|list\.(mixed|one_behind|hidden|unlinked|too_few|runts|giants|header|look|half)": -1.5,
    r"profile\.(?!longer)|phrase\.keyword|list\.(nested|uneven)": -0.3,
    r"markup\.(link|heading|top|attr|position|parts|borrowed|distance|far|above|earlier|alike)": -0.3,
}


def prior_of(name):
    return next((value for pattern, value in PRIORS.items() if re.match(pattern, name)), 0)


class Choice(NamedTuple):
    kind: str
    site: str
    options: list[dict[str, float]]
    right: list[bool]
    weight: float = 1.0


def fit(choices, shrink=0.03, sharing=0.0, trusted=""):
    """Weights for each kind of choice. Sharing draws the kinds' weights towards each other."""
    choices = [choice for choice in choices if any(choice.right)]
    kinds = sorted({choice.kind for choice in choices})
    names = sorted(
        {name for choice in choices for option in choice.options[:2] + choice.options[-1:] for name in option}
    )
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

    prior = np.array([prior_of(name) for _, name in at], float)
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
    return {kind: {name: w for name in names if (w := round(float(found[at[kind, name]]), 2))} for kind in kinds}
