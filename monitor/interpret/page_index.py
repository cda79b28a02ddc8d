"""One pass over some pages of a site, so that any element can be sized up at once."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from monitor.digests import digest
from monitor.extract.cells import select
from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.extract.suggestions import says_suggestion
from monitor.extract.surroundings import Surroundings
from monitor.extract.wrapper import Layout, Selector
from monitor.pages.dom import (
    HEADINGS,
    HIGHLIGHTS,
    children,
    collapse,
    is_header_cell,
    is_hidden,
    is_row,
    shown_texts,
    tag_of,
)
from monitor.pages.lexicon import Lexicon
from monitor.pages.page import Element, Page

_OPAQUE = {"svg", "select", "textarea", "head", "iframe"}
_MARGINS = {"nav", "footer", "aside", "navigation", "contentinfo", "banner", "menu", "menubar", "dialog", "listbox"}


@dataclass(eq=False, slots=True)
class Node:
    element: Element
    tag: str
    parent: "Node | None"
    nth: int  # among its parent's children of this tag
    route: int  # equal for nodes whose tags agree all the way to the root
    start: int
    hidden: bool
    marginal: bool  # in navigation, a footer or the like
    end: int = 0  # its subtree is nodes[start:end]
    children: list["Node"] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # the texts that stand directly in it
    # Totals over its subtree:
    size: int = 0
    texts: int = 0
    links: int = 0
    images: int = 0
    headings: int = 0
    keyword: int = 0
    known: int = 0
    boilerplate: int = 0  # characters that stood outside the records on healthy pages

    @property
    def first_class(self) -> str:
        return self.element.get("class", "").partition(" ")[0]

    @property
    def is_row(self) -> bool:
        return is_row(self.element)

    @property
    def is_header(self) -> bool:
        """Whether it is a row that names the columns."""
        return bool(self.children) and is_header_cell(self.children[-1].element)

    @property
    def tag_and_class(self) -> tuple[str, str]:
        return self.tag, self.first_class


def place_among(nodes: Sequence[Node], node: Node) -> int:
    """The nodes are in page order."""
    return bisect_left(nodes, node.start, key=lambda each: each.start)


def common_texts(pages: Sequence[Page]) -> set[int]:
    """Digests of the texts that all of several pages show."""
    shown = [{digest(text) for _, text in shown_texts(page.root)} for page in pages if len(pages) > 1]
    return set.intersection(*shown) if shown else set()


class PageIndex:
    """Several pages stand under one root, so that whatever is found in it fits them all."""

    def __init__(
        self, pages: Sequence[Page], known: Collection[str] = (), boilerplate: Collection[int] | None = None
    ) -> None:
        self.sources = pages
        self.page = pages[0]
        self.keywords = [page.keyword for page in pages if page.keyword]
        self.keyword = "\n".join(self.keywords)
        self.terms = self.keyword.casefold().split()
        self.around = Surroundings()
        self.lexicon = Lexicon(self.keyword)
        self.known = known
        self.boilerplate = common_texts(pages) if boilerplate is None else boilerplate
        self.nodes: list[Node] = []
        self._routes: dict[tuple[int, str], int] = {}
        self._suggestions: dict[Node, bool] = {}
        above = self._visit(etree.Element("pages"), None, 1, ()) if len(pages) > 1 else None
        self.pages = [self._visit(page.root, above, 1, page.keyword.casefold().split()) for page in pages]
        self.root = above or self.pages[0]
        for page in self.pages if above else ():
            self._adopt(self.root, page)
        self.root.end = len(self.nodes)

    def select(self, selector: Selector) -> list[Node]:
        elements = (element for page in self.sources for element in select(selector, page.root))
        return list(filter(None, map(self.by_element.get, elements)))

    def values(self, layout: Layout) -> list[dict[str, str]]:
        """The texts of each record on each page."""
        rows = (row for page in self.sources for row in extract(layout, page).rows.values())
        return [{name: cell.text for name, cell in row.items()} for row in rows]

    @cached_property
    def content(self) -> int:
        """The size of the text that is shown in the pages' main parts, and is no boilerplate."""
        texts = (text for node in self.nodes if not (node.marginal or node.hidden) for text in node.own)
        return sum(len(text) for text in texts if digest(text) not in self.boilerplate)

    def page_of(self, node: Node) -> Node:
        return next((page for page in self.pages if node.start < page.end), self.root)

    @staticmethod
    def is_text(node: Node) -> bool:
        """Whether it is the element of a text, which highlighting may split."""
        if node.tag in HIGHLIGHTS and node.parent and node.parent.size == node.size:
            return False
        return node.size > 0 and (
            bool(node.own) or all(inner.tag in HIGHLIGHTS for inner in node.children if inner.size)
        )

    @cached_property
    def by_element(self) -> dict[Element, Node]:
        return {node.element: node for node in self.nodes}

    @cached_property
    def kinds(self) -> Counter[Hashable]:
        return Counter(self.kind(node) for node in self.nodes if node.size)

    @staticmethod
    def kind(node: Node) -> Hashable:
        """Equal for elements that look alike and are as full as each other."""
        name = node.first_class if node.tag != "tr" else len(node.children)
        place = node.route if not name and node.tag != "li" else node.parent and node.parent.tag
        return node.tag, name, place, node.links > 0, node.texts > 1

    @cached_property
    def by_markup(self) -> dict[Hashable, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes:
            if node.size and not node.marginal:
                found[self.markup(node)].append(node)
        return found

    @staticmethod
    def markup(node: Node) -> Hashable:
        """Its own tag and first class, and those of the two elements above it."""
        line = filter(None, (node, node.parent, node.parent and node.parent.parent))
        return tuple(each.tag_and_class for each in line)

    def is_suggestion(self, node: Node) -> bool:
        """Whether its markup or heading, or that of a lesser part of the page around it, says so."""
        if node not in self._suggestions:
            parent = node.parent if node.size < 0.6 * self.root.size else None
            inherited = parent is not None and parent.tag not in ("body", "html") and self.is_suggestion(parent)
            self._suggestions[node] = inherited or says_suggestion(node.element, self.lexicon)
        return self._suggestions[node]

    @staticmethod
    def has_leader(first: Node, second: Node) -> bool:
        """Whether the records are the later parts of runs of siblings, as each dd follows its dt."""
        siblings = first.parent.children if first.parent and first.parent is second.parent else []
        if len(siblings) < 4 or first not in siblings[1:8] or second not in siblings[:16]:
            return False
        a, b = (siblings[place_among(siblings, node) - 1] for node in (first, second))
        return b is not first and a.tag == b.tag and a.links > 0 and b.links > 0

    def text(self, node: Node) -> str:
        return self.around.text(node.element)

    def _visit(self, element: Element, parent: Node | None, nth: int, terms: Sequence[str]) -> Node:
        tag = tag_of(element)
        node = Node(
            element,
            tag,
            parent,
            nth,
            route=self._routes.setdefault((parent.route if parent else -1, tag), len(self._routes)),
            start=len(self.nodes),
            hidden=bool(parent and parent.hidden) or is_hidden(element),
            marginal=bool(parent and parent.marginal) or tag in _MARGINS or element.get("role") in _MARGINS,
        )
        self.nodes.append(node)
        if tag not in _OPAQUE:
            self._count_own(node, terms)
            seen: dict[str, int] = {}
            for inner in children(element) if len(element) else ():
                name = tag_of(inner)
                seen[name] = seen.get(name, 0) + 1
                self._adopt(node, self._visit(inner, node, seen[name], terms))
            if self.known and not node.known and 0 < node.size < 400:
                node.known = plain(self.text(node)) in self.known
        node.end = len(self.nodes)
        return node

    def _count_own(self, node: Node, terms: Sequence[str]) -> None:
        element = node.element
        pieces = [element.text, *[inner.tail for inner in element]] if len(element) else [element.text]
        node.own = [collapse(piece) for piece in pieces if piece and not piece.isspace()]
        for text in node.own:
            node.size += len(text)
            node.keyword += any(map(text.casefold().__contains__, terms))
            node.known += len(node.own) > 1 and plain(text) in self.known
            if self.boilerplate and digest(text) in self.boilerplate:
                node.boilerplate += len(text)
        node.texts = len(node.own)
        node.links = node.tag == "a" and "href" in element.attrib
        node.images = node.tag == "img"
        node.headings = node.tag in HEADINGS

    @staticmethod
    def _adopt(node: Node, inner: Node) -> None:
        node.children.append(inner)
        node.size += inner.size
        node.texts += inner.texts
        node.links += inner.links
        node.images += inner.images
        node.headings += inner.headings
        node.keyword += inner.keyword
        node.known += inner.known
        node.boilerplate += inner.boilerplate
