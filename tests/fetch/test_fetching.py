"""Both fetchers, against real Chromium and a real server."""

import base64
import json
import time
from urllib.parse import unquote

import pytest
from conftest import has_screenshot, visits
from lxml import etree
from pages import ROW, books, cards, classic, each, expected, page

from monitor.errors import PageError
from monitor.fetch.policy import addresses, pacing
from monitor.pages.page import Page

JAVA = books("java")
both = pytest.mark.parametrize("fetcher", ["http", "browser"])
AWKWARD = [
    "<table><tr><td>a<td>b</table>",
    "<p><div>block in a paragraph</div>",
    "<b><i>crossed</b></i>",
    "<table><div>fostered</div><tr><td>x</table>",
    "<a href=1>one<a href=2>two",
    "<picture><source><source><img></picture>a<wbr>b",
    "<head><noscript><img src=x></noscript></head><p>after",
    "<template><p>inert</p></template><svg viewBox='0 0 1 1'><foreignObject><p>x</svg>",
    "<form><input name=attributes><input name=lastChild></form>a<!-- c -->b<o:p @x=1>c",
]


async def stubbed_resolver(host):
    """Both names are this machine. Only what the product believes of them differs."""
    return ["127.0.0.1" if host == "localhost" else "93.184.215.14"]


def scripted(script):
    rows = json.dumps([each(ROW, [book]) for book in JAVA])
    helpers = f"const rows = {rows}; const add = (some) => (results.innerHTML += some.join(''));"
    return page(f'<ul id="results"></ul><script>{helpers}{script}</script>')


def test_the_tree_is_the_browsers_dom(site):
    site.routes |= {f"/{n}": "<!doctype html>" + html for n, html in enumerate(AWKWARD)}
    for path, visit in zip(site.routes.keys() - {"/search"}, visits(site, site.routes.keys() - {"/search"})):
        assert etree.tostring(visit.pages[0].root) == etree.tostring(Page("", site.routes[path]).root)


def test_a_dom_that_html_cannot_spell(site):
    site.routes["/a"] = "<table id=t></table><script>t.append(document.createElement('tr'))</script>"
    assert visits(site, ["/a"])[0].pages[0].root.xpath("/html/body/table/tr")


def test_it_waits_until_the_results_are_there_and_have_stopped_changing(site):
    site.routes |= {
        "/slow": lambda request: time.sleep(1.2) or "{}",
        "/ping": "{}",
        "/late": scripted("setTimeout(() => add(rows), 1500)"),
        "/fetched": scripted("fetch('/slow').then(() => add(rows))"),
        "/batches": scripted(
            "add(rows.slice(0, 3)); setTimeout(() => fetch('/slow').then(() => add(rows.slice(3))), 400)"
        ),
        "/polling": scripted(
            "add(rows); setInterval(() => fetch('/ping'), 30); setInterval(() => (document.title = Date.now()), 20)"
        ),
        "/moved": "<script>location = '/late'</script>",
    }
    for visit in visits(site, ["/late", "/fetched", "/batches", "/polling", "/moved"]):
        assert not visit.gap
        assert len(visit.pages[0].root.xpath("//li[@class='result']")) == 8


def test_numbers_are_read_when_they_have_arrived_and_a_clock_is_not_waited_for(site):
    start = "add(rows); const prices = [...document.querySelectorAll('.price')]; prices.forEach((p) => (p.textContent = 0));"
    scripts = {
        "/counting": "let n = 0; (function up() { prices.forEach((p) => (p.textContent = ++n >> 3)); n < 240 && requestAnimationFrame(up) })()",
        "/one-by-one": "(function next() { prices.shift().textContent = 30; prices.length && setTimeout(next, 400) })()",
        "/clock": "prices.forEach((p) => (p.textContent = 30)); setInterval(() => (prices[0].textContent = Date.now()), 500)",
        "/stopwatch": "prices.forEach((p) => (p.textContent = 30)); setInterval(() => (prices[0].textContent = Date.now()), 10)",
    }
    site.routes |= {path: scripted(start + script) for path, script in scripts.items()}
    last = [
        (each.gap, each.pages[0].root.xpath("//*[@class='price']")[-1].text)
        for each in visits(site, scripts, timeout=3600)
    ]
    assert [(bool(gap), text) for gap, text in last] == [(False, "30")] * 4


