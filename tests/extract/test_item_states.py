"""A sale, a badge or a mark concerns one record, and is read with the selectors as they are."""

import pytest
from pages import ROW, WRAPPER, books, each, page

from monitor.extract.records import extract
from monitor.pages.page import Page
from monitor.store.wrapper_text import parse_wrapper

STOCK = books("java", 6)
PRICE = '<span class="price">{sign}{price:.2f}</span>'


def records(odd_row, wrapper=WRAPPER, keyword="java", head="", row=ROW):
    """The first is the odd one."""
    html = head + page(f"<ul>{each(odd_row, STOCK[:1])}{each(row, STOCK[1:])}</ul>")
    return extract(parse_wrapper(wrapper), Page("", html, keyword)).records(None)


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ('<span class="price"><del>$20.00</del> <ins>$14.00</ins></span>', 14),
        ('<span class="price"><b>14,00 €</b> <s>20,00 €</s></span>', 14),
        ('<span class="price"><del>20</del> 14</span>', 14),
        ('<span class="price was">$20.00</span> <span class="price now">$14.00</span>', 14),
        ('<span class="price">$20.00</span> <span class="price">$14.00</span>', 14),
        ('<span class="price">$20.00</span> <span class="sale-price">$14.00</span>', 14),
        ('<span class="price" style="text-decoration:line-through">$20.00</span> <em>$14.00</em>', 14),
        ('<i class="x1">$20.00</i><i class="x2">$14.00</i>', 14),
        ('<span class="bargain">$14.00</span>', 14),
        ('<span class="price">Was $20.00, now $14.00</span>', 14),
        ('<span class="price">Statt 20,00 € nur 14,00 €</span>', 14),
        ('<p>Ordinarie pris <span class="price">200 kr</span></p> <b>140 kr</b>', 140),
        ('<p>Eski fiyat <span class="price">200,00 TL</span></p> <b>140,00 TL</b>', 140),
        ('<p>原价 <span class="price">¥200</span></p> <b>¥140</b>', 140),
        ('<span class="price">$14.00 – $26.00</span>', 14),
        ('<span class="price"><bdi>$14.00</bdi> – <bdi>$26.00</bdi></span>', 14),
        ('<span class="price">From $14.00</span>', 14),
        ('<span class="price">$14<sup>99</sup></span>', 14.99),
        ('<span class="price">1 299€<sup>95</sup></span>', 1299.95),
        ('<span class="price">$<i hidden>9</i>14.00</span>', 14),
        ('<span class="price" hidden>$99.00</span><span class="price">$14.00</span>', 14),
        ('<span class="price">$0.00</span> <b class="gift">Free</b>', 0),
        ('<span class="price">$14<b>99</b></span>', None),
        ('<div class="price"><div>$14</div><div>120 sold</div></div>', None),
        ('<s class="price">$20.00</s>', None),
        ('<span class="price">$0.00</span> Sold out', None),
        ('<span class="price">$0.00</span> <p class="lager">Uppselt</p>', None),
        ('<span class="stock">Sold out</span>', None),
        ("<p>Similar items from $9.99</p>", None),
        ('<span class="price">99¢</span>', 0.99),
        ('<span class="price">$<i class="d-none">9</i>14.00</span>', 14),
        ('<span class="post">$3.00 shipping</span>', None),
    ],
)
def test_one_items_price(shown, price):
    prices = [record.values["price"] for record in records(ROW.replace(PRICE, shown))]
    assert prices == [price, *(book["price"] for book in STOCK[1:])]


def test_a_field_for_the_former_price_keeps_it():
    wrapper = WRAPPER + 'was = { css = "del", type = "price" }'
    (first, *_) = records(ROW.replace(PRICE, '<span class="price"><del>$20.00</del> $14.00</span>'), wrapper)
    assert (first.values["price"], first.values["was"]) == (14, 20)


