"""The scorecard's cases, in the engine's terms. The scorecard's folder must be on the path."""

import pickle
import re
import tempfile
import zlib
from bisect import bisect_left
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import Path

import cases
import corpus
import judge
from made_up import made_up_cases

from monitor.extract.dom import lineage, shown_texts
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Wrapper
from monitor.signature.observation import located
from monitor.verify.decision import decide
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.search import Search

REPAIR_SUITES = [
    "steady",
    "no-records",
    "drift",
    "same-results",
    "redesign-search",
    "redesign-listing",
    "redesign-detail",
]


def set_aside(site):
    """A third of the sites are never looked at while the engine is tuned."""
    return zlib.crc32(site.encode()) % 3 == 0 and not site.startswith("made-up")


@cache
def load():
    """The scorecard's own cases, and more for fitting: every pair of a site's layouts, not only neighbours."""
    cached = Path(tempfile.gettempdir()) / "recordmon-cases.pickle"
    if cached.exists():
        return pickle.loads(cached.read_bytes())
    sites = [
        corpus.load_site(i.parent) for i in sorted((Path(corpus.__file__).parent.parent / "corpus").glob("*/site.json"))
    ]
    scored = [case for site in sites for case in cases.cases_of(site)]
    extra = []
    for site in sites:
        for (i, old), (j, new) in permutations(enumerate(site.layouts), 2):
            if 1 < abs(i - j) < 4:
                name = f"{site.name}-{old.name}-to-{new.name}"
                extra.append(cases.Case("extra", site.name, name, old.wrapper, old.pages[:2], new.pages[-1]))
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
    made_up, their_truths = made_up_cases(150)
    extra, truths = extra + made_up, truths | their_truths
    cached.write_bytes(pickle.dumps((scored, extra, truths)))
    return scored, extra, truths


def page_of(page):
    return Page(judge.PAGE_URL, page.html, page.keyword)


def wrapper_of(wrapper):
    fields = wrapper.fields.items()
    typed = {name: {"xpath": xpath, "type": "url" if name in corpus.URL_FIELDS else "text"} for name, xpath in fields}
    return Wrapper(record=wrapper.record, fields=typed)


def signature_of(case):
    signature = None
    for page in case.before:
        reading = LayoutReading(page_of(page), wrapper_of(case.wrapper).layouts[0], signature)
        ads = signature.ads if signature else len(reading.extraction.ads) / len(reading.extraction.rows)
        signature = replace(reading.seen.signature(signature), ads=ads)
    return signature


def verdict_on(case, signature, **settings):
    """By the function that the daemon calls."""
    memory = Memory(wrapper_of(case.wrapper), [signature], can_refetch=False, **settings)
    (verdict,) = decide([Search(case.page.keyword, Fetched([page_of(case.page)]))], memory).verdicts
    return verdict


def scored(records, page, fields):
    return judge.score([record.values for record in records], page, fields)


class Truth:
    """The right records of a page, placed in a index of it, to tell right candidates from wrong ones."""

    def __init__(self, site, page, index):
        self.rows, self.spots, self.records = [], [], []
        if wrapper := load()[2].get((site, page.id)):
            wrapper = replace(wrapper, record=re.sub("^/html", "//html", wrapper.record))  # pages may be joined
            for record, row in extract(wrapper_of(wrapper).layouts[0], index.page).rows.items():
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
