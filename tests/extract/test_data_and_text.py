"""JSON, feeds, a page's text and PDFs go through the same check as any list."""

import io
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from pages import books, page
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from monitor.pages.page import Page
from monitor.report.word_changes import changed_places
from monitor.verify.drafting import Circumstances, discovered

JAVA = books("java")
NEW = books("rust", 1)


def served(body, kind):
    return 200, body, {"Content-Type": kind}


def api(stock, shape=lambda book: book, key="results"):
    hits = [shape(book | {"url": f"/b/{book['id']}", "score": time.perf_counter() % 7}) for book in stock]
    return served(json.dumps({"took": time.perf_counter(), "total": len(hits), key: hits}), "application/json")


def rss(stock):
    item = "<item><title>{title}</title><link>https://a.example/{id}</link><description>&lt;b&gt;By&lt;/b&gt; {author}</description></item>"
    items = "".join(item.format(**book) for book in stock)
    return served(
        f'\ufeff\r\n<?xml version="1.0"?>\r\n<rss version="2.0"><channel><title>News</title>{items}</channel></rss>',
        "application/rss+xml",
    )


def atom(stock):
    entry = '<entry><title>{title}</title><link href="https://a.example/{id}"/><id>tag:{id}</id><updated>2027-01-02T10:00:00Z</updated></entry>'
    return served(
        f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entry.format(**book) for book in stock)}</feed>',
        "text/xml",
    )


