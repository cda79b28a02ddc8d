"""Lessons: pages whose right records are known, put before the engine as a repair, a discovery or a learning task."""

import math
import random
import time
from collections import Counter
from dataclasses import dataclass, replace

import corpus_cases as corpus
from softmax import Choice

from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.induce import creation
from monitor.induce.labels.annotators import Annotator
from monitor.induce.page_index import PageIndex
from monitor.induce.repair_task import RepairTask
from monitor.verify.layout_reading import LayoutReading

ANY_CONFIDENCE = 0.01  # a threshold at which no field is given up for the sake of confidence


@dataclass
class Result:
    """What the engine made of a lesson. Scores are the scorecard's."""

    seconds: float
    status: str = ""  # of the wrapper as it stood
    unrepaired: object = None
    candidate: object = None
    score: object = None  # of the candidate's records
    sound: bool = False  # they are right in every field that it fills
    holds: bool | None = None
    first: object = None


@dataclass
class Lesson:
    case: object
    weight: float
    scored: bool  # it is one of the scorecard's own cases, as the scorecard runs it

    def choice(self, kind, options, right, share=1.0):
        return Choice(kind, self.case.site, options, right, self.weight * share)

    def prepared(self):
        return self


@dataclass
class Repair(Lesson):
    portable: bool = False  # as in a fresh clone
    signature: object = None
    without: tuple = ()  # the sources that are withheld
    kind = "repair"

    @property
    def wrapper(self):
        return corpus.wrapper_of(self.case.wrapper, typed=not self.scored and len(self.case.name) % 3 > 0)

    @property
    def sources(self):
        return corpus.sources_of(self.case, [*self.without, *["healthy"] * self.portable])

    def prepared(self):
        signature = corpus.signature_of(self.case, self.wrapper)
        return replace(self, signature=signature.portable() if self.portable else signature)

    def task(self, weights):
        page, layout = corpus.page_of(self.case.page), self.wrapper.layouts[0]
        faulty = [signal.field for signal in LayoutReading(page, layout, self.signature).signals if signal.is_grave]
        task = RepairTask(page, layout, self.signature, weights, faulty, sources=self.sources)
        return task, corpus.Truth(self.case.site, self.case.page, task.index)

    @property
    def has_list(self):
        return not self.signature.single

    def result(self, weights):
        case, start = self.case, time.process_time()
        verdict = corpus.verdict_on(
            case, self.wrapper, self.signature, self.sources, ANY_CONFIDENCE, repair="review", weights=weights
        )
        result = Result(time.process_time() - start, verdict.status)
        result.unrepaired = corpus.scored(verdict.records, case.page, case.fields)
        proposal = verdict.attempt and verdict.attempt.repair
        if proposal and not proposal.candidate.objection:
            layout = proposal.layout
            records = [record for record in proposal.records if self.signature.ads or not record.is_ad]
            filled = [name for name in case.fields if not layout.fields[name].lost or name == "title"]
            result.candidate, result.first = proposal.candidate, records[0]
            result.score = corpus.scored(records, case.page, case.fields)
            result.sound = bool(case.page.records) and corpus.scored(records, case.page, filled).verdict == "right"
            if case.later:
                later = extract(layout, corpus.page_of(case.later)).records(None)
                result.holds = corpus.scored(later, case.later, case.fields).verdict == "right"
        return result


@dataclass
class Discovery(Lesson):
    shares_titles: bool = False  # with other sites
    kind, has_list = "discover", True

    def _task(self, weights):
        titles = [plain(record.get("title") or "") for page in self.case.before for record in page.records]
        known = set(filter(None, titles[::3])) if self.shares_titles else ()
        return creation.DiscoveryTask(
            PageIndex(list(map(corpus.page_of, self.case.before)), known), weights, dict.fromkeys(known, 2)
        )

    def task(self, weights):
        task = self._task(weights)
        return task, corpus.Truth(self.case.site, self.case.before[0], task.index)

    @property
    def fields(self):
        return [name for name in ("title", "url") if self.case.page.records and name in self.case.page.records[0]]

    def result(self, weights):
        case, start = self.case, time.process_time()
        made = creation.create(self._task(weights))
        result = Result(time.process_time() - start, "broken", corpus.scored([], case.page, self.fields), made)
        if made:
            records = extract(made.layout, corpus.page_of(case.page)).records(None)
            result.score, result.first = corpus.scored(records, case.page, self.fields), next(iter(records), None)
            result.sound = bool(case.page.records) and result.score.verdict == "right"
        return result


@dataclass
class Learning(Discovery):
    name: str = "title"
    dictionary: tuple = ()
    kind = "learn"

    def _task(self, weights):
        annotator = Annotator()
        annotator.add_entries(self.dictionary)
        return creation.LearningTask(
            PageIndex(list(map(corpus.page_of, self.case.before))), weights, {self.name: annotator}
        )

    @property
    def fields(self):
        return [self.name]


def noisy_labels(pages, name, recall, precision, rng):
    values = sorted({record[name] for page in pages for record in page.records if record.get(name)})
    texts = {text for page in pages for text in corpus.texts_of(page) if 8 <= len(text) <= 80}
    others = sorted(text for text in texts if not any(text in value for value in values))
    true = rng.sample(values, min(len(values), max(1, round(recall * len(values)))))
    return (*true, *rng.sample(others, min(len(others), round(len(true) * (1 - precision) / precision))))


def prepared(lesson, _):
    return lesson.prepared()


def result(lesson, weights):
    return lesson.result(weights)


def all_lessons():
    scored, extra, _ = corpus.load()
    cases = scored + extra
    per_site = Counter((case.site, bool(case.wrapper)) for case in cases)
    lessons = []
    for number, case in enumerate(cases):
        made_up, is_scored = case.suite == "made-up", number < len(scored)
        weight = 0.5 if made_up else (3 if case.wrapper else 1.5) / math.sqrt(per_site[case.site, bool(case.wrapper)])
        if case.wrapper:
            lessons.append(Repair(case, weight, is_scored))
            if case.suite == "redesign-detail" or number % 9 == 0:
                lessons.append(Repair(case, weight / 2, False, portable=True))
            if (made_up and number % 8 < 5) or (case.suite == "no-records" and number % 3 == 0):
                case, weight, is_scored = replace(case, wrapper=None, before=[case.page]), weight / 2, False
        if case.dictionary:
            lessons.append(Learning(case, weight, True, dictionary=tuple(case.dictionary)))
        elif not case.wrapper:
            lessons.append(Discovery(case, weight, is_scored, shares_titles=not is_scored and number % 3 == 0))
            rng = random.Random(case.name)
            names = [name for name in (case.page.records or [{}])[0] if name not in ("url", "image")]
            for name in rng.sample(names, min(len(names), 1 if made_up else 2)) if not is_scored else ():
                labels = noisy_labels(case.before, name, rng.choice([0, 0.2, 0.3, 0.5]), rng.choice([1, 0.7]), rng)
                lessons += [Learning(case, weight / 2, False, name=name, dictionary=labels)] * bool(labels)
    return lessons
