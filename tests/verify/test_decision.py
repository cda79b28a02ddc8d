"""Verification and repair, on small pages that each do one thing that real sites do."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from pages import CARD, ROW, WRAPPER, books, cards, classic, each, expected, page, table

from monitor.config.site import DEFAULT_THRESHOLD
from monitor.pages.page import Page
from monitor.store.wrapper_text import parse_wrapper
from monitor.verify.decision import decide
from monitor.verify.inputs import Fetched, History, Memory
from monitor.verify.search import Search, memory_after

JAVA, RUST = books("java", 10), books("rust", 10)
TABLE_WRAPPER = """record = "//table/tbody/tr[td]"
[fields]
title = "td[2]"
url = { xpath = "td[2]/a/@href", type = "url" }
author = "td[3]"
price = { xpath = "td[1]", type = "price" }"""


class Watch:
    """A site's memory, without a database."""

    def __init__(self, *healthy, wrapper=WRAPPER):
        self.memory = Memory(parse_wrapper(wrapper), threshold=DEFAULT_THRESHOLD, can_refetch=False)
        self.histories = {}
        for html in healthy or [classic(JAVA)]:
            assert self.check(html, "java") == "ok"

    def check(self, html, keyword="rust"):
        search = Search(keyword, Fetched([Page("", html, keyword)]), self.histories.get(keyword, History()))
        (verdict,) = decide([search], self.memory).verdicts
        self.memory = memory_after(self.memory, verdict.attempt, verdict.best)
        if verdict.publishes:
            self.histories[keyword] = History(known=verdict.records, count=len(verdict.records))
        self.problems = verdict.message
        self.records = [record.values for record in verdict.records]
        layout = self.memory.wrapper
        self.selectors = {"record": layout.record.plain()} | {n: f.plain() for n, f in layout.fields.items()}
        return verdict.status


def listed(row, stock=RUST, **more):
    return page(f'<ul id="results">{each(row, stock, **more)}</ul>')


def gridded(card, stock=RUST, **more):
    return page(f'<section class="grid">{each(card, stock, **more)}</section>')


AD = """<li class="result"><span>Sponsored</span><h2><a href="https://ads.example/1">Cheap flights to the sun</a></h2>
<span class="author">Holiday Deals</span> <span class="price">$99.00</span></li>"""
PICKS = f"<aside><h2>Staff picks</h2>{each(CARD, books('poems', 4))}</aside>"
LABELLED = """<div class="x1"><a href="{link}">{title}</a>
<dl><dt>Author</dt><dd>{author}</dd><dt>Price</dt><dd>${price:.2f}</dd></dl></div>"""
REDESIGNS = {
    "cards": cards(RUST),
    "a table": table(RUST),
    "one class renamed": classic(RUST).replace('"price"', '"amount"'),
    "the link wraps the card": gridded(
        '<a class="hit" href="{link}"><h3>{title}</h3><p>{author}</p><b>${price:.2f}</b></a>'
    ),
    "highlighting splits the title": cards(RUST).replace("Rust", "<mark>Rust</mark>"),
    "runs of siblings": page(
        "<dl id='hits'>"
        + each('<dt><a href="{link}">{title}</a></dt><dd><i>{author}</i> <b>${price:.2f}</b></dd>', RUST)
        + "</dl>"
    ),
    "several containers": page("".join(f"<h2>Part</h2><div>{each(CARD, RUST[n : n + 5])}</div>" for n in (0, 5))),
    "a decoy with the same markup": page(f'<section class="grid">{each(CARD, RUST)}</section>', PICKS),
    "a hidden template row": gridded(CARD).replace(
        "</section>",
        '</section><div hidden><article class="card"><a href="#"><h3>Title</h3></a></article></div>',
    ),
    "labels beside the values": gridded(LABELLED),
    "values with no element of their own": gridded(
        '<div class="hit"><a href="{link}">{title}</a><p>{author} | ${price:.2f}</p></div>'
    ),
    "an unused no-results text": cards(RUST).replace("</section>", '</section><p class="none">No results found.</p>'),
    "fields swapped under their classes": listed(
        ROW.replace('"author"', "@").replace('"price"', '"author"').replace("@", '"price"')
    ),
    "a label leaks into a value": listed(ROW.replace("{author}", "Publisher: {author}")),
    "a breadcrumb leaks into the title": listed(
        ROW.replace("{title}", '<span class="trail">Books › {id} › </span>{title}')
    ),
}


