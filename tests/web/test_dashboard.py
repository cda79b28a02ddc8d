"""The dashboard's flows, in Chromium, against a real `serve`."""

import re

import httpx
import pytest
from browsing import click, shows, titles
from conftest import wait_until
from pages import CARD, books, cards, classic, each, page
from playwright.sync_api import expect

JAVA = books("java")


def test_records_are_searched_sorted_and_paged_and_have_a_history(space, site, visit):
    stock = books("java", 60)
    stock[3]["title"] = "Über Straßen"
    stock[4]["title"] = "Café lamp in walnut"
    for price in (70, 55.5, 3):
        stock[0]["price"] = price
        site.answer(classic(stock))
        space.run()
    tab = visit()
    assert "token" not in tab.url
    expect(tab.get_by_role("heading", level=1)).to_have_text("Nothing needs you")
    expect(tab.get_by_role("img", name="From 60 to 60 records in the last 3 runs")).to_be_visible()
    click(tab, "shop", exact=True)
    click(tab, "price")
    by_price = [book["title"] for book in sorted(stock, key=lambda book: book["price"])]
    assert titles(tab) == by_price[:50]
    click(tab, "Next")
    assert titles(tab) == by_price[50:]
    searches = {"uber STRASSEN": [3], "title": [], "book": [], "walnut lamp": [4], "cafe": [4], "$3.00": [0]}
    for text, places in searches.items():
        found = [stock[place]["title"] for place in places]
        tab.get_by_role("searchbox").fill(text)
        click(tab, "Search", "button")
        assert titles(tab) == found
    click(tab, stock[0]["title"])
    expect(tab.locator("main")).to_contain_text("latest $3.00, lowest $3.00, highest $70.00")
    assert tab.locator(".event del").all_inner_texts() == ["$55.50", "$70.00"]
    site.answer(classic(stock + books("rust", 1)))
    click(tab, "Check now", "button")
    click(tab, "Records")
    expect(tab.locator("main")).to_contain_text("61 records")
    click(tab, "Changes")
    assert [text.split()[-1] for text in tab.locator(".event .badge").all_inner_texts()] == [
        "new",
        "changed",
        "changed",
    ]
    tab.get_by_text("Export").click()
    with tab.expect_download() as download:
        click(tab, "Current records as CSV")
    assert download.value.path().read_text(encoding="utf-8-sig").splitlines() == space.call("export").out.splitlines()


@pytest.fixture
def proposal(space, site):
    """The redesign has a second name in each record."""
    space.configure('repair = "review"')
    space.run()
    card = CARD.replace("</div>", '<p class="imprint">{imprint}</p></div>')
    site.answer(
        page(
            f'<section class="grid">{each(card, JAVA, imprint=lambda book: f"Series {chr(65 + book_id(book) % 26)}")}</section>'
        )
    )
    assert space.run()["status"] == "broken"


def book_id(book):
    return book["id"]


def test_a_proposal_is_corrected_accepted_and_rolled_back_by_keyboard(space, proposal, visit):
    def press(name, role):
        target = tab.get_by_role(role, name=name).or_(tab.locator("summary", has_text=name)).first
        expect(target).to_be_visible()
        for _ in range(80):
            tab.keyboard.press("Tab")
            if target.evaluate("it => it === document.activeElement"):
                return tab.keyboard.press("Enter")
        pytest.fail(f"{name} cannot be reached by keyboard")

    tab = visit()
    press("Review", "link")
    expect(tab.locator(".sides tbody tr").first.get_by_text(JAVA[0]["title"])).to_have_count(2)
    press("Choose other values for author", "link")
    tab.locator("label", has_text=re.compile(r"^\s*Series \w\s*Series")).get_by_role("radio").check()
    press("Use these values", "button")
    expect(tab.locator(".differs").first).to_contain_text("author")
    press("Accept", "button")
    expect(tab.get_by_role("cell", name="Series").first).to_be_visible(timeout=20_000)
    assert space.column("SELECT outcome FROM repairs") == ["amended", "accepted"]
    assert "imprint" in space.wrapper.read_text()
    press("Wrapper", "link")
    expect(tab.locator(".diff").first).to_contain_text("+ author")
    press("Go back to this", "button")
    press("Roll back to version 1", "button")
    expect(tab.locator("main")).to_contain_text("Rolled back to version 1")
    assert "imprint" not in space.wrapper.read_text()


def test_a_rejected_proposal_does_not_come_back_and_is_never_applied(space, proposal, visit):
    tab = visit()
    click(tab, "Review")
    click(tab, "Reject", "button")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("rejected")
    space.configure()
    assert space.run()["status"] == "broken"
    assert space.column("SELECT outcome FROM repairs") == ["rejected", "no candidate"]


