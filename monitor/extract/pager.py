"""The signs that a list goes on, on another page."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from monitor.extract.next_link import NextLinks
from monitor.extract.pager_controls import address_of, is_in_pager, is_labelled_next, is_offered, label_of, says_next
from monitor.extract.suggestions import is_in_margin
from monitor.fields.amounts import normalised
from monitor.pages.dom import is_hidden, lineage, names_of, shown_texts, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element, Page

_CONTROLS = ("a", "button", "input")
_NEAR = 3  # elements above the records, within which a button is theirs
_NUMBER = r"\d{1,3}(?:[., ]\d{3})+|\d+"
_PAGE_OF = re.compile(r"(\w+) (\d{1,4}) ?(?:/|[^\W\d]{1,4}) ?(\d{1,5})\b")
_SPAN_OF = re.compile(rf"(?<![\d.,])1 ?(?:[-–—]|[^\W\d]{{1,3}}) ?(\d{{1,3}}) ?(?:/|[^\W\d]{{1,6}} ?){{1,2}}({_NUMBER})")
_SOME_OF = re.compile(rf"(?<![\d.,–-])(\d{{1,3}}) (?:/|[^\W\d]{{2,3}}) ({_NUMBER})\b")
_COUNT_OF = re.compile(rf"(?<![\d.,])({_NUMBER})\+? ?([^\W\d]+)")


class Pager:
    def __init__(self, page: Page, records: Sequence[Element]) -> None:
        self._page = page
        self._records = records
        self._inside = set(records)

    def next_link(self) -> Element | None:
        return NextLinks(self._page, self._records).best()

    def has_more(self, is_full: bool, had_next_page: bool = False) -> bool:
        """By other signs than a next link. A button or a total counts only where the page is as full as ever."""
        for _, present, last in self._phrases(_PAGE_OF, "page", 1):
            if int(present) < int(last):
                return True
        if not is_full:
            return False
        if had_next_page and NextLinks(self._page, self._records).has_one_that_counts_on():
            return True
        return (
            self.has_button() or self._has_pager() or any(total > len(self._records) + 2 for total in self.totals()[:1])
        )

    def totals(self) -> list[int]:
        """How many results the page says that there are, the smallest figure first."""
        counts = [count for count, _ in self._phrases(_COUNT_OF, "results", 2)]
        counts += [total for shown, total in self._phrases(_SPAN_OF) if abs(int(shown) - len(self._records)) <= 2]
        counts += [total for shown, total in self._phrases(_SOME_OF) if int(shown) == len(self._records)]
        totals = sorted({int(re.sub(r"\D", "", count)) for count in counts})
        return [total for total in totals if total >= len(self._records) - 2]

    def _phrases(self, pattern: re.Pattern[str], meaning: str = "", word: int = 0) -> Iterator[tuple[str, ...]]:
        for element in self._with_numbers:
            for found in pattern.finditer(normalised(text_of(element))):
                if not meaning or LEXICON.is_label(meaning, found[word]):
                    yield found.groups()

    @cached_property
    def _with_numbers(self) -> list[Element]:
        """Short texts beside the records, other than filters, which count what is not shown."""
        found = []
        for element, text in shown_texts(self._page.root, without=self._inside):
            if len(text) < 80 and element.tag not in ("a", "option") and re.search(r"\d", text):
                parent = element.getparent()
                is_part = parent is not None and len(parent) < 5 and not re.search(r"[^\W\d]", text)
                found.append(parent if is_part and parent is not None else element)
        return [each for each in dict.fromkeys(found) if self._is_statement(each)]

    def _is_statement(self, element: Element) -> bool:
        if any(node.tag in ("a", "option", "label", "button", "title") or is_hidden(node) for node in lineage(element)):
            return False
        text = text_of(element)
        return (
            len(text) < 120
            and not LEXICON.says("no_total", text)
            and (is_in_pager(element) or not is_in_margin(element) or any(map(is_in_margin, self._records[:1])))
        )

    def has_button(self) -> bool:
        """One that follows the last record closely, with no text of its own to unfold."""
        return any(is_marked("more", names_of(after)) for after in self._after_list()) or self.button() is not None

    def _after_list(self, height: int = _NEAR) -> list[Element]:
        line = islice(lineage(self._records[-1]), height)
        return [after for node in line for after in islice(node.itersiblings(), 2)]

    def button(self) -> Element | None:
        """For more records or the next page, with no address of its own."""
        buttons = (
            each
            for after in self._after_list()
            if after.find(".//p") is None or re.search(r"\d", text_of(after))
            for each in after.iter(*_CONTROLS)
        )
        in_pagers = (
            each for after in self._after_list(2 * _NEAR) for each in after.iter("button") if is_in_pager(each)
        )
        offered = (
            each
            for each in chain(buttons, in_pagers)
            if is_labelled_next(each) and is_offered(each, self._page, self._inside)
        )
        return next((each for each in offered if not address_of(each, self._page)), None)

    def _has_pager(self) -> bool:
        """Controls of any kind that are marked up as a pager, and offer a second page."""
        second_span = re.compile(rf"{len(self._records) + 1} ?[-–]")
        for control in self._page.root.iter(*_CONTROLS, "option"):
            label = label_of(control)
            is_second = label == "2" or second_span.match(label) or says_next(label)
            if is_second and is_in_pager(control) and is_offered(control, self._page, self._inside):
                return True
        return False