@pytest.mark.parametrize(
    "title",
    [
        '{title} <span class="new">New</span>',
        "<em class='x'>Nouveau</em> {title}",
        '{title}<span class="badge">Ný vara</span>',
        '{title}<span style="display: none">. Item 1 of 6</span>',
        '{title}<span class="sr-only">. Item 1 of 6</span>',
        '{title}<span class="q1">. Item 1 of 6</span>',
    ],
)
def test_badges_and_hidden_text_are_no_part_of_a_title(title):
    (first, *_) = records(ROW.replace("{title}", title), head="<style>.q1 { display: none }</style>")
    assert first.values["title"] == STOCK[0]["title"]


def test_a_highlighted_word_stays_in_the_title():
    (first, *_) = records(ROW.replace("{title}", "<b>New</b> York by Night"), keyword="new york")
    assert first.values["title"] == "New York by Night"


@pytest.mark.parametrize("selector", ["./span[1]", ".//span"])
def test_a_badge_does_not_put_out_a_selector_without_a_class(selector):
    wrapper = WRAPPER.replace('{ css = ".author" }', f'"{selector}"')
    (first, *_) = records(ROW.replace("</h2>", "</h2><span>New</span>"), wrapper)
    assert first.values["author"] == STOCK[0]["author"]


@pytest.mark.parametrize(
    "label", ["Sponsored", "Anzeige", "Reklama", "Sponsrad", "Sponsorlu İlan", "Offre sponsorisée", "広告"]
)
def test_an_ads_label(label):
    assert [each.is_ad for each in records(ROW.replace("<h2>", f"<small>{label}</small><h2>"))] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("odd_row", "keyword"),
    [
        (ROW.replace("{title}", "<b>Search</b> <b>Ads</b>"), "search ads"),
        (ROW.replace("{title}", "Writing <b>Ads</b> that Sell"), "advert"),
        (ROW.replace("{author}", "Advertisement"), "java"),
        (ROW.replace("<li ", '<li id="item-7c4ad291" '), "java"),
        (ROW.replace("<h2>", "<small>PR</small><h2>"), "java"),
    ],
    ids=["the keyword", "a highlight", "a column's value", "a hexadecimal id", "a line of work"],
)
def test_what_is_no_ads_label(odd_row, keyword):
    assert not any(record.is_ad for record in records(odd_row, keyword=keyword))


@pytest.mark.parametrize(
    ("language", "others", "price"), [("de", "15 €", 1299), ("", "15,50 €", 1299), ("", "15 €", None)]
)
def test_the_page_settles_an_ambiguous_amount(language, others, price):
    rows = (ROW.replace("{sign}{price:.2f}", text) for text in ("1.299 €", others))
    (first, *_) = records(next(rows), head=f'<html lang="{language}">', row=next(rows))
    assert first.values["price"] == price


def test_a_label_that_every_title_has_in_words_of_its_own_is_part_of_it():
    row = ROW.replace("{title}", '<span class="label">{id}</span> {title}')
    assert records(row, row=row)[0].values["title"] == f"{STOCK[0]['id']} {STOCK[0]['title']}"


def test_a_keyword_that_only_contains_an_ads_label_does_not_hide_it():
    assert records(ROW.replace("<h2>", "<small>Ad</small><h2>"), keyword="headphones")[0].is_ad


@pytest.mark.parametrize(
    ("shown", "is_read"),
    [
        ('<span class="price">Save $5.00</span>', False),
        ('<span class="price">Sie sparen 5,00 €</span>', False),
        ('<span class="price">$5.00 off</span>', False),
        ('<span class="price">or 4 payments of $5.00</span>', False),
        ('<span class="price">12x de R$ 5,00</span>', False),
        ('<span class="price">Save $5.00</span> <b>${price:.2f}</b>', True),
        ('<span class="price">${price:.2f}/month</span> <b>$500.00</b>', True),
        ('<span class="price">할인가 ${price:.2f}</span>', True),
    ],
)
def test_a_whole_column_of_savings_or_instalments_is_no_price(shown, is_read):
    row = ROW.replace(PRICE, shown)
    prices = [record.values["price"] for record in records(row, row=row)]
    assert prices == [book["price"] if is_read else None for book in STOCK]
