"""Writing a record selector as a person would: the cheapest that selects the chosen list."""

from collections.abc import Iterator
from itertools import product

from monitor.extract.wrapper import Selector, compile_xpath
from monitor.interpret.candidates.lists import Group, without_ads
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.selectors.path_steps import (
    FRAGILE,
    Hook,
    Path,
    Step,
    child,
    cost_of,
    descendant,
    hooks_of,
    spelled,
    xpath_step,
)
from monitor.pages.dom import HEADINGS, spread

_TRIES = 12


def record_selector(group: Group, index: PageIndex) -> Selector | None:
    """A context, the element and a condition, each optional, that together select the group or very nearly."""
    wanted, tag = set(group), group[0].tag
    pool = [node for node in index.nodes if node.tag == tag]
    if any(node.tag != tag for node in group):
        return _union(group, index)
    # An ad is left out when the page is read. A selector that did so would lose an item while it is promoted.
    alike = tuple(node for node in pool if node in wanted or node.route == group[0].route)
    ads = set(alike) - set(without_ads(alike, index)) - wanted
    pool = [node for node in pool if node not in ads]
    hooks: list[Hook | None] = [None, *_shared_hooks(group)[:6]]
    marked = [(hook, {node for node in pool if hook is None or hook in hooks_of(node.element)}) for hook in hooks]
    contexts, conditions = list(_contexts(group, pool)), list(_conditions(group, pool))
    ranked = []
    for (hook, own), (lead, direct, inside) in product(marked, contexts):
        step = child(tag, hook=hook) if direct else descendant(tag, hook)
        path, chosen = (*lead, step), own & inside
        # A selector that nothing anchors is exact on this page by luck.
        unanchored = not hook and not any("@" in each.xpath for each in lead)
        cost = cost_of(lead) * 0.6 + (step.cost if hook else 2.2 if direct else 3) + 3 * unanchored
        for condition, passing in conditions if chosen != wanted else conditions[:1]:
            excess = len(chosen & passing) - len(wanted)
            ranked.append(
                (cost + cost_of(condition) + (excess > 0) * 10 + 100 * excess / len(wanted), path + condition)
            )
    nearly = None
    for _, path in sorted(ranked, key=lambda pair: pair[0])[:_TRIES]:
        selector = Selector.model_validate(spelled(path, relative=False))
        found = set(index.select(selector)) - ads
        if found == wanted:
            return selector
        if nearly is None and wanted <= found and len(found) <= 1.1 * len(wanted):
            nearly = selector
    return nearly or _union(group, index)


def _union(group: Group, index: PageIndex) -> Selector | None:
    """For records in a few regions that have nothing in common."""
    routes = dict.fromkeys(node.route for node in group)
    parts = [
        record_selector(tuple(n for n in group if n.route == route), index) for route in routes if 1 < len(routes) < 4
    ]
    selectors = list(filter(None, parts))
    if not parts or len(selectors) < len(parts):
        return None
    if all(selector.css for selector in selectors):
        return Selector(css=", ".join(selector.css or "" for selector in selectors))
    return Selector(xpath=" | ".join(selector.expression for selector in selectors))


def _shared_hooks(nodes: list[Node] | Group) -> list[Hook]:
    return [hook for hook in hooks_of(nodes[0].element) if all(hook in hooks_of(node.element) for node in nodes)]


