"""Labelled pages, and how they are read from their folders."""

import gzip
import json
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import median

from lxml import html as lxml_html

from monitor.extract.cells import select
from monitor.extract.records import extract
from monitor.extract.wrapper import Wrapper
from monitor.pages.page import Page

ADDRESS = "http://127.0.0.1/"
LINK_FIELDS = ("url", "image")


@dataclass(frozen=True)
class Sample:
    """A page with what is known of it."""

    site: str  # all the pages of one site stay in one fold
    name: str
    html: str = field(repr=False)
    kind: str = "list"  # or another kind of reading, or "obstacle" for a wall or an outage
    keyword: str = ""
    wrapper: Wrapper | None = None  # that reads it rightly

    def page(self):
        return Page(ADDRESS, self.html, self.keyword)

    def rows(self, page):
        """Return the right cells of each record on the sample's page."""
        return extract(self.wrapper, page).rows if self.wrapper else {}

    def texts(self):
        return [{name: cell.text for name, cell in row.items()} for row in self.rows(self.page()).values()]

    def shortened(self, count):
        """Return the page with only its first records."""
        root = self.page().root
        for record in select(self.wrapper.record, root)[count:]:
            record.getparent().remove(record)
        shorter = replace(self, name=f"{self.name} with {count}", html=markup_of(root))
        return shorter if count else replace(shorter, kind="no results", wrapper=None)

    @property
    def has_whole_records(self):
        """Whether each record is one element, so that it can be cut out or filled with other values."""
        return not any("::" in str(each) or str(each).startswith("..") for each in self.wrapper.fields.values())


@dataclass(frozen=True)
class Site:
    """A site's pages over the years."""

    name: str
    track: str  # search, listing, detail or cross-site
    layouts: list[list[Sample]]  # the pages of each, oldest layout first
    blanks: list[tuple[int, Sample]]  # pages without records, each with the place of its layout


def markup_of(root):
    return lxml_html.tostring(root, encoding="unicode", doctype="<!DOCTYPE html>")


def wrapper_of(record, xpaths):
    types = dict.fromkeys(LINK_FIELDS, "url") | {"price": "price"}
    fields = {name: {"xpath": xpath, "type": types.get(name, "text")} for name, xpath in xpaths.items()}
    return Wrapper(record=record, fields=fields)


def labelled(folder):
    """Yield each line of a folder's labels.jsonl, with its page."""
    for line in filter(None, (folder / "labels.jsonl").read_text().split("\n")):
        labels = json.loads(line)
        yield labels, _html(folder, labels["page"])


@cache
def web_lists(pages):
    """Return the lists from all over the web. Sites with one record selector run one platform, and count as one."""
    platforms = {}
    samples = []
    for labels, html in labelled(pages / "web/open/lists"):
        site = platforms.setdefault(labels["record"], labels["host"])
        samples.append(Sample(site, labels["page"], html, wrapper=wrapper_of(labels["record"], labels["fields"])))
    return samples


def pages_without_lists(pages):
    for folder, kind in (("web/open/items", "item"), ("first-look/products", "item"), ("web/open/texts", "text")):
        for labels, html in labelled(pages / folder):
            yield Sample(shop_of(labels["host"]), f"{folder} {labels['page']}", html, kind)


def shop_of(host):
    """Return the host's longest part, since one shop has a domain in each country."""
    return max(host.split(".")[:-1] or [host], key=len)


@cache
def sites(pages):
    return [_site(path.parent) for path in sorted(pages.glob("corpus/*/site.json"))]


def titled(sample):
    """Return a sample of which only the links are labelled, with their texts as titles if they are long enough."""
    link = str(sample.wrapper.fields["url"])
    wrapper = wrapper_of(str(sample.wrapper.record), {"title": link.removesuffix("/@href"), "url": link})
    both = replace(sample, wrapper=wrapper)
    is_named = link.endswith("/@href") and median(len(row.get("title", "")) for row in both.texts() or [{}]) > 15
    return both if is_named else sample


def _site(folder):
    index = json.loads((folder / "site.json").read_text())
    names = sorted({entry["layout"] for entry in index["pages"] if entry["kind"] == "results"})
    site = Site(folder.name, index["track"], [[] for _ in names], [])
    for entry in index["pages"]:
        sample = Sample(site.name, f"{site.name} {entry['id']}", _html(folder, entry["id"]), keyword=entry["keyword"])
        place = names.index(entry["layout"]) if entry.get("layout") in names else len(names) - 1
        if entry["kind"] == "results":
            layout = index["layouts"][entry["layout"]]
            kind = "text" if site.track == "detail" else "list"
            sample = replace(sample, kind=kind, wrapper=wrapper_of(layout["record"], layout["fields"]))
            site.layouts[place].append(titled(sample) if site.track == "cross-site" else sample)
        else:
            site.blanks.append((place, replace(sample, kind="no results" if entry["kind"] == "empty" else "obstacle")))
    return site


def _html(folder, page):
    return gzip.decompress((folder / f"{page}.html.gz").read_bytes()).decode()
