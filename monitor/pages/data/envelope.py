"""What a JSON response or a feed says around its records."""

from collections.abc import Iterator

from monitor.pages.data.markup import NUMBER
from monitor.pages.lexicon import is_marked
from monitor.pages.page import Element, Page

_USUAL_LIMITS = (12, 16, 24, 32, 36, 48, 64, 96)  # and the multiples of five


def next_link(page: Page) -> Element | None:
    return page.root.find("head/link")


def error_in(page: Page) -> str:
    """Many APIs answer a fault with HTTP 200 and an empty list."""
    for key, text, element in _members(page):
        said = " ".join(filter(None, element.itertext())).strip()
        if is_marked("error_key", key) and said not in ("", "false", "0"):
            return said[:120]
        if (key in ("ok", "success") and text == "false") or (key == "status" and text.lower() in ("error", "fail")):
            return f"{key}: {text}"
    said = page.root.xpath("string(body/div[not(.//ul)][count(*) < 6]/*[@class='message' or @class='detail'])")
    return str(said)[:120]


def says_more(page: Page, count: int) -> bool | None:
    """Whether there are more records than these, if it says."""
    if next_link(page) is not None:
        return True
    members = list(_members(page))
    totals = [(key, float(text)) for key, text, each in members if each.get(NUMBER) is not None]
    totals = [(key, total) for key, total in totals if is_marked("total_key", key)]
    if any(total > count for _, total in totals):
        return True
    if any(total == count and key != "count" for key, total in totals):
        return False
    said = [text for key, text, _ in members if is_marked("more_key", key) and text in ("true", "false")]
    return "true" in said if said else None


def may_be_a_window(page: Page, count: int, fullest: int, last_count: int | None) -> bool:
    """A full list may be the newest part of a longer one."""
    is_limit = count % 5 == 0 or count in _USUAL_LIMITS or (page.format == "feed" and count == last_count)
    return count >= max(fullest, 5) and is_limit


def _members(page: Page) -> Iterator[tuple[str, str, Element]]:
    """Those outside any array, each with its key and its text."""
    waiting = page.root.findall("body/div")
    while waiting:
        for each in waiting.pop()[:100]:
            yield each.get("class", ""), each.text or "", each
            waiting += [each] * (each.tag == "div")
