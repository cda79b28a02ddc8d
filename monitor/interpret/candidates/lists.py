"""Candidate lists: sets of elements that may be a page's records."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from monitor.extract.marks import marked_as_ads
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.selectors.path_steps import FRAGILE, hooks_of
from monitor.pages.dom import HIGHLIGHTS

Group = tuple[Node, ...]
_NEVER_RECORDS = {"pages", "html", "body", "option", "button", "label", "th", "thead", "mark", "em", "i", "u"}


def candidate_lists(index: PageIndex, given: Iterable[Group] = (), matched: Group = ()) -> list[Group]:
    """Each different list once. Of lists that only wrap one another, the one with the most telling markup."""
    distinct = dict.fromkeys(tuple(members) for members in _alike(index))
    groups = dict.fromkeys(variant for group in distinct for variant in _variants(group))
    by_content: dict[tuple[int, ...], Group] = {}
    for group in groups:
        key = _content(group)
        if key not in by_content or _plainness(group) < _plainness(by_content[key]):
            by_content[key] = group
    if matched:
        by_content.setdefault(_content(matched), matched)
    by_content.update({_content(group): group for group in given if group})
    return list(by_content.values())


def _alike(index: PageIndex) -> Iterable[list[Node]]:
    groups: defaultdict[Hashable, list[Node]] = defaultdict(list)
    regions: dict[Node | None, Node | None] = {None: None}  # each node's nearest ancestor with an id
    for node in index.nodes:
        parent = node.parent
        regions[node] = node if "id" in node.element.attrib else regions[parent]
        if parent is None or not node.size or node.tag in _NEVER_RECORDS:
            continue
        if node.tag in HIGHLIGHTS and not node.links:
            continue
        keys: list[Hashable] = [node.route, (parent, node.tag), (regions[parent], node.route)]
        for hook in hooks_of(node.element)[:5]:
            if hook.cost <= FRAGILE + 0.5:
                keys += [(node.tag, hook), (node.route, hook), (parent, node.tag, hook)]
        keys += [(hook, parent.tag, node.tag) for hook in hooks_of(parent.element)[:2]]
        keys.append((node.route, node.element.get("class"), parent.element.get("class")))
        if node.tag in ("tr", "li"):
            keys.append((node.tag, parent.tag, len(node.children) if node.tag == "tr" else node.texts > 1))
        for key in keys:
            groups[key].append(node)
    return (members for members in groups.values() if len(members) > 1 or members[0].texts > 1)


def _variants(group: Group) -> Iterator[Group]:
    """The group, and the group without what may be its headers, pagers and dividers."""
    yield group
    if len(group) > 1:
        linked = tuple(node for node in group if node.links)
        subsets = [linked, tuple(node for node in linked if node.headings)]
        if group[0].is_row:
            width = Counter(len(node.children) for node in group).most_common(1)[0][0]
            full = [node for node in group if len(node.children) == width and not node.is_header]
            subsets += [tuple(full), tuple(node for node in full if node.links)]
        yield from (subset for subset in subsets if len(subset) >= max(1, len(group) / 5))


def records_around(nodes: Sequence[Node], index: PageIndex) -> Group:
    """For each node, the largest element that holds no other of them."""
    pages = set(index.pages)
    level = list(nodes)
    while (
        len(level) > len(pages)
        and len(parents := {node.parent for node in level}) == len(level)
        and not parents & pages
    ):
        level = [node.parent for node in level if node.parent]
    return tuple(level) if len({node.tag for node in level}) == 1 else ()


def without_ads(group: Group, index: PageIndex) -> Group:
    ads = marked_as_ads([node.element for node in group], index.lexicon)
    return tuple(node for node in group if node.element not in ads)


def _content(group: Group) -> tuple[int, ...]:
    return tuple(_outermost(node).start for node in group)


def _outermost(node: Node) -> Node:
    while (up := node.parent) and (up.size, up.links, up.images) == (node.size, node.links, node.images):
        node = up
    return node


def _plainness(group: Group) -> float:
    first = group[0]
    shared = [hook for hook in hooks_of(first.element) if hook in hooks_of(group[-1].element)]
    return min(
        [0.5 if first.tag == "tr" else 2.5 if first.tag in ("li", "article") else 4, *(hook.cost for hook in shared)]
    )


def agreement(group: Group, others: Iterable[Group]) -> float:
    """The share of its records that it has in common with the most like of the others."""
    ours = set(_content(group))
    return max((len(ours.intersection(_content(other))) / max(len(group), len(other)) for other in others), default=0.0)


def overlap(a: Group, b: Group) -> float:
    """The share of a's records that are, hold or stand in one of b's."""
    hits = j = 0
    for node in a:
        while j < len(b) and b[j].end <= node.start:
            j += 1
        hits += j < len(b) and b[j].start < node.end
    return hits / len(a)
