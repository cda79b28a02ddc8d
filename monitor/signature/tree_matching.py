"""Stored subtrees, and simple and clustered tree matching (Ferrara and Baumgartner, "Automatic Wrapper Adaptation")."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from monitor.pages.dom import HEADINGS, HIGHLIGHTS, children, classes, tag_of, text_of
from monitor.pages.page import Element

T = TypeVar("T")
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
    inside = _inside(element) if depth else []
    narrower = max(3, width - len(inside) // 2)
    return Tree(
        tag_of(element), _marks(element), tuple(subtree(child, depth - 1, narrower) for child in inside[:width])
    )


def _marks(element: Element) -> tuple[str, ...]:
    return (*classes(element)[:4], *(value for name in ("itemprop", "role") if (value := element.get(name))))


def _inside(element: Element) -> list[Element]:
    return [] if element.tag == "svg" else [child for child in children(element) if child.tag not in HIGHLIGHTS]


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
    return _table(a.children, b.children, match)[-1][-1]


def _table(left: Sequence[T], right: Sequence[T], match: Callable[[T, T], float]) -> list[list[float]]:
    """For each two beginnings of the rows, the best that a pairing in order gives."""
    table = [[0.0] * (len(right) + 1)]
    for a in left:
        above, row = table[-1], [0.0]
        for j, b in enumerate(right):
            row.append(max(row[j], above[j + 1], above[j] + match(a, b)))
        table.append(row)
    return table


class _Part(NamedTuple):
    """An element with its text, and with those that only wrap it."""

    elements: tuple[Element, ...]  # outermost first
    marks: frozenset[str]
    text: str
    children: tuple["_Part", ...]


def counterparts(old: Element, new: Element) -> dict[Element, Element]:
    """For an old record's elements, those of a new record that clustered matching pairs them with, values and all."""
    scores: dict[tuple[int, int], float] = {}
    found: dict[Element, Element] = {}

    def match(a: _Part, b: _Part) -> float:
        if (id(a), id(b)) not in scores:
            most = max(len(a.children), len(b.children))
            below = _table(a.children, b.children, match)[-1][-1] / most if most else 1.0
            shared = len(a.marks & b.marks) / len(a.marks | b.marks)
            scores[id(a), id(b)] = (0.2 + below + 2 * shared + 2 * (a.text == b.text)) / 5.2
        return scores[id(a), id(b)]

    def pair(a: _Part, b: _Part) -> None:
        for element in a.elements:
            found[element] = next((each for each in b.elements if each.tag == element.tag == "a"), b.elements[0])
        table, i, j = _table(a.children, b.children, match), len(a.children), len(b.children)
        while i and j:
            if table[i][j] == table[i - 1][j]:
                i -= 1
            elif table[i][j] == table[i][j - 1]:
                j -= 1
            else:
                i, j = i - 1, j - 1
                pair(a.children[i], b.children[j])

    pair(_part(old), _part(new))
    return found


def _part(element: Element, depth: int = 4) -> _Part:
    def filled(outer: Element) -> list[Element]:
        return [each for each in _inside(outer) if text_of(each) or next(each.iter("img"), None) is not None]

    chain, text, inside = [element], text_of(element), filled(element)
    while len(inside) == 1 and text_of(inside[0]) == text:
        chain.append(inside[0])
        inside = filled(inside[0])
    marks = frozenset(mark for each in chain for mark in (tag_of(each), *_marks(each)))
    return _Part(tuple(chain), marks, text, tuple(_part(each, depth - 1) for each in inside[:12] if depth))
