"""Writing selectors as a person would: the cheapest that selects exactly what was chosen."""

import re
from collections.abc import Iterator
from itertools import product

from monitor.extract.dom import HEADINGS, spread, tag_of
from monitor.extract.notices import ad_label
from monitor.extract.records import Cell, find, select
from monitor.extract.shapes import words_of
from monitor.extract.values import FieldType
from monitor.extract.wrapper import Field, Selector, compile_xpath
from monitor.induce.column import WHOLE, Column, Recipe, Take
from monitor.induce.columns import ALL_BUT_HIGHLIGHTS
from monitor.induce.lists import Group
from monitor.induce.paths import paths_to
from monitor.induce.steps import (
    FRAGILE,
    Hook,
    Path,
    Step,
    child,
    cost_of,
    descendant,
    hooks_of,
    literal,
    spelled,
    xpath_step,
)
from monitor.induce.survey import Node, Survey

_HAS_TEXT = xpath_step("[normalize-space()]", 1.0)
_TRIES = 12


def field_selector(column: Column, group: Group, name: str, kind: FieldType) -> Field | None:
    """Of the selectors that give the column, a cheap one that also fills the records outside the sample."""
    if column.halves and not any("@" in step.xpath for path, _ in column.recipes for step in path[-1:]):
        return _either(
            [
                field_selector(half, tuple(r for r, c in zip(half.records, half.cells) if c), name, kind)
                for half in column.halves
            ]
        )
    others = [record.element for record in spread(group, 60)]
    scored = []
    for cost, field in sorted(_field_candidates(column, name, kind), key=lambda pair: pair[0]):
        agreeing = [
            _text(find(field, record.element)) == _text(cell) for record, cell in zip(column.records, column.cells)
        ]
        if (wrong := agreeing.count(False) / len(agreeing)) < 0.15:
            missing = sum(find(field, record) is None for record in others) / len(others)
            matches = [compile_xpath(field.expression)(record.element) for record in column.records[:4]]
            ambiguous = any(len(found) > 1 for found in matches)
            loose = any(found and found[0] is not cell.element for found, cell in zip(matches, column.cells) if cell)
            scored.append(
                (
                    cost
                    + 50 * wrong
                    + 20 * missing
                    + (4 if len(column.survey.pages) == len(column.records) else 1.5) * ambiguous
                    + 1.0 * loose,
                    field,
                )
            )
            if len(scored) == _TRIES:
                break
    return min(scored, key=lambda pair: pair[0])[1] if scored else None


def _either(fields: list[Field | None]) -> Field | None:
    a, b = fields
    if not (a and b):
        return None
    return (
        Field(css=f"{a.css}, {b.css}", type=a.type)
        if a.css and b.css
        else Field(xpath=f"{a.expression} | {b.expression}", type=a.type)
    )


def _text(cell: Cell | None) -> str | None:
    return cell.text if cell else None


def _field_candidates(column: Column, name: str, kind: FieldType) -> Iterator[tuple[float, Field]]:
    recipes = list(_page_recipes(column)) if column.records == [column.survey.root] else column.recipes
    for path, take in recipes:
        apt = any(words_of(name) & words_of(step.xpath) for step in path)
        cost = cost_of(path) - 0.8 * apt - 1.3 * any(re.match(r"/+h\d", step.xpath) for step in path)
        yield cost, _field(path, take, kind)
        if take.without == ALL_BUT_HIGHLIGHTS:
            yield cost - 0.1, _field(path, take._replace(without="*"), kind)
        if path and not take.attribute:
            yield cost + _HAS_TEXT.cost, _field((*path, _HAS_TEXT), take, kind)


def _page_recipes(column: Column) -> Iterator[Recipe]:
    survey = column.survey
    node: Node | None = survey.by_element[column.first.element]
    size = node.size if node else 0
    while node and node.size == size:
        yield from ((path, column.take) for path in paths_to(node, survey.root, survey, reach=5))
        node = node.parent if column.take._replace(after=None, before=None) == WHOLE else None


def _field(path: Path, take: Take, kind: FieldType) -> Field:
    selector, attribute = spelled(path, relative=True), take.attribute
    if take.text_node:
        selector = spelled((*path, xpath_step(f"/text()[normalize-space()][{take.text_node}]", 0)), relative=True)
    elif attribute and "xpath" in selector:
        selector, attribute = {"xpath": f"{selector['xpath']}/@{attribute}"}, None
    elif attribute == "href" and kind == "url":
        attribute = None
    return Field.model_construct(
        None,
        **selector,
        attribute=attribute,
        without=take.without,
        run=take.run,
        after=take.after,
        before=take.before,
        type=kind,
    )


def record_selector(group: Group, survey: Survey) -> Selector | None:
    """A context, the element and a condition, each optional, that together select the group or very nearly."""
    wanted, tag = set(group), group[0].tag
    pool = [node for node in survey.nodes if node.tag == tag]
    if any(node.tag != tag for node in group):
        return _union(group, survey)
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
    for _, path in sorted(ranked, key=lambda pair: pair[0])[:_TRIES]:
        selector = Selector.model_validate(spelled(path, relative=False))
        found = {survey.by_element.get(element) for element in select(selector, survey.page.root)}
        if wanted <= found and len(found - {None}) <= 1.1 * len(wanted):
            return selector
    return _union(group, survey)


def _union(group: Group, survey: Survey) -> Selector | None:
    """For records in a few regions that have nothing in common."""
    routes = dict.fromkeys(node.route for node in group)
    parts = [
        record_selector(tuple(n for n in group if n.route == route), survey) for route in routes if 1 < len(routes) < 4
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
        if (label := ad_label(other.element)) is not None and (text := (label.text or "").strip()) and len(text) < 24:
            steps.append(xpath_step(f"[not(.//{tag_of(label)}[normalize-space()={literal(text)}])]", 1.0))
    for step in {step.xpath: step for step in steps}.values():
        passes = compile_xpath(f"boolean(self::*{step.xpath})")
        if all(passes(node.element) for node in group):
            yield (step,), {node for node in pool if node in wanted or passes(node.element)}


def _having(inner: Node, hook: Hook) -> Step:
    return Step(
        f"[.//{inner.tag}{hook.xpath}]",
        f":has({inner.tag}{hook.css})",
        hook.cost + (0.3 if inner.tag == "a" or inner.tag in HEADINGS else 2.5),
    )


def _inside(node: Node) -> list[Node]:
    return [each for inner in node.children if inner.size for each in (inner, *_inside(inner))]
