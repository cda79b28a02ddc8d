"""Lessons in repair: a signature from healthy pages, and then a page whose right records are known."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.extract.shapes import plain
from monitor.interpret.repair import Candidate
from monitor.interpret.repair_task import RepairTask
from monitor.interpret.sources import Sources
from monitor.pages.page import Page
from monitor.signature.layout import Signature
from monitor.verify.decision import decide
from monitor.verify.first_results import NONSENSE
from monitor.verify.gathering import Archive, Probes
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.layout_reading import LayoutReading
from monitor.verify.search import Search
from training import redesigns, themes
from training.folds import in_parallel
from training.made_up.redesigns import look_alike_lists, made_up_redesigns, prices_renamed, strips_in_the_old_look
from training.samples import ADDRESS
from training.truth import Truth, is_same

_EMPTIED_WEIGHT = 3
_ANY_CONFIDENCE = 0.01  # a threshold at which no field is given up for the sake of confidence


@dataclass(frozen=True)
class Outcome:
    """What a check proposes for a lesson's page."""

    candidate: Candidate | None = None
    is_sound: bool = False  # its records are right in every field that it fills


@dataclass(frozen=True)
class Lesson:
    case: redesigns.Redesign
    share: float = 1.0  # less where a site has many lessons
    is_typed: bool = True  # or else its price is a text
    is_portable: bool = False  # as in a fresh clone, with no stored values and no healthy page
    signature: Signature | None = None

    @property
    def site(self):
        return self.case.page.site

    @property
    def weight(self):
        """A page that has emptied is much commoner than a redesign, and commoner than it is among the lessons."""
        return self.share * (1 if self.case.page.wrapper else _EMPTIED_WEIGHT)

    @property
    def wrapper(self):
        wrapper = self.case.before[-1].wrapper
        if self.is_typed or "price" not in wrapper.fields:
            return wrapper
        price = wrapper.fields["price"].model_copy(update={"type": "text"})
        return wrapper.model_copy(update={"fields": wrapper.fields | {"price": price}})

    def first_signature(self):
        """Return what the healthy pages teach, or None if they show no record."""
        signature = None
        for sample in self.case.before:
            reading = LayoutReading(sample.page(), self.wrapper.layouts[0], signature)
            if not reading.extraction.rows:
                return None
            ads = signature.ads if signature else len(reading.extraction.ads) / len(reading.extraction.rows)
            signature = replace(reading.seen.signature(signature), ads=ads)
        return signature.portable() if self.is_portable else signature

    def task(self, models):
        page = self.case.page.page()
        layout = self.wrapper.layouts[0]
        faulty = [signal.field for signal in LayoutReading(page, layout, self.signature).signals if signal.is_grave]
        task = RepairTask(page, layout, self.signature, models, faulty, sources=self._sources())
        return task, Truth([self.case.page, *self.case.beside], task.index)

    def outcome(self, models):
        attempt = self.verdict(_ANY_CONFIDENCE, repair="review", models=models).attempt
        proposal = attempt and attempt.repair
        if not proposal or proposal.candidate.objection:
            return Outcome()
        filled = [name for name, each in proposal.layout.fields.items() if not each.lost or name == "title"]
        records = [record.raw for record in proposal.records if self.signature.ads or not record.is_ad]
        return Outcome(proposal.candidate, _agreement(records, self.case.page.texts(), filled) >= 0.9)

    def verdict(self, threshold, **settings):
        """Return a check's verdict. It gets the probes that it would ask for at the default threshold."""
        sources = self._sources()
        healthy = {self.wrapper.record.expression: sources.healthy} if sources.healthy else {}
        archive = Archive(healthy, sources.beside)
        memory = Memory(self.wrapper, [self.signature], can_refetch=False, archive=archive, **settings)
        searches = [Search(self.case.page.keyword, Fetched([self.case.page.page()]))]
        if self.case.blank or sources.items:
            wanting = decide(searches, replace(memory, probes=Probes(), threshold=DEFAULT_THRESHOLD)).wanting
            if asked := wanting and wanting.probes:
                items = {link: sources.items[link] for link in asked.items if link in sources.items}
                answer = self.case.blank.page() if self.case.blank and asked.wants_blank else None
                memory = replace(memory, probes=Probes(answer, items, frozenset([NONSENSE, *asked.items])))
        memory = replace(memory, threshold=threshold)
        while (decision := decide(searches, memory)).wanting:  # what they showed has led to other links
            asked = memory.probes.asked.union(decision.wanting.probes.items)
            memory = replace(memory, probes=replace(memory.probes, asked=asked))
        return decision.verdicts[0]

    def _sources(self):
        return Sources(
            beside=[sample.page() for sample in self.case.beside],
            healthy=None if self.is_portable else self.case.before[-1].page(),
            items={link: Page(ADDRESS, html) for link, html in self.case.items.items()},
        )


def all_lessons(pages):
    real = [(each, pages) for each in (redesigns.of_the_corpus, redesigns.of_the_web, themes.of_recordings)]
    made_up = [(made_up_redesigns, 300), (prices_renamed, 120), (look_alike_lists, 40), (strips_in_the_old_look, 60)]
    cases = [case for some in in_parallel(_listed, real + made_up) for case in some]
    per_site = Counter(case.page.site for case in cases)
    lessons = []
    for number, case in enumerate(cases):
        share = 0.5 if case.suite == "made-up" else min(1, 3 / math.sqrt(per_site[case.page.site]))
        lessons.append(Lesson(case, share, is_typed=number % 2 == 0))
        if case.suite == "redesign-detail" or number % 9 == 0:
            lessons.append(Lesson(case, share / 2, is_portable=True))
    signatures = in_parallel(Lesson.first_signature, [(lesson,) for lesson in lessons])
    return [replace(lesson, signature=each) for lesson, each in zip(lessons, signatures) if each]


def _listed(cases_of, argument):
    return list(cases_of(argument))


def _agreement(records, rows, names):
    """Return the lower of the precision and the recall of the values, with each record held to its nearest row."""
    found, wanted = (
        [{name: plain(each.get(name) or "") for name in names} for each in side] for side in (records, rows)
    )
    most = max(sum(bool(text) for each in side for text in each.values()) for side in (found, wanted))
    matched = 0
    for record in found:
        if record in wanted:
            counts = {wanted.index(record): sum(map(bool, record.values()))}
        else:
            counts = {place: _shared_values(record, row) for place, row in enumerate(wanted)}
        if any(counts.values()):
            place = max(counts, key=counts.get)
            matched += counts[place]
            del wanted[place]
    return matched / most if most else 0


def _shared_values(record, row):
    return sum(bool(text) and is_same(name, text, row[name]) for name, text in record.items())
