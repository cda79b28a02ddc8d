"""Going over a new layout with all its records, for what a person who wrote it would also have seen to."""

from collections.abc import Sequence

from monitor.extract.cells import find
from monitor.extract.suggestions import is_suggestion
from monitor.extract.wrapper import Field
from monitor.fields.stock import read_stock, stock_of_record
from monitor.fields.text import PlainText
from monitor.interpret.candidates.lists import Group, without_ads
from monitor.interpret.page_index import PageIndex
from monitor.interpret.selectors.path_steps import hooks_of
from monitor.pages.dom import collapse, is_for_screen_readers, lineage, spread, tag_of, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element

_SAMPLE = 40
_ELLIPSES = ("…", "...")


def with_sparse_records(group: Group, index: PageIndex, needed: Sequence[Field]) -> Group:
    """With the neighbours in the same markup that only lack an optional field."""
    kinds = {(node.route, node.element.get("class")) for node in group if node.element.get("class")}
    regions = {node.parent.element.get("class") for node in group if node.parent}
    members = set(group)
    alike = (node for node in index.nodes if (node.route, node.element.get("class")) in kinds and node not in members)
    sparse = [
        node
        for node in alike
        if node.parent and node.parent.element.get("class") in regions and not (node.hidden or node.marginal)
        if all(find(field, node.element) for field in needed) and not is_suggestion(node.element, index.lexicon)
    ]
    return without_ads(tuple(sorted([*group, *sparse], key=lambda node: node.start)), index) if sparse else group


def shows_stock(group: Group) -> bool:
    signs = _signs_of_stock(group)
    return False in signs or signs.count(True) > 0.6 * len(signs)


def stock_field(group: Group) -> Field:
    """Many lists mark only what is sold out. In the others, a record without a sign says nothing."""
    signs = _signs_of_stock(group)
    return Field.model_validate({"item": "in_stock" if signs.count(True) > signs.count(None) else "not_sold_out"})


def _signs_of_stock(group: Group) -> list[bool | None]:
    found = (stock_of_record(node.element) for node in spread(group, _SAMPLE))
    return [read_stock(each[1]) if each else None for each in found]


def uncut(title: Field, group: Group) -> Field:
    """Where titles are cut short, an attribute may have them whole."""
    cells = [cell for node in spread(group, _SAMPLE) if (cell := find(title, node.element))]
    if not (title.is_whole_text and any(cell.text.endswith(_ELLIPSES) for cell in cells)):
        return title
    for path in ("", "//a", "/ancestor::a[1]"):
        for attribute in ("title", "aria-label", "data-title"):
            whole = [collapse(cell.element.xpath(f"string(.{path}/@{attribute})")) for cell in cells]
            if all(text.startswith(cell.text.rstrip(" .…")) for text, cell in zip(whole, cells)):
                own = title.model_copy(update={"attribute": attribute})
                return Field(xpath=f"({title.expression})[1]{path}/@{attribute}") if path else own
    return title


def without_asides(field: Field, group: Group) -> Field:
    """Without a "Continue reading" link, or what only screen readers are told."""
    if not field.is_whole_text or not field.is_a(PlainText):
        return field
    tests: dict[str, None] = {}
    for cell in filter(None, (find(field, node.element) for node in spread(group, _SAMPLE))):
        for inner in cell.element.iterdescendants("*"):
            if (
                _is_aside(inner)
                and not any(map(_is_aside, list(lineage(inner, cell.element))[1:]))
                and text_of(cell.element, [inner])
            ):
                hook = next((each.xpath for each in hooks_of(inner) if _names_an_aside(each.css)), None)
                tests[f".//{tag_of(inner)}{hook}" if hook else ".//a[last()]"] = None
    return field.model_copy(update={"without": " | ".join(tests)}) if tests else field


def _is_aside(element: Element) -> bool:
    is_link_on = element.tag == "a" and bool(LEXICON.says("read_on", text_of(element)[:25]))
    return is_link_on or is_for_screen_readers(element) or is_marked("read_on", element.get("class", ""))


def _names_an_aside(names: str) -> bool:
    return is_marked("read_on", names) or is_marked("for_screen_readers", names)