@pytest.mark.parametrize("change", REDESIGNS)
def test_a_redesign_is_noticed_and_repaired_on_another_keyword(change):
    watch = Watch()
    assert watch.check(REDESIGNS[change]) == "repaired", watch.problems
    assert watch.records == expected(RUST)


@pytest.mark.parametrize(
    "html",
    [
        classic(RUST).replace('class="result"', 'class="result wide"', 4),
        classic(RUST).replace('<ul id="results">', f'<ul id="results">{AD}{AD}'),
    ],
    ids=["part of the list gets another class", "ads join the list"],
)
def test_what_concerns_single_records_needs_no_repair(html):
    watch = Watch()
    assert (watch.check(html), watch.records) == ("ok", expected(RUST))


def test_a_shifted_column():
    watch = Watch(table(JAVA), wrapper=TABLE_WRAPPER)
    shifted = (
        table(RUST).replace("</a></td>", "</a></td><td>In stock</td>").replace("<th>Author", "<th>Stock</th><th>Author")
    )
    assert watch.check(shifted) == "repaired"
    assert watch.records == expected(RUST)
    assert watch.selectors == Watch(table(JAVA), wrapper=TABLE_WRAPPER).selectors | {"author": "./td[4]"}


def test_selectors_prefer_stable_attributes_to_made_up_classes():
    card = """<div class="css-1x9zq3" data-testid="product"><a class="sc-bdVaJa" href="{link}">{title}</a>
    <span class="css-77a1b" itemprop="author">{author}</span>
    <span class="Tile_price__x7Kq2">${price:.2f}</span></div>"""
    watch = Watch()
    assert watch.check(gridded(card)) == "repaired"
    assert watch.selectors["record"] == "//div[@data-testid='product']"
    assert watch.selectors["author"] == ".//span[@itemprop='author']"
    assert watch.selectors["price"] == {"css": "span[class*='Tile_price__']", "type": "price"}


NOW = '<span class="b">${price:.2f}</span>'
SIDE_PRICES = {
    "struck out": '<del><span class="b">${more:.2f}</span></del> ' + NOW,
    "struck out by style": '<span class="a" style="text-decoration: line-through">${more:.2f}</span> ' + NOW,
    "a former price by class": '<span class="price price-old">${more:.2f}</span> ' + NOW,
    "a former price by label": '<p>Was <span class="price">${more:.2f}</span></p><p>' + NOW + "</p>",
    "shipping": '<p class="price">${less:.2f} shipping</p>' + NOW,
    "a unit price": '<p><span class="price">${less:.2f}</span> / 100 g</p>' + NOW,
    "an instalment": '<p><span class="price">${less:.2f}</span> per month</p>' + NOW,
    "instalments counted": '<p class="price">3 x ${less:.2f}</p>' + NOW,
    "on sale now and then": "{sale} " + NOW,
    "free shipping beside it": "<p>" + NOW + " <span>Free shipping</span></p>",
}
AMOUNTS = {
    "more": lambda book: book["price"] + 7,
    "less": lambda book: book["price"] / 3,
    "sale": lambda book: f'<s class="b">${book["price"] + 7:.2f}</s>' * (book["id"] % 2),
}


def priced(prices):
    return gridded(CARD.replace('<p class="cost">{sign}{price:.2f}</p>', f"<div>{prices}</div>"), **AMOUNTS)


@pytest.mark.parametrize("case", SIDE_PRICES)
def test_a_repair_takes_the_current_price(case):
    watch = Watch()
    assert watch.check(priced(SIDE_PRICES[case])) == "repaired"
    assert watch.records == expected(RUST)


@pytest.mark.parametrize(
    "prices",
    ['<span class="a">${more:.2f}</span> ' + NOW, NOW + ' <span class="a">${more:.2f}</span>', "<s>${more:.2f}</s>"],
)
def test_it_abstains_where_it_cannot_tell_the_price(prices):
    watch = Watch()
    assert watch.check(priced(prices)) in ("degraded", "broken")
    assert all(record["price"] is None for record in watch.records)


