"""A copy of a page that looks as it did, and can neither run nor load anything.

Only harmless elements and attributes are copied, and style sheets and pictures are put into it. Whoever shows it
still gives it an origin of its own, and a policy that forbids the rest.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice

from lxml import etree

from monitor.fields.notation import Unreadable
from monitor.fields.url import read_url
from monitor.pages.page import Element, Page, decode
from monitor.store.picture_files import picture_type
from monitor.verify.inputs import File

PLACE = "data-recordmon"  # the attribute with each element's place in document order
_MOST_SHEETS = 20
_MOST_PICTURES = 60
_LEFT_OUT = frozenset(
    "script noscript template title meta base link object embed applet audio video source track canvas map "
    "noembed noframes frameset use image animate animatemotion animatetransform set foreignobject math".split()
)
_AS_BLOCKS = frozenset("html head body iframe frame textarea xmp plaintext listing portal fencedframe".split())
_VOID = frozenset("br col hr img input wbr".split())
_KEPT = re.compile(
    "class|id|style|role|type|dir|lang|hidden|open|alt|title|value|placeholder|disabled|checked|selected|start|"
    "width|height|colspan|rowspan|v?align|bgcolor|color|size|face|border|cellpadding|cellspacing|nowrap|"
    r"viewBox|d|fill|stroke|stroke-width|points|c[xy]|r[xy]?|[xy][12]?|transform|(?:aria|data)-[\w-]+"
)
_LOADING = re.compile(r"@import[^;]{0,2000};|(?:url|image-set)\((?!\s*['\"]?data:image/)[^)]{0,2000}\)", re.I)


def wanted_files(page: Page) -> list[str]:
    sheets = (_address(link.get("href"), page) for link in page.root.iter("link") if _is_sheet(link))
    pictures = (_address(_source(each), page) for each in page.root.iter("img"))
    return [
        *islice(filter(None, sheets), _MOST_SHEETS),
        *islice(dict.fromkeys(filter(None, pictures)), _MOST_PICTURES),
    ]


def inert_page(page: Page, files: Mapping[str, File]) -> str:
    return "".join(_Copy(page, files).of(page.root))


class _Copy:
    def __init__(self, page: Page, files: Mapping[str, File]) -> None:
        self._page, self._files = page, files
        self._places = {element: place for place, element in enumerate(page.root.iter(etree.Element))}
        self._room = 2 * sum(len(each.body) for each in files.values())  # a page may show one picture many times

    def of(self, element: Element) -> Iterator[str]:
        tag = str(element.tag).lower()
        if tag == "style" or _is_sheet(element):
            yield self._style(element)
        elif tag not in _LEFT_OUT:
            is_outermost = self._page.root in (element, element.getparent()) and tag in ("html", "head", "body")
            tag = "div" if tag in _AS_BLOCKS and not is_outermost else tag
            yield f"<{tag}{''.join(self._attributes(element))}>{escape(element.text or '')}"
            for child in element:
                yield from self.of(child) if isinstance(child.tag, str) else ()
                yield escape(child.tail or "")
            yield "" if tag in _VOID else f"</{tag}>"

    def _attributes(self, element: Element) -> Iterator[str]:
        kept = {name: value for name, value in element.items() if _KEPT.fullmatch(name)}
        if "style" in kept:
            kept["style"] = _LOADING.sub("none", kept["style"])
        if element.tag == "a" and element.get("href"):
            kept["href"] = "#"
        if element.tag == "img" and (picture := self._picture(element)):
            kept["src"] = picture
        for name, value in (kept | {PLACE: str(self._places[element])}).items():
            yield f' {name}="{escape(value)}"'

    def _picture(self, element: Element) -> str | None:
        source = _source(element)
        file = self._files.get(_address(source, self._page))
        if file is None or not picture_type(file) or len(file.body) > self._room:
            return source if source.startswith("data:image/") else None
        self._room -= len(file.body)
        return f"data:{picture_type(file)};base64,{b64encode(file.body).decode()}"

    def _style(self, element: Element) -> str:
        file = self._files.get(_address(element.get("href"), self._page)) if element.tag == "link" else None
        css = decode(file.body, file.type)[1] if file and "css" in file.type else element.text or ""
        css = _LOADING.sub(lambda found: "" if found[0][0] == "@" else "none", css).replace("<", r"\3c ")
        return f'<style media="{escape(element.get("media", "all"))}">{css}</style>'


def _is_sheet(element: Element) -> bool:
    return element.tag == "link" and element.get("rel", "").lower() == "stylesheet"


def _source(picture: Element) -> str:
    """A script would have put a picture that loads late in place of the stand-in."""
    return picture.get("data-src") or picture.get("data-lazy-src") or picture.get("src", "")


def _address(link: str | None, page: Page) -> str:
    try:
        return read_url(link.strip(), page.base) if link else ""
    except Unreadable:
        return ""
