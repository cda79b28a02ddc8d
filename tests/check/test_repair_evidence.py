"""What a repair draws on beside the one page, and what it says of a field that it does not find."""

import json

import pytest
from pages import CARD, ROW, WRAPPER, books, cards, classic, each, expected, page, table

JAVA, RUST = books("java"), books("rust")
NO_CHANGES = {"new": [], "changed": [], "removed": []}
NO_AUTHOR = CARD.replace('<p class="writer">{author}</p>', "")


def grid(card, stock, **more):
    return page(f'<section class="grid">{each(card, stock, **more)}</section>')


def values(line, name):
    return [record[name] for record in line["records"]]


def test_selectors_hold_on_the_pages_of_all_keywords(space, site):
    space.configure(keywords=["java", "rust"])
    space.run_all()
    other = CARD.replace('<h3 class="name">', '<h3 class="name-2">').replace('class="card"', 'class="tile"')
    site.answer(lambda request: grid(CARD if request.keyword == "java" else other, books(request.keyword)))
    java, rust = space.run_all()
    assert (java["records"], rust["records"]) == (expected(JAVA, site.url), expected(RUST, site.url))
    assert space.column("SELECT cause FROM versions") == ["edited by hand", "repaired"]


def test_keywords_with_the_same_results_are_repaired_all_the_same(space, site):
    space.configure(keywords=["java", "javas"])
    site.show(classic, lambda keyword: JAVA)
    space.run_all()
    site.answer(
        lambda request: cards(JAVA).replace("<footer", f"<p>You have searched for {request.keyword}</p><footer")
    )
    assert [line["records"] for line in space.run_all()] == [expected(JAVA, site.url)] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_known_records_tell_two_like_columns_apart(space, site, order):
    """Both have the same values, but only one has each record's own."""
    space.run()
    others = dict(zip((book["id"] for book in JAVA), (book["author"] for book in JAVA[1:] + JAVA[:1])))
    names = "".join(["<p>{author}</p>", "<p>{other}</p>"][::order])
    card = CARD.replace('<p class="writer">{author}</p>', names)
    site.answer(grid(card, JAVA, other=lambda book: others[book["id"]]))
    assert space.run()["records"] == expected(JAVA, site.url)


@pytest.mark.parametrize("order", [1, -1])
def test_two_items_pages_settle_which_amount_is_the_price(space, site, order):
    space.run()
    stock = [book | {"title": book["title"].replace("Rust", "Java")} for book in RUST]
    amounts = "".join(['<p class="a">${price:.2f}</p>', '<p class="b">${other:.2f}</p>'][::order])
    site.answer(
        grid(CARD.replace('<p class="cost">{sign}{price:.2f}</p>', amounts), stock, other=lambda b: b["price"] * 0.8)
    )
    for book in stock:
        offer = f'<h1>{book["title"]}</h1><p class="price">${book["price"]:.2f}</p><button>Add to cart</button>'
        site.routes[f"/book/{book['id']}"] = page(offer)
    assert values(space.run(), "price") == [book["price"] for book in stock]
    assert sum(path.startswith("/book/") for path in site.paths()) == 2


def test_items_pages_are_asked_for_once_and_only_where_robots_allow(space, site):
    space.configure("threshold = 1")
    site.routes["/robots.txt"] = 200, f"User-agent: *\nDisallow: /book/{JAVA[0]['id']}", {"Content-Type": "text/plain"}
    space.run()
    site.show(cards)
    assert [space.run()["status"] for _ in range(3)] == ["broken"] * 3
    assert [path for path in site.paths() if path != "/search"] == [f"/book/{JAVA[1]['id']}"]


def test_the_answer_to_nonsense_shows_that_a_new_design_has_no_results(space, site):
    space.configure(keywords=["java", "zebra"])
    site.show(classic, lambda keyword: JAVA * (keyword == "java"))
    space.run_all()
    space.configure(keywords=["zebra"])
    menu = "".join(f'<li><a href="/{n}">Saraka namba {n}</a></li>' for n in range(12))
    site.answer(lambda request: f"<ul>{menu}</ul><h2>{request.keyword}</h2><p>Ekkert svar fannst hér í dag.</p>")
    assert space.run()["status"] == "empty"
    blank = site.routes["/search"]
    site.answer((500, "", {}))
    space.run()
    site.answer(blank)
    assert space.run()["status"] == "empty"
    assert space.wrapper.read_text() == WRAPPER


