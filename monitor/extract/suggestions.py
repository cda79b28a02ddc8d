"""Parts of a page that show other things than the results: suggestions, and cards of other items."""

import re
from itertools import islice, takewhile

from monitor.extract.dom import HEADINGS, children, lineage, text_of
from monitor.extract.page import Element
from monitor.extract.surroundings import names_of

_SUGGESTION = re.compile(
    r"related|recommend|suggest|similar|popular|trending|bestsell|carousel|cross-?sell|up-?sell|\bpicks\b"
    r"|also (?:like|bought|viewed)|might (?:like|be interested)|recently.?viewed|bought together"
    r"|empfehl|ähnlich|beliebt|gefallen|kauften auch|similaire|aimerez|recomend|interesar|consigliat"
    r"|推荐|相关|おすすめ|関連|추천"
)


def _heading_before(element: Element) -> str:
    for sibling in islice(element.itersiblings(preceding=True), 3):
        if sibling.tag in HEADINGS:
            return "" if sibling.tag == "h1" else text_of(sibling)[:60]
    return ""


def says_suggestion(element: Element) -> bool:
    return bool(_SUGGESTION.search(f"{names_of(element)} {_heading_before(element)}".lower()))


def _below_the_page(element: Element) -> list[Element]:
    """It and its near ancestors, short of any that holds the main heading."""
    line = (node for node in islice(lineage(element), 7) if node.tag not in ("body", "html", "main"))
    return list(takewhile(lambda node: node.find(".//h1") is None, line))


def is_suggestion(element: Element) -> bool:
    return any(map(says_suggestion, _below_the_page(element)))


def is_about_another_item(element: Element) -> bool:
    """On a page about one item: it is a suggestion, or in one of several like cards that each link elsewhere."""
    for node in _below_the_page(element):
        parent = node.getparent()
        cards = [] if parent is None else [each for each in children(parent)[:50] if _is_card_like(each, node)]
        if says_suggestion(node) or (len(cards) > 1 and node in cards):
            return True
    return False


def _is_card_like(element: Element, model: Element) -> bool:
    if (element.tag, element.get("class"), len(element)) != (model.tag, model.get("class"), len(model)):
        return False
    return len(element) > 1 and any(len(text_of(link)) > 3 for link in element.iter("a"))
