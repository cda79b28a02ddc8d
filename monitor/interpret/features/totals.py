"""What any part of a page holds and stands in, worked out once for all the candidate lists."""

from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from monitor.extract.shapes import Look, look_of, words_of
from monitor.interpret.page_index import Node, PageIndex
from monitor.pages.dom import names_of
from monitor.pages.lexicon import is_marked

_SHORT = 60  # characters of a text that may be an amount or a date
_LONG = 80  # characters of a paragraph
_CONTROLS = {"input", "button", "select"}


class Context(NamedTuple):
    """What the elements around a node say of it."""

    depth: int = 0
    margins: int = 0  # of them that are named as a menu, a sidebar or a box of suggestions
    tags: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()  # that name those which are only a part of the page


class Total:
    """A quantity, summed over any subtree in one step."""

    def __init__(self, values: Iterable[int]) -> None:
        self._running = list(accumulate(values, initial=0))

    def of(self, node: Node) -> int:
        return self._running[node.end] - self._running[node.start]

    def before(self, node: Node) -> int:
        return self._running[node.start]


class Totals:
    def __init__(self, index: PageIndex) -> None:
        self.index = index
        nodes = index.nodes
        looks = list(map(_numeric_looks, nodes))
        own_sizes = [0 if node.hidden or node.marginal else sum(map(len, node.own)) for node in nodes]
        self.shown = Total(own_sizes)
        self.prose = Total(size * (size > _LONG) for size in own_sizes)
        self.linked = Total(node.size * (node.tag == "a") for node in nodes)
        self.amounts = Total(sum(bool(look.price) for look in each) if each else 0 for each in looks)
        self.dates = Total(sum(bool(look.date) for look in each) if each else 0 for each in looks)
        self.controls = Total(node.tag in _CONTROLS for node in nodes)
        self._contexts: dict[Node | None, Context] = {None: Context()}
        self._addresses: dict[Node, list[str]] = {}
        self._shapes: dict[Node, set[int]] = {}

    @cached_property
    def heading(self) -> Node | None:
        """The page's main heading."""
        return next((node for node in self.index.nodes if node.tag == "h1" and node.size and not node.marginal), None)

    def context(self, parent: Node | None) -> Context:
        """Return the context of this node's children."""
        if parent not in self._contexts:
            assert parent
            outer = self.context(parent.parent)
            names = names_of(parent.element) if parent.size < 0.8 * self.index.page_of(parent).size else ""
            self._contexts[parent] = Context(
                depth=outer.depth + 1,
                margins=outer.margins + is_named_as_margin(names),
                tags=outer.tags | {parent.tag, parent.element.get("role", "")},
                words=outer.words | words_of(names),
            )
        return self._contexts[parent]

    def addresses(self, node: Node) -> list[str]:
        """Return where the first links in a node lead."""
        if node not in self._addresses:
            inner = self.index.nodes[node.start : min(node.end, node.start + 150)] if node.links else ()
            self._addresses[node] = [each.element.get("href", "") for each in inner if each.tag == "a"]
        return self._addresses[node]

    def shape(self, node: Node) -> set[int]:
        """Return the routes of the first elements in a node."""
        if node not in self._shapes:
            self._shapes[node] = {each.route for each in self.index.nodes[node.start : min(node.end, node.start + 60)]}
        return self._shapes[node]


def is_named_as_margin(names: str) -> bool:
    return is_marked("menu", names) or is_marked("sidebar", names) or is_marked("suggestion", names)


def _numeric_looks(node: Node) -> list[Look]:
    return [look_of(text) for text in node.own if len(text) < _SHORT and any(map(str.isdigit, text))]
