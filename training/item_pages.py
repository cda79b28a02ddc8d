"""Fitting the models by which an item's page and its price are told."""

import random

from monitor.extract.item.item_page import ItemPage
from monitor.pages.page import Page
from monitor.scoring import Models
from training.made_up import items
from training.models import Choice, Settings
from training.samples import ADDRESS, labelled, shop_of, sites

_SETTINGS = Settings(shrink=0.15)


def fit_item_pages(pages, folds):
    examples = [(site, Page(ADDRESS, html).root, prices) for site, html, prices in _examples(pages)]
    priced = (
        _price_choice(ItemPage(root, Models()), prices, site) for site, root, prices in examples if prices is not None
    )
    folds.fit(list(filter(None, priced)), _SETTINGS)
    choices = []
    for site, root, prices in examples:
        options = [ItemPage(root, folds.unseen(site)).page_features, {}]
        choices.append(Choice("item page", site, options, [prices is not None, prices is None]))
    folds.fit(choices, _SETTINGS)


def _examples(pages):
    """Yield each page with its site and its right prices. Those are None for a page that is about no one item."""
    for labels, html in labelled(pages / "first-look/products"):
        yield shop_of(labels["host"]), html, labels["prices"]
    for labels, html in labelled(pages / "first-look/paging"):
        yield labels["host"], html, None
    for site in sites(pages):
        for samples in site.layouts[-3:]:
            yield site.name, samples[0].html, None
    for number in range(150):
        yield f"made-up-{number}", *items.page(random.Random(number))


def _price_choice(item, prices, site):
    options = item.pricing.options
    if any(value and abs(value / 1000 - price) < 0.001 for value in options for price in prices):
        return None  # its label has taken a thousands mark for a decimal one
    right = [value in prices for value in options]
    right[0] = not any(right)
    return Choice("item price", site, list(options.values()), right, 0.5 if site.startswith("made-up") else 1)
