"""A fetched page, and its tree: as a browser builds it, or made from JSON or a feed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from urllib.parse import urljoin

from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from monitor.errors import PageError
from monitor.pages.data.feeds import is_feed, parse_feed
from monitor.pages.data.markup import FORMAT, is_json, markup_of, parse_json
from monitor.pages.style_sheets import note_styles

Element = etree._Element

MAX_BYTES = 20_000_000
MAX_NODES = 500_000
MAX_DEPTH = 400

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_NAME = re.compile(r"^[^A-Za-z_]|[^A-Za-z0-9_.-]")
_NOSCRIPT = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|script(?=[\s>])(?:[^<]++|<(?!/script))*+|(noscript)(?=[\s>]).*?(?:</noscript\s*>|\Z))",
    re.I | re.S,
)
_NOSCRIPT_STAND_IN = "<noframes noscript></noframes>"
_BLOCK_TAG = re.compile(r"<(/?)(?:div|section|article|aside|nav|main|header|footer|blockquote|[oud]l)\b", re.I)


@dataclass(frozen=True)
class Page:
    url: str
    source: str | Element
    keyword: str = ""
    status: int = 200
    live: bool = False  # the source is a browser's DOM as XML, since HTML cannot spell every tree
    next_link: str = ""  # by the Link header of JSON or a feed

    def __reduce__(self) -> tuple[object, ...]:
        """Its tree stays behind. The process that is sent the same page again builds one only once."""
        is_small = len(self.source) < 1_000_000
        return _recent if is_small else Page, (
            self.url,
            self.source,
            self.keyword,
            self.status,
            self.live,
            self.next_link,
        )

    @cached_property
    def root(self) -> Element:
        if not isinstance(self.source, str):
            return self.source
        if is_json(self.source):
            return _from_xml(_xml_text(markup_of(parse_json(self.source), "json", self.url, self.next_link)))
        if is_feed(self.source):
            return _from_xml(_xml_text(markup_of(parse_feed(self.source), "feed", self.url, self.next_link)))
        root = _from_xml(self.source) if self.live else _from_html(self.source)
        note_styles(root)
        return root

    @cached_property
    def format(self) -> str:
        """html, json, feed, or text, which is also that of a PDF."""
        return self.root.get(FORMAT, "html")

    @property
    def is_data(self) -> bool:
        return self.format in ("json", "feed")

    @cached_property
    def base(self) -> str:
        declared = self.root.find(".//base[@href]")
        try:
            return self.url if declared is None else urljoin(self.url, declared.get("href", "").strip())
        except ValueError:
            return self.url

    def edited(self, edit: Callable[[str], str]) -> "Page":
        """With this done to its address and to all its texts and attributes."""
        source = edit(self.source) if isinstance(self.source, str) else self.source
        return replace(self, url=edit(self.url), source=source, next_link=edit(self.next_link))


@lru_cache(maxsize=16)
def _recent(url: str, source: str, keyword: str, status: int, live: bool, next_link: str) -> Page:
    return Page(url, source, keyword, status, live, next_link)


def refuse_beyond_limits(size: int = 0, nodes: int = 0, depth: int = 0) -> None:
    if size > MAX_BYTES:
        raise PageError(f"the page is larger than {MAX_BYTES // 1_000_000} MB")
    if nodes > MAX_NODES:
        raise PageError(f"the page has more than {MAX_NODES:,} nodes")
    if depth > MAX_DEPTH:
        raise PageError(f"the page nests deeper than {MAX_DEPTH} elements")


def _from_xml(xml: str) -> Element:
    return etree.fromstring(xml, etree.XMLParser(huge_tree=True, resolve_entities=False, collect_ids=False))


def decode(body: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The encoding, and the text."""
    return html_to_unicode(content_type, body)


def _from_html(html: str) -> Element:
    """Lexbor builds the tree as a browser does, and its nodes are copied into lxml's."""
    _refuse_huge(html)
    # A browser with scripts on reads <noscript> as raw text. Lexbor has them off, but reads <noframes> that way.
    if "<noscript" in html or "<NOSCRIPT" in html:
        html = _NOSCRIPT.sub(lambda found: _NOSCRIPT_STAND_IN if found[1] else found[0], html)
    source = LexborHTMLParser(html).root
    assert source is not None
    root, count = etree.Element("html", _xml_attributes(source.attributes)), 0
    waiting = [(source.first_child, root, 1)]
    while waiting:
        node, parent, depth = waiting.pop()
        last, text = None, ""
        while node is not None:
            count += 1
            if count > MAX_NODES or depth > MAX_DEPTH:
                refuse_beyond_limits(nodes=count, depth=depth)
            text = text + _xml_text(node.text_content or "") if node.is_text_node else ""  # two may be neighbours
            if node.is_element_node:
                tag, attributes = _xml_name(node.tag), node.attributes
                if tag == "noframes" and "noscript" in attributes:
                    tag, attributes = "noscript", {}
                last = etree.SubElement(parent, tag, _xml_attributes(attributes) if attributes else None)
                waiting.append((node.first_child, last, depth + 1))
            elif not node.is_text_node:
                parent.append(last := etree.Comment(""))  # kept, because it divides text nodes
            elif last is None:
                parent.text = text
            else:
                last.tail = text
            node = node.next
    return root


def _refuse_huge(html: str) -> None:
    refuse_beyond_limits(size=len(html))
    # The parser takes time in the square of the depth, so gross nesting is refused before it starts.
    if html.count("<") > 20 * MAX_DEPTH:
        depths = accumulate(-1 if closes else 1 for closes in _BLOCK_TAG.findall(html))
        refuse_beyond_limits(depth=max(depths, default=0) // 20)


def _xml_attributes(attributes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: _xml_text(value or "") for name, value in attributes.items() if name == _xml_name(name) != "xmlns"}


def _xml_text(text: str) -> str:
    is_clean = text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable()  # quicker than a search
    return text if is_clean else _NOT_XML.sub(" ", text)


@lru_cache(maxsize=1024)
def _xml_name(name: str) -> str:
    return _NOT_NAME.sub("_", name)