def test_a_page_is_laid_out_as_soon_as_a_script_could_tell(site):
    more = "add(rows.slice(4))"
    scripts = [
        f"new IntersectionObserver(([it], seer) => it.isIntersecting && (seer.disconnect(), {more})).observe(results)",
        f"new ResizeObserver((_, seer) => (seer.disconnect(), {more})).observe(results)",
        f"new PerformanceObserver((_, seer) => (seer.disconnect(), {more})).observe({{ type: 'paint', buffered: true }})",
        f"if (results.innerText) {more}",
        f"if (results.checkVisibility()) {more}",
        f"if (document.documentElement.offsetHeight > 100) {more}",
        f"if (document.elementFromPoint(60, 100) !== document.documentElement) {more}",
        f"results.onanimationstart = () => {more}; results.style.animation = 'in 1s'",
        f"addEventListener('animationstart', () => {more}); results.style.animation = 'in 1s'",
        f"requestAnimationFrame(() => {more})",
        f"setTimeout(() => (results.classList.add('out'), (results.ontransitionend = () => {more})), 100)",
        f"setTimeout(() => ((results.style.opacity = 0), results.getAnimations()[0].finished.then(() => {more})), 100)",
    ]
    style = "<style>@keyframes in { to { opacity: 0 } } ul { transition: opacity 50ms } .out { opacity: 0 }</style>"
    pages = [scripted(f"add(rows.slice(0, 4)); setTimeout(() => {{}}, 400); {script}") for script in scripts]
    site.routes |= {f"/{n}": html.replace("</head>", style) for n, html in enumerate(pages)}
    seen = visits(site, [f"/{n}" for n in range(len(scripts))], together=False)
    counts = [len(each.pages[0].root.xpath("//li[@class='result']")) for each in seen]
    assert dict(zip(scripts, counts)) == dict.fromkeys(scripts, len(JAVA))


def test_a_page_without_the_records_settles_too(site):
    site.routes |= {
        "/none": classic([]),
        "/busy": cards(JAVA) + "<script>(function tick() { setTimeout(tick, 50) })()</script>",
    }
    # A deadline that the test would not live to see: only settling ends these visits.
    assert all(not visit.gap for visit in visits(site, ["/none", "/busy"], timeout=3600))


def test_a_page_in_an_endless_loop_fails_by_its_deadline_and_alone(site):
    site.routes["/loop"] = "<script>while (true) {}</script>"
    stuck, fine = visits(site, ["/loop", "/search?q=java"], timeout=6)
    assert isinstance(stuck, PageError)
    assert "longer than 6 s" in str(stuck)
    assert fine.pages[0].root.xpath("//li[@class='result']")


@both
def test_only_web_addresses_are_opened(site, fetcher, tmp_path):
    (tmp_path / "private.html").write_text(classic(JAVA))
    site.routes["/away"] = (302, "", {"Location": (tmp_path / "private.html").as_uri()})
    assert isinstance(visits(site, ["/away"], fetcher)[0], PageError)


