"""Records from a page's JSON. Each script here is a function that does what a site's would."""

import json
import random
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import books

from monitor.derive.derivation import derivation_of, sample_of, with_sample
from monitor.derive.recipes import Doubt
from monitor.extract.records import extract
from monitor.extract.wrapper import Layout
from monitor.pages.page import Page

LAYOUT = Layout.model_validate(
    {
        "record": "//li",
        "fields": {
            "title": "a",
            "url": {"xpath": "a/@href", "type": "url"},
            "price": {"xpath": "b", "type": "price"},
            "in_stock": {"xpath": "i", "type": "stock"},
        },
    }
)


def stock():
    return {
        "took": 3,
        "discount": 0,
        "total": 12,
        "hits": [
            book
            | {"offer": book["price"] + 5, "left": 5 + place, "sale": False, "shelf": "abc"[place % 3]}
            | {"held": 1 + place, "state": "open" + "!" * place, "hint": "cut off \ud83d"}
            for place, book in enumerate(books("java", 12))
        ],
    }


def row(book, price=None, title=None, state="In stock"):
    price = price or f"${book['price']:.2f}"
    return f'<li><a href="/book/{book["id"]}">{title or book["title"]}</a><b>{price}</b><i>{state}</i></li>'


def each_as(shown):
    return lambda data: [shown(book, data) for book in data["hits"]]


HONEST = each_as(lambda book, data: row(book))


def in_browser(script, data):
    page = Page("https://shop.example/search", f'<html lang="en"><ul>{"".join(script(data))}</ul>')
    return page, extract(LAYOUT, page).records(None)


def learned(script, *responses):
    samples = []
    for data in responses:
        page, records = in_browser(script, data)
        sample = sample_of({"/api": json.dumps(data)}, {"/api": 0}, records)
        samples = with_sample(samples, sample) if sample else []
    return (derivation_of(samples, LAYOUT, page, None) if samples else None), records


def edited(data, place=None, **values):
    data = deepcopy(data)
    (data if place is None else data["hits"][place]).update(values)
    return data


def with_item(data, place, **values):
    hits = [*data["hits"][:place], data["hits"][3] | {"id": 70_000} | values, *data["hits"][place:]]
    return edited(data, hits=hits, total=len(hits))


FIRST = with_item(stock(), 5, id=60_000)
SECOND = edited(edited(stock(), took=9), 0, price=30.25, offer=35.25, left=9, held=2, state="open!")


@pytest.mark.parametrize(
    "shown",
    [
        lambda book, data: row(book),
        lambda book, data: row(book, f"{book['price']:.2f} €".replace(".", ",")),
        lambda book, data: row(book, f"from £{book['price']}"),
        lambda book, data: row(book, title=f"{book['author']}: {book['title']} (2 left)"),
        lambda book, data: row(book, state="Sold out" if book["shelf"] == "b" else "In stock"),
    ],
    ids=["plain", "decimal comma", "as written", "two values", "looked up"],
)
def test_a_new_price_and_a_new_item_are_read_as_the_browser_shows_them(shown):
    derivation, records = learned(each_as(shown), FIRST, SECOND)
    news = with_item(edited(edited(SECOND, took=1), 2, price=22.15), 4, id=999_999, title="Inside Java at Work")
    assert derivation.records_in(json.dumps(news), records) == in_browser(each_as(shown), news)[1] != records


def test_html_and_days_are_read_as_they_are_shown():
    def marked(data):
        at = "2020-03-{:02}T08:00:00".format
        return edited(
            data, hits=[b | {"title": f"<u>{b['title']}</u> &amp; Co", "at": at(b["held"])} for b in data["hits"]]
        )

    script = each_as(lambda book, data: row(book, title=f"{book['title']}, {book['at'][:10]}"))
    derivation, records = learned(script, marked(FIRST), marked(SECOND))
    news = marked(edited(SECOND, 2, price=22.15))
    assert derivation.records_in(json.dumps(news), records) == in_browser(script, news)[1] != records


def test_cents_are_read_as_the_script_divides_them():
    def in_cents(data):
        return {"items": [{"id": b["id"], "title": b["title"], "c": round(b["price"] * 10_000)} for b in data["hits"]]}

    def script(data):
        return [row(book, f"${book['c'] / 100:,.2f}") for book in data["items"]]

    derivation, records = learned(script, in_cents(FIRST), in_cents(SECOND))
    news = in_cents(edited(SECOND, 1, price=44.4444))
    assert derivation.records_in(json.dumps(news), records)[1].values["price"] == 4444.44


@pytest.mark.parametrize(
    ("script", "responses"),
    [
        (HONEST, [FIRST]),
        (HONEST, [FIRST, edited(FIRST, took=1)]),
        (each_as(lambda book, data: row(book, f"${book['price'] * 0.9:.2f}")), [FIRST, SECOND]),
        (each_as(lambda book, data: row(book, title=book["title"].upper())), [FIRST, SECOND]),
        (lambda data: HONEST(data)[:10], [FIRST, SECOND]),
        (lambda data: sorted(HONEST(data)), [FIRST, SECOND]),
    ],
    ids=["one visit", "same results", "discounts", "rewrites", "filters", "sorts"],
)
def test_what_proves_nothing(script, responses):
    assert learned(script, *responses)[0] is None