def test_a_struck_out_price_that_takes_over_the_class_is_caught():
    watch = Watch()
    row = ROW.replace('<span class="price">', '<del><span class="price">${more:.2f}</span></del> <span class="price">')
    assert watch.check(listed(row, **AMOUNTS)) == "ok"
    assert watch.records == expected(RUST)


def recipe(layout, name, prep, cook):
    return page(
        f"<h1>{name}</h1>" + layout.format(prep=prep, cook=cook) + "<p>Stir well, and serve it while it is hot.</p>"
    )


def test_a_page_about_one_item_is_repaired_by_its_labels():
    wrapper = """record = "/html"\n[fields]\ntitle = ".//h1"\nprep = ".//b[@id='a']"\ncook = ".//b[@id='b']" """
    old = '<p>Prep <b id="a">{prep} min</b></p><p>Cook <b id="b">{cook} min</b></p>'
    new = "<li><span>Cooking</span><span>{cook} mins</span><li><span>Preparation</span><span>{prep} mins</span></li>"
    watch = Watch(recipe(old, "Leek and potato soup", 10, 25), wrapper=wrapper)
    assert watch.check(recipe(new, "Plum crumble with oats", 25, 10), "") == "repaired"
    assert watch.records == [{"title": "Plum crumble with oats", "prep": "25 mins", "cook": "10 mins"}]


@pytest.mark.parametrize(
    "html",
    [
        classic(RUST),
        classic(RUST[:1]),
        classic(books("rust", 60)),
        classic([book | {"title": "日本語の本 第" + "一二三四五六七八九十"[n] + "巻"} for n, book in enumerate(RUST)]),
        classic([book | {"author": "Alder Press"} for book in RUST]),
        classic(RUST).replace('"top"', '"new-top"'),
    ],
    ids=["another keyword", "one result", "many results", "another script", "one author", "another header"],
)
def test_verification_stays_quiet(html):
    assert Watch().check(html) == "ok"


def test_a_sparse_field_may_be_absent_from_a_whole_page():
    sparse = [book | {"author": book["author"] * (n < 2)} for n, book in enumerate(JAVA)]
    assert Watch(classic(sparse)).check(classic([book | {"author": ""} for book in RUST])) == "ok"


def test_a_slow_slide_does_not_poison_the_signature():
    watch, rng = Watch(), random.Random(1)
    for step in range(1, 61):
        stock = [
            book | {"author": str(rng.randrange(10**12))} if n < step else book
            for n, book in enumerate(books("java", 60))
        ]
        status = watch.check(classic(stock), "java")
    assert status in ("broken", "degraded")
    assert not any(record["author"] for record in watch.records)


@pytest.mark.parametrize(
    "notice",
    [
        "Your search did not match any books.",
        "0 results",
        "Leider keine Treffer.",
        "Aucun résultat pour cette recherche.",
        "No se encontraron resultados",
        "По вашему запросу ничего не найдено",
        "没有找到相关结果",
        "検索結果が見つかりませんでした",
        "لا توجد نتائج",
        '<span class="no-results">Engar niðurstöður</span>',
    ],
)
def test_no_results_in_any_language(notice):
    assert Watch().check(page(f"<p>{notice}</p>", PICKS)) == "empty"


def test_a_wrapper_can_say_what_an_empty_page_looks_like():
    watch = Watch(wrapper='empty = { css = ".tomt" }\n' + WRAPPER)
    assert watch.check(page('<p class="tomt">Tómt</p>')) == "empty"


@pytest.mark.parametrize(
    ("html", "status"),
    [
        ("<h1>Einen Moment</h1><div class='g-recaptcha'></div>", "blocked"),
        ("<form><input name=u><input type=password></form>", "blocked"),
        ("<h1>Before you continue</h1><p>No personal records are sold.</p><button>Accept all</button>", "blocked"),
        (page('<ul id="results"></ul>'), "empty"),
        (page("", PICKS), "broken"),
        ("", "broken"),
    ],
)
def test_a_page_without_records_is_never_repaired(html, status):
    assert Watch().check(html) == status


def test_a_notice_that_healthy_pages_carry_too_says_nothing():
    notice = '<div class="suggest">No results</div>'
    assert Watch(classic(JAVA, notice)).check(page(notice)) == "broken"