@pytest.mark.parametrize("name", ["author", "price"])
def test_a_refused_column_stays_away_when_a_comment_is_added(space, site, visit, name):
    space.run()
    site.answer(cards(JAVA).replace('"cost">', '"cost">Price: <b>').replace("</p></div>", "</b></p></div>"))
    assert space.run()["status"] == "repaired"
    tab = visit()
    tab.goto(tab.url + "repairs/1")
    click(tab, f"Choose other values for {name}")
    tab.locator("input[name=choice][value='']").check()
    click(tab, "Use these values", "button")
    click(tab, "Accept", "button")
    shows(tab, "The records lack a value")
    space.wrapper.write_text(space.wrapper.read_text() + "# those are something else\n")
    line = space.run()
    assert (line["status"], {record[name] for record in line["records"]}) == ("degraded", {None})
    click(tab, f"{name} is gone", "button")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("ok")
    assert {record[name] for record in space.run()["records"]} == {None}


def test_a_field_that_an_applied_repair_lost_is_found_by_hand(space, site, visit):
    space.run()
    stock = [book | {"price": book["price"] + 1} for book in JAVA]
    site.answer(cards(stock).replace('class="cost"', 'class="shipping"'))
    assert space.run()["status"] == "degraded"
    tab = visit()
    tab.goto(tab.url + "repairs/1")
    click(tab, "Choose other values for price")
    tab.locator("label", has_text=f"${stock[0]['price']:.2f}").first.click()
    click(tab, "Use these values", "button")
    click(tab, "Accept", "button")
    wait_until(lambda: space.column("SELECT status FROM checks")[-1] == "ok")
    assert space.run()["records"][0]["price"] == pytest.approx(stock[0]["price"])


def test_a_site_is_added_with_fields_renamed_and_dropped(space, site, visit):
    space.config.write_text('# Mine.\n[web]\nport = 0\n[defaults]\nfetcher = "http"\ndelay = 0\n')
    tab = visit()
    click(tab, "Add a site")
    for url, keyword, why in (
        ("/search?q=java", "rust", "its page has no search box"),
        ("/?q=java&k=${HOME}", "java", "only be written into the settings file"),
        ("/search?q=java", "java", ""),
    ):
        tab.get_by_label("Address").fill(site.url + url)
        tab.get_by_label("Keyword").fill(keyword)
        click(tab, "Find the records", "button")
        expect(tab.locator("main")).to_contain_text(why or "Found 8 records")
    tab.get_by_label("Name for price").fill("cost")
    tab.get_by_label("Keep author").uncheck()
    tab.get_by_label("More keywords").fill("rust\n\ngo")
    for name, text in (("../up", "A name has"), ("books", "24 records")):
        tab.get_by_label("Name of the site").fill(name)
        if name == "books":  # the first half of a double click
            tab.evaluate(
                "fetch('', { method: 'POST', body: new URLSearchParams(new FormData(document.forms[1])) }) && 0"
            )
        click(tab, "Save", "button")
        expect(tab.locator("main")).to_contain_text(text, timeout=20_000)
    assert list(space.run_all()[1]["records"][0]) == ["title", "url", "cost"]
    assert space.config.read_text().startswith("# Mine.")
    assert space.column("SELECT count(*) FROM versions WHERE site = 'books'") == [1]


def test_text_and_links_from_sites_stay_inert(space, site, visit):
    attack = '"><script>alert(1)</script><img src=x onerror=alert(1)>'
    stock = [book | {"title": book["title"] + attack, "link": "javascript:alert(1)"} for book in JAVA]
    space.configure('repair = "review"', keywords=[attack])
    space.wrapper.write_text(space.wrapper.read_text() + 'target = ".//a/@href"\n')
    for answer in (classic(stock[:6]), classic(stock), cards(stock) + "<script>alert(1)</script>"):
        site.answer(answer)
        space.run()
    tab = visit()
    home = tab.url
    paths = [
        "",
        "sites/shop",
        "sites/shop/changes",
        "sites/shop/checks",
        "sites/shop/records/1",
        "sites/shop/wrapper",
        "sites/shop/settings",
        "sites/shop/alerts?preview&kind=new&contains=java",
        "news",
        "repairs/1",
        "repairs/1/choose?field=title",
        "repairs/1/page.txt",
    ]
    for path in [*paths, *(f"reports/{report.name}" for report in space.reports())]:
        response = tab.goto(home + path)
        assert (response.status, "default-src 'none'" in response.headers["content-security-policy"]) == (200, True)
        assert tab.locator("script:not([nonce]), img[onerror], a[href^=javascript i]").count() == 0, path
    assert "unsafe" not in httpx.get(home).headers["content-security-policy"]
