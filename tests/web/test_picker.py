"""The picker in Chromium: for a new site, for a repair, and for a site that works."""

import json

from browsing import click, go, press, shows, titles
from conftest import wait_until
from pages import CARD, ROW, books, classic, each, page
from playwright.sync_api import expect

JAVA, GARDEN = books("java"), books("garden", 4)
PICTURE = (200, '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>', {"Content-Type": "image/svg+xml"})


def point(tab, text):
    tab.frame_locator("iframe").get_by_text(text).first.click()


def said(tab, text):
    expect(tab.locator("#panel .notice")).to_contain_text(text)


def test_a_new_site_is_picked_from_another_list_and_nothing_of_its_page_runs_or_loads(space, site, visit):
    card = CARD.replace("</div>", '<i class="z">Shelf {id}</i><img src="/cover.svg?{id}"></div>')
    traps = """<link rel="stylesheet" href="/look.css"><script>alert(1)</script><iframe src="/framed"></iframe>
    <style>p { background: url(/styled) } </style><style>/* &lt;/style><script>alert(1)</script> */</style>
    <svg onload="alert(1)"><image href="/drawn"/></svg><meta http-equiv="refresh" content="99;url=/sent">
    <a href="javascript:alert(1)" onclick="alert(1)" style="background: url('/inline')">Tap</a>
    <div style="position: fixed; inset: 0">We use biscuits</div>"""
    site.answer(classic(JAVA, f"<aside>{each(card, GARDEN)}</aside>{traps}"))
    site.routes["/look.css"] = (200, '@import "/imported"; .name { color: rgb(1, 2, 3) }', {"Content-Type": "text/css"})
    site.routes["/cover.svg"] = PICTURE
    space.config.write_text('[web]\nport = 0\n[defaults]\nfetcher = "http"\ndelay = 0\n')
    tab = visit()
    click(tab, "Add a site")
    tab.get_by_label("Address").fill(f"{site.url}/search")
    press(tab, "Find the records")
    press(tab, "Change on the page")
    copy = tab.frame_locator("iframe")
    expect(copy.locator("[data-recordmon-record]")).to_have_count(8)
    expect(copy.locator(".name").first).to_have_css("color", "rgb(1, 2, 3)")
    assert copy.locator("img").first.evaluate("it => [it.naturalWidth, origin]") == [40, "null"]
    point(tab, "Tap")
    said(tab, "outside the marked records")
    tab.get_by_label("Chooses another list").check()
    point(tab, f"Shelf {GARDEN[1]['id']}")
    expect(copy.locator("[data-recordmon-record]")).to_have_count(4)
    expect(tab.get_by_role("region", name="Records")).to_contain_text(f"Shelf {GARDEN[3]['id']}")
    tab.locator(".fields input[name=name]").last.fill("shelf")
    tab.keyboard.press("Enter")
    said(tab, "is now shelf")
    for kind, answer in (("date", "cannot be read as a date"), ("number", "shelf is found in 4 of 4")):
        tab.get_by_label("Kind of shelf").select_option(kind)
        said(tab, answer)
    press(tab, "Drop price")
    said(tab, "Dropped price")
    press(tab, "Undo")
    expect(tab.get_by_label("Name for price")).to_be_visible()
    press(tab, "Drop url")
    said(tab, "Dropped url")
    tab.get_by_label("Leaves out a record").check()
    point(tab, GARDEN[0]["title"])
    expect(tab.get_by_role("heading", level=1)).to_have_text("3 records")
    press(tab, "Use these records")
    tab.get_by_label("Name of the site").fill("shop")
    press(tab, "Save")
    shows(tab, "3 records")
    assert [(each["title"], each["shelf"]) for each in space.run()["records"]] == [
        (b["title"], b["id"]) for b in GARDEN[1:]
    ]
    assert "url" not in space.run()["records"][0]
    assert {each.path for each in site.requests} == {"/search", "/look.css", "/cover.svg"}
    assert all(each.headers["User-Agent"].startswith("recordmon") for each in site.requests)