def test_a_field_that_searches_the_whole_page_by_mistake():
    memory = Memory(parse_wrapper(WRAPPER.replace('".//h2/a"', '"//h2/a"')), can_refetch=False)
    (verdict,) = decide([Search("", Fetched([Page("", classic(JAVA))]))], memory).verdicts
    assert verdict.status == "broken"
    assert 'write ".//h2/a"' in verdict.message


@given(st.randoms(use_true_random=False), st.sampled_from([classic, cards, table]))
def test_any_mutation_of_the_dom_gives_a_status(rng, layout):
    root = Page("", layout(RUST[:4])).root
    for _ in range(rng.randrange(1, 12)):
        nodes = list(root.iter(etree.Element))[1:] or [etree.SubElement(root, "p")]
        node = rng.choice(nodes)
        match rng.randrange(4):
            case 0:
                node.getparent().remove(node)
            case 1:
                node.tag = rng.choice(["div", "td", "a", "svg", "x-y", "tr", "h1"])
            case 2:
                node.set(rng.choice(["class", "id", "href", "data-testid"]), rng.choice(["a'b\"c", "", "1 2", "é:]"]))
            case 3:
                node.text = rng.choice(["", 'It\'s "x":', "$5", " - "])
    html = etree.tostring(root, method="html", encoding="unicode")
    assert re.fullmatch("ok|repaired|degraded|empty|blocked|broken|failed", Watch().check(html))


@pytest.mark.parametrize(
    "sale",
    [
        '<span class="bargain">${price:.2f}</span>',
        '<del><span class="price">$999.00</span></del><ins><span class="price">${price:.2f}</span></ins>',
        '<span class="price price--alt">$999.00</span> <span class="price price--neu">${price:.2f}</span>',
    ],
)
def test_one_item_going_on_sale_keeps_its_price(sale):
    on_sale = ROW.replace('<span class="price">{sign}{price:.2f}</span>', sale)
    watch = Watch()
    assert watch.check(page(f'<ul id="results">{each(ROW, JAVA[:9])}{each(on_sale, JAVA[9:])}</ul>'), "java") == "ok"
    assert watch.records == expected(JAVA)


def test_one_record_getting_another_class_is_not_dropped():
    watch = Watch()
    assert watch.check(classic(JAVA).replace('"result"', '"result sale"', 1), "java") == "ok"
    assert watch.records == expected(JAVA)


@pytest.mark.parametrize(
    "prices",
    ['<span class="price">$0.00</span>', '<span class="price">${price:.0f}</span><span class="rest">.99</span>'],
    ids=["a placeholder", "cents apart"],
)
def test_amounts_that_are_no_price_are_not_published(prices):
    watch = Watch()
    assert watch.check(listed(ROW.replace('<span class="price">{sign}{price:.2f}</span>', prices))) != "ok"
    assert all(record["price"] is None for record in watch.records)


def test_a_price_struck_out_by_the_pages_style_sheet():
    html = priced('<span class="a">${more:.2f}</span> ' + NOW) + "<style>.a { text-decoration: line-through }</style>"
    watch = Watch()
    assert (watch.check(html), watch.records) == ("repaired", expected(RUST))


@pytest.mark.parametrize(
    ("heading", "own", "price"),
    [("Kettle", '<b class="amount">$22.00</b>', 22), ("Kettle", "Sold out", None), ("Product not found", "", None)],
)
def test_an_items_price_is_never_taken_from_another_item(heading, own, price):
    def item(heading, own):
        others = each(ROW, RUST[:2])
        return page(f"<h1>{heading}</h1><p>{own}</p><section><h2>Customers also bought</h2><ul>{others}</ul></section>")

    wrapper = 'record = "/html"\n[fields]\ntitle = ".//h1"\nprice = { css = ".price", type = "price" }'
    watch = Watch(item("Kettle", '<span class="price">$24.00</span>'), wrapper=wrapper)
    watch.check(item(heading, own), "")
    assert watch.records == [{"title": "Kettle", "price": price}] * (heading == "Kettle")


@pytest.mark.parametrize(
    ("before", "status"), [("<p>No results found.</p>", "empty"), ("<h2>You might also like</h2>", "broken")]
)
def test_suggestions_in_the_markup_of_results(before, status):
    assert Watch().check(page(f'{before}<ul id="results">{each(ROW, books("poems", 4))}</ul>')) == status