def priced(price):
    return each_as(lambda book, data: row(book, f"${price(book, data):.2f}"))


def only(wanted):
    return lambda data: [row(book) for book in data["hits"] if wanted(book)]


def by_price(data):
    return edited(data, hits=sorted(data["hits"], key=lambda book: book["price"]))


SLEEPERS = {
    "a discount for all": (priced(lambda b, d: b["price"] - d["discount"]), edited(SECOND, discount=2)),
    "a flag": (priced(lambda b, d: b["price"] / (1 + b["sale"])), edited(SECOND, 1, sale=True)),
    "a new key": (priced(lambda b, d: b.get("deal", b["price"])), edited(SECOND, 1, deal=20)),
    "the lower of two": (priced(lambda b, d: min(b["price"], b["offer"])), edited(SECOND, 0, offer=29)),
    "a threshold": (priced(lambda b, d: b["price"] - 9 * (b["price"] > 95)), edited(SECOND, 0, price=96, offer=96)),
    "none left": (only(lambda b: b["left"]), edited(SECOND, 1, left=0)),
    "few left": (only(lambda b: b["left"] > 2), edited(SECOND, 1, left=2)),
    "a hidden shelf": (only(lambda b: b["shelf"] != "d"), with_item(SECOND, 2, shelf="d")),
    "a steady value": (only(lambda b: (b["shelf"], b["left"]) != ("a", 6)), edited(SECOND, 1, shelf="a")),
    "a state": (only(lambda b: b["state"] != "closed"), edited(SECOND, 0, state="closed")),
    "two unshown numbers": (only(lambda b: b["left"] > b["held"]), edited(SECOND, 0, left=6, held=6)),
    "more decimals": (each_as(lambda b, d: row(b, f"${round(b['price'], 2)}")), edited(SECOND, 0, price=30.125)),
    "the first few": (lambda d: HONEST(d)[:13], with_item(with_item(SECOND, 0), 0, id=70_001)),
    "a long title": (each_as(lambda b, d: row(b, title=b["title"][:60])), with_item(SECOND, 2, title="Java " * 20)),
    "markup": (HONEST, with_item(SECOND, 2, title="Inside <u>Java</u>")),
    "more to come": (
        lambda d: HONEST(d) + [row(d["hits"][0])] * (d["total"] > len(d["hits"])),
        edited(SECOND, total=13),
    ),
}


@pytest.mark.parametrize(("script", "response"), SLEEPERS.values(), ids=list(SLEEPERS))
def test_a_script_that_has_done_nothing_so_far_is_left_to_the_browser_once_it_might(script, response):
    derivation, records = learned(script, FIRST, SECOND)
    assert derivation.records_in(json.dumps(SECOND), records) == records
    with pytest.raises(Doubt):
        derivation.records_in(json.dumps(response), records)


def test_a_price_is_no_doubt_where_another_search_has_shown_a_higher_one():
    dearer = [edited(data, 3, price=400, offer=405) for data in (FIRST, SECOND)]
    (ours, records), (theirs, _) = learned(HONEST, FIRST, SECOND), learned(HONEST, *dearer)
    news = json.dumps(edited(SECOND, 0, price=300.5, offer=305))
    with pytest.raises(Doubt, match="outside of"):
        ours.records_in(news, records)
    assert ours.beside([theirs]).records_in(news, records)[0].values["price"] == 300.5


def test_a_script_that_sorts_what_has_come_sorted_so_far():
    derivation, records = learned(lambda data: HONEST(by_price(data)), by_price(FIRST), by_price(SECOND))
    with pytest.raises(Doubt, match="/price is at most the next"):
        derivation.records_in(json.dumps(edited(by_price(SECOND), 9, price=20)), records)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"hits": ',
        '{"hits": []}',
        "[" * 5000,
        json.dumps(edited(SECOND, hits=SECOND["hits"][1:], total=11)),
        json.dumps(edited(SECOND, 0, price=None)),
        json.dumps(edited(SECOND, 0, price=30.125)),
        json.dumps(edited(SECOND, hits=[book | {"price": 20 + n % 2} for n, book in enumerate(SECOND["hits"])])),
    ],
    ids=["nothing", "no list", "broken", "empty", "deep", "one gone", "no price", "rounded", "all at once"],
)
def test_anything_odd_is_a_doubt(body):
    derivation, records = learned(HONEST, FIRST, SECOND)
    with pytest.raises(Doubt):
        derivation.records_in(body, records)


@given(st.sampled_from(list(SLEEPERS)), st.integers(0, 10_000))
def test_whatever_is_derived_is_what_the_browser_shows(name, seed):
    script, rng = SLEEPERS[name][0], random.Random(seed)
    derivation, records = learned(script, FIRST, SECOND)
    values = {"price": rng.randrange(100, 10_000) / 100, "offer": rng.uniform(1, 99), "left": rng.randrange(20)}
    news = edited(SECOND, rng.randrange(12), **dict(rng.sample(list(values.items()), rng.randint(1, 2))))
    try:
        derived = derivation.records_in(json.dumps(news), records)
    except Doubt:
        return
    assert derived == in_browser(script, news)[1]
