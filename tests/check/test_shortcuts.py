"""`fetcher = "auto"`, against honest sites and sites that are built to fool it."""

import json
from itertools import count

import pytest
from pages import ROW, books, cards, classic, each, expected, page

JAVA = books("java")
CHEAPER = [JAVA[0] | {"price": 1.5}, *JAVA[1:]]
RENDER = "fetch('/api').then((answer) => answer.json()).then((rows) => (results.innerHTML = rows))"


def is_browser(request):
    return "Chrome" in request.headers["User-Agent"]


def scripted(script=RENDER, rows=""):
    return page(f'<ul id="results">{rows}</ul><script>{script}</script>')


def api(stock):
    return json.dumps(each(ROW, stock))


@pytest.fixture
def auto(space, site):
    def check(stock=None):
        """How it went: by which shortcut, or in the browser."""
        site.requests.clear()
        line = space.run()
        assert stock is None or line["records"] == expected(stock, site.url)
        assert any(map(is_browser, site.requests)) == ("shortcut" not in line)
        space.line = line
        return line.get("shortcut", "browser")

    space.configure(fetcher="auto")
    space.check = check
    return space


def test_a_server_rendered_page_earns_plain_http_with_cookies_and_conditional_requests(auto, site):
    def answer(request):
        tag = f'"{len(site.stock)}-{site.stock[0]["price"]}"'
        if not (is_browser(request) or request.headers["Cookie"] == "zone=eu"):
            return 403, "", {}
        if request.headers["If-None-Match"] == tag:
            return 304, "", {}
        return 200, classic(site.stock), {"ETag": tag, "Set-Cookie": "zone=eu"}

    site.stock = JAVA
    site.answer(answer)
    assert [auto.check(JAVA), auto.check(JAVA)] == ["browser", "http"]
    assert [bool(request.headers["If-None-Match"]) for request in site.requests] == [True]
    assert " http" in auto.call("status").out
    site.stock = CHEAPER
    assert (auto.check(CHEAPER), len(auto.line["changes"]["changed"]), len(site.requests)) == ("http", 1, 1)
    site.stock = CHEAPER[:-1]  # both of a removal's checks are the browser's
    assert [auto.check(site.stock), auto.check(site.stock), len(auto.line["changes"]["removed"])] == [
        "browser",
        "browser",
        1,
    ]
    assert auto.check(site.stock) == "http"


def test_the_browser_audits_each_twentieth_check_and_daily(auto):
    ways = [auto.check(JAVA) for _ in range(21)]
    assert 2 <= ways.count("browser") <= 3
    auto.sql("UPDATE shortcuts SET audited_at = '2020-01-01T00:00:00Z', checks_left = 19")
    assert [auto.check(), auto.check()] == ["browser", "http"]


@pytest.mark.parametrize(
    "oddity",
    [
        (503, "", {}),
        "Are you a robot?",
        classic([]),
        cards(JAVA),
        classic(JAVA[:5]),
        classic(CHEAPER) + "<script src=/new.js></script>",
    ],
    ids=["error", "captcha", "empty", "redesign", "fewer", "script"],
)
def test_anything_odd_goes_to_the_browser_before_it_counts(auto, site, oddity):
    auto.check()
    site.answer(lambda request: classic(JAVA) if is_browser(request) else oddity)
    assert (auto.check(JAVA), auto.line["status"]) == ("browser", "ok")
    assert auto.column("SELECT count(*) FROM (SELECT id FROM repairs UNION ALL SELECT id FROM incidents)") == [0]


def test_a_stale_copy_for_bots_is_found_out_by_the_audit(auto, site):
    auto.check()
    site.answer(lambda request: classic(CHEAPER if is_browser(request) else JAVA))
    auto.sql("UPDATE shortcuts SET checks_left = 0")
    assert (auto.check(CHEAPER), "disagreed" in auto.line["message"]) == ("browser", True)
    site.answer(classic(CHEAPER))
    assert [auto.check(), auto.check()] == ["browser", "browser"]


def test_a_script_that_overwrites_what_the_server_rendered(auto, site):
    site.routes |= {"/search": scripted(rows=each(ROW, JAVA)), "/api": api(JAVA)}
    assert [auto.check(), auto.check()] == ["browser", "http"]
    site.routes["/api"] = api(CHEAPER)
    assert auto.check(CHEAPER) == "browser"


@pytest.mark.parametrize("source", ["fetch", "script file"])
def test_a_script_rendered_page_earns_a_replay_and_any_difference_goes_to_the_browser(auto, site, source):
    spelled = api if source == "fetch" else lambda stock: f"results.innerHTML = {api(stock)}"
    site.answer(scripted() if source == "fetch" else scripted("") + '<script src="/api"></script>')
    site.routes["/api"] = spelled(JAVA)
    assert [auto.check(JAVA) for _ in range(3)] == ["browser", "browser", "replay"]
    assert site.paths() == ["/search", "/api"]
    site.routes["/api"] = spelled(CHEAPER)
    assert [auto.check(CHEAPER), auto.check(CHEAPER)] == ["browser", "replay"]


def repriced(price):
    return [JAVA[0] | {"price": price}, *JAVA[1:]]


FROM_DATA = f"""fetch('/api').then((answer) => answer.json()).then((data) => {{
  const row = (b) => `{ROW.format(link="/book/${b.id}", title="${b.title}", author="${b.author}", sign="$", price=0)}`;
  results.innerHTML = data.hits.map((b) => row(b).replace('0.00', (b.price * (b.sale ? 0.5 : 1)).toFixed(2))).join('');
}})"""


