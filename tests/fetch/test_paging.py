"""Every way in which a site spreads its results out, in Chromium."""

import json
import time

import pytest
from conftest import visits
from pages import ROW, books, cards, classic, each, expected, page

STOCK = books("java", 12)
ROWS = json.dumps([each(ROW, [book]).replace("<li ", '<li style="height: 400px" ') for book in STOCK])


def app(markup, script):
    helpers = "let n = 0; const load = async () => (await fetch(`/rows?n=${n++}`)).json();"
    return page(f'<ul id="results"></ul>{markup}<script>{helpers}{script}</script>')


REPLACE = "const show = async () => { results.innerHTML = (await load()).join(''); b.disabled = n == 3 }; b.onclick = show; show()"
APPEND = "const show = async () => { results.innerHTML += (await load()).join(''); b.hidden = n == 3 }; b.onclick = show; show()"
SCROLL = """let busy; const show = async () => { busy = 1; results.insertAdjacentHTML('beforeend', (await load()).join('')); busy = 0 };
show(); onscroll = () => !busy && scrollY + innerHeight > document.body.scrollHeight - 300 && show()"""
KINDS = {
    "button": ("next_page = \"//*[@id='b']\"", app('<button id="b">Next</button>', REPLACE)),
    "script link": (
        "next_page = \"//*[@id='b']\"",
        app('<a id="b" href="#">Next</a>', REPLACE.replace("b.disabled = n == 3", "if (n == 3) n--")),
    ),
    "load more": ("next_page = \"//*[@id='b']\"", app('<button id="b">Load more</button>', APPEND)),
    "scroll": ("infinite_scroll = true", app("", SCROLL)),
}


@pytest.fixture
def rows(site):
    def some(request):
        time.sleep(0.1)
        return json.dumps(json.loads(ROWS)[4 * int(request.query["n"]) :][:4])

    site.routes["/rows"] = some
    return some


@pytest.mark.parametrize("kind", KINDS)
def test_pages_within_a_page(space, site, rows, kind):
    setting, html = KINDS[kind]
    site.answer(html)
    space.configure(setting, fetcher="browser")
    line = space.run()
    assert (line["records"], line.get("message")) == (expected(STOCK, site.url), None)
    space.configure(f"{setting}\nmax_pages = 2", fetcher="browser")
    assert space.run()["records"] == expected(STOCK[:8], site.url)


def test_more_that_fails_to_load_is_a_gap_and_removes_nothing(space, site, rows):
    site.answer(KINDS["load more"][1])
    space.configure(KINDS["load more"][0], fetcher="browser")
    space.run()
    site.routes["/rows"] = lambda request: (500, "", {}) if request.query["n"] == "2" else rows(request)
    assert "page 3 was not read" in space.run()["message"]
    assert space.column("SELECT max(misses) FROM records") == [0]


@pytest.mark.parametrize(
    "past_the_end", [classic([]), page("<p></p>"), (404, "", {}), classic(STOCK[8:]), classic(STOCK[:4])]
)
def test_numbered_pages_end_however_the_site_ends_them(space, site, past_the_end):
    site.answer(lambda r: classic(STOCK[4 * int(r.query["p"]) - 4 :][:4]) if int(r.query["p"]) < 4 else past_the_end)
    space.configure("max_pages = 50", path="/search?q={keyword}&p={page}")
    line = space.run()
    assert (line["records"], line.get("message"), len(site.requests)) == (expected(STOCK, site.url), None, 4)


def linked(site, pager, layout=classic):
    def numbered(request):
        number = int(request.query.get("p", 1))
        return layout(STOCK[4 * number - 4 :][:4], pager(number))

    site.answer(numbered)


def old_pager(number):
    return f'<a class="next" href="?q=java&p={number + 1}">Next</a>' * (number < 3)


