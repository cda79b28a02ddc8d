"""Stored subtrees, and simple and clustered tree matching (Ferrara and Baumgartner, "Automatic Wrapper Adaptation")."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from monitor.extract.dom import HEADINGS, HIGHLIGHTS, children, classes, tag_of
from monitor.extract.page import Element

_COMPARABLE = [
    {"tr", "li", "div", "article", "section", "dl", "dt", "dd", "td", "p"},
    {"table", "tbody", "ul", "ol", "div", "section", "main"},
    {"span", "small", "font", "time", "div", "p", "td", "cite"},
    HEADINGS | {"div", "dt"},
]


class Tree(NamedTuple):
    tag: str
    marks: tuple[str, ...] = ()  # the attributes that tell like tags apart
    children: tuple["Tree", ...] = ()


Likeness = Callable[[Tree, Tree], float]


def subtree(element: Element, depth: int = 6, width: int = 10) -> Tree:
    """The element's structure without its text or highlighting, cut to a size that is quick to match."""
    marks = classes(element)[:4] + [value for name in ("itemprop", "role") if (value := element.get(name))]
    inside = [child for child in children(element) if child.tag not in HIGHLIGHTS] if depth else []
    if element.tag == "svg":
        inside = []
    narrower = max(3, width - len(inside) // 2)
    return Tree(tag_of(element), tuple(marks), tuple(subtree(child, depth - 1, narrower) for child in inside[:width]))


def same_tag(a: Tree, b: Tree) -> float:
    return float(a.tag == b.tag)


def comparable(a: Tree, b: Tree) -> float:
    """1 for equal tags and attributes, less as they differ, and 0 for tags that cannot stand in for each other."""
    return _comparable(a.tag, a.marks, b.tag, b.marks)


@lru_cache(maxsize=65536)
def _comparable(tag: str, marks: tuple[str, ...], other_tag: str, other_marks: tuple[str, ...]) -> float:
    if tag != other_tag and not any(tag in family and other_tag in family for family in _COMPARABLE):
        return 0.0
    either = {*marks, *other_marks}
    shared = len(set(marks) & set(other_marks)) / len(either) if either else 1.0
    return (1.0 if tag == other_tag else 0.85) * (0.9 + 0.1 * shared)


def simple_matching(a: Tree, b: Tree) -> int:
    """How many nodes the largest top-down, order-keeping matching pairs."""
    return 1 + int(_align(a, b, simple_matching)) if a.tag == b.tag else 0


def clustered_matching(a: Tree, b: Tree, likeness: Likeness = same_tag) -> float:
    """Similarity from 0 to 1, in which a node counts the less the deeper it is and the more siblings it has."""
    weight = likeness(a, b)
    if not (weight and a.children and b.children):
        return weight
    matched = _align(a, b, lambda x, y: clustered_matching(x, y, likeness))
    return weight * matched / max(len(a.children), len(b.children))


@lru_cache(maxsize=4096)
def similarity(a: Tree, b: Tree) -> float:
    """Clustered matching with comparable tags, looking through elements that only wrap another."""
    return max(clustered_matching(a, b, comparable), clustered_matching(_unwrapped(a), _unwrapped(b), comparable))


def _unwrapped(tree: Tree) -> Tree:
    while len(tree.children) == 1 and tree.children[0].children:
        tree = tree.children[0]
    return tree._replace(children=tuple(map(_unwrapped, tree.children)))


def _align(a: Tree, b: Tree, match: Likeness) -> float:
    best = [0.0] * (len(b.children) + 1)
    for left in a.children:
        row = [0.0]
        for j, right in enumerate(b.children):
            row.append(max(row[j], best[j + 1], best[j] + match(left, right)))
        best = row
    return best[-1]
