"""What a page's own style sheets plainly say of its elements: that they are hidden, or struck out."""

import re

from lxml import etree

FROM_SHEET = "_style"  # the attribute in which it is noted; no page can set it to any effect that `style` lacks
_AT_RULE = re.compile(r"@[^{};]{0,300}\{(?:[^{}]*+\{[^{}]*+\})*+\s*\}")
_ONE_CLASS = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
_HIDING = re.compile(r"display\s*:\s*none")
_SHOWING = re.compile(r"display\s*:\s*+(?!none)")
_LONGEST = 200_000  # characters; a longer sheet is a framework's, whose rules depend on the screen


def note_styles(root: etree._Element) -> None:
    sheets = (style.text or "" for style in root.iter("style") if style.get("media", "all") in ("all", "screen"))
    css = " ".join(sheet for sheet in sheets if len(sheet) < _LONGEST and ("none" in sheet or "line-through" in sheet))
    hidden: set[str] = set()
    struck: set[str] = set()
    for selectors, declarations in _rules(_AT_RULE.sub("", css)):
        names = {found[1] for each in selectors.split(",") if (found := _ONE_CLASS.fullmatch(each))}
        if "line-through" in declarations:
            struck |= names
        if _HIDING.search(declarations):
            hidden |= names
    for selectors, declarations in _rules(css if hidden else ""):
        if _SHOWING.search(declarations):
            hidden -= set(re.findall(r"\.([\w-]+)", selectors))
    if not (hidden or struck):
        return
    for element in root.iterfind(".//*[@class]"):
        classes = element.get("class", "").split()
        if not struck.isdisjoint(classes):
            element.set(FROM_SHEET, ";text-decoration:line-through")
        # A script may open what is larger, and another class may show what one hides.
        if len(classes) == 1 and classes[0] in hidden and not len(element) and not element.get("style"):
            element.set(FROM_SHEET, ";display:none")


def _rules(css: str) -> list[tuple[str, str]]:
    blocks = (block.rpartition("{") for block in css.split("}") if "display" in block or "line-through" in block)
    return [(head.rpartition("{")[2], declarations) for head, _, declarations in blocks]
