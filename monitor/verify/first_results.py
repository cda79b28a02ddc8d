"""Searches that have found nothing or next to nothing, told by the site's answer to a word that nothing has."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from urllib.parse import unquote_plus

from monitor.extract.cells import Cell
from monitor.extract.notices import no_results_notices
from monitor.extract.records import Extraction, Record
from monitor.extract.shapes import plain
from monitor.extract.suggestions import is_in_margin, is_suggestion
from monitor.extract.wrapper import Wrapper
from monitor.interpret.data_layout import data_layout
from monitor.pages.data.envelope import error_in
from monitor.pages.dom import HEADINGS, lineage, shown_texts, tag_of, text_of
from monitor.pages.lexicon import Lexicon
from monitor.pages.page import Element, Page
from monitor.verify.page_kinds import main_heading

NONSENSE = "qzxvkjwy"
PENDING_WRAPPER = """# The search has found nothing yet. When it does, recordmon writes the selectors here.
pending = true
record = "/.."

[fields]
title = "."
url = { xpath = ".", type = "url" }
"""
_MOST_NEW_TEXT = 200  # characters, in which two pages without results may differ


def is_without_results(page: Page, blank: Page | None) -> bool:
    """The blank page is the answer to nonsense. A site that ignores the keyword gives the same one, keyword and all."""
    if page.is_data:
        return data_layout([page]) is None and not error_in(page)
    usual = _texts(blank) if blank else []
    if blank is None or plain(page.keyword) in plain(" ".join(usual)):
        return bool(no_results_notices(page))
    known = {text.replace(NONSENSE, page.keyword.casefold()) for text in usual}
    new = [text for text in _texts(page) if text not in known]
    is_echoed = any(NONSENSE in text for text in usual) or bool(no_results_notices(blank))
    return (
        is_echoed and not _hits(page, blank) and (sum(map(len, new)) < _MOST_NEW_TEXT or bool(no_results_notices(page)))
    )


def few_results(page: Page, blank: Page, has_led_on: bool) -> list[Record]:
    """Their titles and links, until there are enough of them to learn the layout from."""
    if page.is_data:  # one record is enough to learn from
        return []
    if has_led_on:  # to the page of its one hit
        heading = main_heading(page)
        addresses = {} if heading is None else {heading: page.url}
    else:
        addresses = {link: link.get("href", "") for link in _hits(page, blank)}
    rows = {each: {"title": Cell(text_of(each), each), "url": Cell(url, each)} for each, url in addresses.items()}
    return Extraction(page, Wrapper.model_validate(tomllib.loads(PENDING_WRAPPER)), rows).records(None)


def other_keywords(pages: Sequence[Page], count: int) -> list[str]:
    """Words that the site's own links have often, and that its search is therefore likely to find."""
    texts = {text_of(link).casefold() for page in pages for link in page.root.iter("a") if not is_in_margin(link)}
    words = Counter(
        word for text in sorted(texts) if " " in text for word in dict.fromkeys(re.findall(r"[^\W\d_]{5,}", text))
    )
    return [word for word, _ in words.most_common() if not any(word in page.keyword.casefold() for page in pages)][
        :count
    ]


def _hits(page: Page, blank: Page) -> list[Element]:
    """Of the links that the blank page lacks, those of one kind that are likeliest to name results."""
    keyword = page.keyword.casefold()
    # A hit may also stand in a box of recent items, on both pages.
    known = {(_kind(link), _address(link).replace(NONSENSE, keyword)) for link in blank.root.iter("a")}
    kinds: defaultdict[Hashable, dict[str, Element]] = defaultdict(dict)
    for link in page.root.iter("a"):
        address = _address(link)
        is_new = (
            (_kind(link), address) not in known
            and not address.startswith(("#", "javascript:"))
            and len(text_of(link)) > 2
        )
        if is_new and not is_in_margin(link) and not is_suggestion(link, Lexicon(keyword)):
            kinds[_kind(link)].setdefault(address, link)
    # A box that stands there anyway may show other things each time.
    usual = Counter(map(_kind, blank.root.iter("a")))
    shown = Counter(map(_kind, page.root.iter("a")))
    for kind, links in list(kinds.items()):
        if shown[kind] <= usual[kind] and not any(keyword in text_of(link).casefold() for link in links.values()):
            del kinds[kind]

    def merit(links: list[Element]) -> tuple[bool, bool, int]:
        is_heading = any(node.tag in HEADINGS for node in (*links[0].iter(), *lineage(links[0])))
        texts = [text_of(link).casefold() for link in links]
        return is_heading, any(keyword in text for text in texts), sum(map(len, texts))

    return max((list(links.values()) for links in kinds.values()), key=merit, default=[])


def _kind(link: Element) -> Hashable:
    return tuple(map(tag_of, lineage(link)))


def _address(link: Element) -> str:
    return unquote_plus(link.get("href", "")).casefold()


def _texts(page: Page) -> list[str]:
    return [text.casefold() for _, text in shown_texts(page.root)]
