"""Controls, such as a search box, a button or a next-page link, and the signatures by which they are known."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import parse_qsl, urljoin, urlsplit

from lxml import etree

from monitor.digests import digest
from monitor.extract.shapes import words_of
from monitor.extract.surroundings import words_naming
from monitor.extract.wrapper import compile_xpath
from monitor.pages.dom import collapse, is_disabled, lineage, text_of
from monitor.pages.page import Element, Page
from monitor.signature.tree_matching import Tree, subtree

_CONTROLS = (
    "//*[self::a or self::button or self::select or self::textarea or self::summary or self::input[not(@type='hidden')]"
    " or @role='button' or @role='link' or @onclick]"
)
_INPUT_ROLES = {"password": "password", "checkbox": "toggle", "radio": "toggle", "file": "file"}
_INPUT_ROLES |= dict.fromkeys(("submit", "button", "image", "reset"), "button")
_MOST_RIVALS = 300


@dataclass(frozen=True)
class ControlSignature:
    role: str  # text, password, select, toggle, file, or button for all else that is clicked
    label: str = ""  # what a person reads on it or beside it, with 0 for each number
    name: str = ""  # under which its form sends it
    origin: str = ""  # that its link or form leads to
    target: str = ""  # and a digest of the path there, which may hold a key, with a link's parameter names
    marks: tuple[str, ...] = ()  # words of its own attributes
    company: tuple[str, ...] = ()  # the names of its form's fields
    around: tuple[str, ...] = ()  # words that name the elements around it
    tree: Tree | None = None
    rivals: tuple[int, ...] = ()  # the controls that stood beside it, and so are not its successors

    @property
    def identity(self) -> int:
        """The same for twins, such as the pagers above and below a list."""
        return digest(f"{self.role} {self.label} {self.name} {self.origin}{self.target} {self.company}")


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def role_of(element: Element) -> str:
    if element.tag == "input":
        return _INPUT_ROLES.get(element.get("type", "").lower(), "text")
    return {"textarea": "text", "select": "select"}.get(str(element.tag), "button")


def usable_on(page: Page, unseen: Collection[int]) -> Callable[[Element], bool]:
    """A test of whether a control can be acted on. The browser has told the places of what it does not display."""
    hidden = (
        {element for place, element in enumerate(page.root.iter(etree.Element)) if place in unseen} if unseen else ()
    )
    return lambda element: element not in hidden and not is_disabled(element)


class Controls:
    """Those of one page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._companies: dict[Element, tuple[str, ...]] = {}

    @cached_property
    def all(self) -> dict[Element, ControlSignature]:
        return {element: self.outline(element) for element in compile_xpath(_CONTROLS)(self.page.root)}

    def signature(self, element: Element) -> ControlSignature:
        own = self.described(element)
        address = element.get("href", "#")
        rivals = (
            each.identity
            for other, each in self.all.items()
            if each.role == own.role and each.identity != own.identity
            if address.startswith(("#", "javascript:")) or other.get("href") != address or "0" in each.label
        )
        return replace(own, rivals=tuple(sorted(set(rivals))[:_MOST_RIVALS]))

    def described(self, element: Element) -> ControlSignature:
        stated = " ".join(element.get(name, "") for name in ("rel", "type", "autocomplete"))
        above = list(lineage(element))[1:5]
        return replace(
            self.outline(element),
            marks=tuple(sorted(words_naming([element]) | words_of(stated))),
            around=tuple(sorted(words_naming(above))),
            tree=subtree(above[0] if above else element, depth=2, width=6),
        )

    def outline(self, element: Element) -> ControlSignature:
        """The part of its signature that is quick to tell."""
        form = None if element.tag == "a" else next(element.iterancestors("form"), None)
        address = element.get("href") or element.get("formaction") or (None if form is None else form.get("action", ""))
        origin, target = self._destination(address, with_parameters=form is None)
        if form is not None and form not in self._companies:
            names = (
                field.get("name") for field in form.iter("input", "select", "textarea") if role_of(field) != "button"
            )
            self._companies[form] = tuple(sorted(set(filter(None, names)))[:50])
        label, keyword = collapse(self.label(element).casefold()), self.page.keyword.casefold()
        # A suggestion that repeats the keyword says something else in each search.
        varies = len(keyword) > 2 and keyword in label and element.tag not in ("button", "input", "select", "textarea")
        return ControlSignature(
            role=role_of(element),
            label="" if varies else re.sub(r"\d+", "0", label)[:80],
            name=element.get("name", ""),
            origin=origin,
            target=target,
            company=() if form is None else self._companies[form],
        )

    def label(self, element: Element) -> str:
        stated = [element.get(name) for name in ("aria-label", "placeholder", "title", "alt")]
        if role_of(element) == "button":
            text = element.get("value", "") if element.tag == "input" else text_of(element)
            inner = (each.get("alt") or each.get("aria-label") for each in element.iter("img", "svg", "i", "span"))
            return text if re.search(r"\w", text) else next(filter(None, [*stated, *inner, text]), "")
        label = self._labels.get(element.get("id", ""), next(element.iterancestors("label"), None))
        return next(filter(None, [None if label is None else text_of(label, [element]), *stated]), "")

    @cached_property
    def _labels(self) -> dict[str, Element]:
        return {name: label for label in self.page.root.iter("label") if (name := label.get("for"))}

    def _destination(self, address: str | None, with_parameters: bool) -> tuple[str, str]:
        if address is None or address.startswith(("#", "javascript:")):
            return "", ""
        try:
            parts = urlsplit(url := urljoin(self.page.base, address.strip()))
        except ValueError:
            return "", ""
        names = sorted({name for name, _ in parse_qsl(parts.query)}) if with_parameters else []
        path = parts.path.partition(";")[0]
        return origin_of(url), str(digest(re.sub(r"\d+", "0", "&".join([path, *names]))))