@both
def test_keywords_are_encoded_and_cookies_stay_with_their_site(space, site, fetcher):
    keyword = "c++ & c#/é?"
    space.configure(f'[sites.other]\nurl = "{site.url}/other"', [keyword], fetcher)
    space.wrapper.with_name("other.toml").write_text(space.wrapper.read_text())
    space.config.write_text(space.config.read_text().replace("[sites.other]", 'next_page = "//a[@id]"\n[sites.other]'))
    next_link = '<a id="n" href="/second">more</a>'
    site.answer((200, classic(JAVA, next_link), {"Set-Cookie": "who=shop"}))
    site.routes["/second"] = classic(books("rust"))
    site.routes["/other"] = lambda request: (time.sleep(0.5), (302, "", {"Location": "/landed"}))[1]
    site.routes["/landed"] = classic(JAVA)
    other, shop = space.run_all()
    assert (other["status"], shop["records"]) == ("ok", expected(JAVA + books("rust"), site.url))
    seen = {request.path: request for request in site.requests}
    assert seen["/search"].keyword == keyword
    assert (seen["/second"].headers["Cookie"], seen["/landed"].headers["Cookie"]) == ("who=shop", None)


@both
def test_error_statuses(space, site, fetcher):
    answers = {"a": (500, "", {}), "b": (404, classic(JAVA), {}), "c": (403, "Are you a robot?", {})}
    space.configure(keywords=answers, fetcher=fetcher)
    site.answer(lambda request: answers[request.keyword])
    lines = space.run_all()
    assert [(line["status"], line["records"]) for line in lines] == [("failed", []), ("failed", []), ("blocked", [])]
    assert "HTTP 500" in lines[0]["message"]


def test_a_repair_in_the_browser_has_a_screenshot(space, site):
    space.configure(fetcher="browser")
    space.run()
    site.show(cards)
    assert space.run()["status"] == "repaired"
    assert has_screenshot(space.reports()[0])


def test_without_a_browser_the_error_gives_the_command(space, monkeypatch, tmp_path):
    space.configure(fetcher="browser")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv("RECORDMON_BROWSER", raising=False)
    assert "-m playwright install" in space.run()["message"]


def test_requests_to_one_host_keep_their_distance(space, site):
    space.configure("delay = 0.3", keywords=["a", "b", "c"])
    start = time.monotonic()
    space.run_all()
    assert site.requests[-1].at - start >= 0.6


def test_pages_end_at_a_loop_at_the_limit_and_at_another_host(space, site):
    def numbered(request):
        number = int(request.query.get("p", 1))
        return classic(books(f"part {number}", 3), f'<a rel="next" href="{link(number)}">next</a>')

    site.answer(numbered)
    space.configure("next_page = \"//a[@rel='next']\"\nmax_pages = 4")
    for link, count in (lambda n: f"?p={n + 1}", 12), (lambda n: "?p=2", 6), (lambda n: "http://localhost:1/", 3):  # noqa: B007
        assert len(space.run()["records"]) == count


