"""Fit the weights by which a list's next link is found, and print figures cross-validated by site.

    PYTHONPATH=SCORECARD python training/next_pages.py [--write]

Some blogs are labelled with their newer posts as the next page. A list goes on with the older ones, so those
sites are counted apart and not learned from.
"""

import argparse
import re
import zlib
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import journeys
import software
from item_pages import labelled
from softmax import Choice, fit, write

from monitor.extract.next_link import NextLinks
from monitor.extract.page import Page
from monitor.extract.pager_controls import address_of

FOLDS = 5
KIND = "next page"
# Real pages seldom show one sign alone, so the weights are drawn towards values at which each would do.
PRIORS = {
    **{"base": -4, "for.rel": 3, "for.declared": 3, "for.label": 3, "for.starts_with_more": 2},
    **{"for.after_present_page": 2, "for.in_pager": 1.5, "for.stays_in_list": 2, "for.counts_on": 1},
    **{"against.counts_back": -3, "against.skips": -2, "against.no_number": -2, "against.other_host": -3},
    **{"against.is_previous": -4, "against.pager_lacks_it": -4, "against.calendar": -3, "against.margin": -0.5},
}


def real_pages():
    """Each with its site and its right addresses."""
    for labels, html in labelled(Path(journeys.__file__).parent.parent / "first-look" / "paging"):
        page = Page(Page(f"http://{labels['host']}/", html).base, html)
        yield labels["host"], page, [unquote(urldefrag(each).url) for each in labels["next"]], labels["page"]


def recorded_pages():
    for archive in software.archives():
        for keyword in archive.keywords[:2]:
            page = software.search_page(archive, keyword)
            options = [address_of(link, page) for link in NextLinks(page).options]
            right = [unquote(each) for each in options if software.leads_on(archive, page, each)]
            yield archive.software, page, right, f"{archive.name} {keyword}"


def leads_back(page, address):
    """To a lower number, or from a numbered page to the list's plain address."""
    origin = urljoin(page.url, "/")
    here, there = ([int(each) for each in re.findall(r"\d+", url.removeprefix(origin))] for url in (page.url, address))
    return (len(here) == len(there) and there < here) or bool(here and not there and not urlsplit(address).query)


def choice_of(site, page, right):
    options = NextLinks(page).options
    marks = [unquote(address_of(link, page)) in right for link in options]
    return Choice(KIND, site, [*options.values(), {}], [*marks, not any(marks)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("-v", action="store_true", help="list each page that is not right")
    args = parser.parse_args()
    real, recorded = list(real_pages()), list(recorded_pages())
    backwards = {site for site, page, right, _ in real if any(leads_back(page, each) for each in right)}
    choices = [choice_of(site, page, right) for site, page, right, _ in real + recorded if site not in backwards]

    def fold_of(site):
        return zlib.crc32(site.encode()) % FOLDS

    weights = {
        left_out: fit([each for each in choices if fold_of(each.site) != left_out], shrink=3, priors=PRIORS)[KIND]
        for left_out in (*range(FOLDS), None)
    }
    tally = Counter()
    for kind, pages in (("real", real), ("recorded", recorded)):
        for site, page, right, name in pages:
            link = NextLinks(page).best(weights[fold_of(site)])
            found = None if link is None else unquote(address_of(link, page))
            verdict = "right" if found in (right or [None]) else "wrong" if found else "refused"
            group = "labelled backwards" if site in backwards else kind
            tally[f"{group}, {'next' if right else 'last'} page: {verdict}"] += 1
            if args.v and verdict != "right" and site not in backwards:
                print(verdict, name, page.url, found, right)
    for line, count in sorted(tally.items()):
        print(f"{count:4} {line}")
    if args.write:
        write("extract", {KIND: weights[None]})


if __name__ == "__main__":
    main()
