"""A list held against all that is marked up as its titles are. Unlike a sample, this sees each of its records."""

import math
from bisect import bisect_right
from collections import Counter

from monitor.interpret.candidates.column import Column
from monitor.interpret.candidates.lists import Group
from monitor.interpret.page_index import Node
from monitor.pages.dom import lineage
from monitor.scoring import Features

_USUAL = 0.2  # the share of titles that makes their markup a usual one
_OTHERS = ("fields.titles_left_out", "fields.neighbours_left_out", "fields.several_titles")


def title_twins(group: Group, titles: Column | None) -> Features:
    cells = titles.cell_set if titles and not titles.is_outside else ()
    if not (titles and cells):
        return {"fields.untitled": 1.0, **dict.fromkeys(_OTHERS, 0.0)}
    index = titles.index
    nodes = filter(None, (index.by_element.get(cell.element) for cell in cells))
    kinds = Counter(map(index.markup, nodes))
    twins = [twin for kind, count in kinds.items() if count >= _USUAL * len(cells) for twin in index.by_markup[kind]]
    starts = [node.start for node in group]
    depth = len(list(lineage(titles.first.element, titles.first_record.element))) + 1
    held: Counter[int] = Counter()
    parents, neighbours = {node.parent for node in group}, 0
    for twin in twins:
        place = bisect_right(starts, twin.start) - 1
        if place >= 0 and twin.start < group[place].end:
            held[place] += 1
        else:
            neighbours += _above(twin, depth) in parents
    return {
        "fields.untitled": math.sqrt(1 - len(held) / len(group)),
        "fields.titles_left_out": math.sqrt(1 - held.total() / max(len(twins), 1)),
        "fields.neighbours_left_out": math.sqrt(neighbours / (neighbours + len(group))),
        "fields.several_titles": (sum(count > 1 for count in held.values()) / len(group)) ** 0.25,
    }


def _above(node: Node, steps: int) -> Node:
    for _ in range(steps):
        node = node.parent or node
    return node
