"""Fitting the model by which a list's next link is found.

Some blogs are labelled with their newer posts as the next page. A list goes on with the older ones, so those
sites are not learned from.
"""

import re
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from monitor.extract.next_link import NextLinks
from monitor.extract.pager_controls import address_of
from monitor.pages.page import Page
from training.models import Choice, Settings
from training.recordings import recordings
from training.samples import labelled

# Real pages seldom show one sign alone, so the weights are drawn towards values at which each would do.
PRIORS = {
    **{"base": -4, "for.rel": 3, "for.declared": 3, "for.label": 3, "for.starts_with_more": 2},
    **{"for.after_present_page": 2, "for.in_pager": 1.5, "for.stays_in_list": 2, "for.counts_on": 1},
    **{"against.counts_back": -3, "against.skips": -2, "against.no_number": -2, "against.other_host": -3},
    **{"against.is_previous": -4, "against.pager_lacks_it": -4, "against.calendar": -3, "against.margin": -0.5},
}


def fit_next_pages(pages, folds):
    real = list(_real_pages(pages))
    backwards = {site for site, page, right in real if any(_leads_back(page, each) for each in right)}
    examples = [*(each for each in real if each[0] not in backwards), *_recorded_pages(pages)]
    folds.fit([_choice(*each) for each in examples], Settings(shrink=3, priors=PRIORS))


def _real_pages(pages):
    """Yield each page with its site and its right addresses."""
    for labels, html in labelled(pages / "first-look/paging"):
        page = Page(Page(f"http://{labels['host']}/", html).base, html)
        yield labels["host"], page, [unquote(urldefrag(each).url) for each in labels["next"]]


def _recorded_pages(pages):
    for recording in recordings(pages):
        for keyword in recording.keywords[:2]:
            page = recording.search_page(keyword)
            options = [address_of(link, page) for link in NextLinks(page).options]
            yield recording.software, page, [unquote(each) for each in options if recording.leads_on(keyword, each)]


def _leads_back(page, address):
    """To a lower number, or from a numbered page to the list's plain address."""
    origin = urljoin(page.url, "/")
    here, there = ([int(each) for each in re.findall(r"\d+", url.removeprefix(origin))] for url in (page.url, address))
    return (len(here) == len(there) and there < here) or bool(here and not there and not urlsplit(address).query)


def _choice(site, page, right):
    options = NextLinks(page).options
    marks = [unquote(address_of(link, page)) in right for link in options]
    return Choice("next page", site, [*options.values(), {}], [*marks, not any(marks)])
