"""The paths from a record to one of its nodes that a person might write."""

import re
from collections.abc import Iterator

from monitor.interpret.page_index import Node, PageIndex, place_among
from monitor.interpret.selectors.path_steps import (
    FRAGILE,
    Path,
    child,
    descendant,
    hooks_of,
    literal,
    with_only_class,
    xpath_step,
)
from monitor.pages.dom import HEADINGS
from monitor.pages.lexicon import LEXICON

_LABEL = re.compile(r"[^\W\d][^\d]{1,28}")


def paths_to(node: Node, top: Node, index: PageIndex, reach: int = 3) -> list[Path]:
    """Paths from top that a person might write for this node. Each may match others too."""
    if node is top:
        return [()]
    tag, hooks = node.tag, hooks_of(node.element)[:reach]
    own = [descendant(tag), *(descendant(tag, hook) for hook in hooks)]
    paths: list[Path] = [(step,) for step in own]
    if hooks and (names := node.element.get("class")) and re.fullmatch(r"[\w-]+", names):
        paths.append((with_only_class(tag, names, hooks[0].cost + 1),))
    by_position: Path = (child(tag, node.nth),)
    by_tag: Path = (child(tag),)
    above, anchors = node.parent, 0
    while above and above is not top:
        if anchors < reach and (starts := _anchors(above, top)):
            anchors += 1
            for start in starts:
                paths += [(*start, step) for step in own[:2]]
                if len(by_position) <= 2:
                    paths.append(start + by_position)
        by_position, by_tag = (child(above.tag, above.nth), *by_position), (child(above.tag), *by_tag)
        above = above.parent
    paths += [by_position, by_tag, *_labelled(node, top, index)]
    if node.parent and node.nth > 1 and hooks and node.parent.children[-1] is node:
        paths.append((own[1], xpath_step("[last()]", 2.5)))
    return paths


def _anchors(node: Node, top: Node) -> list[Path]:
    starts: list[Path] = [
        (descendant(node.tag, hook),) for hook in hooks_of(node.element)[:2] if hook.cost <= FRAGILE + 0.5
    ]
    if node.tag in HEADINGS or node.tag in ("ins", "header", "article"):
        starts.append((descendant(node.tag),))
    if node.parent is top and node.tag == "td":
        starts.append((child("td", node.nth),))
    return starts


def _labelled(node: Node, top: Node, index: PageIndex) -> Iterator[Path]:
    """Paths by way of the label beside the value, or beside an element that only wraps it."""
    below: Path = ()
    while (parent := node.parent) and node is not top and parent.size == node.size and len(below) < 2:
        below, node = (child(node.tag), *below), parent
    if parent is None or node is top or (parent.tag == "tr" and len(parent.children) > 2):
        return
    if node.own and node.size < 60 and (label := _LABEL.match(index.text(node))) and label[0].rstrip()[-1] == ":":
        yield (xpath_step(f"//{node.tag}[starts-with(normalize-space(),{literal(label[0].rstrip())})]", 2.3), *below)
    if len(parent.own) == 1 and _LABEL.fullmatch(parent.own[0]):
        test = f"text()[normalize-space()={literal(parent.own[0])}]"
        yield (xpath_step(f"//{parent.tag}[{test}]/{node.tag}", 2.4), *below)
    at = place_among(parent.children, node)
    for axis, side in (
        ("following", parent.children[max(0, at - 2) : at][::-1]),
        ("preceding", parent.children[at + 1 :][:1]),
    ):
        neighbour = next((each for each in side if each.size), None)
        is_label = neighbour and neighbour.size < 30 and not (neighbour.links and neighbour.headings)
        if neighbour and is_label and not neighbour.keyword and _is_label(text := index.text(neighbour)):
            test = f"//{neighbour.tag}[normalize-space()={literal(text)}]"
            cost = (2.3 if text.endswith(":") else 3.1) + (axis == "preceding")
            yield (xpath_step(f"{test}/{axis}-sibling::{node.tag}[1]", cost), *below)


def _is_label(text: str) -> bool:
    """What all records say of their state today, one of them will not say tomorrow."""
    is_state = not text.endswith(":") and any(LEXICON.says(each, text) for each in ("in_stock", "sold_out", "buy"))
    return bool(_LABEL.fullmatch(text)) and not is_state
