"""Fitting the weights of choices among options."""

import re
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

# What is known beforehand. Holding the signs keeps a small corpus from teaching nonsense.
FOR = re.compile(
    r"known\.(values|any|long|words|records|covered)|label\.(?!header_differs)|tree\.|chance\.|phrase\.(records|covered)"
    r"|markup\.(words|context|name|synonym|path|both|record|container)|profile\.(kind_agrees|shapes)"
    r"|fields\.(mean|first|found|complete|all_complete)|base\.(kept|says_none|fill$)"
)
AGAINST = re.compile(
    r"known\.furniture|label\.header_differs|profile\.(?!longer)|phrase\.keyword|markup\.(link|heading|top|attr|position|parts)"
    r"|base\.(hidden|marginal|fill_lost)|list\.(nested|marginal|hidden|unlinked|too_few)|fields\.left_out"
)


class Choice(NamedTuple):
    kind: str
    site: str
    options: list[dict[str, float]]
    right: list[bool]
    weight: float = 1.0


def fit(choices, shrink=0.03, sharing=0.0):
    """Weights for each kind of choice. Sharing draws the kinds' weights towards each other."""
    choices = [choice for choice in choices if any(choice.right)]
    kinds = sorted({choice.kind for choice in choices})
    names = sorted(
        {name for choice in choices for option in choice.options[:1] + choice.options[-1:] for name in option}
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

    def loss(w):
        scores = table @ w
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-200
        every, good = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        slope = powers * (np.repeat(weight / every, sizes) - right * np.repeat(weight / good, sizes))
        apart = (w.reshape(len(kinds), -1) - w.reshape(len(kinds), -1).mean(axis=0)).ravel()
        value = weight @ np.log(every / good) + shrink * w @ w + sharing * apart @ apart
        return value, table.T @ slope + 2 * shrink * w + 2 * sharing * apart

    bounds = [(0, None) if FOR.match(name) else (None, 0) if AGAINST.match(name) else (None, None) for _, name in at]
    found = optimize.minimize(loss, np.zeros(len(at)), jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    return {kind: {name: w for name in names if (w := round(float(found[at[kind, name]]), 2))} for kind in kinds}
