"""Finding records from key phrases (Kawah, Razzaq and Wang, "Content-Based Cross-Site Mining of Web Data Records")."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from monitor.extract.shapes import plain
from monitor.interpret.candidates.lists import Group
from monitor.interpret.page_index import Node, PageIndex

COVERED = 0.8  # the share of a page's key phrases that its regions have to hold
_MOST_REGIONS = 4
_LONGEST_PHRASE = 200


def key_phrases(index: PageIndex) -> dict[Node, str]:
    """The texts that hold the keyword and say more than it, in page order."""
    texts = (
        (node, plain(index.text(node)))
        for node in index.nodes
        if node.keyword and node.size < _LONGEST_PHRASE and index.is_text(node)
    )
    bare = set(map(plain, index.keywords))
    return {node: text for node, text in texts if text not in bare and any(term in text for term in index.terms)}


def ranked_phrases(sites: Iterable[Iterable[str]]) -> Counter[str]:
    """Each phrase with the number of sites that show it."""
    return Counter(phrase for phrases in sites for phrase in set(phrases))


def regions(index: PageIndex, ranks: Mapping[str, int]) -> list[Group]:
    """The records of each data region, the one around the highest ranked phrase first."""
    phrases = key_phrases(index)
    left = list(phrases)
    routes = Counter(node.route for node in left)
    found: list[Group] = []
    for seed in sorted(left, key=lambda node: (-ranks.get(phrases[node], 1), -routes[node.route]))[:30]:
        if len(found) == _MOST_REGIONS or len(left) <= (1 - COVERED) * len(phrases):
            break
        neighbours = (node for node in left if node is not seed and node.route == seed.route)
        neighbour = (
            min(neighbours, key=lambda node: -_common_ancestor(seed, node).start, default=None)
            if seed in left
            else None
        )
        if neighbour and (records := _grow(seed, neighbour, index)):
            found.append(records)
            inside = {place for each in records for place in range(each.start, each.end)}
            left = [node for node in left if node.start not in inside]
    return found


def all_regions(found: list[Group]) -> Iterator[Group]:
    """Each region, and all those together that are made as the first is."""
    yield from found
    alike = [group for group in found if group[0].tag == found[0][0].tag]
    if len(alike) > 1:
        yield tuple(sorted({node for group in alike for node in group}, key=lambda node: node.start))


def _common_ancestor(a: Node, b: Node) -> Node:
    while a.parent and not a.start <= b.start < a.end:
        a = a.parent
    return a


def _grow(seed: Node, neighbour: Node, index: PageIndex) -> Group:
    """The region's children that have text at the seed's relative address, with the keyword or without.

    Where a record is a run of sibling tags, this is the one with the phrase; its columns part in the others.
    """
    region = _common_ancestor(seed, neighbour)
    if region is index.root or region is seed:
        return ()
    address, top = [], seed
    while top.parent and top.parent is not region:
        address.append((top.tag, top.nth))
        top = top.parent
    twins = [node for node in index.nodes if node.route == region.route and index.kind(node) == index.kind(region)]
    pages = {index.page_of(node): node for node in reversed(twins) if node.nth == region.nth} | {
        index.page_of(region): region
    }
    children = [node for each in pages.values() for node in each.children if node.tag == top.tag]
    return tuple(sorted((node for node in children if _has_text_at(node, address)), key=lambda node: node.start))


def _has_text_at(top: Node, address: list[tuple[str, int]]) -> bool:
    node: Node | None = top
    for step in reversed(address):
        node = node and next((inner for inner in node.children if (inner.tag, inner.nth) == step), None)
    return bool(node and node.size)
