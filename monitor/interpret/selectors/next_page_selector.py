"""Writing the selector of a list's next-page link."""

from collections.abc import Iterator, Sequence
from itertools import islice

from monitor.extract.cells import select
from monitor.extract.pager import Pager
from monitor.extract.wrapper import Selector
from monitor.interpret.control_repair import selector_for
from monitor.interpret.selectors.path_steps import hooks_of
from monitor.pages.data.envelope import next_link
from monitor.pages.dom import is_disabled, lineage, tag_of, text_of
from monitor.pages.page import Element, Page
from monitor.signature.controls import Controls

_DECLARED = Selector(xpath="//link[@rel='next']/@href")


def next_page_selector(page: Page, records: Sequence[Element], can_click: bool = False) -> Selector | None:
    if page.format == "json" and page.keyword:  # a search may yet outgrow its first page
        return _DECLARED
    pager = Pager(page, records)
    link = next_link(page) if page.is_data else pager.next_link()
    if link is None and can_click:
        link = pager.button()
    if link is None:
        return None
    if link.tag == "link":
        return _DECLARED
    if not text_of(link).isdecimal():
        return selector_for(link, Controls(page), lambda element: not is_disabled(element))
    selectors = (Selector(xpath=xpath) for xpath in _after_present_page(link))
    return next((each for each in selectors if select(each, page.root)[:1] == [link]), None)


def _after_present_page(link: Element) -> Iterator[str]:
    """Where there are only numbers, the link's own changes from page to page."""
    for item in islice(lineage(link), 2):
        present = item.getprevious()
        parent = item.getparent()
        if parent is None or present is None or text_of(present) != str(int(text_of(link)) - 1):
            continue
        tests = [hook.xpath for hook in hooks_of(present) if hook not in hooks_of(item)]
        tests += ["[descendant-or-self::*/@aria-current]", "[not(descendant-or-self::a[@href])][number(.) > 0]"]
        for context in [*(hook.xpath for hook in hooks_of(parent)), ""]:
            for test in tests:
                following = "following-sibling::*[1]/descendant-or-self::a[number(.) > 1]"
                yield f"//{tag_of(parent)}{context}/*{test}/{following}"
