"""A record selector that no longer takes one of its records."""

from collections.abc import Hashable, Iterator

from monitor.errors import RecordmonError
from monitor.extract.cells import find, select
from monitor.extract.wrapper import Layout, Selector, compile_xpath, link_field, title_field
from monitor.interpret.candidates.lists import Group
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.selectors.path_steps import literal
from monitor.interpret.selectors.record_selector import record_selector
from monitor.pages.page import Element, Page

_LONGEST = 300


def without_box(group: Group, record: Node, index: PageIndex) -> Selector | None:
    """For one in another kind of box than most, such as "Popular now", which will hold other things tomorrow."""

    def box(node: Node) -> Hashable:
        return node.route, node.parent and node.parent.first_class

    others = tuple(node for node in group if box(node) != box(record))
    selector = record_selector(others, index) if len(others) >= len(group) / 2 else None
    return selector if selector and tuple(index.select(selector)) == others else None


def without_record(layout: Layout, page: Page, record: Element) -> Selector:
    """It goes by what the record says, and never by a class, which any other may gain when it goes on sale."""
    wanted = [each for each in select(layout.record, page.root) if each is not record]
    if not wanted:
        raise RecordmonError("that is the only record")
    listed = layout.record.xpath if _ends_in_a_step(layout.record) else f"({layout.record.expression})"
    tried = (Selector(xpath=f"{listed}[{test}]") for test in _tests(layout, record))
    found = {selector: select(selector, page.root) for selector in tried}
    for selector, records in found.items():
        if records == wanted:
            return selector
    raise RecordmonError("that record says the same as another, so it cannot be left out alone")


def _ends_in_a_step(selector: Selector) -> bool:
    return bool(selector.xpath) and "|" not in selector.expression


def _tests(layout: Layout, record: Element) -> Iterator[str]:
    """A heading or a notice among the records lacks what names the others."""
    names = filter(None, [title_field(layout.fields), link_field(layout.fields)])
    fields = [field for name in names if not (field := layout.fields[name]).item]
    yield from (field.expression for field in fields if find(field, record) is None)
    for expression in (*(field.expression for field in fields), "(.//a/@href)[1]", "."):
        text = str(compile_xpath(f"normalize-space({expression})")(record))
        if len(text) > _LONGEST:
            yield f"not(starts-with(normalize-space({expression}), {literal(text[:_LONGEST])}))"
        elif text:
            yield f"normalize-space({expression}) != {literal(text)}"
