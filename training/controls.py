"""Fit the weights by which a search box, its button or a next link is found again, and print figures by folds of sites.

    PYTHONPATH=SCORECARD python training/controls.py [--write]

The pairs of pages are the corpus's redesigns, the recordings' changes of theme, and pages of two sites with pagers,
which stand for a redesign that keeps nothing. A search box is a text field that holds the page's keyword.
"""

import argparse
import random
import zlib
from collections import Counter
from functools import partial
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import journeys
import software
from corpus_cases import load, page_of
from item_pages import labelled
from softmax import Choice, fit, write

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.extract.page import Page
from monitor.induce.control_repair import likeliest, successors
from monitor.signature.controls import Controls, role_of

FOLDS = 5
# Controls of other purposes have no real examples, so the weights are held near to what reasoning suggests.
PRIORS = {
    **{"base.found": -2.5, "label.agrees": 4, "label.differs": -1.5, "known.rival": -6, "tree.around": 0.5},
    **{"markup.same_name": 3, "markup.same_target": 1.5, "markup.other_target": -1, "markup.form": 1.5},
    **{"markup.words": 2, "markup.context": 1, "paging.next_link": 3, "paging.other_link": -1},
}


def search_boxes(page):
    keyword = page.keyword.casefold().strip()
    fields = (each for each in page.root.iter("input", "textarea") if each.get("type") != "hidden")
    texts = {each: each.get("value", each.text or "").casefold().strip() for each in fields if role_of(each) == "text"}
    return [each for each, text in texts.items() if keyword and text == keyword]


def search_buttons(page):
    """The one that Enter presses, in the form of a search box."""
    forms = (form for box in search_boxes(page) for form in box.iterancestors("form"))
    submit = "(.//input[@type='submit' or @type='image'] | .//button[not(@type) or @type='submit'])[1]"
    return [button for form in forms for button in form.xpath(submit)]


def links_to(page, is_next):
    """A page's number leads on only once, so it is no next link."""
    controls = Controls(page)
    links = (each for each in page.root.iter("a") if each.get("href") and "[" not in each.get("href"))
    leading = (each for each in links if is_next(urldefrag(urljoin(page.base, each.get("href").strip())).url))
    return [each for each in leading if "0" not in controls.outline(each).label]


def next_links_of(archive):
    page = software.search_page(archive, archive.keywords[0])
    return page, links_to(page, partial(software.leads_on, archive, page))


def of_search_form(site, old, new):
    for kind, find in (("search box", search_boxes), ("search button", search_buttons)):
        yield kind, site, (old, find(old)), (new, find(new))


def pairs():
    """The kind of control, the site, and for the old page and the new one, the page and the right elements."""
    for case in load()[0]:
        if case.suite == "redesign-search":
            old, new = page_of(case.before[-1]), page_of(case.page)
            yield from of_search_form(case.site, old, new)
    for a, b in journeys.pairs_of(software.archives()):
        old, new = next_links_of(a), next_links_of(b)
        yield from of_search_form(a.software, old[0], new[0])
        yield "next link, other theme", a.software, old, new
    paged = []
    for labels, html in labelled(Path(journeys.__file__).parent.parent / "first-look" / "paging"):
        page = Page(f"http://{labels['host']}/", html)
        page = Page(page.base, html)
        if (links := links_to(page, labels["next"].__contains__)) or not labels["next"]:
            paged.append((labels["host"], (page, links)))
    rng = random.Random(0)
    for host, new in paged:
        old = rng.choice([each for other, each in paged if other != host and each[1]])
        yield "next link, other site" if new[1] else "last page, other site", host, old, new


def choices():
    for kind, site, (old, was), (new, right) in pairs():
        if was and (right or kind.startswith("last")):
            controls = Controls(new)
            turns_pages = not kind.startswith("search")
            options = successors(controls, Controls(old).signature(was[0]), lambda _: True, turns_pages)
            twins = {controls.outline(each).identity for each in right}
            marks = [controls.outline(each).identity in twins for each in options]
            yield (
                kind,
                Choice(
                    "next link" if turns_pages else "control",
                    site,
                    [*options.values(), {}],
                    [*marks, not any(marks)],
                ),
                bool(right),
                options,
            )


def outcome(weights, choice, has_one, options):
    element, chance = likeliest(options, weights[choice.kind])
    if chance < DEFAULT_THRESHOLD:
        return "not applied" if has_one else "right"
    return "right" if choice.right[list(options).index(element)] else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    args = parser.parse_args()
    made = [(zlib.crc32(each[1].site.encode()) % FOLDS, *each) for each in choices()]
    weights = {
        left_out: fit([choice for fold, _, choice, *_ in made if fold != left_out], shrink=1, priors=PRIORS)
        for left_out in (*range(FOLDS), None)
    }
    tally = Counter((kind, outcome(weights[fold], *rest)) for fold, kind, *rest in made)
    for (kind, verdict), count in sorted(tally.items()):
        print(f"{kind}: {verdict}: {count}")
    if args.write:
        write("induce", weights[None])


if __name__ == "__main__":
    main()
