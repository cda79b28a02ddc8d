"""Fits the weights by which an item's page and its price are told, and prints figures cross-validated by shop.

python training/item_pages.py FIRST_LOOK_FOLDER [--write], with the scorecard on PYTHONPATH
"""

import argparse
import gzip
import json
import random
import zlib
from collections import Counter
from pathlib import Path

import corpus
import made_up_items
from softmax import Choice, fit, write

from monitor.extract.item.item_page import ItemPage
from monitor.extract.item.item_price import SURE
from monitor.extract.page import Page
from monitor.scoring import logistic, score, softmax

FOLDS = 10
MADE_UP = "made up"


def labelled(folder):
    for line in (folder / "labels.jsonl").read_text().splitlines():
        labels = json.loads(line)
        yield labels, gzip.decompress((folder / f"{labels['page']}.html.gz").read_bytes()).decode()


def pages(first_look):
    """Each with its site, and its right prices. Those are None for a page that is about no one item."""
    for labels, html in labelled(first_look / "products"):
        shop = max(labels["host"].split(".")[:-1], key=len)  # one shop has a domain in each country
        yield shop, labels["page"], html, labels["prices"]
    for labels, html in labelled(first_look / "paging"):
        yield labels["host"], labels["page"], html, None
    for site in map(corpus.load_site, sorted(path.parent for path in first_look.parent.glob("corpus/*/site.json"))):
        for layout in site.layouts[-3:]:
            yield site.name, layout.name, layout.pages[0].html, None
    for number in range(150):
        yield MADE_UP, number, *made_up_items.page(random.Random(number))


def fitted(items, kind, choices_of):
    def weights_without(fold):
        choices = [choices_of(item, prices, site) for site, _, item, prices in items if fold_of(site) != fold]
        return fit([each for each in choices if each], shrink=0.15)[kind]

    return {fold: weights_without(fold) for fold in (*range(FOLDS), None)}


def fold_of(site):
    return -1 if site == MADE_UP else zlib.crc32(site.encode()) % FOLDS


def price_choice(item, prices, site):
    if prices is not None:
        options = item.pricing.options
        right = [value in prices for value in options]
        if any(value and abs(value / 1000 - price) < 0.001 for value in options for price in prices):
            return None  # its label has taken a thousands mark for a decimal one
        right[0] = not any(right)
        return Choice("item price", site, list(options.values()), right, 0.5 if site == MADE_UP else 1)
    return None


def page_choice(item, prices, site):
    return Choice("item page", site, [item.page_features, {}], [prices is not None, prices is None])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_look", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("-v", action="store_true", help="list each page that is not right")
    args = parser.parse_args()
    items = [
        (site, name, ItemPage(Page("http://a.test/", html).root, {}), prices)
        for site, name, html, prices in pages(args.first_look)
    ]
    of_price = fitted(items, "item price", price_choice)
    for site, _, item, _ in items:
        item.weights["item price"] = of_price.get(fold_of(site), of_price[None])
    of_page = fitted(items, "item page", page_choice)
    counts = Counter()
    for site, name, item, prices in (each for each in items if each[0] != MADE_UP):
        is_item = logistic(score(of_page[fold_of(site)], item.page_features)) > 0.5
        chances = softmax([score(item.weights["item price"], each) for each in item.pricing.options.values()])
        chance, value = max(zip(chances, item.pricing.options), key=lambda pair: pair[0])
        value = value if is_item and chance >= SURE else None
        if prices is None:
            verdict = "other pages, taken for an item" if is_item else "other pages, right"
        else:
            verdict = "products, " + ("right" if value in (prices or [None]) else "wrong" if value else "refused")
        counts[verdict] += 1
        if args.v and not verdict.endswith("right"):
            print(verdict, site, name, prices, value, is_item, round(chance, 2))
    for verdict, count in sorted(counts.items()):
        print(f"{count:4} {verdict}")
    if args.write:
        write("extract", {"item page": of_page[None], "item price": of_price[None]})


if __name__ == "__main__":
    main()
