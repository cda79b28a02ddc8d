"""What a page is: all its readings, ranked together."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from monitor.interpret.creation_tasks import DiscoveryTask
from monitor.interpret.features.page_kind import page_features
from monitor.interpret.ranking import ListReading, Ranking
from monitor.scoring import Features, logistic, softmax

Kind = Literal["list", "item", "text", "no results", "wall", "outage"]


@dataclass(frozen=True)
class Reading:
    kind: Kind
    chance: float
    records: ListReading | None = None  # of a list


def interpret(task: DiscoveryTask, has_results: bool = False) -> list[Reading]:
    """Return the readings of the task's pages, likeliest first. A search may be known to have found something."""
    lists = Ranking(task).rank(task.groups())
    options = kind_options(task, lists[0] if lists else None)
    if has_results:
        options.pop("no results", None)
    chances = dict(zip(options, softmax(task.models["page kind"].scores(list(options.values())))))
    readings = [Reading(kind, chances[kind]) for kind in chances if kind != "list"]
    readings += [Reading("list", chances["list"] * chance_of_list(task, each), each) for each in lists]
    # Lists that differ in a record or two share their chance, so a list competes with the chance of its kind.
    return sorted(readings, key=lambda each: -chances[each.kind])


def kind_options(task: DiscoveryTask, best: ListReading | None) -> dict[Kind, Features]:
    """Return the evidence for each kind of page that is possible. Only a search can have no results."""
    features = page_features(task.totals, best)
    is_possible = {"list": best is not None, "no results": bool(task.index.keyword)}
    kinds = (kind for kind in get_args(Kind) if is_possible.get(kind, True))
    return {kind: {f"{kind}: {name}": value for name, value in features.items() if value} for kind in kinds}


def chance_of_list(task: DiscoveryTask, reading: ListReading) -> float:
    """Return the chance that these are the records and their fields, if the page is a list."""
    return logistic(task.models[f"{task.choice} confidence"].score(confidence_features(task, reading)))


def confidence_features(task: DiscoveryTask, reading: ListReading) -> Features:
    of_fields = math.prod(reading.chance_of(name, reading.columns[name]) for name in task.needed)
    return reading.certainty(of_fields) | {
        "list.doubt": 1 - reading.chance,
        "list.few": len(reading.group) < 4,
        "fields.lost": not all(reading.columns[name] for name in task.needed),
    }
