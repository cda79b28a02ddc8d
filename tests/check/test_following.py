"""Fields from each item's own page."""

import pytest
from pages import books, classic, page

STOCK = books("java", 9)
ITEM_WRAPPER = """record = "/html"
[fields]
stock = { css = ".stock", type = "number" }
released = { css = ".released", type = "date" }
"""


def old_item(book):
    return page(f"""<h1>{book["title"]}</h1><p>In stock: <b class="stock">{book["id"] % 90}</b></p>
    <p>Released: <span class="released">{book["id"] % 28 + 1} March 2026</span></p>""")


def new_item(book):
    return page(f"""<h1>{book["title"]}</h1><dl><dt>Released</dt><dd class="release-date">{book["id"] % 28 + 1} March 2026</dd>
    <dt>In stock</dt><dd class="stock-level">{book["id"] % 90}</dd></dl>""")


def extras(line):
    return [(record["stock"], record["released"]) for record in line["records"]]


def right(stock):
    return [(book["id"] % 90, f"2026-03-{book['id'] % 28 + 1:02}") for book in stock]


@pytest.fixture
def following(space, site):
    site.items = lambda layout: site.routes.update({f"/book/{book['id']}": layout(book) for book in STOCK})
    site.items(old_item)
    site.answer(classic(STOCK[:7]))
    space.wrapper.with_name("book.toml").write_text(ITEM_WRAPPER)
    space.follow = lambda more="", **how: space.configure(
        f'follow = {{ field = "url", wrapper = "book"{more} }}', **how
    )
    space.follow()
    return space


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_only_new_records_are_followed_and_once_for_all_keywords(following, site, fetcher):
    following.follow(keywords=["java", "jvm"], fetcher=fetcher)
    assert [extras(line) for line in following.run_all()] == [right(STOCK[:7])] * 2
    site.answer(classic(STOCK[:8]))
    line = following.run_all()[0]
    assert (extras(line), line["changes"]["new"][0]["stock"]) == (right(STOCK[:8]), STOCK[7]["id"] % 90)
    assert len([path for path in site.paths() if path.startswith("/book")]) == 8


def test_always_sees_changes(following, site):
    following.follow(', when = "always"')
    following.run()
    site.routes[f"/book/{STOCK[0]['id']}"] = old_item(STOCK[0]).replace('"stock">', '"stock">1')
    assert [list(change["fields"]) for change in following.run()["changes"]["changed"]] == [["stock"]]


def test_the_items_wrapper_is_repaired_and_rolled_back_like_any_other(following, site):
    following.run()
    site.items(new_item)
    site.answer(classic(STOCK))
    line = following.run()
    assert (line["status"], extras(line)) == ("repaired", right(STOCK))
    assert following.sql("SELECT site, outcome FROM repairs") == [{"site": "book", "outcome": "applied"}]
    assert following.call("rollback", "--site", "book").code == 0
    line = following.run()
    assert (line["status"], line["changes"]["changed"]) == ("degraded", [])
    assert "recordmon repair --site book --accept" in following.call("status").out
    assert following.call("repair", "--site", "book", "--accept").code == 0
    line = following.run()
    assert (line["status"], extras(line), line["changes"]["changed"]) == ("ok", right(STOCK), [])
    assert following.column("SELECT count(*) FROM incidents WHERE closed_at IS NULL") == [0]


def test_an_unread_page_is_null_is_tried_again_and_its_arrival_is_no_change(following, site):
    following.follow(", max_items = 4")
    site.routes[f"/book/{STOCK[0]['id']}"] = (500, "", {})
    line = following.run()
    assert (line["status"], extras(line)) == ("degraded", [(None, None), *right(STOCK[1:4]), *[(None, None)] * 3])
    site.items(old_item)
    line = following.run()
    assert (line["status"], extras(line), line["changes"]["changed"]) == ("ok", right(STOCK[:7]), [])


def test_a_dead_link_is_no_incident(following, site):
    del site.routes[f"/book/{STOCK[0]['id']}"]
    assert (following.run()["status"], following.column("SELECT 1 FROM incidents")) == ("ok", [])
    site.requests.clear()
    assert ("message" in following.run(), site.paths()) == (False, ["/search"])


def test_the_items_wrapper_can_be_learned(following, site):
    following.wrapper.with_name("book.toml").unlink()
    assert "book.toml does not exist" in following.run()["message"]
    example = f"released={STOCK[0]['id'] % 28 + 1} March 2026"
    assert following.call("learn", "--site", "book", "--example", example).code == 0
    assert [record["released"] for record in following.run()["records"]] == [date for _, date in right(STOCK[:7])]


def test_links_that_differ_only_in_what_looks_like_tracking(following, site):
    by_id = {str(book["id"]): book for book in STOCK}
    site.routes["/item"] = lambda request: old_item(by_id[request.query["ref_no"]])
    for count in (7, 8):
        site.answer(classic(STOCK[:count]).replace("/book/", "/item?ref_no="))
        assert extras(following.run()) == right(STOCK[:count])
    assert site.paths().count("/item") == 8


def test_links_that_differ_on_each_load_are_followed_once(following, site):
    site.answer(lambda request: classic([book | {"link": f"/book/{book['id']}?t={request.at}"} for book in STOCK[:7]]))
    assert [extras(following.run()) for _ in range(2)] == [right(STOCK[:7])] * 2
    assert len(site.requests) == 9


def test_a_key_cannot_come_from_an_items_page(following):
    following.configure('follow.wrapper = "book"\nkey = ["stock"]')
    assert "must be known without" in following.run()["message"]


def test_a_redirect_to_another_item_gives_nothing(following, site):
    first, second = (f"/book/{book['id']}" for book in STOCK[:2])
    site.routes |= {first: (302, "", {"Location": second}), f"{second}/slug": site.routes[second]}
    site.routes[second] = (301, "", {"Location": f"{second}/slug"})
    assert extras(following.run()) == [(None, None), *right(STOCK[1:7])]


def test_a_list_may_be_replaced_though_only_the_items_pages_held_the_keyword(following, site):
    following.wrapper.with_name("book.toml").write_text('record = "/html"\nfields.topic = "//h1"')
    for stock in (books("rust", 4), books("go", 4)):
        site.routes |= {f"/book/{book['id']}": page(f"<h1>On Java, part {book['id']}</h1>") for book in stock}
        site.answer(classic(stock))
        assert following.run()["status"] == "ok"
