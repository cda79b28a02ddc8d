"""What a candidate list holds and where it stands, which tells the main list of a page that is new to us."""

import math
from collections.abc import Sequence
from itertools import pairwise

from monitor.extract.shapes import words_of
from monitor.interpret.candidates.lists import Group
from monitor.interpret.features.list_shape import pages_missed, sizes_of
from monitor.interpret.features.naming import shared_words
from monitor.interpret.features.totals import Totals, is_named_as_margin
from monitor.interpret.page_index import Node
from monitor.pages.dom import names_of, spread
from monitor.scoring import Features

_SAMPLE = 7
_OWN_TAGS = ("tr", "li", "article", "a", "div", "p", "td", "section", "span")
_OUTER_TAGS = ("main", "header", "form", "article", "li", "td", "a")


def content(group: Group, totals: Totals) -> Features:
    some = spread(group, _SAMPLE)
    return _extent(group, totals) | _parts(some, totals) | _links(some, totals) | _place(group, totals)


def names(group: Group, totals: Totals) -> Features:
    """Return a feature for each word in the markup of a record, in that around it, and in the records' links."""
    middle = group[len(group) // 2]
    words = {
        "own": words_of(names_of(middle.element)),
        "around": totals.context(middle.parent).words,
        "link": shared_words(each[0] for each in map(totals.addresses, spread(group, 3)) if each),
    }
    return {f"word.{place}.{word}": 1.0 for place in words for word in words[place]}


def _extent(group: Group, totals: Totals) -> Features:
    index, count = totals.index, len(group)
    sizes = sizes_of(group)
    total = sum(sizes)
    size = math.log1p(sorted(sizes)[count // 2])
    parent = group[count // 2].parent or index.root
    return {
        "list.size": size,
        "list.small": max(0.0, 4.5 - size),
        "list.large": max(0.0, size - 6),
        "list.largest_share": max(sizes) / total,
        "list.different_sizes": len(set(sizes)) / count,
        "list.share_of_shown": min(1.0, sum(map(totals.shown.of, group)) / (totals.shown.of(index.root) + 1)),
        "list.share_of_nodes": min(1.0, sum([node.end - node.start for node in group]) / len(index.nodes)),
        "list.share_of_amounts": min(1.0, sum(map(totals.amounts.of, group)) / (totals.amounts.of(index.root) + 2)),
        "list.share_of_dates": min(1.0, sum(map(totals.dates.of, group)) / (totals.dates.of(index.root) + 2)),
        "list.share_of_headings": min(1.0, sum([node.headings for node in group]) / (index.root.headings + 2)),
        "list.share_of_images": min(1.0, sum([node.images for node in group]) / (index.root.images + 2)),
        "list.share_of_parent": min(1.0, sum([node.size for node in group if node.parent is parent]) / parent.size),
        "list.parents": len({node.parent for node in group}) / count,
        "list.containers": math.log(max(len({node.parent for node in group}) / len(index.pages), 1)),
        "list.routes": math.log(len({node.route for node in group})),
        "list.unlinked": sum([not node.links for node in group]) / count,
        "list.too_few_texts": sum([node.texts < 2 for node in group]) / count,
        "list.headed": sum([node.headings == 1 for node in group]) / count,
        "list.pages_missed": pages_missed(group, index),
    }


def _parts(some: Sequence[Node], totals: Totals) -> Features:
    count = len(some)
    size = sum([node.size for node in some])
    shapes = list(map(totals.shape, some))
    amounts = list(map(totals.amounts.of, some))
    dates = list(map(totals.dates.of, some))
    return {
        "record.texts": math.log1p(_median([node.texts for node in some])),
        "record.headings": math.log1p(_median([node.headings for node in some])),
        "record.amounts": math.log1p(_median(amounts)),
        "record.dates": math.log1p(_median(dates)),
        "record.images": math.log1p(_median([node.images for node in some])),
        "record.routes": math.log1p(_median(list(map(len, shapes)))),
        "record.with_amount": sum(map(bool, amounts)) / count,
        "record.with_date": sum(map(bool, dates)) / count,
        "record.with_image": sum([node.images > 0 for node in some]) / count,
        "record.with_control": sum([totals.controls.of(node) > 0 for node in some]) / count,
        "record.one_child": sum([len(node.children) == 1 for node in some]) / count,
        "record.linked_text": min(1.0, sum(map(totals.linked.of, some)) / size),
        "record.prose": sum(map(totals.prose.of, some)) / size,
        "record.alike": sum([len(a & b) / len(a | b) for a, b in pairwise(shapes)]) / max(count - 1, 1),
    }


def _links(some: Sequence[Node], totals: Totals) -> Features:
    count = len(some)
    addresses = list(map(totals.addresses, some))
    firsts = [each[0] for each in addresses if each]
    counts = [len(set(each)) for each in addresses]
    return {
        "links.different": len(set(firsts)) / count,
        "links.length": math.log1p(_median(list(map(len, firsts)))),
        "links.numbered": sum([sum(map(str.isdigit, each)) > 2 for each in firsts]) / count,
        "links.to_nowhere": sum([each.startswith(("#", "javascript")) for each in firsts]) / count,
        "links.with_query": sum(["?" in each for each in firsts]) / count,
        "links.targets": math.log1p(_median(counts)),
        "links.uneven": math.log1p(max(counts) - min(counts)),
        "links.repeated": sum([len(each) > different for each, different in zip(addresses, counts)]) / count,
    }


def _place(group: Group, totals: Totals) -> Features:
    index, first, middle = totals.index, group[0], group[len(group) // 2]
    context, heading = totals.context(middle.parent), totals.heading
    page = index.page_of(first)
    shown = totals.shown.of(page) + 1
    distance = totals.shown.before(first) - totals.shown.before(heading) if heading else 0
    tag = "tr" if middle.is_row else middle.tag
    return {
        "place.depth": math.log1p(context.depth),
        "place.margins": min(context.margins, 3),
        "place.named_as_margin": is_named_as_margin(names_of(middle.element)),
        "place.nodes_before": (first.start - page.start) / (page.end - page.start),
        "place.text_before": (totals.shown.before(first) - totals.shown.before(page)) / shown,
        "place.below_heading": math.log1p(max(distance, 0) / 100),
        "place.above_heading": bool(heading and first.end <= heading.start),
        "place.holds_heading": bool(heading and any(node.start <= heading.start < node.end for node in group[:3])),
        **{f"place.in_{each}": each in context.tags for each in _OUTER_TAGS},
        **{f"record.is_{each}": each == tag for each in _OWN_TAGS},
    }


def _median(values: list[int]) -> int:
    return sorted(values)[len(values) // 2] if values else 0
