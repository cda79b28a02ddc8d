"""What one link or button says about turning the page."""

from functools import lru_cache
from itertools import islice
from urllib.parse import urldefrag, urljoin

from monitor.extract.suggestions import is_suggestion
from monitor.pages.dom import is_disabled, is_hidden, lineage, names_of, text_of
from monitor.pages.lexicon import LEXICON, Lexicon, is_marked
from monitor.pages.page import Element, Page


def address_of(link: Element, page: Page) -> str | None:
    """Unless it is this page's own, or a script."""
    try:
        url = urldefrag(urljoin(page.base, link.get("href", "").strip())).url
    except ValueError:
        return None
    is_page = link.get("href") and url.startswith("http") and url != urldefrag(page.url).url
    return url if is_page else None


def is_offered(control: Element, page: Page, records: set[Element]) -> bool:
    line = list(lineage(control))
    if is_disabled(control) or not records.isdisjoint(line) or any(map(is_hidden, line)):
        return False
    return not is_suggestion(control, Lexicon(page.keyword))


def is_labelled_next(control: Element) -> bool:
    label = label_of(control)
    if len(label) > 2 or says_next(label):
        is_next = says_next(label)
    else:
        is_next = any(says_next(control.get(name, "")) for name in ("aria-label", "title"))
        is_next = is_next or (not label.isalnum() and is_marked_nearby("next", control))
    return is_next and "prev" not in control.get("rel", "") and not is_marked_nearby("calendar", control)


def is_marked_nearby(meaning: str, control: Element, reach: int = 2) -> bool:
    return any(is_marked(meaning, names_of(node)) for node in islice(lineage(control), reach))


def is_in_pager(element: Element) -> bool:
    if is_marked_nearby("pager", element, reach=3):
        return True
    row = [label_of(each) for each in islice(element.itersiblings("a", preceding=True), 12)]
    return sum(label.isdecimal() and str(int(label) + 1) in row for label in row) > 1


def label_of(control: Element) -> str:
    return text_of(control) if len(control) else (control.text or control.get("value", "")).strip()


@lru_cache(maxsize=8192)
def says_next(label: str) -> bool:
    return 0 < len(label) < 30 and (LEXICON.has_purpose("next", label) or LEXICON.has_purpose("more", label))
