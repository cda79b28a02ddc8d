"""What can be said of a candidate list without reading its columns."""

import math
from bisect import bisect_left
from itertools import islice, pairwise
from operator import attrgetter

from monitor.interpret.candidates.lists import Group
from monitor.interpret.page_index import Node, PageIndex, place_among
from monitor.interpret.selectors.path_steps import hooks_of
from monitor.pages.dom import lineage, names_of, spread
from monitor.pages.lexicon import is_marked
from monitor.scoring import Features
from monitor.signature.tree_matching import similarity, subtree

_START = attrgetter("start")


def sizes_of(group: Group) -> list[int]:
    """Of each record's text. Where tags are left open a record holds the next, whose text is not its own."""
    return [max(1, a.size - b.size) if b.start < a.end else a.size for a, b in pairwise(group)] + [group[-1].size]


def outline(group: Group, index: PageIndex, always_linked: bool = True) -> Features:
    count, page, first, last = len(group), index.root, group[0], group[-1]
    sizes = sizes_of(group)
    total, middle = sum(sizes), sorted(sizes)[count // 2]
    linked = sum([node.links > 0 for node in group]) / count
    alike = index.kinds[index.kind(group[count // 2])]
    per_page = max(count / len(index.pages), 1)
    first_page = next(filter(None, by_page(group, index)))
    return {
        "base.found": 1.0,
        "list.count": math.log(min(per_page, 20)),
        "list.long": math.log(max(per_page / 20, 1)),
        "list.one": per_page == 1,
        "list.few": per_page <= 3,
        "list.share_of_page": math.sqrt(min(1.0, total / max(page.size, 1))),
        "list.uneven": sum([min(abs(math.log(size / middle)), 2) for size in sizes]) / count,
        "list.runts": math.sqrt(sum([size < middle / 3 for size in sizes]) / count),
        "list.giants": math.sqrt(sum([size > middle * 3 for size in sizes]) / count),
        "list.half_linked": math.sqrt(min(linked, 1 - linked)) * always_linked,
        "list.mixed_containers": len({_container(node) for node in (first, group[count // 2], last)}) > 1,
        "list.one_behind": count > 1 and index.has_leader(first, group[1]),
        "list.header_rows": math.sqrt(sum([node.is_header for node in group]) / count),
        "list.nested": any(a.end > b.end > b.start for a, b in pairwise(group)),
        "list.siblings": len(first_page) > 1 and first.parent is first_page[-1].parent,
        "list.one_route": count > 1 and first.route == last.route,
        "list.look_alikes_left": max(0.0, 1 - count / alike),
        "list.marginal": sum([node.marginal for node in group]) / count,
        "list.suggestion": index.is_suggestion(first) or index.is_suggestion(last),
        "list.hidden": sum([node.hidden for node in group]) / count,
        "markup.says_record": all(is_marked("record", names_of(node.element)) for node in (first, last)),
        "markup.says_results": any(is_marked("result_list", names_of(e)) for e in islice(lineage(first.element), 4)),
        "markup.has_name": count > 1
        and any(h.cost < 2.5 and h in hooks_of(last.element) for h in hooks_of(first.element)),
        "list.rows": first.tag in ("tr", "li", "article"),
        "list.many_links": math.log1p(sorted([node.links for node in group])[count // 2]),
        "list.many_headings": sum([node.headings > 1 for node in group]) / count,
        "phrase.any": any(node.keyword for node in group),
        "phrase.records": sum([node.keyword > 0 for node in group]) / count,
        "phrase.covered": min(1.0, sum([node.keyword for node in group]) / (page.keyword + 2)),
        "known.boilerplate": sum([node.boilerplate for node in group]) / sum([node.size for node in group]),
        "known.records": sum([node.known > 0 for node in group]) / count,
        "known.covered": min(1.0, sum([node.known for node in group]) / (page.known + 2)),
    }


def by_page(group: Group, index: PageIndex) -> list[Group]:
    return [group[place_among(group, page) : bisect_left(group, page.end, key=_START)] for page in index.pages]


def pages_missed(group: Group, index: PageIndex) -> float:
    return by_page(group, index).count(()) / len(index.pages)


def share_of_content(group: Group, index: PageIndex) -> float:
    return min(1.0, sum([node.size - node.boilerplate for node in group]) / (index.content + 1))


def across_pages(group: Group, index: PageIndex) -> Features:
    """Results are on each of a site's pages and differ between them. What stays the same is the frame."""
    lists = [tuple([node.size for node in each]) for each in by_page(group, index) if each]
    return {
        "pages.missed": pages_missed(group, index),
        "pages.alike": (len(lists) - len(set(lists))) / max(len(lists) - 1, 1),
        "pages.varied": math.log(max(len(set(lists)), 1)),
    }


def _container(node: Node) -> tuple[str, str]:
    """The markup of the nearest element around it that has any."""
    above = node.parent
    while above and above.parent and above.tag in ("tbody", "li") and "class" not in above.element.attrib:
        above = above.parent
    return above.tag_and_class if above else ("", "")


def regularity(group: Group) -> float:
    trees = [subtree(node.element) for node in spread(group, 3)]
    return sum(map(similarity, trees, trees[1:])) / max(len(trees) - 1, 1)