def _contexts(group: Group, pool: list[Node]) -> Iterator[tuple[Path, bool, set[Node]]]:
    """Paths to what is around every record: whether that is the parent, and which of the pool it admits."""
    yield (), False, set(pool)
    ancestors = {node: node.parent for node in pool if node.parent}  # for each, the one at the present height
    down: Path = ()
    placed: Path = ()
    by_tags = by_place = set(pool)
    while all(node in ancestors for node in group):
        level = list(dict.fromkeys(ancestors[node] for node in group))
        tag = level[0].tag
        if any(node.tag != tag for node in level):
            break
        by_tags = {node for node in by_tags if node in ancestors and ancestors[node].tag == tag}
        hooks: list[Hook | None] = [
            *_shared_hooks(level)[:3],
            *[None] * (tag in ("table", "main", "html", "ol", "ul", "dl")),
        ]
        for hook in hooks:
            start = descendant(tag, hook)
            admitted = {node for node in by_tags if hook is None or hook in hooks_of(ancestors[node].element)}
            yield (start, *down), True, admitted
            if placed != down:
                yield (start, *placed), True, admitted & by_place
        nth = level[0].nth if len({node.nth for node in level}) == 1 else 0
        by_place = {node for node in by_place & by_tags if nth in (0, ancestors[node].nth)}
        step = child(tag) if tag != "tbody" else Step("/tbody", " > tbody", 0.1)
        down, placed = (step, *down), (child(tag, nth) if tag != "tbody" else step, *placed)
        ancestors = {node: above.parent for node, above in ancestors.items() if above.parent}
    yield from _regions(group, pool)


def _regions(group: Group, pool: list[Node]) -> Iterator[tuple[Path, bool, set[Node]]]:
    above = group[0].parent
    while above:
        if above.end >= group[-1].end:
            inside = {node for node in pool if above.start < node.start < above.end}
            starts = [descendant(above.tag, hook) for hook in hooks_of(above.element)[:2] if hook.cost <= FRAGILE]
            for start in starts + [descendant("main")] * (above.tag == "main"):
                yield (start,), False, inside
                if (parent := group[0].parent) and all(node.parent and node.parent.tag == parent.tag for node in group):
                    below = {node for node in inside if node.parent and node.parent.tag == parent.tag}
                    yield (start, descendant(parent.tag)), True, below
        above = above.parent


def _conditions(group: Group, pool: list[Node]) -> Iterator[tuple[Path, set[Node]]]:
    """Tests that every record passes and some of the pool fails."""
    yield (), set(pool)
    first, wanted = group[0], set(group)
    steps = [Step("[.//a]", ":has(a)", 1.0), *(Step(f"[.//{tag}]", f":has({tag})", 1.0) for tag in sorted(HEADINGS))]
    if first.tag == "tr":
        width = len(first.children)
        steps += [xpath_step("[td]", 0.5), xpath_step(f"[td[{width}]]", 1.2), xpath_step(f"[td[{width}]][.//a]", 2.0)]
        steps += [xpath_step(f"[td[{cell.nth}]//a]", 1.3) for cell in first.children if cell.links]
        steps += [xpath_step(f"[count(td)={width}]", 2.2), xpath_step(f"[count(td)={width}][.//a]", 3.0)]
    steps += [Step(f"[{inner.tag}]", f":has(> {inner.tag})", 1.6) for inner in first.children[:4] if inner.nth == 1]
    steps += [_having(inner, hook) for inner in _inside(first)[:30] for hook in hooks_of(inner.element)[:1]]
    steps.append(xpath_step(f"[preceding-sibling::{first.tag}]", 3.0))
    for other in spread([node for node in pool if node not in wanted and node.route == first.route], 8):
        steps += [Step(f"[not(self::*{h.xpath})]", f":not({h.css})", 0.5 + h.cost) for h in hooks_of(other.element)[:4]]
    for step in {step.xpath: step for step in steps}.values():
        passes = compile_xpath(f"boolean(self::*{step.xpath})")
        if all(passes(node.element) for node in group):
            yield (step,), {node for node in pool if node in wanted or passes(node.element)}


def _having(inner: Node, hook: Hook) -> Step:
    return Step(
        f"[.//{inner.tag}{hook.xpath}]",
        f":has({inner.tag}{hook.css})",
        hook.cost + (0.3 if inner.tag == "a" or inner.tag in HEADINGS else 1.2),
    )


def _inside(node: Node) -> list[Node]:
    return [each for inner in node.children if inner.size for each in (inner, *_inside(inner))]