def new_pager(number):
    back = f'<a class="c" href="?q=java&p={number - 1}">‹ Previous page</a>' * (number > 1)
    forth = f'<a class="c" href="?q=java&p={number + 1}">Next page ›</a>' * (number < 3)
    return f'<nav>{back}<a class="c" href="?q=java&p=3">Last</a>{forth}</nav>'


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_the_next_link_is_repaired(space, site, fetcher):
    linked(site, old_pager)
    space.configure('next_page = { css = "a.next" }', fetcher=fetcher)
    space.run()
    linked(site, new_pager)
    for status in ("repaired", "ok"):
        line = space.run()
        assert (line["status"], line["records"]) == (status, expected(STOCK, site.url))
    assert space.column("SELECT cause FROM versions") == ["edited by hand", "repaired"]


def test_a_redesign_of_the_list_and_its_next_link_names_the_list_first_and_each_once(space, site):
    linked(site, old_pager)
    space.configure('next_page = { css = "a.next" }')
    space.run()
    linked(site, new_pager, cards)
    line = space.run()
    assert (line["status"], line["message"].count("next link")) == ("repaired", 1)
    assert line["message"].startswith("The wrapper finds no records")


def test_a_search_with_one_page_does_not_take_a_carousel_for_its_pager(space, site):
    carousel = '<div class="picks"><a href="/picks?slide=2">Next</a></div>'
    site.answer(
        lambda r: classic(
            books(r.keyword + r.query.get("p", ""), 4),
            old_pager(int(r.query.get("p", 1))) * (r.keyword == "java") + carousel,
        )
    )
    space.configure('next_page = { css = "a.next" }', ["java", "rust"])
    for _ in range(2):
        assert [(line["status"], line.get("message")) for line in space.run_all()] == [("ok", None)] * 2
    assert "/picks" not in site.paths()


def test_a_next_link_that_is_not_clearly_the_same_waits_for_a_person(space, site):
    linked(site, old_pager)
    space.configure('next_page = { css = "a.next" }')
    space.run()
    linked(site, lambda number: old_pager(number).replace('"next"', '"next-link"').replace("Next", "Onwards"))
    assert "Partly read" in space.run()["message"]
    assert space.call("repair", "--site", "shop", "--accept").code == 0
    assert space.run()["records"] == expected(STOCK, site.url)


def test_a_list_has_not_ended_while_a_link_in_any_words_leads_to_its_second_page(space, site):
    linked(site, old_pager)
    space.configure('next_page = { css = "a.next" }')
    space.run()
    site.answer(classic(STOCK[:4]).replace("<footer", '<a href="?q=java&p=2">Ymlaen</a><footer'))
    assert all("Partly read" in space.run()["message"] for _ in range(4))
    space.call("repair", "--site", "shop", "--accept")
    space.run()
    assert space.column("SELECT count(*) FROM current_records") == [len(STOCK)]


def test_frames_shadow_dom_and_skeletons(site):
    four = json.dumps(each(ROW, STOCK[:4]))
    shadow = "const fill = (host, html) => (host.attachShadow({ mode: 'open' }).innerHTML = html);"
    site.routes |= {
        "/slow": lambda request: time.sleep(1) or "",
        "/deep/inner": page(f"<ul id='r'></ul><script>setTimeout(() => (r.innerHTML = {four}), 300)</script>").replace(
            "/book/", "book/"
        ),
        "/framed": page(
            f'<iframe width="800" height="600" src="http://localhost:{site.server_port}/deep/inner"></iframe>'
        ),
        "/frameset": '<frameset cols="*"><frame src="/framed"></frameset>',
        "/shadow": page(f"""<div id="a"></div><script>{shadow} fill(a, '<div id="b"></div>');
            fetch('/slow').then(() => fill(a.shadowRoot.firstChild, {four}))</script>"""),
        "/skeleton": page(f"""<ul id="r">{'<li class="result"><h2><a>Loading…</a></h2></li>' * 6}</ul>
            <script>fetch('/slow').then(() => (r.innerHTML = {four}))</script>"""),
        "/advertised": classic(STOCK[:4], '<iframe width="800" height="600" src="/search?q=ads"></iframe>'),
    }
    results = visits(site, ["/framed", "/frameset", "/shadow", "/skeleton", "/advertised"])
    for fetched in results:
        assert fetched.pages[0].root.xpath("//li[@class='result']//a/text()") == [book["title"] for book in STOCK[:4]]
    link = f"http://localhost:{site.server_port}/deep/book/{STOCK[0]['id']}"
    assert results[0].pages[0].root.xpath("string(//li[@class='result']//a/@href)") == link