@pytest.mark.parametrize("order", [1, -1])
def test_structured_data_settles_the_price_on_an_items_page(space, site, order):
    def product(price, amounts):
        data = json.dumps({"@type": "Product", "name": "Oak garden table", "offers": {"price": price}})
        offer = f"<h1>Oak garden table</h1>{amounts}<button>Add to cart</button>"
        return page(f'<script type="application/ld+json">{data}</script>{offer}')

    space.wrapper.write_text('record = "/html"\n[fields]\ntitle = ".//h1"\nprice = { css = ".price", type = "price" }')
    site.answer(product(120, '<p class="price">$120.00</p>'))
    space.run()
    site.answer(product(110, "".join(['<p class="a">$110.00</p>', '<p class="b">$95.00</p>'][::order])))
    assert values(space.run(), "price") == [110]


@pytest.mark.parametrize("order", [1, -1])
def test_titles_that_another_site_gives_for_the_keyword_tell_two_lists_apart(space, site, order):
    stock = [book | {"title": book["title"].replace("Rust", "Modern Java")} for book in books("rust", 16)]
    theirs = stock[::order][:8][::order]
    site.routes["/other"] = classic(theirs)
    (space.folder / "wrappers" / "other.toml").write_text(WRAPPER)
    space.configure(f'[sites.other]\nurl = "{site.url}/other?q={{keyword}}"\nkeywords = ["java"]')
    space.run_all()
    lists = [
        each(CARD.replace("card", name).replace("name", f"{name}-name"), half)
        for name, half in (("north", stock[:8]), ("south", stock[8:]))
    ]
    site.answer(page("<section>{}</section><div>{}</div>".format(*lists)))
    (line,) = space.run_all("--site", "shop")
    assert line["records"] == expected(theirs, site.url)


def test_a_proposal_gains_confidence_as_its_list_moves_on_and_is_then_applied(space, site):
    def confidence():
        return space.column("SELECT max(confidence) FROM repairs")[0]

    space.wrapper.write_text(WRAPPER.partition("author")[0])
    space.configure("threshold = 1")
    space.run()
    stock = [book | {"title": book["title"].replace("Go", "Java")} for book in books("go", 20)]
    site.show(cards, lambda keyword: stock[:8])
    space.run()
    first = confidence()
    space.configure(f"threshold = {first + (1 - first) / 20}")
    assert (space.run()["status"], confidence()) == ("broken", pytest.approx(first))
    site.show(cards, lambda keyword: stock[6:14])
    line = space.run()
    assert (line["status"], values(line, "title")) == ("repaired", [book["title"] for book in stock[6:14]])


def test_a_field_that_a_design_no_longer_shows_is_reported_once(space, site, hook):
    space.configure(hook.target())
    space.run()
    site.answer(grid(NO_AUTHOR, JAVA))
    line = space.run()
    assert (line["status"], line["changes"], values(line, "author")) == ("repaired", NO_CHANGES, [None] * 8)
    assert 'author = { css = ".author", gone = true }' in space.wrapper.read_text()
    assert [space.run()["status"] for _ in range(2)] == ["ok", "ok"]
    (message,) = hook
    assert "no longer shows author" in json.dumps(message)
    site.show(cards)
    assert space.run()["records"] == expected(JAVA, site.url)
    assert "gone" not in space.wrapper.read_text()


def test_in_the_old_design_a_field_is_missed_twice_before_it_is_gone(space, site):
    space.run()
    site.answer(page(f'<ul id="results">{each(ROW.replace("{author}", ""), JAVA)}</ul>'))
    assert [space.run()["status"] for _ in range(3)] == ["degraded", "repaired", "ok"]
    site.show(classic)
    line = space.run()
    assert (line["records"], line["changes"]) == (expected(JAVA, site.url), NO_CHANGES)


def test_an_optional_field_that_vanishes_from_all_records_is_no_change(space, site):
    space.wrapper.write_text(WRAPPER.replace('".author"', '".author", optional = true'))
    site.show(classic, lambda keyword: [book | {"author": book["author"] * (book in JAVA[:4])} for book in JAVA])
    space.run()
    site.show(classic, lambda keyword: [book | {"author": ""} for book in JAVA])
    assert [space.run()["changes"] for _ in range(3)] == [NO_CHANGES] * 3


def test_a_field_that_another_keyword_shows_is_not_gone(space, site):
    space.configure(keywords=["java", "rust"])
    space.run_all()
    site.show(classic, lambda keyword: [book | {"author": ""} for book in JAVA] if keyword == "java" else RUST)
    assert [space.run_all()[0]["status"] for _ in range(3)] == ["degraded"] * 3
    assert space.wrapper.read_text() == WRAPPER


def test_two_new_layouts_get_a_proposal_each(space, site):
    space.configure('repair = "review"', keywords=["java", "rust"])
    space.run_all()
    site.answer(lambda request: (cards if request.keyword == "java" else table)(books(request.keyword)))
    space.run_all()
    assert space.column("SELECT outcome FROM repairs") == ["proposed"] * 2


