"""Changes of a site for a repair to meet, made from labelled pages."""

import random
import re
from dataclasses import dataclass, field, replace
from itertools import permutations

from monitor.extract.cells import select
from monitor.extract.wrapper import Field, Selector
from monitor.pages.dom import collapse
from training.samples import Sample, markup_of, sites, web_lists, wrapper_of


@dataclass(frozen=True)
class Redesign:
    suite: str
    before: list[Sample]  # the healthy pages, with the wrapper that is in use
    page: Sample  # with its right wrapper, if it has records
    beside: list[Sample] = field(default_factory=list)  # other pages of the same run
    blank: Sample | None = None  # the answer to nonsense
    items: dict[str, str] = field(default_factory=dict)  # the HTML of the records' own pages, by their links


def of_the_corpus(pages):
    for site in sites(pages):
        for (i, old), (j, new) in permutations(enumerate(site.layouts), 2):
            if abs(i - j) == 1:
                yield from _between_neighbours(site.track, old, new)
            elif abs(i - j) < 4:
                beside = new[:-1][:2] if site.track != "detail" and (i + j) % 4 < 2 else []
                yield Redesign("far apart", old[:2], new[-1], beside)
        for place, samples in enumerate(site.layouts if site.track != "cross-site" else ()):
            yield from _within_a_layout(samples)
            blanks = [sample for its, sample in site.blanks if its == place]
            if site.track != "detail" and samples[-1].has_whole_records:
                blanks.append(samples[-1].shortened(0))
                yield from (Redesign("emptied anew", old[:2], blanks[-1]) for old in site.layouts[place - 1 : place])
            yield from (Redesign("no-records", samples[:3], blank) for blank in blanks)
    yield from _strangers(sites(pages))


def of_the_web(pages):
    """Yield each list poured into another site's markup, and each with its records cut out."""
    donors = [sample for sample in web_lists(pages) if sample.has_whole_records]
    for number, sample in enumerate(web_lists(pages)):
        names = sample.wrapper.fields.keys()
        fitting = [each for each in donors if each.site != sample.site and each.wrapper.fields.keys() == names]
        filled = (with_records_of(sample, each) for each in random.Random(number).sample(fitting, min(len(fitting), 4)))
        if before := next(filter(None, filled), None):
            yield Redesign("transplant", [before], sample)
        if sample.has_whole_records:
            yield Redesign("emptied", [sample], sample.shortened(0))


def with_records_of(new, old):
    """Return the old page with 70% of the new one's records in place of its own, or None if they do not fit in."""
    texts = new.texts()
    kept = [row for place, row in enumerate(texts) if place % 10 not in (2, 5, 8)]
    page = old.page()
    rows = old.rows(page)
    for row, values in zip(rows.values(), kept):
        for name in row.keys() & values.keys():
            _overwrite(row[name], values[name])
    for record in list(rows)[len(kept) :]:
        record.getparent().remove(record)
    filled = replace(old, name=f"{old.name} with {new.name}", html=markup_of(page.root), keyword=new.keyword)
    titles = {row.get("title") for row in filled.texts()}
    return filled if titles and titles <= {row.get("title") for row in texts} else None


def _between_neighbours(track, old, new):
    for page in new[:2]:
        yield Redesign(f"redesign-{track}", old[:3], page)
        others = {each.keyword: each for each in new if each.keyword and each.keyword != page.keyword}
        if others:
            yield Redesign("all-keywords", old[:3], page, list(others.values())[:3])
    if earlier := with_records_of(new[0], max(old, key=lambda each: len(each.html))):
        yield Redesign("same-item" if track == "detail" else "same-results", [earlier], new[0])


def _within_a_layout(samples):
    first, *others = samples
    brittle = _by_position(first)
    for page in others:
        yield Redesign("steady", [first], page)
        if brittle and replace(page, wrapper=brittle.wrapper).texts() != page.texts():
            yield Redesign("drift", [brittle], page)


def _strangers(every):
    """Yield redesigns that keep nothing: one site's wrapper on the page of another."""
    searches = [samples[0] for site in every if site.track == "search" for samples in site.layouts]
    rng = random.Random(0)
    for new in (site.layouts[0][0] for site in every if site.track == "cross-site"):
        old = rng.choice(searches)
        if "title" in new.wrapper.fields:
            wrapper = wrapper_of(
                str(old.wrapper.record), {name: str(old.wrapper.fields[name]) for name in new.wrapper.fields}
            )
            yield Redesign("stranger", [replace(old, wrapper=wrapper)], new)


def _overwrite(cell, text):
    if cell.attribute:
        cell.element.set(cell.attribute, text)
        return
    for slot in cell.element.xpath(".//text()[normalize-space()]"):
        if collapse(slot) in cell.text:
            setattr(slot.getparent(), "tail" if slot.is_tail else "text", text)
            text = ""


def _by_position(sample):
    """Return the sample with selectors that count elements, as a browser copies them, if such can read it."""
    page = sample.page()
    path = page.root.getroottree().getpath
    records = select(sample.wrapper.record, page.root)
    steps = zip(*(path(record).split("/") for record in records))
    record = "/".join(each[0] if len(set(each)) == 1 else re.sub(r"\[.*", "", each[0]) for each in steps)
    texts = sample.texts()
    wrapper = sample.wrapper.model_copy(update={"record": Selector(xpath=record)})
    for name, cell in sample.rows(page).get(records[0], {}).items():
        xpath = "." + path(cell.element).removeprefix(path(records[0])) + f"/@{cell.attribute}" * bool(cell.attribute)
        other = wrapper.model_copy(
            update={"fields": wrapper.fields | {name: Field(xpath=xpath, type=wrapper.fields[name].type)}}
        )
        wrapper = other if replace(sample, wrapper=other).texts() == texts else wrapper
    brittle = replace(sample, wrapper=wrapper)
    return brittle if brittle.texts() == texts else None