def test_a_page_s_own_json_gives_its_changes_until_a_script_might_alter_them(auto, site):
    def check(stock, shown=None):
        site.routes["/api"] = json.dumps({"took": next(timings), "hits": [{"sale": False} | book for book in stock]})
        return auto.check(shown or stock)

    timings = count(1)
    site.answer(scripted(FROM_DATA))
    assert [check(repriced(price)) for price in (30, 31, 32.5)] == ["browser", "browser", "data"]
    assert (site.paths(), len(auto.line["changes"]["changed"])) == (["/search", "/api"], 1)
    assert check([repriced(32.5)[0] | {"sale": True}, *JAVA[1:]], repriced(16.25)) == "browser"
    assert auto.column("SELECT kind FROM shortcuts") == ["replay"]
    assert [check(repriced(price)) for price in (30, 31)] == ["browser", "browser"]
    site.answer(scripted(FROM_DATA.replace("b.sale", "b.price === 33")))
    assert check(repriced(33), repriced(16.5)) == "browser"


HALVING = "for (const price of document.querySelectorAll('.price')) if (SALE) price.textContent = '$1.50'"


@pytest.mark.parametrize(
    "extra",
    [
        "<script>const SALE = {}; " + HALVING + "</script>",
        '<script type="application/json" id="state">{{"token": "x", "sale": {}}}</script>'
        "<script>const SALE = JSON.parse(state.text).sale; " + HALVING + "</script>",
        '<i id="state" data-sale="{}"></i><script>const SALE = +state.dataset.sale; ' + HALVING + "</script>",
        """<script>const SALE = JSON.parse("{{\\"csrf\\":\\"NONCE\\",\\"sale\\":{}}}").sale; """
        + HALVING
        + "</script>",
    ],
    ids=["inline script", "inline data", "attribute", "beside a token"],
)
def test_plain_http_sees_what_a_page_hands_its_scripts_but_for_tokens(auto, site, extra):
    def answer(request):
        handed = "<script>var nonce = 'NONCE'</script>" + extra.format(site.sale)
        return classic(site.stock, handed.replace("NONCE", f"a+n{next(nonces)}="))

    nonces, site.stock, site.sale = count(), JAVA, 0
    site.answer(answer)
    assert [auto.check(JAVA), auto.check(JAVA)] == ["browser", "http"]
    site.stock, site.sale = CHEAPER, 1
    assert auto.check([book | {"price": 1.5} for book in JAVA]) == "browser"


def test_a_copy_of_the_records_for_scripts_may_change_only_along_with_them(auto, site):
    def check(shown, handed):
        site.answer(classic(repriced(shown), f"<script>var state = {json.dumps(repriced(handed))}</script>"))
        return auto.check(repriced(shown))

    assert [check(30, 30), check(31, 31), check(32, 32), check(32, 33)] == ["browser", "browser", "http", "browser"]


@pytest.mark.parametrize(
    "script",
    [
        RENDER.replace("'/api'", "'/api', { method: 'POST' }"),
        RENDER.replace("'/api'", "'/api?t=' + Date.now()"),
        f"new WebSocket(`ws://${{location.host}}/socket`); {RENDER}",
        f"new EventSource('/events').close(); {RENDER}",
        f"navigator.serviceWorker.register('/worker.js').catch(() => {{}}); {RENDER}",
        RENDER.replace(
            "= rows)", "= rows.replace('Java', 'Java ' + Math.random().toString(36).replace(/[\\d.]/g, '')))"
        ),
    ],
    ids=["POST", "changing address", "WebSocket", "event stream", "service worker", "chance"],
)
def test_what_earns_no_replay(auto, site, script):
    site.routes |= {"/search": scripted(script), "/api": api(JAVA)}
    for _ in range(2):
        auto.check()
    assert auto.column("SELECT kind FROM shortcuts") == [None]


def test_a_replay_obeys_robots_txt_and_the_delay(auto, site):
    site.routes |= {"/search": scripted(), "/api": api(JAVA)}
    auto.configure("delay = 0.3", fetcher="auto")
    assert [auto.check() for _ in range(3)][-1] == "replay"
    assert site.requests[1].at - site.requests[0].at > 0.2
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /api"
    assert auto.check(JAVA) == "browser"
    assert [request.path for request in site.requests if not is_browser(request)] == ["/search"]


def test_a_page_with_a_nonce_and_several_pages_still_earns_plain_http(auto, site):
    nonces = count()

    def link(request):
        return f'<a rel="next" href="?q=java&p=2">Next</a><!-- {next(nonces)} -->' * ("p" not in request.query)

    site.answer(lambda request: classic(JAVA[4:] if "p" in request.query else JAVA[:4], link(request)))
    auto.configure("next_page = \"//a[@rel='next']\"", fetcher="auto")
    assert [auto.check(JAVA), auto.check(JAVA), len(site.requests)] == ["browser", "http", 2]
    auto.wrapper.write_text(auto.wrapper.read_text() + "# Edited.\n")
    assert auto.check(JAVA) == "browser"


def test_a_cookie_that_only_plain_requests_keep_does_not_stop_the_browser(auto, site):
    site.answer((200, classic(JAVA), {"Set-Cookie": "__Secure-odd=1"}))
    auto.check()
    auto.sql("UPDATE shortcuts SET checks_left = 0")
    assert auto.check(JAVA) == "browser"