def pdf(text):
    writer = PdfWriter()
    sheet = writer.add_blank_page(600, 800)

    def table(**entries):
        return DictionaryObject(
            {
                NameObject(f"/{key}"): NameObject(each) if isinstance(each, str) else each
                for key, each in entries.items()
            }
        )

    sheet[NameObject("/Resources")] = table(Font=table(F=table(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")))
    content = ContentStream(None, None)
    content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
    sheet.replace_contents(content)
    writer.write(file := io.BytesIO())
    return served(file.getvalue(), "application/pdf")


def article(hours="09:00", clock="", menu="Home"):
    return page(
        f'<div class="navbar"><a href="/">{menu}</a></div><h1>Visiting the archive</h1>'
        f"<p>The reading room opens at {hours} on weekdays, and you need not book a seat in order to use it.</p>"
        f"<p>Bags and coats stay in the lockers by the entrance, and only pencils may be used at the desks.</p><p>{clock}</p>"
    )


class Watched:
    def __init__(self, space, first, *options, more=""):
        self.space = space
        space.config.write_text(f'[defaults]\nfetcher = "http"\ndelay = 0\n{more}')
        space.site.answer(first)
        added = space.call("add", "it", f"{space.site.url}/search?q=java", *options)
        assert added.code == 0, added.out + added.err
        self.first = self.check(first)

    def check(self, answer):
        self.space.site.answer(answer)
        return self.space.run()

    def news(self, answer):
        line = self.check(answer)
        return line["status"], *(kind for kind, changes in line["changes"].items() for _ in changes)


def test_json(space):
    watched = Watched(space, api(JAVA), "--keyword", "java")
    book = JAVA[0]
    assert watched.first["records"][0] == {
        "title": book["title"],
        "url": f"{space.site.url}/b/{book['id']}",
        "price": book["price"],
        "id": str(book["id"]),
        "author": book["author"],
    }
    assert watched.news(api(JAVA[::-1])) == ("ok",)
    later = [book | {"price": 1.005}, *JAVA[1:-1], *NEW]
    assert watched.news(api(later)) == ("ok", "new", "changed")
    assert watched.news(served('{"error": "rate limit", "results": []}', "application/json")) == ("failed",)
    assert watched.news(served('{"message": "Too many requests", "docs": 1}', "application/json")) == ("failed",)
    assert watched.news(api(later)) == ("ok", "removed")
    assert space.run()["records"][0]["price"] == 1.005
    assert watched.news(api([])) == ("empty",)


@pytest.mark.parametrize(
    ("shape", "key"),
    [
        (
            lambda book: {{"price": "cost", "title": "name"}.get(key, key): each for key, each in book.items()},
            "results",
        ),
        (lambda book: book | {"price": {"amount": book["price"], "shipping": 4.9}}, "results"),
        (lambda book: {"_source": book}, "hits"),
    ],
)
def test_a_renamed_or_moved_key_is_repaired(space, shape, key):
    watched = Watched(space, api(JAVA), "--keyword", "java")
    assert watched.news(api(JAVA, shape, key)) == ("repaired",)
    assert space.run()["records"] == watched.first["records"]


@pytest.mark.parametrize(
    ("data", "record"),
    [
        ([{"name": "Oak", "prices": {"price": "4550", "currency_minor_unit": 2}}], {"title": "Oak", "price": 45.5}),
        ([{"name": "Oak", "price_cents": 4550, "currency": "JPY"}], {"title": "Oak", "price": 4550, "currency": "JPY"}),
        (
            [{"name": "Oak", "price": 9, "sale_price": 7}, {"name": "Elm", "price": 5, "sale_price": None}],
            {"title": "Oak", "price": 7},
        ),
        (
            [{"title": {"rendered": "Oak &amp; <b>elm</b>"}, "sold_out": True}],
            {"title": "Oak & elm", "in_stock": False},
        ),
        (
            {"columns": ["title", "due"], "rows": [["Oak", "2027-01-02T10:00"]]},
            {"title": "Oak", "due": "2027-01-02T10:00"},
        ),
        (
            [{"title": f"Bug {n}", "state": "open", "type": "bug", "comments": n} for n in range(3)],
            {"title": "Bug 0", "state": "open"},
        ),
        (
            [
                {
                    "title": "Oak",
                    "variants": [{"price": "9.00", "available": False}, {"price": "7.00", "available": True}],
                }
            ],
            {"title": "Oak", "price": 7, "in_stock": True},
        ),
        (
            {"id": 1, "name": "2.0", "updated_at": "2027-01-02", "assets": [{"name": "a.zip", "label": "x" * 99}]},
            {"title": "2.0"},
        ),
        ({"pages": {"17": {"title": "Oak"}, "23": {"title": "Elm"}}}, {"title": "Oak"}),
        ({"name": "Oak", "price": 4, "took": 3, "images": [{"alt": "Side"}]}, {"title": "Oak", "price": 4}),
        (["Version 2", "Version 3"], {"title": "Version 2"}),
    ],
)
def test_shapes_of_json(data, record):
    draft = discovered(Circumstances("", locale="de"), [Page("https://a.example/", json.dumps(data))])
    assert (draft.refusal, draft.records[0].values) == ("", record)


def test_json_is_paged_by_its_link_header(space):
    space.site.routes["/more"] = api(books("java", 12)[8:])
    watched = Watched(space, (200, api(JAVA)[1], {"Content-Type": "application/json", "Link": '</more>; rel="next"'}))
    assert len(watched.first["records"]) == 12


@pytest.mark.parametrize("feed", [rss, atom])
def test_what_a_feed_pushes_out_is_not_removed(space, feed):
    ten = books("java", 10)
    watched = Watched(space, feed(ten))
    assert [record["title"] for record in watched.first["records"]] == [book["title"] for book in ten]
    assert [watched.news(feed(NEW + ten[:-1])) for _ in range(3)] == [("ok", "new"), ("ok",), ("ok",)]
    assert [watched.news(feed(NEW + ten[1:-1])) for _ in range(2)] == [("ok",), ("ok", "removed")]


@pytest.mark.parametrize("source", [api, rss])
def test_one_that_is_empty_at_first(space, source):
    watched = Watched(space, source([]))
    assert (watched.first["status"], watched.news(source(NEW))) == ("empty", ("ok", "new"))


def test_the_browser_leaves_data_to_plain_requests(space):
    Watched(space, rss(JAVA))
    space.site.routes |= {"/json": api(JAVA), "/bare": served(api(JAVA)[1], "text/html"), "/pdf": pdf("Fees")}
    urls = (space.site.url + path for path in ("/search", "/json", "/bare", "/pdf"))
    lines = map(json.loads, space.call("preview", "--json", "--fetcher", "browser", *urls).out.splitlines())
    assert [(line["kind"], len(line["records"])) for line in lines] == [("list", 8)] * 3 + [("text", 1)]


def test_an_entry_keeps_its_history_under_a_new_link(space):
    def feed(link, title):
        entries = [(7, link, title), *((n, f"post-{n}", f"Post {n}") for n in range(3))]
        entry = '<entry><id>tag:{}</id><link href="https://a.example/{}"/><title>{}</title></entry>'
        return served(
            f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entry.format(*each) for each in entries)}</feed>',
            "text/xml",
        )

    watched = Watched(space, feed("oak", "Oak"))
    assert watched.news(feed("old-oak", "Old oak")) == ("ok", "changed")
    assert watched.news(feed("trees/old-oak", "Old oak")) == ("ok",)
    assert "https://a.example/trees/old-oak" in space.call("export").out


def test_small_numbers_under_their_own_keys_are_not_taken_for_each_other(space):
    def stock(ids, counts):
        rows = [{"title": f"Tool {'x' * n}", "id": n, "shelves": count} for n, count in zip(ids, counts)]
        return served(json.dumps({"results": rows}), "application/json")

    watched = Watched(space, stock(range(11, 17), range(6, 0, -1)))
    assert watched.news(stock(range(6, 0, -1), range(2, 8))) == ("ok", *["new"] * 6)


def test_what_is_malformed_is_refused_and_nothing_is_lost(space):
    watched = Watched(space, rss(JAVA))
    for answer, why in [
        (served(rss(JAVA)[1][:-300], "text/xml"), "the feed is malformed"),
        (
            served('<!DOCTYPE rss [<!ENTITY a SYSTEM "config.toml">]><rss><channel>&a;</channel></rss>', "text/xml"),
            "declares entities",
        ),
        (served(api(JAVA)[1][:-30], "application/json"), "malformed at line 1"),
        (served("[" * 100_000, "application/json"), "nests deeper"),
        (served("[" * 200 + "]" * 200, "application/json"), "nests deeper"),
        (served("[" + "0," * 2_000_000 + "0]", "application/json"), "more than 2,000,000 values"),
        (served(pdf("Fees")[1][:-40], "application/pdf"), "breaks off"),
        (served(b"%PDF-1.4 nothing %%EOF", "application/pdf"), "cannot be read"),
    ]:
        line = watched.check(answer)
        assert (line["status"], why in line["message"]) == ("failed", True), line["message"]
    assert watched.news(rss(JAVA)) == ("ok",)


def test_a_text(space, hook, mailbox):
    watched = Watched(space, article(), more=hook.target() + mailbox.target)
    assert watched.first["records"][0]["title"] == "Visiting the archive"
    assert watched.news(article(menu="Start", clock="Page generated in 0.02 s")) == ("ok",)
    assert watched.news(page("<h1>Down for maintenance</h1>")) == ("failed",)
    assert watched.news(article("10:30")) == ("ok", "changed")
    assert "opens at ⟦09:00 → 10:30⟧ on weekdays" in hook[-1]["message"]
    assert "⟦09:00 → 10:30⟧" in mailbox[-1].get_body(("plain",)).get_content()
    assert "<del>09:00</del> → <ins>10:30</ins>" in space.reports("changes")[0].read_text()
    assert watched.news(article("10:30", "You must have moved here at least 3 years ago")) == ("ok", "changed")
    assert watched.news(article("10:30", "You must have moved here at least 5 years ago")) == ("ok", "changed")
    assert watched.news(article("10:30", "<s>You must have moved here at least 5 years ago</s>")) == ("ok", "changed")
    assert watched.news('<div class="g-recaptcha"></div><p>Please confirm that you are human</p>') == ("blocked",)


def test_a_text_that_stays_away_is_a_change_at_the_third_check(space):
    watched = Watched(space, article(clock="Maps are kept in the basement. " * 10))
    notice = page("<h1>Visiting the archive</h1><p>Closed for good.</p>")
    assert [watched.news(notice) for _ in range(3)] == [("failed",), ("failed",), ("ok", "changed")]


def test_a_clock_moves_with_time_and_an_opening_hour_does_not(space):
    moment = datetime(2027, 3, 1, 22, 0, tzinfo=UTC)

    def at(hours):
        return article(hours, f"Stand: {moment:%A, %d %B %Y, %H:%M}")

    with time_machine.travel(moment) as traveller:
        watched, news = Watched(space, at("09:00"), "--text"), []
        for hours in ("09:00", "09:00", "09:00", "11:00"):
            traveller.move_to(moment := moment + timedelta(hours=1))
            news.append(watched.news(at(hours)))
    assert news == [("ok",)] * 3 + [("ok", "changed")]


def test_a_pdf(space):
    watched = Watched(space, pdf("The fee is 20 pounds"))
    fields = watched.check(pdf("The fee is 25 pounds"))["changes"]["changed"][0]["fields"]
    assert fields == {"text": {"before": "The fee is 20 pounds", "after": "The fee is 25 pounds"}}


def test_word_by_word():
    places = changed_places("One two three\nStays\nGoes\nEnd", "One 2 three\nStays\nEnd\n開館は九時")
    assert "One ⟦two → 2⟧ three" in map(str, places)
    assert ("Goes" in str(places), "Stays" in str(places)) == (True, False)
    assert list(map(str, changed_places("開館は九時", "開館は十時"))) == ["開館は ⟦九 → 十⟧ 時"]


def test_a_new_design_around_a_text_is_no_change_unless_a_number_is(space):
    def design(name, byline, fee=5):
        frame = "".join(f'<i class="{name}-{letter}"></i>' for letter in "abcdefghijklmnopqrstuvwxyz")
        return article().replace("</h1>", f"</h1>{frame}<p>{byline}</p><p>Fee: {fee} pounds</p>")

    watched = Watched(space, design("plain", "From the archive"))
    assert watched.news(design("modern", "Page Discussion")) == ("ok",)
    assert watched.news(design("modern", "Closed today")) == ("ok", "changed")
    assert watched.news(design("plainer", "Page Discussion", fee=6)) == ("ok", "changed")


def dated(days):
    stock = books("java", 30)
    return api([stock[day] | {"published": f"2020-03-{day:02}"} for day in days])[1].replace('"total"', '"other"')


def test_dates_tell_what_has_left_a_list_of_the_newest_from_what_has_slid(space):
    watched = Watched(space, served(dated(range(20, 10, -1)), "application/json"))
    lists = [range(21, 11, -1), *[[21, *range(19, 10, -1)]] * 2, *[[21, *range(18, 9, -1)]] * 2]
    news = [watched.news(served(dated(days), "application/json")) for days in lists]
    assert news == [("ok", "new"), ("ok",), ("ok", "removed"), ("ok",), ("ok", "removed")]


def test_a_search_that_outgrows_its_first_page_goes_on_by_the_parameters_that_it_gives(space, site):
    def answer(request):
        start = int(request.query.get("from", 0))
        more = {"continue": {"from": start + 10}} if len(stock) > start + 10 else {}
        hits = [{"guid": f"/?p={book['id']}", "link": f"/b/{book['id']}", "title": book["title"]} for book in stock]
        return served(json.dumps(more | {"hits": hits[start : start + 10]}), "application/json")

    stock = books("java", 14)[:8]
    site.answer(answer)
    space.config.write_text("[defaults]\ndelay = 0\n")
    space.wrapper.unlink()
    space.call("add", "shop", f"{site.url}/search?q=java", "--keyword", "java")
    space.run()
    stock = books("java", 14)
    assert [each["url"] for each in space.run()["changes"]["new"]] == [f"{site.url}/b/{b['id']}" for b in stock[8:]]


def test_a_long_list_under_any_key_is_a_list():
    source = json.dumps({"639-3": [{"name": f"Language {number}"} for number in range(1500)]})
    assert len(discovered(Circumstances("it"), [Page("https://a.example/", source)]).records) == 1500
