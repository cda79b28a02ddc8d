"""Compression, encodings, forwarding, robots.txt, headers, proxies and TLS, by both fetchers."""

import threading
import time
import zlib
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from conftest import Site, certificate_for_loopback, visits
from pages import books, classic, page

from monitor.fetch.policy.pacing import seconds_to_hold

JAVA = books("java")
either_fetcher = pytest.mark.parametrize("fetcher", ["http", "browser"])


def gzipped(text, end=zlib.Z_FINISH):
    packer = zlib.compressobj(wbits=31)
    return 200, packer.compress(text.encode()) + packer.flush(end), {"Content-Encoding": "gzip"}


@either_fetcher
def test_a_page_that_breaks_off_is_no_page(site, fetcher):
    html = classic(JAVA)
    part = html[: html.index(JAVA[5]["title"])]
    site.routes |= {
        "/whole": gzipped(html),
        "/no-trailer": gzipped(html, zlib.Z_SYNC_FLUSH),
        "/cut": gzipped(part, zlib.Z_SYNC_FLUSH),
    }
    whole, no_trailer, cut = visits(site, ["/whole", "/no-trailer", "/cut"], fetcher)
    assert all(JAVA[7]["title"] in each.pages[0].source for each in (whole, no_trailer))
    assert "broke off" in str(cut)
    site.routes["/short"] = (200, part, {"Content-Length": str(len(html))})
    assert all(isinstance(each, Exception) for each in visits(site, ["/short"], fetcher, timeout=2))


@either_fetcher
def test_links_are_followed_in_their_pages_encoding(space, site, fetcher):
    def answer(request):
        query = parse_qs(urlsplit(request.target).query, encoding="shift_jis")
        shelf = [book | {"link": f"/item?id={book['id']}&k=書籍"} for book in JAVA]
        if request.path == "/item":
            html = page(f"<h1>{query['k'][0]} {query['id'][0]}</h1>")
        elif "p" in query:
            html = classic(shelf[5:] if query["k"] == ["書籍"] else [])
        else:
            html = classic(shelf[:5]).replace("</body>", '<a rel="next" href="/search?k=書籍&amp;p=2">次</a></body>')
        return 200, html.encode("shift_jis", "xmlcharrefreplace"), {"Content-Type": "text/html; charset=Shift_JIS"}

    site.routes |= {"/search": answer, "/item": answer}
    (space.folder / "wrappers" / "item.toml").write_text('record = "/html"\n[fields]\nheading = "(.//h1)[last()]"')
    space.configure('next_page = "//a[@rel=\'next\']"\nfollow = { wrapper = "item" }', fetcher=fetcher)
    assert [record["heading"] for record in space.run()["records"]] == [f"書籍 {book['id']}" for book in JAVA]


@either_fetcher
def test_a_refresh_is_followed_only_from_a_page_with_no_answer(site, fetcher):
    tag = '<meta http-equiv="Refresh" content="{}; URL=\'/search\'">'
    site.routes |= {
        "/tag": tag.format(1) + "<p>Searching</p>",
        "/header": (200, "<p>Searching</p>", {"Refresh": "1;url=/search"}),
        "/list": tag.format(9) + classic(JAVA),
        "/none": tag.format(9) + "<p>No results found.</p>",
        "/slow": tag.format(300) + "<p>Welcome</p>",
    }
    found = visits(site, ["/tag", "/header", "/list", "/none", "/slow"], fetcher)
    assert [urlsplit(each.pages[0].url).path for each in found] == ["/search", "/search", "/list", "/none", "/slow"]
    assert site.paths().count("/search") == 2


def test_a_crawl_delay_is_kept(space, site):
    site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.6"
    space.configure("delay = 0.01", keywords=list("abc"))
    space.run_all()
    assert min(b.at - a.at for a, b in pairwise(site.requests)) > 0.4


def test_a_robots_txt_that_loops_is_none(space, site):
    site.routes["/robots.txt"] = (302, "", {"Location": "/robots.txt"})
    assert space.run()["status"] == "ok"


@pytest.mark.parametrize("status", [429, 503])
def test_a_robots_txt_that_fails_is_asked_for_once_a_run(space, site, status):
    asked = []
    site.routes["/robots.txt"] = lambda request: asked.append(request) or (status, "", {})
    space.configure("delay = 0.01", keywords=list("abcdef"))
    assert ({line["status"] for line in space.run_all()}, len(asked), site.requests) == ({"failed"}, 1, [])


@pytest.mark.parametrize("form", ["%a %b %d %H:%M:%S %Y", "%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT"])
def test_a_retry_after_date_is_in_utc(form, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        seconds = seconds_to_hold(time.strftime(form, time.gmtime(time.time() + 3600)))
    time.tzset()
    assert seconds == pytest.approx(3600, abs=60)


@either_fetcher
def test_headers_pasted_from_a_browser(space, site, fetcher):
    pasted = f'Host = "{site.url[7:]}", TE = "trailers", Accept-Encoding = "br", Connection = "close", X-Key = "k"'
    space.configure(f"headers = {{ {pasted} }}", fetcher=fetcher)
    assert (space.run()["status"], site.requests[0].headers["X-Key"], site.requests[0].headers["TE"]) == (
        "ok",
        "k",
        None,
    )


def test_a_header_that_the_browser_cannot_send_is_named(space):
    space.configure('headers = { Host = "other.example" }', fetcher="browser")
    assert "no other Host" in space.call("run").err
    space.configure('headers = { Proxy-Anything = "x" }', fetcher="browser")
    assert "header" in space.run()["message"]


@pytest.mark.parametrize(
    ("variables", "ending"),
    [
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "example.com,fd00::/8,[::1]"}, "by proxy"),
        ({"ALL_PROXY": "http://{proxy}"}, "by proxy"),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "localhost, 127.0.0.0/8"}, "direct"),
        ({"ALL_PROXY": "socks://{proxy}/", "NO_PROXY": "[::1],127.0.0.1"}, "direct"),
        ({"ALL_PROXY": "gopher://{proxy}"}, "ALL_PROXY is no"),
    ],
)
def test_proxy_variables(space, site, monkeypatch, variables, ending):
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(proxy=site.url[7:]))
    message = space.run().get("message")
    assert ending in (message or ("by proxy" if site.requests[0].target.startswith("http") else "direct"))


def test_the_browser_says_how_to_trust_a_private_certificate(space):
    with Site() as site:
        site.socket = certificate_for_loopback(space.folder)[0].wrap_socket(site.socket, server_side=True)
        site.url = site.url.replace("http", "https")
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        space.site = site
        space.configure("robots = false", fetcher="browser")
        message = space.run()["message"]
        site.shutdown()
    assert "certutil" in message
