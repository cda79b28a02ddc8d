"""Changes of theme in the scorecard's recordings of real software.

Discovery writes each theme's wrapper, and the software's database checks its titles, links and prices.
"""

import json
import lzma
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import corpus
import journeys
from redesigns import Redesign

from monitor.extract.dom import text_of
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import letters_of
from monitor.extract.wrapper import Wrapper
from monitor.induce.creation import discover
from monitor.induce.features.likeness import likeness
from monitor.verify.first_results import NONSENSE

ORIGIN = "http://127.0.0.1"
_MAIN = ("title", "url", "price")


def archives():
    files = sorted((Path(journeys.__file__).parent.parent / "software").glob("*/*.json.xz"))
    return [journeys.Archive(**json.loads(lzma.decompress(file.read_bytes()))) for file in files]


def page_at(archive, target, keyword=""):
    response = archive.response("now", target)
    return Page(urljoin(ORIGIN, target), response.body.replace(journeys.HOST, "127.0.0.1"), keyword)


def search_page(archive, keyword):
    return page_at(archive, archive.search.replace("{keyword}", keyword), keyword)


def leads_on(archive, page, url):
    """Whether the address is of a page with results of the same search, which this one lacks."""
    later = [item["url"] for item in archive.truth["now"][page.keyword] if item["url"] not in page.source]
    if f"={page.keyword}" not in url or "feed" in url or not later:
        return False
    other = page_at(archive, urlsplit(url)._replace(scheme="", netloc="").geturl())
    return later[0] in other.source and "<html" in other.source


class _Theme:
    def __init__(self, archive):
        self.archive = archive
        self.pages = [search_page(archive, keyword) for keyword in archive.keywords]
        self.layout = dict(discover({"": self.pages}))[""].layout
        self.rows = extract(self.layout, self.pages[0]).rows

    @property
    def is_true(self):
        truth = self.archive.truth["now"][self.pages[0].keyword]
        records = extract(self.layout, self.pages[0]).records(None)
        names = [name for name in _MAIN if name in self.archive.shows["search"]]

        def is_item(record, item):
            return all(journeys.is_true(name, record.values.get(name), item, ORIGIN) for name in names)

        return "url" in names and all(any(is_item(record, item) for item in truth) for record in records)

    def values(self, name):
        return {row["title"].text: row[name].text for row in self.rows.values() if name in row}

    def successors(self, old):
        """For each of another theme's fields, this one's with the same values, or None if it shows them nowhere."""
        found = {}
        shown = {row["title"].text: letters_of(text_of(record)) for record, row in self.rows.items()}
        for name, field in old.layout.fields.items():
            was = {title: text for title, text in old.values(name).items() if title in shown}
            others = (each for each, new in self.layout.fields.items() if new.type == field.type and each not in _MAIN)
            alike = [each for each in others if _agree(was, self.values(each))]
            if field.item or not was:
                continue
            if name in _MAIN or alike:
                found[name] = self.layout.fields.get(name if name in (*_MAIN, *alike) else alike[0])
            elif field.type != "date" and not any(letters_of(text)[:20] in shown[t] for t, text in was.items()):
                found[name] = None
        return found

    def labelled(self, place, wrapper, name):
        page = self.pages[place]
        records = [each.raw for each in extract(wrapper, page).records(None)]
        return corpus.Page(f"{name}-{place}", page.keyword, page.source, records)

    def probes(self, place):
        links = extract(self.layout, self.pages[place]).texts("url")[:4]
        items = {link: page_at(self.archive, urlsplit(link)._replace(scheme="", netloc="").geturl()) for link in links}
        blank = corpus.Page("blank", NONSENSE, search_page(self.archive, NONSENSE).source, [], "empty")
        return {"blank": blank, "items": {link: page.source for link, page in items.items() if "<" in page.source}}


def _agree(was, now):
    return sum(likeness(text, now.get(title, "")) > 0.75 for title, text in was.items()) > 0.7 * len(was)


def software_cases():
    """The cases, and the right wrapper for each of their pages. Every second case has another keyword than before."""
    every = archives()
    themes = {archive.name: theme for archive in every if (theme := _Theme(archive)).is_true}
    made, truths = [], {}
    for number, (a, b) in enumerate(journeys.pairs_of(every)):
        if a.name in themes and b.name in themes:
            old, new, site, name = themes[a.name], themes[b.name], a.software, f"software-{a.name}-to-{b.theme}"
            successors = new.successors(old)
            before = Wrapper(record=old.layout.record, fields={each: old.layout.fields[each] for each in successors})
            after = Wrapper(record=new.layout.record, fields={each: f for each, f in successors.items() if f})
            place = number % 2
            page, later = new.labelled(place, after, name), new.labelled(2, after, name)
            truths[site, page.id] = after
            beside = [later] * (number % 3 == 0)
            seen = [old.labelled(0, before, "before")]
            made.append(Redesign("software", site, name, before, seen, page, later, [], beside, **new.probes(place)))
    return made, truths
