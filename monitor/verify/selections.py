"""The first wrapper for a part of a page that a person has selected: its records if it is a list, or else its text."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.extract.cells import select
from monitor.extract.wrapper import Field, Layout, Selector
from monitor.fields.url import Url
from monitor.interpret.creation import Creation, written
from monitor.interpret.creation_tasks import DiscoveryTask
from monitor.interpret.data_layout import data_layout, for_records
from monitor.interpret.page_index import PageIndex
from monitor.interpret.ranking import Ranking
from monitor.pages.dom import lineage
from monitor.pages.page import Element, Page
from monitor.scoring import Models
from monitor.verify.drafting import Circumstances, Draft, discovered, of_text, try_out
from monitor.verify.first_results import is_without_results

_FEWEST = 3  # records of a list, unless they have links
_NEARLY_ALL = 0.7  # of the selection's text, lest changes in the rest go unseen


def of_selection(site: Circumstances, page: Page, text: Layout) -> Draft:
    """The layout is that of the selection's text. A draft without a wrapper is for data that has no records yet."""
    field = text.fields[text.text_field or ""]
    selector = Selector(xpath=field.xpath, css=field.css)
    if page.is_data and is_without_results(page, None):
        return Draft(site.name)
    if page.is_data and (field.xpath == "." or page.format == "feed"):
        draft = try_out(site, [page], data_layout([page], takes_all=True))
    elif field.xpath == ".":
        draft = discovered(site, [page])
    else:
        matches = select(selector, page.root)
        found = _in_data(selector, matches, page) if page.is_data else _in_markup(selector, matches, page, site.locale)
        draft = try_out(site, [page], found)
    if draft.refusal or draft.kind == "text" or not draft.wrapper:
        return of_text(site, [page], text)
    if page.is_data or draft.is_of_item:
        return draft
    return try_out(site, [page], Creation(_with_the_rest(draft.wrapper, field.without), 1.0))


def _with_the_rest(layout: Layout, unwanted: str | None) -> Layout:
    """The other tool told of any change in a record, so what no field reads becomes one more."""
    read = (each.expression for each in layout.fields.values() if each.is_whole_text and not each.is_a(Url))
    parts = [f"({each})[1]" for each in read if each != "."] + ([unwanted] if unwanted else [])
    return layout.with_fields({"rest": Field(xpath=".", without=" | ".join(parts) or None, optional=True)})


def _in_data(selector: Selector, matches: Sequence[Element], page: Page) -> Creation | None:
    if len(matches) == 1 and matches[0].tag == "ul":
        return for_records(f"({selector.expression})/*", matches[0][:], page, takes_all=True)
    are_items = bool(matches) and all(each.tag == "li" for each in matches)
    return for_records(selector.expression, matches, page, takes_all=True) if are_items else None


def _in_markup(selector: Selector, matches: Sequence[Element], page: Page, locale: str | None) -> Creation | None:
    task = DiscoveryTask(PageIndex([page]), Models())
    selected, chosen = tuple(task.index.select(selector)), set(matches)
    tags = {each.tag for each in matches}
    if len(selected) > 1 and len(tags) == 1 and tags != {"p"}:
        own = written(task, Ranking(task).read(selected), locale)
        if own and (len(selected) >= _FEWEST or "url" in own.layout.fields):
            return Creation(Layout(record=selector, fields=own.layout.fields), 1.0)
    size = sum(node.size for node in selected)
    inside = [
        group
        for group in task.all_groups
        if len(group) >= _FEWEST and group[0].element.tag != "p"
        if sum(node.size for node in group) > _NEARLY_ALL * size
        if not any(chosen.isdisjoint(lineage(node.element)) for node in group)
    ]
    readings = Ranking(task).rank(inside)
    found = next(filter(None, (written(task, each, locale) for each in readings)), None)
    return found and replace(found, confidence=1.0)