def test_only_a_person_gives_a_price_up(space, site):
    space.run()
    site.answer(grid(CARD.replace("{sign}{price:.2f}", ""), JAVA))
    assert [space.run()["status"] for _ in range(3)] == ["degraded"] * 3
    assert "recordmon repair --site shop --gone price" in space.run()["message"]
    assert "did you mean" in space.call("repair", "--site", "shop", "--gone", "prize").err.lower()
    assert space.call("repair", "--site", "shop", "--gone", "price").code == 0
    assert space.run()["status"] == "ok"
    site.show(cards)
    assert space.run()["records"] == expected(JAVA, site.url)


def test_a_list_of_top_headings_is_no_items_page(space, site):
    space.run()
    site.answer(grid(CARD.replace("h3", "h1"), JAVA))
    assert space.run()["records"] == expected(JAVA, site.url)


def about(space, site, endings):
    """The changes, once each record's long text has this ending."""
    row = ROW.replace("</li>", "<p>All that there is to know about {title}, from the start{ending}</p></li>")
    stock = [book | {"ending": ending} for book, ending in zip(JAVA, endings)]
    space.wrapper.write_text(WRAPPER + 'about = ".//p"\n')
    site.answer(page(f'<ul id="results">{each(row, stock)}</ul>'))
    return space.run()["changes"]["changed"]


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ([""] * 8, [f" to part {n}" for n in range(8)], 0),
        ([" …"], [" to the end"], 0),
        ([" …"], [" … Continue reading"], 0),
        (["..."], ["... UPDATE: sold"], 1),
        ([""] * 8, [" CANCELLED"] * 3 + [""] * 5, 3),
        ([""] * 8, [" CANCELLED"] * 8, 8),
    ],
)
def test_a_text_that_is_only_cut_elsewhere_is_no_change(space, site, before, after, changed):
    about(space, site, before)
    assert len(about(space, site, after)) == changed


def test_a_next_link_in_other_words_is_followed(space, site):
    def show(link):
        site.answer(lambda request: classic(RUST) if "page" in request.query else classic(JAVA, link))
        return space.run()

    space.configure("next_page = \"//a[.='Older posts']\"")
    show('<a href="/search?q=java&page=2">Older posts</a>')
    assert len(show('<nav><a class="next" href="/search?q=java&page=2">→</a></nav>')["records"]) == 16


def test_the_browser_knows_what_a_linked_style_sheet_strikes_out_or_hides(space, site):
    space.configure(fetcher="browser")
    site.routes["/a.css"] = (
        200,
        ".q1 { text-decoration: line-through } .q2 { display: none }",
        {"Content-Type": "text/css"},
    )
    amounts = '<span class="q2">$1.00</span> <span class="q1">$2.00</span> <span>{sign}{price:.2f}</span>'
    row = ROW.replace("{sign}{price:.2f}", amounts)
    site.answer(page(f'<link rel="stylesheet" href="/a.css"><ul>{each(row, JAVA)}</ul>'))
    assert space.run()["records"] == expected(JAVA, site.url)


def test_of_two_bare_amounts_the_browser_tells_the_larger_type(space, site):
    space.configure(fetcher="browser")
    space.run()
    amounts = '<p class="a">${other:.2f}</p><p class="b">${price:.2f}</p>'
    card = CARD.replace('<p class="cost">{sign}{price:.2f}</p>', amounts)
    site.routes["/a.css"] = (200, ".a { font-size: 11px } .b { font-size: 20px }", {"Content-Type": "text/css"})
    stock = [book | {"price": round(book["price"] + 1, 2)} for book in JAVA]
    site.answer(
        page(f'<link rel="stylesheet" href="/a.css">{each(card, stock, other=lambda book: book["price"] / 12)}')
    )
    assert space.run()["records"] == expected(stock, site.url)


def test_a_box_that_is_left_where_the_results_were_is_not_taken_for_them(space, site):
    frame = "".join(
        f'<div class="{name}">{name}</div>'
        for name in "logo basket account trail sort share news legal cards apps".split()
    )
    site.answer(classic(JAVA).replace("<footer", f"{frame}<footer"))
    space.run()
    questions = [
        book | {"title": f"Why is {book['title']} so?", "author": "Asked today"} for book in books("java lang", 6)
    ]
    box = '<div class="faq"><p><b><a href="{link}">{title}</a></b></p><p><i>{author}</i></p><p><u>${price:.2f}</u></p></div>'
    site.answer(page(each(box, questions), frame))
    assert (space.run()["records"], space.wrapper.read_text()) == ([], WRAPPER)
    assert space.call("repair", "--site", "shop", "--accept").code == 0
    assert all(record["author"] != record["title"] for record in space.run()["records"])
