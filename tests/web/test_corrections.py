"""Correcting, rejecting and rolling back, from pages that may have fallen behind."""

import json

import pytest
from browsing import another, click, go, press, shows
from conftest import wait_until
from pages import CARD, books, cards, classic, each, page, table
from playwright.sync_api import expect

JAVA = books("java")
MORE = '<p class="imprint">Series {id}</p><p class="q">£{half:.2f}</p><p class="r">£{price:.2f}£15.99</p></div>'


def with_more(stock):
    return page(f"<section>{each(CARD.replace('</div>', MORE), stock, half=lambda book: book['price'] / 2)}</section>")


def choose(tab, name, sample):
    click(tab, f"Choose other values for {name}")
    card = tab.locator("label").filter(has=tab.get_by_text(sample, exact=True))
    card.get_by_role("radio").first.check()
    press(tab, "Use these values")


@pytest.fixture
def waiting(space, site):
    space.configure('repair = "review"')
    space.run()
    site.answer(with_more(JAVA))
    assert space.run()["status"] == "broken"


def test_choices_carry_over_between_tabs_and_past_a_comment(space, waiting, visit):
    first = visit()
    go(first, "repairs/1")
    second = another(first, "repairs/1")
    original = first.get_by_role("link", name="full report").get_attribute("href")
    choose(first, "price", f"£{JAVA[0]['price']:.2f}£15.99")
    shows(first, "cannot be read as one price")
    go(first, "repairs/1")
    choose(first, "author", f"Series {JAVA[0]['id']}")
    choose(second, "price", f"£{JAVA[0]['price'] / 2:.2f}")
    space.wrapper.write_text(space.wrapper.read_text() + "# checked today\n")
    wait_until(lambda: len(space.column("SELECT id FROM versions")) == 2)
    go(first, original[1:])
    expect(first.locator("body")).to_contain_text("--accept --proposal 3")
    assert (
        "proposal 3 is waiting in its place" in space.call("repair", "--site", "shop", "--accept", "--proposal", 1).err
    )
    press(second, "Accept")
    shows(second, "Series")
    record = space.run()["records"][0]
    assert (record["author"], record["price"]) == (f"Series {JAVA[0]['id']}", float(f"{JAVA[0]['price'] / 2:.2f}"))
    assert "# checked today" in space.wrapper.read_text()


def test_a_rejected_correction_brings_the_proposal_back_and_a_second_redesign_replaces_that(
    space, site, waiting, visit
):
    tab = visit()
    click(tab, "Review")
    choose(tab, "author", f"Series {JAVA[0]['id']}")
    press(tab, "Reject")
    shows(tab, "Is this repair right?")
    assert tab.url.partition("?")[0].endswith("repairs/1")
    site.answer(table(JAVA))
    space.run()
    assert space.column("SELECT outcome FROM repairs") == ["outdated", "rejected", "proposed"]
    press(tab, "Accept")
    shows(tab, "a design that the site has left again")
    click(tab, "Back to that page")
    assert tab.url.endswith("repairs/3")
    press(tab, "Accept")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("ok")


def test_correcting_an_applied_repair_withdraws_its_false_prices_and_keeps_its_true_news(space, site, hook, visit):
    space.configure(hook.target() + 'digest = "0 0 1 1 *"')
    space.run()
    stock = [JAVA[0] | {"price": 8.0}, *JAVA[1:], *books("rust", 1)]
    halves = [book | {"whole": book["price"], "price": book["price"] / 2} for book in stock]
    site.answer(cards(halves))
    assert space.run()["status"] == "repaired"
    site.answer(
        page(f"<section class='grid'>{each(CARD.replace('</div>', '</div><b>${whole:.2f}</b>'), halves)}</section>")
    )
    space.sql(f"UPDATE pages SET html = '{site.routes['/search'].replace(chr(39), chr(34))}'")
    assert len(space.column("SELECT id FROM change_log")) == 9
    tab = visit()
    go(tab, "repairs/1")
    choose(tab, "price", "$8.00")
    press(tab, "Accept")
    shows(tab, "$8.00")
    changed = {"price": {"before": JAVA[0]["price"], "after": 8}}
    assert [(row["kind"], json.loads(row["fields"] or "0")) for row in space.sql("SELECT * FROM change_log")] == [
        ("new", 0),
        ("changed", changed),
    ]
    unsent = [entry for alert in space.column("SELECT alert FROM outbox") for entry in json.loads(alert)["changes"]]
    assert [entry["kind"] for entry in unsent] == ["new", "changed"]
    click(tab, JAVA[1]["title"])
    shows(tab, f"lowest ${JAVA[1]['price']:.2f}")


def test_rolling_back_refuses_a_stale_page_keeps_each_unfinished_edit_and_says_so(space, site, visit):
    space.run()
    site.answer(cards(JAVA))
    space.run()
    tab = visit()
    go(tab, "sites/shop/wrapper")
    site.answer(table(JAVA + books("rust", 1)))
    assert space.run()["status"] == "repaired"
    tab.get_by_text("Go back to this").last.click()
    press(tab, "Roll back to version 1")
    shows(tab, "from version 2 to version 3 since that page was opened")
    assert len(space.column("SELECT id FROM change_log")) == 1
    for number, kept in ((2, "shop.toml.replaced"), (1, "shop.toml.replaced-2")):
        go(tab, "sites/shop/wrapper")
        space.wrapper.write_text(f"record = unfinished {number}")
        tab.get_by_text("Go back to this").nth(-number).click()
        press(tab, f"Roll back to version {number}")
        shows(tab, f"is kept as wrappers/{kept}.")
        assert space.wrapper.with_name(kept).read_text() == f"record = unfinished {number}"
    expect(tab.get_by_role("heading", level=1)).to_contain_text("rolled back")
    assert json.loads(space.call("status", "--json").out)["state"] == "rolled back"
    site.answer(classic(JAVA))
    press(tab, "Check now")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("ok")
