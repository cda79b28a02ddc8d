"""Which link leads to a list's next page. The addresses that may are ranked, together with "none of them"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from monitor.extract.pager_controls import (
    address_of,
    is_in_pager,
    is_labelled_next,
    is_marked_nearby,
    is_offered,
    label_of,
)
from monitor.extract.suggestions import is_in_margin
from monitor.pages.dom import lineage, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element, Page
from monitor.scoring import Features, Model, shipped

_MAY_TURN = re.compile(r"\d|=.{8}")  # an address with a number or a cursor
_PAGE_NUMBER = re.compile(r"[1-9]\d{0,3}")


class NextLinks:
    def __init__(self, page: Page, records: Sequence[Element] = ()) -> None:
        self._page = page
        self._records = set(records)

    def best(self, model: Model | None = None) -> Element | None:
        model = model or shipped("next page")
        odds = {link: model.score(features) for link, features in self.options.items()}
        return max((link for link in odds if odds[link] > 0), key=odds.__getitem__, default=None)

    def has_one_that_counts_on(self) -> bool:
        """Whatever it says, its address is this page's with the next number."""
        links = (link for link in self._page.root.iter("a") if re.search(r"\d", link.get("href", "")))
        offered = (address_of(link, self._page) for link in links if is_offered(link, self._page, self._records))
        return any(
            _step(self._page.base, each) == 1 and _stays_in_list(self._page.url, each) for each in filter(None, offered)
        )

    @cached_property
    def options(self) -> dict[Element, Features]:
        """For each address, the link that a selector would find again most surely, and the evidence of all of them."""
        by_address = defaultdict(list)
        in_records = {link for record in self._records for link in record.iter("a")}
        for link in self._page.root.iter("a", "link"):
            if link not in in_records and _may_lead_on(link):
                address = address_of(link, self._page)
                if address and is_offered(link, self._page, self._records):
                    by_address[address].append(link)
        return {min(links, key=_frailty): self._features(address, links) for address, links in by_address.items()}

    def _features(self, address: str, links: list[Element]) -> Features:
        shown = [link for link in links if link.tag == "a"]
        here, there = urlsplit(self._page.base), urlsplit(address)
        step = _step(self._page.base, address)
        is_numbered = any(map(_follows_the_present_page, shown))
        is_of_pager = any(map(is_in_pager, shown))
        return {
            "base": 1,
            "for.rel": any(_has_rel(link, "next") for link in shown),
            "for.declared": len(shown) < len(links),
            "for.label": any(map(is_labelled_next, shown)),
            "for.starts_with_more": any(map(_starts_with_more, shown)),
            "for.after_present_page": is_numbered,
            "for.in_pager": is_of_pager,
            "for.stays_in_list": _stays_in_list(self._page.url, address),
            "for.counts_on": step == 1,
            "against.counts_back": step < 0,
            "against.skips": step > 1,
            "against.no_number": not _MAY_TURN.search(there.path + there.query),
            "against.other_host": there.netloc != here.netloc,
            "against.is_previous": address in self._previous,
            "against.pager_lacks_it": not shown and self._pager_ends_before(address),
            "against.calendar": any(is_marked_nearby("calendar", link, reach=5) for link in shown) and not is_of_pager,
            "against.margin": bool(shown) and all(map(is_in_margin, shown)) and not is_of_pager,
        }

    @cached_property
    def _previous(self) -> set[str | None]:
        return {address_of(link, self._page) for link in self._page.root.xpath("//*[contains(@rel, 'prev')]")}

    def _pager_ends_before(self, address: str) -> bool:
        """The links that people see go back, and none goes where the head says that the list goes on."""
        shown = {address_of(link, self._page) for link in self._page.root.iter("a")}
        return address not in shown and not self._previous.isdisjoint(shown - {None})


def _may_lead_on(link: Element) -> bool:
    if _has_rel(link, "next"):
        return True
    return link.tag == "a" and (is_labelled_next(link) or _starts_with_more(link) or _follows_the_present_page(link))


def _frailty(link: Element) -> tuple[bool, bool, bool]:
    return not _has_rel(link, "next"), link.tag != "a", label_of(link).isdecimal()


def _has_rel(link: Element, kind: str) -> bool:
    return kind in link.get("rel", "").split()


def _starts_with_more(link: Element) -> bool:
    """As "More tenders" does, whatever the list is of."""
    words = label_of(link).split(maxsplit=4)
    return 1 < len(words) < 5 and LEXICON.is_label("more", words[0]) and "=" in link.get("href", "")


def _follows_the_present_page(link: Element) -> bool:
    """The number before its own stands out. Among a filter's numbers, it would be a link like the others."""
    label = label_of(link)
    if not _PAGE_NUMBER.fullmatch(label) or label == "1":
        return False
    before = str(int(label) - 1)
    around = list(islice(link.iterancestors(), 2))[-1]
    if len(around) > 60 or not re.search(rf"(?<!\d){before}(?!\d)", " ".join(around.itertext())):
        return label == "2"
    rivals = (each for each in around.iter("a") if each.get("href") and text_of(each) == before)
    return not any(_looks(each) == _looks(link) for each in rivals)


def _looks(link: Element) -> list[tuple[str | None, ...]]:
    return [(node.get("class"), node.get("aria-current")) for node in islice(lineage(link), 2)]


def _step(here: str, there: str) -> int:
    """By how many pages an address is further on, or 0 where the two do not tell."""
    ours, theirs = re.split(r"(\d{1,9})", here), re.split(r"(\d{1,9})", there)
    if ours[::2] == theirs[::2]:
        steps = [int(b) - int(a) for a, b in zip(ours[1::2], theirs[1::2]) if a != b]
        # An offset moves by a page's size, which is at least five.
        return 0 if len(steps) != 1 or steps[0] >= 5 else steps[0]
    return int([each for each in theirs[1::2] if each not in ours] == ["2"])


def _stays_in_list(page_url: str, address: str) -> bool:
    """It is this page's address, but for a page's number or a cursor."""
    here, there = urlsplit(page_url), urlsplit(address)
    stem = re.sub(r"(?:[/_-]?(?:[a-z]{1,6}[/_-]?)?\d{1,4}|/index)?(?:\.[a-z]{3,4})?/?$", "", here.path)
    rest = there.path.removeprefix(stem)
    is_numbered = there.path.startswith(stem) and re.fullmatch(r"\D{0,12}\d{1,4}(?:\.[a-z]{3,4})?/?", rest)
    is_same_path = there.path.rstrip("/") == here.path.rstrip("/") and _MAY_TURN.search(there.query)
    return there.netloc == here.netloc and bool(is_same_path or is_numbered)
