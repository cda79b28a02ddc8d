"""Learning on pages that are each about one item: of the wrappers that give one value a page, the most labelled."""

from collections.abc import Mapping

from monitor.extract.cells import Cell, between
from monitor.extract.wrapper import Field
from monitor.interpret.candidates.column import WHOLE, Column, Cut
from monitor.interpret.features.roles import type_of
from monitor.interpret.labels.inductors import as_xpath
from monitor.interpret.labels.noisy import Labels
from monitor.interpret.page_index import Node
from monitor.interpret.selectors.field_selector import field_selector
from monitor.interpret.selectors.paths import paths_to


def labels_the_headline(labels: Labels) -> bool:
    few = len(labels.nodes) <= 4 * len(labels.index.pages)
    return few and any(node.tag == "h1" or (node.parent and node.parent.tag == "h1") for node in labels.nodes)


def learn_single(labels: Mapping[str, Labels], locale: str | None) -> dict[str, Field] | None:
    fields = {name: field for name, each in labels.items() if (field := _field(name, each, locale))}
    return fields if len(fields) == len(labels) else None


def _field(name: str, labels: Labels, locale: str | None) -> Field | None:
    index, labelled = labels.index, set(labels.nodes)
    outputs = (labels.as_nodes(found) for _, found in labels.outputs() if found.bit_count() <= len(index.pages))
    singles = [nodes for nodes in outputs if len(set(map(index.page_of, nodes))) == len(nodes)]

    def merit(nodes: list[Node]) -> tuple[int, ...]:
        first = nodes[0]
        return (
            len(labelled.intersection(nodes)),
            not (first.hidden or first.marginal),
            first.tag == "h1",
            not first.links,
            -first.start,
        )

    if not singles:
        return None
    nodes = max(singles, key=merit)
    after, before = _cut(labels, nodes)
    by_page = {index.page_of(node): Cell(between(index.text(node), after, before), node.element) for node in nodes}
    part = WHOLE._replace(after=after, before=before)
    recipes = [(path, part) for path in paths_to(nodes[0], index.page_of(nodes[0]), index, reach=5)]
    column = Column(index, list(by_page), tuple(by_page.values()), recipes)
    kind = type_of(name, column, locale)
    induced = Field(
        xpath="." + as_xpath(labels.inductor.induce(labels.as_set(nodes))), after=after, before=before, type=kind
    )
    return field_selector(column, tuple(index.pages), name, kind) or induced


def _cut(labels: Labels, nodes: list[Node]) -> Cut:
    def hits(cut: Cut) -> int:
        values = (between(labels.index.text(node), *cut) for node in nodes)
        return sum(labels.annotator.labels(value) or value in labels.part_texts for value in values)

    return max([(None, None), *labels.cuts()], key=hits)
