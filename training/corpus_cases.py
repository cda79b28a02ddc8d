"""The scorecard's cases, in the engine's terms. The scorecard's folder must be on the path."""

import random
from bisect import bisect_left
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import Path
from statistics import median

import cases
import corpus
import judge
from made_up import made_up_cases
from software import software_cases

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.extract.dom import lineage, shown_texts
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Wrapper
from monitor.induce.sources import Sources
from monitor.signature.observation import located
from monitor.verify.decision import decide
from monitor.verify.first_results import NONSENSE
from monitor.verify.gathering import Archive, Probes
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.search import Search


@cache
def load():
    """The scorecard's own cases, and more for fitting: every pair of a site's layouts, not only neighbours."""
    sites = [
        corpus.load_site(i.parent) for i in sorted((Path(corpus.__file__).parent.parent / "corpus").glob("*/site.json"))
    ]
    scored = [case for site in sites for case in cases.cases_of(site)]
    extra = []
    for site in sites:
        for (i, old), (j, new) in permutations(enumerate(site.layouts), 2):
            if 1 < abs(i - j) < 4:
                name = f"{site.name}-{old.name}-to-{new.name}"
                beside = new.pages[:-1][:2] if site.track != "detail" and (i + j) % 4 < 2 else []
                extra.append(
                    cases.Case("extra", site.name, name, old.wrapper, old.pages[:2], new.pages[-1], beside=beside)
                )
            elif abs(i - j) == 1 and site.track == "detail":
                page, name = new.pages[-1], f"{site.name}-{old.name}-to-{new.name}"
                earlier = cases.with_results_of(page, old)
                if cases.breaks(old.wrapper, page):
                    extra.append(cases.Case("same-item", site.name, name, old.wrapper, [earlier], page))
        if site.track in ("search", "listing") and len(site.layouts) > 1:
            old, new = site.layouts[-2:]
            if not any("sibling" in xpath for xpath in new.wrapper.fields.values()):
                emptied = cases.without_records(new.pages[0], new.wrapper)
                extra.append(
                    cases.Case("extra", site.name, f"{site.name}-emptied", old.wrapper, old.pages[:2], emptied)
                )
    truths = {
        (site.name, page.id): layout.wrapper for site in sites for layout in site.layouts for page in layout.pages
    }
    for site in sites:
        for layout in site.layouts if site.track in ("search", "listing") else ():
            name, pages = f"{site.name}-{layout.name}", layout.pages[-1:]
            extra.append(cases.Case("extra", site.name, name, None, pages, pages[0]))
    for more, their_truths in (made_up_cases(240), software_cases(), _strangers(sites)):
        extra, truths = extra + more, truths | their_truths
    return scored, extra, truths


def _strangers(sites):
    """Redesigns that keep nothing: one site's signature on the page of another, of which there is only one layout."""
    searches = [layout for site in sites if site.track == "search" for layout in site.layouts]
    olds = [layout for layout in searches if {"title", "url"} <= layout.wrapper.fields.keys()]
    rng, made, truths = random.Random(0), [], {}
    for site in (site for site in sites if site.track == "cross-site"):
        old, new = rng.choice(olds), site.layouts[0]
        link = new.wrapper.fields["url"]
        truth = replace(new.wrapper, fields={"title": link.removesuffix("/@href"), "url": link})
        page = replace(new.pages[0], id="titled", records=truth.apply(new.pages[0].html))
        # Only the links are labelled. Where they have a text of some length, that is the title.
        if link.endswith("/@href") and median(len(each["title"] or "") for each in page.records) > 15:
            wrapper = replace(old.wrapper, fields={name: old.wrapper.fields[name] for name in truth.fields})
            made.append(cases.Case("stranger", site.name, site.name, wrapper, old.pages[:1], page))
            truths[site.name, page.id] = truth
    return made, truths


def page_of(page):
    return Page(judge.PAGE_URL, page.html, page.keyword)


def wrapper_of(wrapper, typed=False):
    """The scorecard's own prices are texts."""
    if isinstance(wrapper, Wrapper):
        return wrapper
    types = dict.fromkeys(corpus.URL_FIELDS, "url") | ({"price": "price"} if typed else {})
    fields = {name: {"xpath": xpath, "type": types.get(name, "text")} for name, xpath in wrapper.fields.items()}
    return Wrapper(record=wrapper.record, fields=fields)