@pytest.mark.parametrize(
    ("robots", "status"),
    [
        ("\ufeffUser-agent: *\nDisallow: /search", "blocked"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: RecordMon\nAllow: /search?q=*\nDisallow: /", "ok"),
        ((403, "User-agent: *\nDisallow: /", {}), "ok"),
        ((503, "", {}), "failed"),
    ],
)
def test_robots_txt(space, site, robots, status):
    site.routes["/robots.txt"] = robots
    line = space.run()
    assert (line["status"], bool(site.requests)) == (status, status == "ok")
    assert ("robots = false" in line.get("message", "")) == (status == "blocked")
    space.configure("robots = false")
    assert space.run()["status"] == "ok"


@both
def test_retry_after_holds_back_the_other_searches(space, site, fetcher):
    space.configure("delay = 0.2", list("abcdefgh"), fetcher)
    site.answer((429, "Slow down", {"Retry-After": "600"}))
    assert {line["status"] for line in space.run_all()} == {"failed"}
    assert len(site.requests) <= 3


@both
def test_a_public_site_cannot_lead_to_a_private_address(site, fetcher, monkeypatch):
    monkeypatch.setattr(addresses, "resolve", stubbed_resolver)
    private = f"http://localhost:{site.server_port}/private"
    site.routes |= {
        "/private": "secret",
        "/redirect": (302, "", {"Location": private}),
        "/script": f"<script>location = '{private}'</script>",
    }
    refused, _, fine = visits(site, ["/redirect", "/script", "/search"], fetcher)
    assert "local or private" in str(refused)
    assert fine.pages[0].status == 200
    assert "/private" not in [request.path for request in site.requests]


@both
def test_headers_go_to_the_sites_own_origin_only(space, site, fetcher, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "k3y-0123456789abcdef")
    elsewhere = f"http://localhost:{site.server_port}"
    site.answer((302, "", {"Location": "/moved"}))
    site.routes |= {
        "/moved": (302, "", {"Location": f"{elsewhere}/landed"}),
        "/landed": classic(
            JAVA, f'<script src="{elsewhere}/tracker.js"></script><script src="{site.url}/own.js"></script>'
        ),
    }
    space.configure('headers = { X-Key = "${SHOP_KEY}" }\nuser_agent = "watcher/1"\nlocale = "de-AT"', fetcher=fetcher)
    assert space.run()["status"] == "ok"
    for request in site.requests:
        assert request.headers["X-Key"] == (
            None if request.path in ("/landed", "/tracker.js") else "k3y-0123456789abcdef"
        )
        assert (request.headers["User-Agent"], request.headers["Accept-Language"][:5]) == ("watcher/1", "de-AT")


@both
def test_a_proxy_with_a_password(space, site, fetcher):
    def as_proxy(request):
        if request.headers["Proxy-Authorization"] != "Basic " + base64.b64encode(b"me:p@ss").decode():
            return 407, "", {"Proxy-Authenticate": "Basic"}
        return classic(JAVA if request.target.startswith("http://") else [])

    site.answer(as_proxy)
    space.configure(f'proxy = "http://me:p%40ss@127.0.0.1:{site.server_port}"', fetcher=fetcher)
    assert space.run()["records"] == expected(JAVA, site.url)


@both
@pytest.mark.parametrize(("encoding", "keyword"), [("shift_jis", "東京"), ("windows-1251", "книга")])
def test_a_site_in_a_legacy_encoding(space, site, fetcher, encoding, keyword):
    def answer(request):
        asked = unquote(request.target.partition("=")[2], encoding)
        html = classic(books(asked)).replace("<head>", f'<head><meta charset="{encoding}">')
        return 200, html.encode(encoding), {"Content-Type": "text/html"}

    site.answer(answer)
    space.configure(f'keyword_encoding = "{encoding}"', [keyword], fetcher)
    assert space.run()["records"] == expected(books(keyword), site.url)


def test_a_struggling_host_is_asked_ever_more_slowly_and_then_left_alone(space, site, monkeypatch):
    monkeypatch.setattr(pacing, "WORTH_WAITING", 0.5)
    space.configure("delay = 0.1", list("abcdefgh"))
    site.answer((503, "", {}))
    lines = space.run_all()
    assert site.requests[-1].at - site.requests[-2].at > 0.35
    assert (len(site.requests) <= 4, "times in a row" in lines[-1]["message"]) == (True, True)


def test_a_public_site_cannot_lead_to_a_private_address_by_link_frame_or_window(space, site, monkeypatch):
    monkeypatch.setattr(addresses, "resolve", stubbed_resolver)
    private = f"http://localhost:{site.server_port}/private"
    lures = f'<iframe src="{private}"></iframe><script>open("{private}")</script><button id="b" onclick="location = \'{private}\'">Next</button>'
    site.answer(classic(JAVA, lures).replace('href="/book/', f'href="{private}?'))
    space.wrapper.with_name("book.toml").write_text('record = "/html"\nfields.text = "//body"')
    space.configure('next_page = "//button"\nfollow.wrapper = "book"', fetcher="browser")
    line = space.run()
    assert ("another host" in line["message"], "local or private" in line["message"]) == (True, True)
    assert "/private" not in site.paths()
