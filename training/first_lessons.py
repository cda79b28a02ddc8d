"""Lessons in reading a site for the first time: from nothing, from a keyword, or from noisy labels."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace

from monitor.extract.shapes import plain
from monitor.interpret.creation_tasks import DiscoveryTask, LearningTask
from monitor.interpret.labels.annotators import Annotator
from monitor.interpret.page_index import PageIndex
from monitor.pages.dom import shown_texts
from training.made_up.pages import look_alikes, made_up_samples
from training.recordings import recordings
from training.samples import LINK_FIELDS, Sample, pages_without_lists, sites, web_lists
from training.truth import Truth


@dataclass(frozen=True)
class Lesson:
    samples: list[Sample]  # the pages of one site that are read together
    weight: float = 1.0
    shares_titles: bool = False  # with other sites
    labelled_field: str = ""  # that is learned from noisy labels
    is_fully_labelled: bool = False  # a price or date without a label is not on the page

    @property
    def site(self):
        return self.samples[0].site

    @property
    def kind(self):
        return self.samples[0].kind

    def task(self, models):
        pages = [sample.page() for sample in self.samples]
        rows = [row for sample, page in zip(self.samples, pages) for row in sample.rows(page).values()]
        if self.labelled_field:
            task = LearningTask(PageIndex(pages), models, {self.labelled_field: self._annotator(pages, rows)})
        else:
            known = {plain(row["title"].text) for row in rows[::3] if "title" in row and self.shares_titles}
            task = DiscoveryTask(PageIndex(pages, known), models, dict.fromkeys(known, 2))
        return task, Truth(self.samples, task.index)

    def _annotator(self, pages, rows):
        rng = random.Random(self.samples[0].name)
        values = [row[self.labelled_field].text for row in rows if self.labelled_field in row]
        return noisy_labels(pages, values, rng.choice([0, 0.2, 0.3, 0.5]), rng.choice([1, 0.7]), rng)


def noisy_labels(pages, values, recall, precision, rng):
    """Return an annotator that knows some of the values, at least one, and some other texts of the pages."""
    values = sorted(set(values))
    texts = {text for page in pages for _, text in shown_texts(page.root) if 8 <= len(text) <= 80}
    others = sorted(text for text in texts if not any(text in value for value in values))
    true = rng.sample(values, min(len(values), max(1, round(recall * len(values)))))
    annotator = Annotator()
    annotator.add_entries(true + rng.sample(others, min(len(others), round(len(true) * (1 - precision) / precision))))
    return annotator


def all_lessons(pages):
    return [*_of_the_web(pages), *_of_the_corpus(pages), *_of_recordings(pages), *_made_up()]


def _of_the_web(pages):
    for number, sample in enumerate(web_lists(pages)):
        search = replace(sample, keyword=_common_word(sample))
        yield Lesson([search if number % 6 == 0 else sample], shares_titles=number % 18 == 0, is_fully_labelled=True)
        if number % 6 == 1 and sample.has_whole_records:
            yield Lesson([search.shortened(0)], 0.5)
        if number % 4 == 2:
            yield _learning([sample], number)
    yield from (Lesson([sample]) for sample in pages_without_lists(pages))


def _of_the_corpus(pages):
    for site in sites(pages):
        weight = 1 / len(site.layouts) ** 0.5
        for number, samples in enumerate(site.layouts):
            last = samples[-1]
            if site.track == "search":
                together = list({sample.keyword: sample for sample in samples}.values())[:3]
                yield Lesson(together, weight, shares_titles=number % 3 == 0)
                yield Lesson([replace(last, keyword="") if number % 2 else last], weight)
                yield _learning(together[:2], number)
                if last.has_whole_records and number % 2:
                    yield Lesson([last.shortened(0)], weight / 2)
            else:
                yield Lesson([last], weight, shares_titles=site.track == "cross-site" and len(site.name) % 3 == 0)
            if site.track == "listing" and number % 2:
                yield _learning([last], number + len(site.name))
        yield from (Lesson([sample], 0.5) for _, sample in site.blanks if sample.keyword or sample.kind == "obstacle")


def _of_recordings(pages):
    for recording in recordings(pages):
        results = list(map(recording.results, recording.keywords))
        yield Lesson(results, 0.5)
        yield from (Lesson([each], 0.5) for each in results)
        yield Lesson([recording.blank(recording.no_hit)], 0.5)
        for address, keyword in zip(recording.products, ["", "", recording.keywords[0]]):
            yield Lesson([recording.sample_at(address, "item", keyword)], 0.5)


def _made_up():
    yield from (Lesson([sample], 0.5, shares_titles=True) for sample in look_alikes())
    for number, sample in enumerate(made_up_samples()):
        yield Lesson([sample], 0.5, shares_titles=number % 9 == 0, is_fully_labelled=True)
        if sample.wrapper and number % 2:
            yield _learning([sample], number // 2)


def _learning(samples, number):
    names = [name for name in samples[0].wrapper.fields if name not in LINK_FIELDS]
    return Lesson(samples, 0.5, labelled_field=names[number // 4 % len(names) if number % 3 else 0])


def _common_word(sample):
    titles = (row.get("title", "").casefold() for row in sample.texts())
    words = Counter(word for title in titles for word in sorted(set(re.findall(r"[^\W\d_]{4,}", title))))
    return next(iter(words.most_common(1)), ["new"])[0]