def test_a_column_that_is_replaced_by_one_of_its_kind():
    other = table([book | {"price": book["price"] / 2} for book in JAVA]).replace("<th>Price", "<th>Margin")
    watch = Watch(table(JAVA), wrapper=TABLE_WRAPPER)
    assert watch.check(other, "java") in ("broken", "degraded")
    assert all(record["price"] is None for record in watch.records)


def test_a_heading_among_the_rows_is_no_record():
    watch = Watch(table(JAVA), wrapper=TABLE_WRAPPER)
    assert watch.check(table(RUST).replace("</th></tr>", "</th></tr><tr><td colspan=3>Last copies</td></tr>")) == "ok"
    assert watch.records == expected(RUST)


def test_one_struck_out_price_in_a_long_list_is_not_published():
    stock = books("java", 60)
    watch = Watch(classic(stock))
    watch.check(
        classic(stock).replace('<span class="price">', '<s class="price">$999.00</s> <span class="price">', 1), "java"
    )
    assert 999 not in [record["price"] for record in watch.records]


def test_an_odd_or_missing_value_in_a_short_list_is_only_a_value():
    for shown in ("Call us", ""):
        assert Watch().check(listed(ROW.replace("{sign}{price:.2f}", shown), RUST[:1])) == "ok"


@pytest.mark.parametrize("message", ["There are currently no open tenders.", "The court is not sitting today."])
def test_a_message_row_is_no_record(message):
    watch = Watch(table(JAVA[:2]), wrapper='record = "//tr[td]"\n[fields]\ntitle = "td[1]"')
    assert watch.check(table([]).replace("</table>", f"<tr><td colspan=3>{message}</td></tr></table>")) == "empty"


@pytest.mark.parametrize(
    "card",
    [
        '<h3><a href="{link}">{title} at {author}</a></h3><span>Floor {place}</span><b>${price:.2f}</b>',
        '<h3><a href="{link}">{title}</a></h3><p>{author} · Floor {place} · ${price:.2f}</p>',
    ],
)
def test_values_that_move_into_one_line(card):
    watch = Watch()
    watch.check(
        gridded(f'<div class="hit">{card}</div>', JAVA, place=lambda book: "abcdefg"[book["id"] % 7] * 5), "java"
    )
    for name in ("author", "price"):
        assert [record[name] for record in watch.records] in ([], [None] * 10, [book[name] for book in JAVA])


def test_a_record_that_lacks_a_field_does_not_slide_the_others():
    wrapper = WRAPPER.replace('{ css = ".author" }', '"span[1]"').replace('css = ".price"', 'xpath = "span[2]"')
    watch = Watch(wrapper=wrapper)
    watch.check(classic(JAVA).replace(f'<span class="author">{JAVA[0]["author"]}</span>', "", 1), "java")
    assert watch.records == [expected(JAVA)[0] | {"author": None}, *expected(JAVA)[1:]]


def test_an_announcement_above_the_records_is_no_notice():
    closed = "We are closed from Thursday to Monday for our yearly stocktaking, so no items are sent on those days."
    assert Watch().check(page(f'{closed}<ul id="results">{each(ROW, books("poems"))}</ul>')) == "ok"


def test_a_title_before_the_price_is_not_its_label():
    row = ROW.replace('<span class="author">{author}</span> ', "")
    wrapper = WRAPPER.replace('author = { css = ".author" }', "")
    watch = Watch(listed(row, JAVA), wrapper=wrapper)
    stock = [book | {"title": f"{book['author']} pro {'abcdefghijklmnop'[n]}"} for n, book in enumerate(RUST)]
    assert (watch.check(listed(row, stock)), watch.problems) == ("ok", "")
    assert [each["price"] for each in watch.records] == [book["price"] for book in stock]


def test_a_lower_amount_that_takes_over_the_prices_class_is_not_the_price():
    card = CARD.replace('<p class="cost">', '<span class="price">${member:.2f}</span> <p class="k7">')
    watch = Watch()
    watch.check(gridded(card, JAVA, member=lambda book: book["price"] * 0.85), "java")
    assert {each["price"] for each in watch.records} <= {None, *(book["price"] for book in JAVA)}
