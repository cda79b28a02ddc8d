"""`add` and `preview`, given any address."""

import json
import re
import shlex
import tomllib

import pytest
from conftest import wait_until
from pages import books, classic, each, page

from monitor.extract.item.item_page import item_page
from monitor.extract.search_box import search_box
from monitor.fields.notation import Unreadable
from monitor.fields.stock import read_stock
from monitor.pages.page import Page

JAVA = books("java")
NOTHING = "<p>Hakusi {} ei tuottanut osumaa.</p>"  # in words that the lexicon lacks


@pytest.fixture
def add(space, site):
    space.wrapper.unlink()
    space.config.write_text('[defaults]\nfetcher = "http"\ndelay = 0\n')

    def call(path, *more, code=0):
        result = space.call("add", "shop", site.url + path, *more)
        assert result.code == code, result.out + result.err
        return result.out + result.err

    return call


def entry(space):
    return tomllib.loads(space.config.read_text())["sites"]["shop"]


def kettle(offer, declared=None, name="Steel kettle"):
    data = json.dumps({"@graph": [{"@type": "Product", "name": name, "offers": [declared]}]})
    related = "".join(f'<li class="card"><a href="/p/{i}">Copper pan {i}</a><b>£{11 + i}.00</b></li>' for i in range(6))
    script = f'<script type="application/ld+json">{data}</script>' if declared else ""
    return page(f"{script}<div><h1>{name}</h1>{offer}</div><h2>You may also like</h2><ul>{related}</ul>")


BUY = "<button>Add to basket</button>"
REVIEW = "<h2>Customer reviews</h2><div><p>It was sold out for months.</p><p>Was £120.00 elsewhere</p></div>"


def test_an_item_goes_on_sale_sells_out_and_returns(add, space, site, hook):
    site.answer(kettle(f'<p class="price">£40.00</p>{BUY}'))
    assert "Watches one item" in add("/search")
    space.config.write_text(space.config.read_text() + "alert_when = [{ in_stock = true, below = 35 }]" + hook.target())
    written = space.wrapper.read_text()
    for offer, declared, values in [
        (f'<p class="price">£40.00</p>{BUY}', None, (40, None, True)),
        (f'<p><del>£40.00</del> <ins class="sale">£30.00</ins></p>{BUY}', {"price": "40.00"}, (30, 40, True)),
        ("<p>Sold out</p>", None, (None, None, False)),
        ("<button>Email me when available</button><p>Delivery</p><p>£5.95</p>", None, (None, None, False)),
        ('<p class="out-of-stock">Available to order later</p>', None, (None, None, False)),
        (f'<p class="price">£36.00</p><p>Was £40.00 Save £4.00</p>{BUY}{REVIEW}', None, (36, 40, True)),
        (
            f'<p class="price">£36.00</p>{BUY}{REVIEW}<div class="modal" aria-hidden="true"><p>Out of stock</p></div>',
            None,
            (36, None, True),
        ),
        (
            f'<p class="price">£36.00</p>{BUY}<p>Collection: unavailable</p><p>Home delivery: available</p>',
            None,
            (36, None, True),
        ),
        (f'<span class="amount">£32.50</span><p>Delivery £3.95</p>{BUY}', None, (32.5, None, True)),
    ]:
        site.answer(kettle(offer, declared))
        line = space.run()
        assert "message" not in line
        assert (line["status"], [tuple(each.values()) for each in line["records"]]) == (
            "ok",
            [("Steel kettle", *values)],
        )
    assert (hook.titles(), space.wrapper.read_text()) == (["shop: 1 changed"] * 2, written)


