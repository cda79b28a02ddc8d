"""Fitting the models by which a search box, its button or a next link is found again.

The pairs of pages are the corpus's redesigns, the recordings' changes of theme, and pages of two sites with pagers,
which stand for a redesign that keeps nothing. A search box is a text field that holds the page's keyword.
"""

import random
from functools import partial
from itertools import pairwise
from urllib.parse import urldefrag, urljoin

from monitor.interpret.control_repair import successors
from monitor.pages.page import Page
from monitor.signature.controls import Controls, role_of
from training.models import Choice, Settings
from training.recordings import theme_changes
from training.samples import labelled, sites

# Controls of other purposes have no real examples, so the weights are held near to what reasoning suggests.
PRIORS = {
    **{"base.found": -2.5, "label.agrees": 4, "label.differs": -1.5, "known.rival": -6, "tree.around": 0.5},
    **{"markup.same_name": 3, "markup.same_target": 1.5, "markup.other_target": -1, "markup.form": 1.5},
    **{"markup.words": 2, "markup.context": 1, "paging.next_link": 3, "paging.other_link": -1},
}


def fit_controls(pages, folds):
    folds.fit(list(choices(pages)), Settings(shrink=1, priors=PRIORS))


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


def next_links_of(recording):
    keyword = recording.keywords[0]
    page = recording.search_page(keyword)
    return page, links_to(page, partial(recording.leads_on, keyword))


def of_search_form(site, old, new):
    for kind, find in (("search box", search_boxes), ("search button", search_buttons)):
        yield kind, site, (old, find(old)), (new, find(new))


def pairs(pages):
    """Yield the kind of control, the site, and for the old page and the new one, the page and the right elements."""
    for site in (site for site in sites(pages) if site.track == "search"):
        for first, second in pairwise(site.layouts):
            for old, new in ((first, second), (second, first)):
                for sample in new[:2]:
                    yield from of_search_form(site.name, old[:3][-1].page(), sample.page())
    for a, b in theme_changes(pages):
        old, new = next_links_of(a), next_links_of(b)
        yield from of_search_form(a.software, old[0], new[0])
        yield "next link, other theme", a.software, old, new
    paged = []
    for labels, html in labelled(pages / "first-look/paging"):
        page = Page(f"http://{labels['host']}/", html)
        page = Page(page.base, html)
        if (links := links_to(page, labels["next"].__contains__)) or not labels["next"]:
            paged.append((labels["host"], (page, links)))
    rng = random.Random(0)
    for host, new in paged:
        old = rng.choice([each for other, each in paged if other != host and each[1]])
        yield "next link, other site" if new[1] else "last page, other site", host, old, new


def choices(pages):
    for kind, site, (old, was), (new, right) in pairs(pages):
        if was and (right or kind.startswith("last")):
            controls = Controls(new)
            turns_pages = not kind.startswith("search")
            options = successors(controls, Controls(old).signature(was[0]), lambda _: True, turns_pages)
            twins = {controls.outline(each).identity for each in right}
            marks = [controls.outline(each).identity in twins for each in options]
            yield Choice(
                "next link" if turns_pages else "control", site, [*options.values(), {}], [*marks, not any(marks)]
            )
