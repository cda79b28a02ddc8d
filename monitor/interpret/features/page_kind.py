"""What tells a list's page from an item's, a text, a search that has found nothing, a wall and an outage."""

import math

from monitor.extract.item.item_page import item_page
from monitor.extract.notices import message_says, no_results_notices, says_not_found, wall
from monitor.extract.shapes import words_of
from monitor.interpret.features.totals import Totals
from monitor.interpret.ranking import ListReading
from monitor.pages.dom import lineage
from monitor.scoring import Features, logit


def page_features(totals: Totals, best: ListReading | None) -> Features:
    """Return the features of a page, given the list that it would have if it had one."""
    features = _of_notices(totals) | _of_text(totals) | _of_item(totals, best)
    return features | _of_list(totals, best) if best else features


def _of_notices(totals: Totals) -> Features:
    index = totals.index
    page = index.page
    return {
        "base": 1.0,
        "says.wall": bool(wall(page)),
        "says.outage": bool(message_says("outage", page) or message_says("later", page)),
        "says.not_found": says_not_found(page),
        "says.none": bool(page.keyword) and all(map(no_results_notices, index.sources)),
        "search.is_one": bool(page.keyword),
        "search.keyword": math.log1p(index.root.keyword / len(index.pages)) / 3,
    }


def _of_text(totals: Totals) -> Features:
    index, heading = totals.index, totals.heading
    page = index.pages[0]
    nodes = index.nodes[page.start : page.end]
    shown = totals.shown.of(page) + 1
    paragraphs = [node for node in nodes if node.tag == "p" and totals.prose.of(node)]
    neighbours = {node.parent: 0 for node in paragraphs}
    for node in paragraphs:
        neighbours[node.parent] += node.size
    title = words_of(index.page.root.findtext(".//title") or "")
    headline = words_of(index.text(heading)) if heading else frozenset()
    return {
        "text.size": math.log1p(shown / 100) / 3,
        "text.prose": totals.prose.of(page) / shown,
        "text.paragraphs": math.log1p(len(paragraphs)) / 3,
        "text.longest_run": math.log1p(max(neighbours.values(), default=0) / 200) / 3,
        "text.linked": min(1.0, totals.linked.of(page) / (page.size + 1)),
        "text.links": math.log1p(page.links) / 5,
        "text.code": any(node.tag in ("pre", "code") for node in nodes),
        "text.amounts": math.log1p(totals.amounts.of(page)) / 3,
        "text.dates": math.log1p(totals.dates.of(page)) / 3,
        "text.headings": math.log1p(page.headings) / 3,
        "heading.words": math.log1p(len(headline)) / 2,
        "heading.is_title": len(headline & title) / (len(title) + 1),
        "heading.in_article": bool(heading and "article" in totals.context(heading.parent).tags),
    }


def _of_item(totals: Totals, best: ListReading | None) -> Features:
    item = item_page(totals.index.page.root)
    records = {node.element for node in best.group} if best else set()
    return item.page_features | {
        "item.vouched_for": item.is_vouched_for,
        "item.price_in_list": bool(item.price and not records.isdisjoint(lineage(item.price.element))),
        "item.price_beside_list": bool(item.price and records.isdisjoint(lineage(item.price.element))),
    }


def _of_list(totals: Totals, best: ListReading) -> Features:
    root = totals.index.root
    prose_beside = totals.prose.of(root) - sum(map(totals.prose.of, best.group))
    return {name: value for name, value in best.features.items() if not name.startswith("word.")} | {
        "chance.list": logit(best.rough_chance) / 3,
        "text.prose_beside_list": math.log1p(max(prose_beside, 0) / len(totals.index.pages) / 200) / 3,
        "text.prose_before_list": math.log1p(totals.prose.before(best.group[0]) / 200) / 3,
    }
