"""The pages that a repair is judged on together, because they seem to share a new layout."""

from collections.abc import Callable, Hashable, Sequence

from monitor.digests import digest
from monitor.extract.notices import no_results_notices
from monitor.interpret.repair import Candidate
from monitor.pages.dom import shown_texts
from monitor.pages.page import Page
from monitor.signature.frame import frame_of

MOST_PAGES = 4
_MOST_TRIES = 8
_MOST_CHARACTERS = 4_000_000
_LEAST_SHARED_MARKUP = 0.25


class Company:
    def __init__(self, pages: Sequence[Page] = ()) -> None:
        """The run's pages, each search's first before any later one."""
        self.pages = pages
        self.repairs: dict[Hashable, Candidate | None] = {}  # so that pages which stand together are ranked once

    def of(self, page: Page, earlier: Sequence[Page], is_troubled: Callable[[Page], bool]) -> list[Page]:
        """With the page itself, in the run's order. Earlier pages are those of checks that made a proposal."""
        chosen = [page]
        for other in [each for each in (*self.pages, *earlier) if each is not page][:_MOST_TRIES]:
            size = sum(len(each.source) for each in (*chosen, other))
            has_room = len(chosen) < MOST_PAGES and size < _MOST_CHARACTERS
            if has_room and _is_like(other, page) and _adds_to(other, chosen) and is_troubled(other):
                chosen.append(other)
        order = {id(each): place for place, each in enumerate(self.pages)}
        return sorted(chosen, key=lambda each: order.get(id(each), len(order)))


def _is_like(other: Page, page: Page) -> bool:
    if other.status >= 400 or no_results_notices(other).keys() - no_results_notices(page).keys():
        return False
    ours, theirs = frame_of(page.root.iter()), frame_of(other.root.iter())
    return len(ours & theirs) >= _LEAST_SHARED_MARKUP * len(ours | theirs)


def _adds_to(page: Page, others: Sequence[Page]) -> bool:
    """A clock or a counter is nothing new."""
    known = {digest(text) for other in others for _, text in shown_texts(other.root)}
    return any(digest(text) not in known and sum(map(str.isalpha, text)) > 11 for _, text in shown_texts(page.root))