def test_steps_and_a_pager_inside_a_frame_and_a_shadow_root(space, site, rows):
    box = "<div id='h'></div><script>h.attachShadow({ mode: 'open' }).innerHTML = `<form action='/inner'><input name='q'></form>`</script>"
    site.routes |= {
        "/": page('<iframe width="800" height="600" src="/box"></iframe>'),
        "/box": box,
        "/inner": KINDS["button"][1],
    }
    steps = 'steps = [{ fill = "//input", text = "{keyword}" }, { press = "Enter" }]'
    space.configure(f"{steps}\n{KINDS['button'][0]}", fetcher="browser", path="/")
    assert space.run()["records"] == expected(STOCK, site.url)


@pytest.mark.parametrize("failing", [2, 3])
def test_an_error_that_is_served_as_a_page_is_not_the_end(space, site, failing):
    def numbered(request):
        return classic(STOCK[4 * int(request.query["p"]) - 4 :][:4])

    site.answer(numbered)
    space.configure(path="/search?q={keyword}&p={page}")
    space.run()
    site.answer(
        lambda request: page("<p>Something went wrong</p>") if int(request.query["p"]) == failing else numbered(request)
    )
    assert "Partly read" in space.run()["message"]
    assert space.column("SELECT max(misses) FROM records") == [0]


def test_a_batch_that_fails_removes_nothing_but_a_request_that_always_fails_is_no_doubt(space, site, rows):
    site.routes["/me"] = (401, "", {})
    site.answer(
        app("", "fetch('/me'); (async () => { for (const _ of 'abc') results.innerHTML += (await load()).join('') })()")
    )
    space.configure(fetcher="browser")
    space.run()
    site.routes["/rows"] = lambda request: (500, "", {}) if request.query["n"] == "2" else rows(request)
    assert "A request that the page made failed" in space.run()["message"]
    site.routes["/rows"] = lambda request: "[]" if request.query["n"] == "2" else rows(request)
    assert ("message" in space.run(), space.column("SELECT sum(misses) FROM records")) == (False, [4])


def test_a_list_whose_request_keeps_failing_is_never_taken_for_empty(space, site, rows):
    site.answer(app("", "load().then((some) => (results.innerHTML = some.join('')))"))
    space.configure(fetcher="browser")
    space.run()
    site.routes["/rows"] = (500, "", {})
    space.run()
    space.sql("UPDATE searches SET doubt_checks = 9")
    assert (space.run()["status"], space.column("SELECT sum(misses) FROM records")) == ("failed", [0])


def test_more_that_answers_with_nothing_while_its_button_stays_is_not_the_end(space, site, rows):
    site.answer(KINDS["load more"][1].replace("n == 3", "results.children.length == 12"))
    space.configure(KINDS["load more"][0], fetcher="browser")
    space.run()
    site.routes["/rows"] = lambda request: "[]" if request.query["n"] == "2" else rows(request)
    assert "Partly read" in space.run()["message"]


def test_placeholder_prices_are_not_published_when_the_real_ones_fail(space, site):
    fill = "fetch('/price').then((it) => it.json()).then((it) => (document.querySelector('.price').textContent = it))"
    site.routes |= {"/price": '"$1.50"', "/search": classic(STOCK, f"<script>{fill}</script>")}
    space.configure(fetcher="browser")
    assert space.run()["records"][0]["price"] == 1.5
    site.routes["/price"] = (500, "", {})
    assert (space.run()["status"], space.column("SELECT id FROM changes")) == ("failed", [])
