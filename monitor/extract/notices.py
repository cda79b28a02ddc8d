"""What a page says about itself: that there are no results, that the site is down, or that we may not pass."""

from collections.abc import Container, Mapping
from functools import lru_cache
from itertools import islice, takewhile

from monitor.digests import digest
from monitor.extract.suggestions import is_in_margin
from monitor.pages.dom import is_hidden, lineage, names_of, shown_texts, text_of
from monitor.pages.lexicon import LEXICON, Lexicon, is_marked
from monitor.pages.page import Element, Page

CAPTCHA = "a captcha"
LOGIN_WALL = "a login wall"
CONSENT_WALL = "a consent wall"
_NOT_THE_MESSAGE = ("header", "nav", "aside", "form", "a", "button")
_MAY_BE_MARKED = "//*[@*[contains(., 'esult') or contains(., 'hits') or contains(., 'match') or contains(., 'earch')]]"
_MAY_BE_A_CAPTCHA = (
    "//*[self::iframe or self::img or self::form or self::input or self::div]"
    "[@*[contains(., 'aptcha') or contains(., 'turnstile') or contains(., 'challenge')]]"
)
_LONGEST_WALL = 1500  # characters outside the margins; a longer page only carries a banner or a login box


@lru_cache(maxsize=4)  # a troubled page is asked this by each of its explanations
def no_results_notices(page: Page, above: Element | None = None) -> Mapping[int, str]:
    """Texts that say there are no results, by a digest of their words and markup.

    Above a record, only short ones in the page's main part count: announcements and basket counts stand there too.
    """
    if page.is_data:  # it says so by an empty list
        return {}
    notices = {}
    lexicon = Lexicon(page.keyword)
    marked = {element for element in page.root.xpath(_MAY_BE_MARKED) if is_marked("no_results", names_of(element))}
    texts = shown_texts(page.root)
    if above is not None:
        inside = set(above.iter())
        earlier = takewhile(lambda pair: pair[0] not in inside, texts)
        texts = ((element, text) for element, text in earlier if len(text) <= 100 and not text.startswith("0"))
    for element, text in texts:
        if len(text) < 10 and LEXICON.is_label("none", text):  # the keyword or the count has an element of its own
            wholes = (text_of(node) for node in islice(lineage(element), 3) if len(node) < 8)
            text = next((whole for whole in wholes if whole != text), text)
        may_say_so = len(text) <= 300 and (len(text) > 7 or not text.isascii())
        words = lexicon.says("no_results", text) if may_say_so and element.tag not in ("option", "title") else ""
        if words or (marked and not marked.isdisjoint(islice(lineage(element), 3))):
            line = list(lineage(element))
            is_on_basket = lexicon.says("basket", text) or any(is_marked("basket", names_of(n)) for n in line[:3])
            if not is_on_basket and not any(
                is_hidden(node) or (above is not None and node.tag in _NOT_THE_MESSAGE) for node in line
            ):
                notices[digest(" ".join([words, *map(names_of, line[:3])]))] = text
    return notices


def says_not_found(page: Page) -> bool:
    lexicon = Lexicon(page.keyword)
    return any(lexicon.says("not_found", text_of(heading)) for heading in page.root.iter("h1"))


def message_says(meaning: str, page: Page) -> str:
    """The words of this meaning, on a page that has little more than a message."""
    text = _message(page, ())
    return Lexicon(page.keyword).says(meaning, text) if text else ""


def wall(page: Page, familiar: Container[int] = ()) -> str | None:
    """What stands in place of the page, if anything does. The digests are of what healthy pages have too."""
    text = _message(page, familiar)
    if text is None:
        return None
    for name, part in _WALL_PARTS.items():
        if digest(name) not in familiar and not all(map(_is_beside_the_page, part(page))):
            return name
    lexicon = Lexicon(page.keyword)
    if lexicon.says("captcha", text):
        return CAPTCHA
    return CONSENT_WALL if lexicon.says("consent", text) else None


def wall_parts(page: Page) -> list[int]:
    """Digests for a captcha and a login box, if the page has them."""
    return [digest(name) for name, part in _WALL_PARTS.items() if not page.is_data and part(page)]


def _captchas(page: Page) -> list[Element]:
    return [each for each in page.root.xpath(_MAY_BE_A_CAPTCHA) if is_marked("captcha", " ".join(each.values()))]


def _passwords(page: Page) -> list[Element]:
    return page.root.findall(".//input[@type='password']")


_WALL_PARTS = {CAPTCHA: _captchas, LOGIN_WALL: _passwords}


def _is_beside_the_page(element: Element) -> bool:
    """In a margin, or in a dialog that has not been opened."""
    return is_in_margin(element) or any(map(is_hidden, element.iterancestors()))


def _message(page: Page, familiar: Container[int]) -> str | None:
    """The text outside the margins, unless there is too much of it for a page that only has a message."""
    texts = []
    size = 0
    for element, text in shown_texts(page.root):
        if not is_in_margin(element):
            texts += [] if digest(text) in familiar else [text]
            size += len(text) + 1
            if size > _LONGEST_WALL:
                return None
    return " ".join(texts)
