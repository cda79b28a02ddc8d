"""Parts of a page that show other things than the results: suggestions, margins, and cards of other items."""

from functools import lru_cache
from itertools import islice, takewhile

from monitor.pages.dom import HEADINGS, children, lineage, names_of, text_of
from monitor.pages.lexicon import LEXICON, Lexicon, is_marked
from monitor.pages.page import Element

_MARGINS = {"nav", "footer", "aside", "navigation", "contentinfo", "banner", "complementary"}


def _heading_before(element: Element) -> str:
    for sibling in islice(element.itersiblings(preceding=True), 3):
        if sibling.tag in HEADINGS:
            return "" if sibling.tag == "h1" else text_of(sibling)[:80]
    return ""


def says_suggestion(element: Element, lexicon: Lexicon) -> bool:
    return is_marked("suggestion", names_of(element)) or bool(lexicon.says("suggestion", _heading_before(element)))


def _below_the_page(element: Element) -> list[Element]:
    """It and its near ancestors, short of any that holds the main heading."""
    line = (node for node in islice(lineage(element), 7) if node.tag not in ("body", "html", "main"))
    holders = _holders_of_headings(element.getroottree().getroot())
    return list(takewhile(lambda node: node not in holders, line))


@lru_cache(maxsize=8)
def _holders_of_headings(root: Element) -> set[Element]:
    return {above for heading in root.iter("h1") for above in heading.iterancestors()}


def is_suggestion(element: Element, lexicon: Lexicon) -> bool:
    return any(says_suggestion(node, lexicon) for node in _below_the_page(element))


def is_in_margin(element: Element) -> bool:
    """In the menus, a sidebar or the footer."""
    for node in lineage(element):
        if node.tag in _MARGINS or node.get("role") in _MARGINS:
            return True
        if node.tag == "header" and next(node.iterancestors("main", "article", "section"), None) is None:
            return True
    return any(is_marked("sidebar", names_of(node)) for node in _below_the_page(element))


def is_about_another_item(element: Element) -> bool:
    """On a page about one item: it is a suggestion, or in one of several like cards that each link elsewhere."""
    for node in _below_the_page(element):
        parent = node.getparent()
        siblings = children(parent)[:50] if parent is not None and _is_card_like(node, node) else []
        cards = [each for each in siblings if _is_card_like(each, node)]
        if says_suggestion(node, LEXICON) or (len(cards) > 1 and node in cards):
            return True
    return False


def _is_card_like(element: Element, model: Element) -> bool:
    if (element.tag, element.get("class"), len(element)) != (model.tag, model.get("class"), len(model)):
        return False
    return len(element) > 1 and any(len(text_of(link)) > 3 for link in element.iter("a"))


def is_under_a_linked_heading(element: Element) -> bool:
    """As in a result's card, even the only one."""
    return any(node.xpath("(h2 | h3 | h4)[a/@href] | a[@href][h2 | h3 | h4]") for node in _below_the_page(element))


def is_in_review(element: Element) -> bool:
    """What customers write of an item says nothing sure of it."""
    line = _below_the_page(element)
    return any(is_marked("review", names_of(node)) or LEXICON.says("review", _heading_before(node)) for node in line)
