"""Recordings of real software in several themes. The right records are those of the software's database."""

import json
import lzma
import re
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from monitor.extract.cells import Cell
from monitor.extract.shapes import letters_of
from monitor.extract.suggestions import is_in_margin
from monitor.pages.dom import innermost, text_of
from monitor.pages.page import Page
from monitor.verify.first_results import NONSENSE
from training.samples import ADDRESS, Sample

_HOST = "origin.invalid"  # stands for the software's own host


@dataclass(frozen=True)
class Recorded(Sample):
    """A page of results, labelled by the items that its search finds."""

    items: tuple = ()

    def rows(self, page):
        links = {link: item for item in self.items if (link := _link_to(item, page)) is not None}
        records = {_around(link, links): _row(link, item) for link, item in links.items() if len(links) > 1}
        return {element: records[element] for element in page.root.iter() if element in records}


@dataclass(frozen=True, eq=False)
class Recording:
    software: str
    theme: str
    search: str  # the address, with {keyword}
    keywords: list[str]
    no_hit: str
    products: list[str]
    shown: list[str]  # the fields that its lists show
    truth: dict[str, list[dict]]  # by keyword
    bodies: dict[tuple, str]

    def html_at(self, address):
        return self.bodies.get(_key(address), "").replace(_HOST, "127.0.0.1")

    def sample_at(self, address, kind, keyword=""):
        return Sample(self.software, f"{self.theme} {address}", self.html_at(address), kind, keyword)

    def results(self, keyword):
        html = self.html_at(self.search.replace("{keyword}", keyword))
        items = (
            {name: item[name] for name in (*self.shown, "url", "shown") if name in item} for item in self.truth[keyword]
        )
        return Recorded(
            self.software, f"{self.software} {self.theme} {keyword}", html, "list", keyword, items=tuple(items)
        )

    def blank(self, keyword=NONSENSE):
        """Return the site's answer to a word that nothing has."""
        sample = self.sample_at(self.search.replace("{keyword}", self.no_hit), "no results", keyword)
        return replace(sample, html=re.sub(self.no_hit, keyword, sample.html, flags=re.I))

    def leads_on(self, keyword, address):
        """Return whether the address is of a page with results of the same search, which its first page lacks."""
        first = self.results(keyword).html
        later = [item["url"] for item in self.truth[keyword] if item["url"] not in first]
        other = self.html_at(address) if f"={keyword}" in address and "feed" not in address else ""
        return bool(later) and later[0] in other and "<html" in other

    def search_page(self, keyword):
        return Page(urljoin(ADDRESS, self.search.replace("{keyword}", keyword)), self.results(keyword).html, keyword)


@cache
def recordings(pages):
    return list(map(_recording, sorted(pages.glob("software/*/*.json.xz"))))


def theme_changes(pages):
    """Yield each theme of a program with each of the two after it, both ways round."""
    every = recordings(pages)
    for place, old in enumerate(every):
        for new in every[place + 1 : place + 3]:
            if new.software == old.software:
                yield from ((old, new), (new, old))


def is_address_of(item, address):
    """Return whether a link leads to the item. It may carry more parameters, such as words to highlight."""
    path, parameters = _key(address)
    own_path, own_parameters = _key(item["url"])
    return path == own_path and set(own_parameters) <= set(parameters)


def _recording(file):
    data = json.loads(lzma.decompress(file.read_bytes()))
    bodies = {_key(address): response.get("body", "") for address, response in data["responses"]["now"].items()}
    own = {name: data[name] for name in ("software", "theme", "search", "keywords", "no_hit", "products")}
    return Recording(**own, shown=data["shows"]["search"], truth=data["truth"]["now"], bodies=bodies)


def _key(address):
    parts = urlsplit(address)
    return unquote(parts.path), tuple(sorted(parse_qsl(parts.query)))


def _link_to(item, page):
    start = letters_of(item.get("shown", item["title"]))[:20]
    links = (link for link in page.root.iter("a") if start in letters_of(text_of(link)) and not is_in_margin(link))
    return next((link for link in links if is_address_of(item, link.get("href", ""))), None)


def _around(link, links):
    """Return the largest element that holds this link and none of the others."""
    shared = {above for other in links if other is not link for above in other.iterancestors()}
    return [link, *(above for above in link.iterancestors() if above not in shared)][-1]


def _row(link, item):
    title = item["title"] if item["title"] in text_of(link) else text_of(link)
    row = {"title": Cell(title, innermost(link, title)), "url": Cell(link.get("href"), link, "href")}
    return row | ({"price": Cell(f"{item['price']:.2f}", link)} if item.get("price") else {})
