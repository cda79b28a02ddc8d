"""The signs that a list goes on, on another page."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from urllib.parse import urldefrag, urljoin, urlsplit

from monitor.extract.amounts import normalised
from monitor.extract.dom import is_disabled, is_hidden, lineage, names_of, shown_texts, text_of
from monitor.extract.lexicon import LEXICON, Lexicon, is_marked
from monitor.extract.page import Element, Page
from monitor.extract.suggestions import is_in_margin, is_suggestion

_CONTROLS = ("a", "button", "input")
_NEAR = 3  # elements above the records, within which a button is theirs
_MAY_TURN = re.compile(r"\d|=.{8}")  # an address with a number or a cursor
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
        """By its `rel`, by its label, or as the page after the present one among numbered links."""
        declared = self._page.root.xpath("//*[self::a or self::link][contains(concat(' ', @rel, ' '), ' next ')]")
        for link in sorted(declared, key=lambda each: each.tag != "a"):
            is_of_list = link.tag == "a" or _MAY_TURN.search(link.get("href", ""))
            if self.address(link) and self._is_offered(link) and is_of_list:
                return link  # type: ignore[no-any-return]
        in_records = {link for record in self._records for link in record.iter("a")}
        links = [link for link in self._page.root.iter("a") if link not in in_records]
        links = [link for link in links if self._is_labelled(link) or _label_of(link) == "2"]
        links = [link for link in links if self._stays_in_list(link) and self._is_offered(link)]
        numbered = (link for link in links if self._is_page_two(link))
        return next(filter(self._is_labelled, links), next(numbered, None))

    def has_more(self, is_full: bool) -> bool:
        """By other signs than a link. A button or a total counts only where the page is as full as ever."""
        for _, present, last in self._phrases(_PAGE_OF, "page", 1):
            if int(present) < int(last):
                return True
        if not is_full:
            return False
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
            and (_is_in_pager(element) or not is_in_margin(element))
        )

    def has_button(self) -> bool:
        """One that follows the last record closely, with no text of its own to unfold."""
        return any(is_marked("more", names_of(after)) for after in self._after_list) or self.button() is not None

    @cached_property
    def _after_list(self) -> list[Element]:
        line = islice(lineage(self._records[-1]), _NEAR)
        return [after for node in line for after in islice(node.itersiblings(), 2)]

    def button(self) -> Element | None:
        """For more records or the next page, with no address of its own."""
        buttons = (
            each
            for after in self._after_list
            if after.find(".//p") is None or re.search(r"\d", text_of(after))
            for each in after.iter(*_CONTROLS)
        )
        offered = (each for each in buttons if self._is_labelled(each) and self._is_offered(each))
        return next((each for each in offered if not self.address(each)), None)

    def _has_pager(self) -> bool:
        """Controls of any kind that are marked up as a pager, and offer a second page."""
        second_span = re.compile(rf"{len(self._records) + 1} ?[-–]")
        for control in self._page.root.iter(*_CONTROLS, "option"):
            label = _label_of(control)
            is_second = label == "2" or second_span.match(label) or _says_next(label)
            if is_second and _is_in_pager(control) and self._is_offered(control):
                return True
        return False

    def _is_labelled(self, control: Element) -> bool:
        label = _label_of(control)
        if "prev" in control.get("rel", "") or any(
            is_marked("calendar", names_of(n)) for n in islice(lineage(control), 2)
        ):
            return False
        if len(label) > 2 or _says_next(label):
            return _says_next(label)
        if any(_says_next(control.get(name, "")) for name in ("aria-label", "title")):
            return True
        return not label.isalnum() and any(is_marked("next", names_of(n)) for n in islice(lineage(control), 2))

    def _is_offered(self, control: Element) -> bool:
        line = list(lineage(control))
        if is_disabled(control) or not self._inside.isdisjoint(line) or any(map(is_hidden, line)):
            return False
        return not is_suggestion(control, Lexicon(self._page.keyword))

    def address(self, link: Element) -> str | None:
        """Unless it is this page's own, or a script."""
        try:
            url = urldefrag(urljoin(self._page.base, link.get("href", "").strip())).url
        except ValueError:
            return None
        is_page = link.get("href") and url.startswith("http") and url != urldefrag(self._page.url).url
        return url if is_page else None

    def _stays_in_list(self, link: Element) -> bool:
        """Its address is this page's, but for a page's number or a cursor."""
        if (url := self.address(link)) is None:
            return False
        here, there = urlsplit(self._page.url), urlsplit(url)
        stem = re.sub(r"(?:[/_-]?(?:[a-z]{1,6}[/_-]?)?1|/index)?(?:\.[a-z]{3,4})?/?$", "", here.path)
        rest = there.path.removeprefix(stem)
        is_numbered = there.path.startswith(stem) and re.fullmatch(r"\D{0,12}\d{1,3}(?:\.[a-z]{3,4})?/?", rest)
        is_same_path = there.path.rstrip("/") == here.path.rstrip("/") and bool(_MAY_TURN.search(there.query))
        is_in_pager = _is_in_pager(link) and _MAY_TURN.search(there.path + there.query)
        present = re.fullmatch(r"(.*\D)(\d{1,3})(\D*)", here.path)
        is_counted_on = present and there.path == f"{present[1]}{int(present[2]) + 1}{present[3]}"
        return there.netloc == here.netloc and bool(is_same_path or is_numbered or is_in_pager or is_counted_on)

    def _is_page_two(self, link: Element) -> bool:
        """Among a filter's numbers, 1 is a link like the others. In a pager it is marked as the present page."""
        if _is_in_pager(link):
            return True
        around = list(islice(link.iterancestors(), 2))[-1]
        ones = (each for each in around.iter("a") if _label_of(each) == "1" and each.get("href"))
        return not any(_looks(each) == _looks(link) for each in ones)


def _is_in_pager(element: Element) -> bool:
    if any(is_marked("pager", names_of(node)) for node in islice(lineage(element), 3)):
        return True
    row = [_label_of(each) for each in islice(element.itersiblings("a", preceding=True), 12)]
    return sum(label.isdecimal() and str(int(label) + 1) in row for label in row) > 1


def _looks(link: Element) -> list[tuple[str | None, ...]]:
    return [(node.get("class"), node.get("aria-current")) for node in islice(lineage(link), 2)]


def _label_of(control: Element) -> str:
    return text_of(control) if len(control) else (control.text or control.get("value", "")).strip()


@lru_cache(maxsize=8192)
def _says_next(label: str) -> bool:
    return 0 < len(label) < 30 and (LEXICON.has_purpose("next", label) or LEXICON.has_purpose("more", label))
