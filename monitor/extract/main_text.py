"""A page's text as a reader follows it: a line for each block, without menus, banners and clocks."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from monitor.extract.suggestions import is_in_margin
from monitor.fields.price_roles import is_struck
from monitor.fields.stock import is_concealed
from monitor.pages.dom import HEADINGS, UNSHOWN, collapse, is_for_screen_readers, names_of, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element

_BLOCKS = HEADINGS.union(
    "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure footer form header "
    "hr li main nav ol p pre section summary table tr ul".split()
)
_NO_TEXT = UNSHOWN | {"head", "svg", "select", "textarea", "iframe"}
_MARGINS = {"nav", "aside", "navigation", "search", "banner", "contentinfo", "complementary", "timer", "dialog"}
_BESIDE_THE_TEXT = ("menu", "sidebar", "suggestion", "ad", "clock")
_LONGEST_CLOCK = 100  # characters of a line
_LINKS_OF_A_MENU = 3


def heading_of(root: Element) -> str:
    headings = (text_of(each) for each in root.iter("h1") if not is_in_margin(each))
    return next(filter(None, headings), "") or collapse(root.findtext(".//title") or "")


def text_in(parts: Iterable[Element], without: Collection[Element] = ()) -> str:
    """Of the parts that a person has selected, and so with all that they show."""
    chosen = dict.fromkeys(parts)
    outermost = (part for part in chosen if not any(above in chosen for above in part.iterancestors()))
    return "\n".join(line for part in outermost for line in _lines(part, without.__contains__))


def main_text(root: Element, without: Collection[Element] = ()) -> str:
    main, beside = _main_part(root)
    lines = _lines(main, lambda element: element in beside or element in without)
    return "\n".join(line for line in lines if len(line) > _LONGEST_CLOCK or not LEXICON.says("clock", line))


@lru_cache(maxsize=4)
def _main_part(root: Element) -> tuple[Element, set[Element]]:
    """It, and what is left out of it."""
    mains = [each for each in root.xpath("//main | //*[@role='main']") if text_of(each) and not is_concealed(each)]
    main = mains[0] if len(mains) == 1 else next(root.iter("body"), root)
    heading = next((each for each in main.iter("h1") if not is_in_margin(each)), None)
    holding = set() if heading is None else set(heading.iterancestors())
    half, beside, is_above_heading = len(text_of(main)) / 2, set(), heading is not None
    waiting = list(main.iterchildren("*", reversed=True))
    while waiting:
        element = waiting.pop()
        is_above_heading &= element is not heading
        may_go = element not in holding and element is not heading
        is_margin = _is_margin(element, main) or (is_above_heading and _is_menu(element))
        # A class such as "has-sidebar" may stand on what holds the text itself.
        if may_go and (is_margin or (_is_named_as_margin(element) and len(text_of(element)) < half)):
            beside.add(element)
        else:
            waiting += element.iterchildren("*", reversed=True)
    return main, beside


def _is_margin(element: Element, main: Element) -> bool:
    if element.tag in ("header", "footer"):
        return main.tag == "body" and next(element.iterancestors("article", "section"), None) is None
    return element.tag in _MARGINS or element.get("role") in _MARGINS


def _is_named_as_margin(element: Element) -> bool:
    names = names_of(element)
    return bool(names) and any(is_marked(meaning, names) for meaning in _BESIDE_THE_TEXT)


def _is_menu(element: Element) -> bool:
    links = element.findall(".//a")
    return len(links) >= _LINKS_OF_A_MENU and sum(len(text_of(link)) + 3 for link in links) >= len(text_of(element))


def _lines(top: Element, is_left_out: Callable[[Element], bool]) -> list[str]:
    parts: list[str] = []

    def gather(element: Element, keeps_breaks: bool) -> None:
        keeps_breaks = keeps_breaks or element.tag == "pre"
        edge = "\n" if element.tag in _BLOCKS else " " if element.tag in ("td", "th") else ""
        parts.extend([edge, flowed(element.text, keeps_breaks)])
        for child in element:
            is_shown = isinstance(child.tag, str) and child.tag not in _NO_TEXT and not is_concealed(child)
            if is_shown and not (is_left_out(child) or is_for_screen_readers(child) or is_struck(child)):
                gather(child, keeps_breaks)
            parts.append(flowed(child.tail, keeps_breaks))
        parts.append(edge)

    def flowed(text: str | None, keeps_breaks: bool) -> str:
        return (text or "") if keeps_breaks else (text or "").replace("\n", " ")

    gather(top, False)
    return [line for each in "".join(parts).split("\n") if (line := collapse(each))]
