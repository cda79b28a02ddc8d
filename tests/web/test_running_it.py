"""Settings, alerts, news and trouble, from the browser alone."""

import re
import stat
import threading
from zoneinfo import ZoneInfo

from browsing import click, go, press, shows, titles
from conftest import wait_until
from pages import ROW, books, classic, each, page
from playwright.sync_api import expect
from receivers import checks, free_port

from monitor.clock import now

JAVA = books("java")


def heading(tab, text):
    expect(tab.get_by_role("heading", level=1)).to_contain_text(text)


def test_a_site_is_changed_paused_removed_and_added_again(space, site, visit):
    space.configure("next_page = \"//a[@rel='next']\"  # as it is now\n\n# The end.")
    space.run()
    tab = visit()
    go(tab, "sites/shop/settings")
    for label, text, why in (
        ("Address", f"{site.url}/search?q=x", "none of the keywords"),
        ("Keywords", " ", "at least one keyword"),
    ):
        tab.get_by_label("Address").fill(f"{site.url}/search?q={{keyword}}")
        tab.get_by_label(label).fill(text)
        press(tab, "Save")
        shows(tab, why)
    tab.get_by_label("Address").fill(f"{site.url}/search?sort=new&q=Rust")
    tab.get_by_label("Keywords").fill("java\nrust")
    tab.get_by_label("At", exact=True).check()
    tab.get_by_label("Time of day").fill("07:30")
    tab.get_by_label("Read up to").fill("2")
    press(tab, "Save")
    shows(tab, "2 keywords")
    for part in ("sort=new&q={keyword}", 'cron = "30 7 * * *"', "max_pages = 2", "# as it is now"):
        assert part in space.config.read_text()
    assert space.config.read_text().endswith("\n\n# The end.\n")
    wait_until(lambda: len(space.column("SELECT id FROM checks")) == 3)
    press(tab, "Pause")
    heading(tab, "paused")
    assert (space.run_all(), len(space.column("SELECT id FROM checks"))) == ([], 3)
    press(tab, "Resume")
    heading(tab, "ok")
    click(tab, "Settings")
    tab.get_by_text("Remove…").click()
    press(tab, "Remove shop")
    shows(tab, "Nothing is being watched yet")
    assert "# The end." in space.config.read_text()
    click(tab, "Add a site")
    tab.get_by_label("Address").fill(f"{site.url}/search?q=java")
    tab.get_by_label("Keyword").fill("java")
    press(tab, "Find the records")
    tab.get_by_label("Name of the site").fill("shop")
    press(tab, "Save")
    shows(tab, "8 records")
    click(tab, "Wrapper")
    shows(tab, "Version 2")


def test_targets_keep_their_secrets_and_a_preview_is_what_is_then_sent(space, site, mailbox, hook, visit):
    prices = [50, 40, 45, 30, 70, 55]
    story = [[JAVA[0] | {"price": price}, *(book | {"price": 99} for book in JAVA[1:])] for price in [70, *prices]]
    checks(space, *story)
    site.routes["/hook/s3cret-path"] = hook.receive
    tab = visit()
    click(tab, "say where to")
    chat, mail = (tab.get_by_role("form", name=name) for name in ("Add a chat", "Add a mail"))
    for url, text in (
        ("s3cret nonsense", "not the address of one service"),
        (f"json://127.0.0.1:{site.server_port}/hook/s3cret-path", "team is added"),
    ):
        chat.get_by_label("Its address").fill(url)
        chat.get_by_label("A name for it").fill("team")
        press(tab, "Add the service")
        shows(tab, text)
        assert "s3cret" not in tab.content() + space.config.read_text()
    assert stat.S_IMODE((space.folder / ".recordmon" / "secrets.toml").stat().st_mode) == 0o600
    mail.get_by_label("Send to").fill("me@example.com")
    mail.get_by_label("Through the mail server").fill(re.search(r"127[\d.:]+", mailbox.target)[0])
    mail.get_by_label("A name for it").fill("me")
    press(tab, "Add the mail address")
    for name in ("team", "me"):
        press(tab, f"Send a test to {name}")
        shows(tab, f"delivered to {name}")
    assert (hook.titles(), mailbox[0]["To"]) == (["recordmon: test alert"], "me@example.com")
    go(tab, "sites/shop/alerts")
    tab.get_by_label("is below").fill("60")
    press(tab, "Preview")
    shows(tab, "would have sent 4 of the last 6 changes")
    shows(tab, "1 record meets it now")
    previewed = tab.locator(".news ins").all_inner_texts()[::-1]
    press(tab, "Add the condition")
    shows(tab, "price is below 60")
    checks(space, *story)
    wait_until(lambda: not space.column("SELECT id FROM outbox"))
    assert re.findall(r"→ (\S+)", "\n".join(message["message"] for message in hook)) == previewed
    press(tab, "Remove condition 1")
    shows(tab, "You are told of every change")
    click(tab, "Alerts")
    tab.get_by_text("Remove…").first.click()
    press(tab, "Remove team")
    shows(tab, "team is removed")
    assert "s3cret" not in (space.folder / ".recordmon" / "secrets.toml").read_text()
    press(tab, "Sign out")
    assert go(tab, "alerts").status == 401


