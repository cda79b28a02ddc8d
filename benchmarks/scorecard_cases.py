"""The scorecard's cases, in the terms of training/. The scorecard's folder must be on the path."""

from dataclasses import replace

import cases
import corpus

from training.redesigns import Redesign
from training.repair_lessons import Lesson
from training.samples import Sample, wrapper_of


def scorecard_cases(pages):
    sites = (corpus.load_site(each.parent) for each in sorted(pages.glob("corpus/*/site.json")))
    return [case for site in sites for case in cases.cases_of(site)]


def page_of(page):
    return _sample(page).page()


def lesson_of(case):
    """Return a case of repair, with the signature that its healthy pages teach."""
    wrapper = wrapper_of(case.wrapper.record, case.wrapper.fields)
    before = [_sample(page, wrapper) for page in case.before]
    lesson = Lesson(Redesign(case.suite, before, _sample(case.page), list(map(_sample, case.beside))), is_typed=False)
    return replace(lesson, signature=lesson.first_signature())


def _sample(page, wrapper=None):
    return Sample("", page.id, page.html, keyword=page.keyword, wrapper=wrapper)