def signature_of(case, wrapper):
    signature = None
    for page in case.before:
        reading = LayoutReading(page_of(page), wrapper.layouts[0], signature)
        ads = signature.ads if signature else len(reading.extraction.ads) / len(reading.extraction.rows)
        signature = replace(reading.seen.signature(signature), ads=ads)
    return signature


def sources_of(case, without=()):
    """All that a repair could have for the case."""
    items = getattr(case, "items", {})
    sources = {
        "beside": list(map(page_of, case.beside)),
        "healthy": page_of(case.before[-1]),
        "items": {link: Page(judge.PAGE_URL, html) for link, html in items.items()},
    }
    return Sources(**{name: each for name, each in sources.items() if name not in without})


def verdict_on(case, wrapper, signature, sources, threshold, **settings):
    """By the function that the daemon calls. It gets the probes that it would ask for at the default threshold."""
    healthy = {wrapper.record.expression: sources.healthy} if sources.healthy else {}
    memory = Memory(wrapper, [signature], can_refetch=False, archive=Archive(healthy, sources.beside), **settings)
    searches = [Search(case.page.keyword, Fetched([page_of(case.page)]))]
    blank = getattr(case, "blank", None)
    if blank or sources.items:
        wanting = decide(searches, replace(memory, probes=Probes(), threshold=DEFAULT_THRESHOLD)).wanting
        if asked := wanting and wanting.probes:
            items = {link: sources.items[link] for link in asked.items if link in sources.items}
            answer = page_of(blank) if blank and asked.wants_blank else None
            memory = replace(memory, probes=Probes(answer, items, frozenset([NONSENSE, *asked.items])))
    memory = replace(memory, threshold=threshold)
    while (decision := decide(searches, memory)).wanting:  # what they showed has led to other links
        memory = replace(
            memory, probes=replace(memory.probes, asked=memory.probes.asked.union(decision.wanting.probes.items))
        )
    (verdict,) = decision.verdicts
    return verdict


def scored(records, page, fields):
    """Typed values are judged by their texts."""
    texts = [{n: r.values[n] if n in corpus.URL_FIELDS else text for n, text in r.raw.items()} for r in records]
    return judge.score(texts, page, fields)


class Truth:
    """The right records of a page, placed in a index of it, to tell right candidates from wrong ones."""

    def __init__(self, site, page, index):
        self.rows, self.spots, self.records = [], [], []
        if wrapper := load()[2].get((site, page.id)):
            layout = wrapper_of(wrapper).layouts[0]
            for record, row in (each for source in index.sources for each in extract(layout, source).rows.items()):
                inside = [located(cell).element for cell in row.values()]
                inside = [e for e in inside if record in lineage(e) and e in index.by_element]
                if inside:
                    self.rows.append({name: cell.text for name, cell in row.items()})
                    self.records.append(record)
                    self.spots.append([index.by_element[element].start for element in inside])
        self._nested = any(a in lineage(b) for a, b in zip(self.records, self.records[1:]))
        self._firsts = [spots[0] if self._nested else max(spots) for spots in self.spots]

    def row_of(self, node):
        """The number of the one right record that the node holds."""
        at = bisect_left(self._firsts, node.start)
        if at < len(self._firsts) and self._nested and self.records[at] is node.element:
            return at
        return at if bisect_left(self._firsts, node.end) == at + 1 else None

    def quality(self, group):
        """The lower of a list's precision and recall."""
        if not self.rows or not 0.5 < len(group) / len(self.rows) < 2:
            return 0
        held = {at: node for node in group if (at := self.row_of(node)) is not None}
        cells = sum(node.start <= spot < node.end for at, node in held.items() for spot in self.spots[at])
        return min(len(held) / len(group), cells / sum(map(len, self.spots)))

    def right_columns(self, name, columns):
        """The best columns for a field, if they are good enough; [None] if the page lacks the field."""
        sample = next(filter(None, columns)).records if any(columns) else []
        wanted = ["" if (at := self.row_of(node)) is None else self.rows[at].get(name, "") for node in sample]
        if len(self.rows) == 1:
            wanted = [self.rows[0].get(name, "")]
        if not any(wanted):
            return [None]
        wanted = list(map(plain, wanted))
        marks = {}
        for column in filter(None, columns):
            pairs = [(a, b) for a, b in zip(column.texts, wanted) if a or b]
            marks[column] = sum(1 if a == b else 0.9 * judge.same(name, a, b) for a, b in pairs) / len(pairs)
        best = max(marks.values(), default=0)
        return [column for column, mark in marks.items() if mark >= max(0.7, best - 0.12)]


def texts_of(page):
    return {text for _, text in shown_texts(page_of(page).root)}