def test_news_pictures_a_missing_item_a_gap_in_a_chart_and_one_time_zone(space, site, visit):
    row = ROW.replace("</li>", '<img src="/cover/{id}"> <p>{state}</p><p>{long}</p></li>')
    space.wrapper.write_text(
        space.wrapper.read_text().replace("price =", 'about = "p[2]"\nprice =')
        + 'image = { css = "img", type = "url" }\nin_stock = { item = "in_stock" }\n'
    )
    site.routes[f"/cover/{JAVA[0]['id']}"] = (
        200,
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        {"Content-Type": "image/svg+xml"},
    )
    site.routes[f"/cover/{JAVA[1]['id']}"] = "<script>alert(1)</script>"

    def shop(stock, sold_out=False):
        words = lambda book: "Sold out" if sold_out and book["id"] == JAVA[0]["id"] else "In stock"  # noqa: E731
        return page(f"<ul>{each(row, stock, state=words, long=lambda book: book['title'] * 9)}</ul>")

    checks(space, shop(JAVA), shop(JAVA, True), shop(JAVA), shop(JAVA[:-1], True))
    tab = visit()
    shows(tab, "In stock → Sold out")
    tab.wait_for_function("() => document.querySelector('.thumb').naturalWidth === 9")
    assert [tab.request.get(f"{tab.home}pictures/{id}").status for id in (1, 1, 2)] == [200, 200, 404]
    assert [each.headers["User-Agent"][:9] for each in site.requests if "cover" in each.path] == ["recordmon"] * 2
    tab.set_viewport_size({"width": 360, "height": 700})
    go(tab, "sites/shop")
    expect(tab.locator("tr.missing")).to_contain_text(JAVA[-1]["title"])
    box = tab.locator("td[data-label=price]").first.bounding_box()
    assert (box["x"] + box["width"] < 360, tab.evaluate("document.documentElement.scrollWidth")) == (True, 360)
    click(tab, JAVA[0]["title"])
    lines = [path.get_attribute("d") for path in tab.locator(".chart .line").all()]
    assert (len(lines), "H100" in lines[-1]) == (2, False)
    tab.locator("footer a").click()
    tab.get_by_label("Show times in").select_option("Asia/Kathmandu")
    press(tab, "Save")
    before = now()
    checks(space, shop(JAVA))
    times = {f"{each.astimezone(ZoneInfo('Asia/Kathmandu')):%H:%M}" for each in (before, now())}
    go(tab, "news")
    assert tab.locator(".event time").first.inner_text() in times
    assert any(f"{each} (Asia/Kathmandu)" in report.read_text() for each in times for report in space.reports())


def test_a_check_that_lands_moves_neither_the_page_nor_a_search_nor_a_record(space, site, visit):
    stock, answering = books("java", 60), threading.Event()
    checks(space, stock)
    tab = visit()
    for number, path in enumerate(("sites/shop/changes", "sites/shop"), 1):
        answering.clear()
        stock[-number]["price"] = 1.25 * number
        site.answer(lambda request: answering.wait() and classic(stock))
        go(tab, path)
        press(tab, "Check now")
        shows(tab, "Checking…")
        if path == "sites/shop":
            tab.get_by_role("searchbox").fill("waln")
        answering.set()
        shows(tab, f"${1.25 * number:.2f}")
        shows(tab, "Check now")
        assert tab.url == tab.home + path
    expect(tab.get_by_role("searchbox")).to_have_value("waln")
    first = titles(tab)
    checks(
        space, [*books("rust", 5), *(book | {"price": 2} if place > 52 else book for place, book in enumerate(stock))]
    )
    click(tab, "Next")
    assert sorted(first + titles(tab)) == sorted(book["title"] for book in stock)
    shows(tab, "$2.00")


def test_each_trouble_is_told_in_plain_words_with_a_way_out(space, site, visit):
    more = f'next_page = "//a[@rel=\'next\']"\n[sites.down]\nurl = "http://127.0.0.1:{free_port()}/"'
    space.configure(more)
    space.wrapper.with_name("down.toml").write_text(space.wrapper.read_text())
    captcha = '<title>Just a moment</title><div class="g-recaptcha">Verify you are human</div>'
    site.answer(
        lambda request: captcha if "p" in request.query else classic(JAVA, '<a rel="next" href="?q=java&p=2">Next</a>')
    )
    space.run_all()
    tab = visit()
    for text in ("partly read", "it is a captcha", "The site could not be reached", "2 things need you"):
        shows(tab, text)
    for path in ("sites/shop/checks", "sites/down/checks"):
        go(tab, path)
        shows(tab, "Check again")
        expect(tab.locator(".good")).to_have_count(0)
    good, wrapper = space.config.read_text(), space.wrapper.read_text()
    space.config.write_text(good + "evry = 1\n")
    space.wrapper.write_text("record = ")
    wait_until(lambda: "4 things need you" in go(tab).text())
    shows(tab, "would not start again")
    for kept in ("config.toml.refused", "shop.toml.replaced"):
        go(tab)
        tab.locator(".trouble", has_text="settings file" if "config" in kept else "wrapper file").get_by_role(
            "button"
        ).click()
        shows(tab, kept)
    assert (space.config.read_text(), space.wrapper.read_text()) == (good, wrapper)
    assert "2 things need you" in go(tab).text()
