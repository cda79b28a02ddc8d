"""A list's newest record, where the design sets it apart. Without it, each record would be told one too late."""

from collections.abc import Mapping

from monitor.extract.cells import find
from monitor.extract.wrapper import Field
from monitor.fields.date import DATE, Date
from monitor.fields.field_type import Value
from monitor.fields.number import notation_of
from monitor.fields.text import TEXT
from monitor.interpret.candidates.lists import Group
from monitor.interpret.features.list_shape import by_page
from monitor.interpret.page_index import Node, PageIndex


def lead_records(group: Group, index: PageIndex, fields: Mapping[str, Field], locale: str | None) -> Group:
    """For each page, one that has a title, a link of its own and the latest date, by the list's own selectors."""
    date = next((field for field in fields.values() if field.is_a(Date)), None)
    if date is None or not fields.keys() >= {"title", "url"}:
        return ()
    notation = notation_of(index.page, (), locale)

    def value(field: Field, node: Node) -> Value:
        cell = find(field, node.element)
        return cell and (DATE if field is date else TEXT).value_of(cell.text, notation)

    def lead_of(records: Group, page: Node) -> Node | None:
        dates = [str(value(date, record) or "") for record in records]
        if len(set(dates)) < 3 or dates != sorted(dates, reverse=True):
            return None
        links = {value(fields["url"], record) for record in records}
        ahead = (node for node in index.nodes[page.start : records[0].start] if node.end <= records[0].start)
        alike = [
            node
            for node in ahead
            if node.tag == records[0].tag and node.links and not node.hidden and value(fields["title"], node)
            if value(fields["url"], node) not in (None, *links) and str(value(date, node) or "") >= dates[0]
        ]
        return alike[0] if len(alike) == 1 and not index.is_suggestion(alike[0]) else None

    return tuple(filter(None, map(lead_of, by_page(group, index), index.pages)))