def test_a_page_that_is_taken_for_a_text_can_be_marked_as_one_item(space, site, visit):
    site.answer(
        page('<h1>Case 23-117</h1><div><p>Before the second chamber</p><p class="stage">Hearing pending</p></div>')
    )
    space.config.write_text('[web]\nport = 0\n[defaults]\nfetcher = "browser"\ndelay = 0\n')
    tab = visit()
    click(tab, "Add a site")
    tab.get_by_label("Address").fill(f"{site.url}/search")
    press(tab, "Find the records")
    press(tab, "Change on the page")
    press(tab, "The page is about one item")
    said(tab, "read as one item")
    point(tab, "Hearing pending")
    said(tab, "is found in 1 of 1")
    press(tab, "Use these records")
    press(tab, "Save")
    shows(tab, "Hearing pending")
    assert list(json.loads(*space.column("SELECT data FROM current_records")).values()) == [
        "Case 23-117",
        "Hearing pending",
    ]


def test_a_breakage_with_no_proposal_is_mended_on_its_saved_page_and_no_news_is_lost(space, site, visit):
    space.configure('repair = "off"')
    space.run()
    stock = [JAVA[0] | {"price": 1.5}, *JAVA[1:]]
    site.answer(page(f"<div>{each(CARD, stock)}</div><aside>{each(CARD, GARDEN)}</aside>"))
    assert space.run()["status"] == "broken"
    tab = visit()
    shows(tab, "its records were not found again")
    press(tab, "Show the records")
    point(tab, GARDEN[2]["title"])
    expect(tab.get_by_role("heading", level=1)).to_have_text("4 records")
    press(tab, "Review this")
    shows(tab, GARDEN[0]["title"])
    press(tab, "Change on the page")  # now it is a proposal with the wrong list
    click(tab, "choose a list")
    tab.locator("label", has_text=JAVA[0]["title"]).get_by_role("radio").check()
    press(tab, "Use this list")
    expect(tab.get_by_role("heading", level=1)).to_have_text("8 records")
    press(tab, "Review this")
    press(tab, "Accept")
    shows(tab, "$1.50")
    assert space.run()["records"][1] == {
        name: JAVA[1].get(name, f"{site.url}/book/{JAVA[1]['id']}") for name in ("title", "url", "author", "price")
    }
    assert space.column("SELECT fields FROM change_log") == [f'{{"price":{{"before":{JAVA[0]["price"]},"after":1.5}}}}']


def test_a_working_site_gains_fields_by_a_click_and_by_sample_values(space, site, visit):
    row = ROW.replace("</li>", '<p class="isbn">ISBN 978-{id}</p>{note}</li>')
    site.answer(
        page(f"<ul>{each(row, JAVA, note=lambda book: '<em>Signed copy</em>' * (book['id'] == JAVA[2]['id']))}</ul>")
    )
    space.configure("alert_when = [{ below = 10 }]")
    space.run()
    tab = visit()
    go(tab, "sites/shop")
    press(tab, "Edit fields")
    point(tab, "Signed copy")
    said(tab, "found in 1 of 8")
    click(tab, "add a field")
    tab.locator("label", has_text=f"ISBN 978-{JAVA[0]['id']}").get_by_role("radio").first.check()
    press(tab, "Use these values")
    press(tab, "Drop price")
    said(tab, "Dropped price")
    press(tab, "Save")
    said(tab, "conditions or settings use price")
    press(tab, "Undo")
    expect(tab.get_by_label("Name for price")).to_be_visible()
    press(tab, "Save")
    shows(tab, f"ISBN 978-{JAVA[7]['id']}")
    wait_until(lambda: len(space.column("SELECT id FROM checks")) == 2)
    assert (len(titles(tab)), space.column("SELECT id FROM changes")) == (8, [])
    assert space.wrapper.read_text().startswith("# Our wrapper.")