@pytest.mark.parametrize(
    ("html", "status"),
    [
        ("<h1>We will be back soon</h1><p>The shop is down for maintenance.</p>", "failed"),
        (classic(JAVA), "broken"),
        (kettle(f"<p>Ask us</p>{BUY}", {"availability": "InStock"}), "degraded"),
        (kettle("<p>Palaa pian</p>"), "degraded"),
    ],
    ids=["outage", "list", "no price", "only its title"],
)
def test_another_page_in_an_items_place_gives_no_price(add, space, site, html, status):
    site.answer(kettle(f'<p class="price">£40.00</p>{BUY}'))
    add("/search")
    space.run()
    site.answer(html)
    line = space.run()
    assert (line["status"], [each["price"] for each in line["records"] if each["price"]]) == (status, [])
    assert not any(change["fields"].keys() & {"price", "title"} for change in line["changes"]["changed"])


@pytest.mark.parametrize(
    ("html", "facts"),
    [
        (kettle("", {"price": 12.5, "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}), ("12.50 EUR", "in stock")),
        (kettle('<p class="preis">1.299 €</p><p>Sofort lieferbar</p>', {"price": "1299"}), ("1299.00 €", "Sofort lieferbar")),
        (kettle('<div itemscope itemtype="http://schema.org/Product"><b itemprop="price">2 490 Kč</b></div><button>Do košíku</button>'), ("2 490 Kč", "in stock")),
        (kettle(f'<p class="price">¥3,980</p><select><option>L: sold out</option></select>{BUY}'), ("¥3,980", "in stock")),
    ],
)  # fmt: skip
def test_what_a_page_shows_and_declares(html, facts):
    item = item_page(Page("http://a.test/", html).root)
    assert (item.chance > 0.5, item.price.text, item.in_stock.text) == (True, *facts)


@pytest.mark.parametrize(
    ("text", "value"),
    [("In stock", True), ("Only 3 left", True), ("12", True), ("0", False), ("Not available", False), ("Nicht lieferbar", False),
     ("在庫あり", True), ("https://schema.org/SoldOut", False), ("Blue", None)],
)  # fmt: skip
def test_the_stock_type(text, value):
    try:
        assert read_stock(text) is value
    except Unreadable:
        assert value is None


def shop_cards(button, sold_out):
    def card(i, book):
        amount = f"£{book['price']:.2f}"
        price = [amount, f"<del>£99.00</del> <ins>{amount}</ins>", f'{amount} – £98.00<span class="sr-only">From {amount} through £98.00</span>'][i % 3]  # fmt: skip
        state = "<span>Sold out</span>" if i in sold_out else button
        return (
            f'<li class="tile"><h2><a href="/book/{book["id"]}" title="{book["title"]}">{book["title"][:14]}…</a></h2>'
            f'<p class="price">{price}</p><p><b>Publisher:</b> {book["author"]}</p>{state}'
            f'<p class="about">A long look at {book["title"]}, as told by {book["author"]} in {i + 3} parts and many words. '
            f'<a class="more-link" href="/book/{book["id"]}">Continue reading</a></p></li>'
        )

    return page(f'<ul class="tiles">{"".join(card(i, book) for i, book in enumerate(JAVA))}</ul>')


@pytest.mark.parametrize("button", ['<a class="btn" href="/basket">Add to cart</a>', ""])
def test_a_list_gets_whole_titles_sale_prices_stock_and_labelled_values(add, space, site, hook, button):
    site.answer(shop_cards(button, sold_out=[2]))
    add("/search?q=java", "--keyword", "java")
    space.config.write_text(space.config.read_text() + "alert_when = [{ in_stock = true }]" + hook.target())
    records = space.run()["records"]
    assert [(each["title"], each["price"], each["in_stock"], each["publisher"]) for each in records] == [
        (book["title"], book["price"], i != 2, book["author"]) for i, book in enumerate(JAVA)
    ]
    assert "Continue reading" not in json.dumps(records)
    site.answer(shop_cards(button, sold_out=[5]))
    space.run()
    assert (hook.titles(), JAVA[2]["title"] in hook[1]["message"]) == (["shop: 7 new", "shop: 1 changed"], True)


@pytest.mark.parametrize("instead", ["", "<button disabled>Add to cart</button>"])
def test_a_record_that_loses_the_sign_which_the_others_have_is_not_in_stock(add, space, site, instead):
    button = '<a class="btn" href="/basket">Add to cart</a>'
    site.answer(shop_cards(button, sold_out=[]))
    add("/search?q=java", "--keyword", "java")
    site.answer(shop_cards(button, sold_out=[]).replace(button, instead, 6))
    assert [each["in_stock"] for each in space.run()["records"]] == [None] * 6 + [True] * 2


@pytest.mark.parametrize(
    "about",
    [
        "{title} starts from nothing, and {author} explains each step of it in order.",
        "A guide by {author} that starts from nothing, <span class='m'>number</span> {id} in a series that is known for its patience.",
    ],
)
def test_a_text_is_watched_though_it_repeats_the_title_or_has_marked_words(add, space, site, about):
    row = f'<li class="hit"><h2><a href="/book/{{id}}">{{title}}</a></h2><p class="summary">{about}</p></li>'
    site.answer(page(f"<ul>{each(row, JAVA)}</ul>"))
    add("/search")
    texts = [re.sub("<.*?>", "", about.format(**book)) for book in JAVA]
    assert [record["snippet"] for record in space.run()["records"]] == texts


def test_a_value_with_marked_words_is_named_where_it_is_left_out(add, site):
    row = '<li class="hit"><h2><a href="/book/{id}">{title}</a></h2><p>{id} <b>sold</b></p></li>'
    site.answer(page(f"<ul>{each(row, JAVA)}</ul>"))
    assert f"Left out: values such as “{JAVA[0]['id']} sold”" in add("/search")


def test_a_tables_empty_steady_and_pictured_columns_are_watched(add, space, site):
    def table(owner="", status="open", sold_out=None, order=1):
        def row(tag, first, *cells):
            return f"<tr><{tag}>{first}</{tag}>" + "".join(
                f"<{tag}>{cell}</{tag}>" for cell in (cells[0], *cells[1:][::order])
            )

        rows = (
            row("td", f'<a href="/book/{book["id"]}">{book["title"]}</a>', f"{book['price']:.2f}".replace(".", ","), "" if n else owner,
                "open" if n else status, f'<img src="/icon.svg" alt="{n != sold_out}">', '<a href="/edit">Ändern</a>')
            for n, book in enumerate(JAVA)
        )  # fmt: skip
        return page(
            f"<table>{row('th', 'Name', 'Preis', 'Zuständig', 'Stand', 'Lieferbar', 'Aktion')}{''.join(rows)}</table>"
        )

    site.answer(table())
    add("/search")
    first = space.run()["records"][0]
    assert list(first.items())[2:] == [
        ("price", JAVA[0]["price"]),
        ("zuständig", None),
        ("stand", "open"),
        ("lieferbar", True),
    ]
    site.answer(table("Depot", "closed", 0, order=-1))
    assert [list(each["fields"]) for each in space.run()["changes"]["changed"]] == [["zuständig", "stand", "lieferbar"]]


def test_a_date_before_its_record_is_not_given_to_the_record_before(add, space, site):
    rows = "".join(
        f'<dt>{20 - n}.12.2026</dt><dd><a href="/book/{b["id"]}">{b["title"]}</a></dd>' for n, b in enumerate(JAVA)
    )
    site.answer(page(f"<h1>Archive</h1><dl>{rows}</dl>"))
    add("/search", "--example", f"title={JAVA[0]['title']}")
    assert [each["date"] for each in space.run()["records"]] == [f"2026-12-{20 - n}" for n in range(len(JAVA))]


def test_the_newest_record_is_watched_where_it_stands_apart(add, space, site):
    def blog(first):
        lead, *others = (
            f'<h2><a href="/book/{book["id"]}">{book["title"]}</a></h2><time>{20 - n} December 2026</time>'
            for n, book in list(enumerate(JAVA))[first:]
        )
        items = "".join(f'<li><article class="post">{each}</article></li>' for each in others)
        return page(f"<aside><article>{lead}</article></aside><ol>{items}</ol>")

    site.answer(blog(1))
    add("/search")
    space.run()
    site.answer(blog(0))
    changes = space.run()["changes"]
    assert ([each["title"] for each in changes["new"]], changes["changed"]) == ([JAVA[0]["title"]], [])


def shelf(stock, heading="Books"):
    card = (
        '<article class="pod"><h3><a href="/book/{id}">{title}</a></h3><div class="product_price"><p class="price_color">${price}</p>'
        '<p class="availability">In stock</p><form><button>Add to basket</button></form></div></article>'
    )
    return page(f"<h1>{heading}</h1><ol>{each(f'<li>{card}</li>', stock)}</ol>")


def test_a_short_list_with_stock_under_its_heading_is_no_item_and_may_have_a_free_one(add, space, site):
    site.answer(shelf(JAVA[:4]))
    add("/search")
    space.run()
    site.answer(shelf(JAVA[:4]).replace(f"${JAVA[1]['price']}", "Free"))
    assert [each["price"] for each in space.run()["records"]] == [
        JAVA[0]["price"],
        0,
        JAVA[2]["price"],
        JAVA[3]["price"],
    ]


def test_a_search_with_one_hit_is_no_item(add, space, site):
    stock = {"java": JAVA[:1]}
    site.answer(lambda asked: shelf(stock.get(asked.keyword, []), f"Goods with “{asked.keyword}”"))
    add("/search?q=java", "--keyword", "java")
    space.run()
    stock["java"] = JAVA[1::-1]
    changes = space.run()["changes"]
    assert ([each["title"] for each in changes["new"]], changes["changed"]) == ([JAVA[1]["title"]], [])


def test_a_table_without_links(add, space, site):
    rows = "".join(f"<tr><td>T-{100 + i}</td><td>Repair of {'roofs' if i % 2 else 'lifts'} in ward {i // 4}</td><td>{b['author']}</td></tr>" for i, b in enumerate(JAVA))  # fmt: skip
    site.answer(page(f"<table><tr><th>Reference</th><th>Title</th><th>Buyer</th></tr>{rows}</table>"))
    add("/search")
    assert [each["reference"] for each in space.run()["records"]] == [f"T-{100 + i}" for i in range(8)]


def test_an_optional_field_that_goes_is_null_and_no_trouble(space, site):
    space.wrapper.write_text(space.wrapper.read_text().replace("[fields]", '[fields]\nnote = { css = ".note", optional = true }'))  # fmt: skip
    site.answer(classic(JAVA).replace("</h2>", '</h2><i class="note">Signed</i>'))
    space.run()
    site.answer(classic(JAVA))
    line = space.run()
    assert (line["status"], {each["note"] for each in line["records"]}, line["changes"]["changed"]) == (
        "ok",
        {None},
        [],
    )


LOG_IN = '<form method="post" action="/login"><input name="user"><input type="password" name="pw"></form>'
NEWSLETTER = '<form method="post" action="/letter"><input name="email" placeholder="Your address"></form>'


@pytest.mark.parametrize(
    ("form", "fetcher", "settings"),
    [
        ('<form action="/search"><input name="q"><input type="hidden" name="in" value="a b"><button name="go" value="1">Suchen</button></form>',
         "http", {"url": "/search?q={keyword}&in=a+b&go=1"}),
        ('<form action="/search" method="post" role="search"><input type="search" name="q"></form>', "http", {"url": "/search", "form": {"q": "{keyword}"}}),
        ("""<div id="veil" style="position:fixed;inset:0"><button onclick="veil.remove()">Accept all</button><button onclick="veil.remove()">Reject all</button></div>
         <input type="search" placeholder="Search" onkeydown="if (event.key == 'Enter') location = '/search?q=' + this.value">""", "browser",
         {"url": "/", "steps": [{"click": "//button[normalize-space()='Reject all']", "optional": True}, {"fill": "//input[@placeholder='Search']", "text": "{keyword}"}, {"press": "Enter"}]}),
    ],
    ids=["address", "form", "steps"],
)  # fmt: skip
def test_a_home_page_and_a_keyword(add, space, site, form, fetcher, settings):
    site.routes["/"] = page(LOG_IN + NEWSLETTER + form + "<p>We sell books of all kinds. </p>" * 60)
    add("/", "--keyword", "java", "--fetcher", fetcher)
    assert entry(space) == settings | {"url": site.url + settings["url"], "keywords": ["java"], "fetcher": fetcher}
    assert [each["title"] for each in space.run()["records"]] == [book["title"] for book in JAVA]
    assert not {"/login", "/letter"} & set(site.paths())


@pytest.mark.parametrize("form", [LOG_IN + NEWSLETTER, '<form method="post" action="/x"><input name="s"></form>'])
def test_nothing_is_posted_to_what_is_not_clearly_the_search(add, site, form):
    site.routes["/"] = page(form)
    assert "search there yourself" in add("/", "--keyword", "java", code=1)
    assert site.paths() == ["/"]
    assert search_box(Page(site.url, LOG_IN + NEWSLETTER)) is None


def test_a_button_for_more_is_found(add, space, site):
    rest = json.dumps(classic(JAVA[5:]).partition('id="results">')[2].partition("</ul>")[0])
    button = f"<button onclick='results.insertAdjacentHTML(\"beforeend\", rest); this.remove()'>Load more</button><script>const rest = {rest}</script>"
    site.answer(classic(JAVA[:5]).replace("</ul>", f"</ul>{button}", 1))
    add("/search?q=java", "--keyword", "java", "--fetcher", "browser")
    assert len(space.run()["records"]) == 8


def stocked(site, stock, nothing=NOTHING):
    def popular():
        """Other ones on each load."""
        at = len(site.requests)
        return f'<div><h3><a href="/book/{at}">Guide {at}</a></h3><h3><a href="/card/{at}">Card {at}</a></h3></div>'

    site.answer(
        lambda r: classic(stock[r.keyword]) if stock.get(r.keyword) else page(nothing.format(r.keyword) + popular())
    )


def test_a_search_with_no_results_learns_from_another(add, space, site):
    site.routes["/"] = page('<a href="/a">Learn python today</a> <a href="/b">More python</a>')
    stocked(site, stock := {"python": books("python")}, "<p>No results for {}.</p>")
    assert "what one for “python” gives" in add("/search?q=java", "--keyword", "java")
    assert (space.run()["status"], len(site.requests) <= 6) == ("empty", True)
    stock["java"] = JAVA[:1]
    assert [each["price"] for each in space.run()["changes"]["new"]] == [JAVA[0]["price"]]


@pytest.mark.parametrize("hits", [0, 1])
def test_a_search_with_too_few_results_learns_when_they_come(add, space, site, hook, hits):
    stocked(site, stock := {"java": JAVA[:hits]})
    assert "learned when more results come" in add("/search?q=java", "--keyword", "java")
    space.config.write_text(space.config.read_text() + hook.target())
    assert [space.run()["status"] for _ in range(2)] == ["ok" if hits else "empty"] * 2
    for count in (1, 8, 8):
        stock["java"] = JAVA[:count]
        line = space.run()
    assert hook.titles() == ["shop: 1 new", "shop: 7 new"][hits:]
    assert [each["price"] for each in line["records"]] == [book["price"] for book in JAVA]


def test_a_first_hit_that_is_also_among_the_recent_items_is_announced(add, space, site):
    def answer(request):
        found = classic(stock if request.keyword == "java" else [])
        return found.replace("<footer", f"<aside>{each('<a href={link}>{title}</a>', stock)}</aside><footer")

    stock = []
    site.answer(answer)
    add("/search?q=java", "--keyword", "java")
    space.run()
    stock.append(JAVA[0])
    assert [each["title"] for each in space.run()["changes"]["new"]] == [JAVA[0]["title"]]


def two_lists():
    news = "".join(f'<article><h3><a href="/n/{i}">Council news, part {i}</a></h3><p>The council met on day {i} and spoke of many things at length.</p></article>' for i in range(8))  # fmt: skip
    rows = "".join(f'<tr><td>T-{i}</td><td><a href="/t/{i}">{name}</a></td></tr>' for i, name in enumerate(TENDERS))
    return page(f"<table>{rows}</table><h2>News</h2><div>{news}</div>")


TENDERS = ["Road resurfacing", "School meals", "Library roof", "Winter gritting"]


def test_another_likely_list_is_named_with_a_command_that_takes_it(add, space, site):
    grants = ["Youth theatre", "River cleaning", "Village hall", "Street trees"]
    rows = "".join(f'<li><span>G-{i}</span> <a href="/g/{i}">{name}</a></li>' for i, name in enumerate(grants))
    site.answer(re.sub("<h2>News.*</article></div>", f"<ul>{rows}</ul>", two_lists()))
    (command,) = [line for line in add("/search").splitlines() if "recordmon add" in line and "title=" in line]
    first = [each["title"] for each in space.run()["records"]]
    assert space.call(*shlex.split(command)[1:]).code == 0
    line = space.run()
    assert sorted([first, [each["title"] for each in line["records"]]]) == [TENDERS, grants]
    assert not any(line["changes"].values())


def test_one_more_field_keeps_the_others(space, site):
    space.wrapper.write_text("# mine\n" + "\n".join(line for line in space.wrapper.read_text().splitlines() if not line.startswith("author")))  # fmt: skip
    before = space.run()["records"]
    assert space.call("learn", "--site", "shop", "--example", f"maker={JAVA[3]['author']}").code == 0
    line = space.run()
    assert line["records"] == [record | {"maker": book["author"]} for record, book in zip(before, JAVA)]
    assert (space.wrapper.read_text()[:6], line["changes"]["changed"]) == ("# mine", [])


def test_preview_writes_nothing(space, site, tmp_path_factory, monkeypatch):
    saved = space.folder / "saved.html"
    extras = '<a rel="next" href="?p=2">Next</a><form><input type="search" name="what"></form>'
    saved.write_text('<base href="https://a.example/list">' + classic(JAVA) + extras)
    site.routes |= {
        "/item": kettle(f'<p class="price">£40.00</p>{BUY}'),
        "/about": page("<h1>About us</h1><p>We sell books.</p>"),
    }
    monkeypatch.chdir(empty := tmp_path_factory.mktemp("empty"))
    result = space.call(
        "preview", "--json", "--fetcher", "http", saved, f"{site.url}/item", f"{site.url}/about", "none.html"
    )
    lines = list(map(json.loads, result.out.splitlines()))
    assert [(each["kind"], len(each["records"]), each["next"], each["search_box"]) for each in lines] == [
        ("list", 8, "https://a.example/list?p=2", "what"),
        ("item", 1, None, None),
        ("text", 1, None, None),
        (None, 0, None, None),
    ]
    assert "Watches up to 5 pages of a list at https://a.example/list" in space.call("preview", saved).out
    assert (result.code, list(empty.iterdir())) == (1, [])


def test_a_new_workspace_has_no_failing_site(space, serve, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("init"))
    assert [space.call(verb).code for verb in ("init", "run", "status")] == [0, 0, 0]
    empty = tmp_path_factory.mktemp("empty")
    daemon = serve(cwd=empty)
    wait_until(lambda: "Watching 0 site(s)" in daemon.log.read_text())


def test_a_page_cannot_ask_for_the_environment(add, site, monkeypatch):
    monkeypatch.setenv("KEY", "not-for-this-site")
    site.routes["/"] = page('<form action="/search" method="post" role="search"><input type="search" name="q"><input type="hidden" name="k" value="${KEY}"></form>')  # fmt: skip
    assert "settings file itself" in add("/", "--keyword", "java", code=2)
    assert site.paths() == ["/"]


@pytest.mark.parametrize(
    "mention", ["<p>It will cost £4,500,000.</p>", "<aside><b>£4.99</b> <a href='/join'>Join</a></aside>"]
)
def test_an_article_is_no_item(add, site, mention):
    site.answer(
        page(
            f"<h1>A new bridge is to cross the river</h1>{mention}"
            + "<p>Work starts in May, the council has said.</p>" * 5
        )
    )
    assert "Watches the text" in add("/search")


@pytest.mark.parametrize(
    ("html", "why"),
    [
        (page(LOG_IN), "the page is a login wall"),
        ('<p>Are you a robot?</p><div class="h-captcha"></div>', "the page is a captcha"),
        (page("<h1>Sorry</h1><p>The shop is down for maintenance.</p>"), "the site seems to be down"),
        ("<html><body><div id='app'></div></body></html>", "the page is empty"),
    ],
    ids=["login", "captcha", "outage", "empty"],
)
def test_only_a_wall_an_outage_or_an_empty_page_is_refused(add, space, site, html, why):
    site.answer(html)
    assert why in add("/search", code=1)
    assert not space.wrapper.exists()


def changelog(count):
    notes = ["Exports keep their order", "A crash on empty files is fixed", "Sign-in by passkey"]
    releases = (
        f"<h2>3.{n}</h2><ul>{''.join(f'<li>{note} ({n})</li>' for note in notes[: n % 3 + 1])}</ul>"
        for n in range(count)
    )
    return page(f"<h1>Release notes</h1>{''.join(reversed(list(releases)))}")


def downloads(count):
    return "<h1>Downloads</h1>" + "".join(f'<a href="tool-3.{n}.zip">tool-3.{n}.zip</a><br>' for n in range(count))


def grid(count):
    def row(role, *cells):
        return '<div role="row">' + "".join(f'<span role="{role}">{cell}</span>' for cell in cells) + "</div>"

    rows = "".join(row("cell", f"3.{n}", JAVA[n]["title"], JAVA[n]["author"]) for n in range(count))
    return page(f'<div role="table">{row("columnheader", "Shelf", "Book", "Publisher")}{rows}</div>')


@pytest.mark.parametrize("site_with", [changelog, downloads, grid])
def test_an_ordinary_page_gets_a_watch_that_tells_what_is_added(add, space, site, site_with):
    site.answer(site_with(6))
    add("/search")
    assert "Shelf" not in json.dumps([list(each.values()) for each in space.run()["records"]])
    site.answer(site_with(7))
    changes = space.run()["changes"]
    assert (len(changes["new"] + changes["changed"]), "3.6" in json.dumps(changes), changes["removed"]) == (1, True, [])


def test_labelled_values_do_not_slide_in_a_card_that_lacks_one(add, space, site):
    places = "Leeds York Bath Hull Derby Luton Ely Wells".split()

    def card(i, book):
        salary = f"<dt>Salary</dt><dd>£{40 + i},000</dd>" * (i != 3)
        return (
            f'<article class="job"><h2><a href="/job/{i}">{book["title"]}</a></h2><dl><dt>Employer</dt><dd>{book["author"]}</dd>'
            f"{salary}<dt>Place</dt><dd>{places[i]}</dd><dt>Posted</dt><dd>{10 + i} February 2027</dd></dl></article>"
        )

    site.answer(page("".join(card(i, book) for i, book in enumerate(JAVA))))
    add("/search?q=java", "--keyword", "java")
    assert space.call("learn", "--site", "shop", "--example", "town=Leeds").code == 0
    line = space.run()
    assert [(each["place"], each["town"], each["price"]) for each in line["records"]] == [
        (place, place, None if i == 3 else 40_000 + 1000 * i) for i, place in enumerate(places)
    ]
    assert "message" not in line
