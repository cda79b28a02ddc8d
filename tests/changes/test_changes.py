"""What counts as a change, and what does not."""

import csv
import io
import json
import uuid

import pytest
from lxml import etree
from pages import ROW, WRAPPER, books, cards, classic, each, expected, page

JAVA = books("java")
NONE = {"new": [], "changed": [], "removed": []}


@pytest.fixture
def check(space, site):
    def with_page(html):
        site.answer(classic(html) if isinstance(html, list) else html)
        return space.run()["changes"]

    return with_page


def edited(stock, place, **values):
    return [book | values if n == place else book for n, book in enumerate(stock)]


def test_the_first_check_is_a_baseline_and_later_ones_tell_what_changed(check, space, site):
    assert check(JAVA[:7]) == NONE
    changes = check(edited(JAVA, 0, price=1.5))
    assert changes["new"] == expected(JAVA[7:], site.url)
    assert [change["fields"] for change in changes["changed"]] == [
        {"price": {"before": JAVA[0]["price"], "after": 1.5}}
    ]
    assert "1 new, 1 changed" in space.reports("changes")[0].read_text()
    assert space.column("SELECT kind FROM change_log ORDER BY id") == ["changed", "new"]


def test_a_price_going_back_is_a_change(check):
    check(JAVA)
    check(edited(JAVA, 0, price=1.5))
    assert len(check(JAVA)["changed"]) == 1


def test_another_order_is_no_change_and_stores_nothing(check, space):
    check(JAVA)
    assert check(JAVA[::-1]) == NONE
    assert space.column("SELECT count(*) FROM records") == [8]


def linked(pattern, stock=JAVA):
    load = uuid.uuid4().hex
    return [
        book | {"link": pattern.format(id=book["id"], load=load, place=n, own=uuid.uuid4().hex)}
        for n, book in enumerate(stock)
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        "/book/{id}?utm_source={load}",
        "/book/{id};jsessionid={load}",
        "/book?id={id}&zz={load}",
        "/book/{id}?position={place}",
        "/book/{id}/ref=sr_{place}?x={own}",
        "/out?to={own}",
        "/out/{own}",
    ],
)
def test_links_that_differ_on_each_load_are_no_change(check, pattern):
    check(linked(pattern))
    for stock in (JAVA[1:] + JAVA[:1], JAVA[::-1], JAVA):
        assert check(linked(pattern, stock)) == NONE
    changes = check(linked(pattern, edited(JAVA, 2, price=1)))
    assert (len(changes["changed"]), changes["new"]) == (1, [])


def test_a_new_title_at_the_same_link_is_a_change(check):
    check(linked("/book/{id}?zz={load}"))
    (change,) = check(linked("/book/{id}?zz={load}", edited(JAVA, 0, title="Java, Second Edition")))["changed"]
    assert list(change["fields"]) == ["title"]


@pytest.mark.parametrize("pattern", ["/book/{id}", "/book?id={id}", "/book?n={id}", "/#/book/{id}"])
def test_the_same_title_with_another_link_is_new(check, pattern):
    check(linked(pattern))
    assert len(check(linked(pattern, [*JAVA, JAVA[0] | {"id": 1}]))["new"]) == 1
    assert len(check(linked(pattern, [JAVA[0] | {"id": 1}, *edited(JAVA, 3, id=2)]))["new"]) == 1


@pytest.mark.parametrize(
    "times",
    [
        ("1 hour ago", "2 hours ago"),
        ("59 minutes ago", "an hour ago"),
        ("vor 3 Tagen", "vor 4 Tagen"),
        ("3小时前", "1天前"),
        ("2 hours ago", "2 Jan 2027"),
    ],
)
def test_time_passing_is_no_change(check, times):
    for time in times:
        assert check([book | {"author": f"{book['author']}, {time}"} for book in JAVA]) == NONE


def test_key_watch_and_ignore(check, space):
    space.configure('key = ["title"]\nignore = ["url"]')
    check(JAVA)
    assert check(edited(JAVA, 0, id=1)) == NONE
    space.configure('key = ["title"]\nwatch = ["price"]')
    assert check(edited(JAVA, 0, author="Other Press")) == NONE
    assert len(check(edited(JAVA, 0, price=2))["changed"]) == 1
    space.configure('watch = ["prize"]')
    assert "did you mean 'price'" in space.call("run").err


def test_a_removal_needs_two_complete_checks_in_a_row(check, site):
    check(JAVA)
    for html in (JAVA[1:], JAVA, JAVA[1:], (500, "", {}), "Are you a robot?", page("")):
        assert check(html) == NONE
    assert check(JAVA[1:])["removed"] == expected(JAVA[:1], site.url)
    assert check(JAVA[1:]) == NONE


@pytest.fixture
def paged(space, site):
    space.configure("next_page = \"//a[@rel='next']\"\nmax_pages = 2")

    def with_stock(stock, broken_page=None):
        def answer(request):
            number = int(request.query.get("p", 1))
            more = f'<a rel="next" href="?p={number + 1}">next</a>' * (len(stock) > 4 * number)
            return (503, "", {}) if number == broken_page else classic(stock[4 * number - 4 : 4 * number], more)

        site.answer(answer)
        return space.run()["changes"]

    return with_stock


def test_moving_between_pages_and_a_partly_fetched_check_are_no_change(paged):
    paged(JAVA)
    assert paged(JAVA[::-1]) == NONE
    for broken_page in (2, 2, 2, None):
        assert paged(JAVA, broken_page) == NONE


def test_a_search_that_is_partly_read_from_the_start_tells_what_it_has_seen_change(paged):
    paged(JAVA, broken_page=2)
    stock = [*books("fresh", 1), *edited(JAVA, 0, price=1)[:3], *JAVA[4:]]
    changes = paged(stock, broken_page=2)
    assert (len(changes["new"]), len(changes["changed"])) == (1, 1)
    assert [paged(stock, broken_page) for broken_page in (2, 2, None)] == [NONE] * 3
    assert len(paged([*stock[:-1], *books("last", 1)])["new"]) == 1


def test_a_record_pushed_past_the_last_page_is_neither_removed_nor_new_again(paged):
    paged(JAVA)
    pushed = books("fresh", 2) + JAVA
    assert len(paged(pushed)["new"]) == 2
    for stock in (pushed, pushed, JAVA + pushed[:2]):
        assert paged(stock) == NONE


def test_a_lost_field_is_not_a_change(check):
    check(JAVA)
    assert check([book | {"author": ""} for book in JAVA]) == NONE
    assert check(JAVA) == NONE


def test_a_repair_that_respells_values_and_links_causes_no_flood(check, space):
    check(JAVA[:7])
    respelled = [book | {"link": f"/p/{book['id']}.html", "author": book["author"].upper()} for book in JAVA]
    changes = check(cards(respelled))
    assert (len(changes["new"]), changes["changed"]) == (1, [])
    assert JAVA[0]["author"].upper() + "</ins>" in space.reports("repaired")[0].read_text()
    for html in (cards(respelled), cards(respelled), classic(JAVA), cards(respelled)):
        assert check(html) == NONE
    assert len(check(classic(edited(JAVA, 0, price=1)))["changed"]) == 1  # news is not lost in a change of layout


def test_records_without_links(check, space):
    space.wrapper.write_text(WRAPPER.replace("url =", "# url ="))
    twins = [*JAVA, JAVA[0] | {"author": "Other Press"}]
    check(twins)
    assert check(twins[::-1]) == NONE
    assert [list(change["fields"]) for change in check(edited(twins, 1, price=3))["changed"]] == [["price"]]


def test_export(check, space, site):
    check(JAVA[:7])
    check(edited(edited(JAVA, 7, title="=SUM(A1) Java & <more>"), 0, price=2))
    rows = list(csv.DictReader(io.StringIO(space.call("export").out)))
    assert list(rows[0]) == ["site", "keyword", "title", "url", "author", "price", "price_currency", "since"]
    assert (len(rows), rows[-1]["title"]) == (8, "'=SUM(A1) Java & <more>")
    states = [json.loads(line) for line in space.call("export", "history", "--format", "jsonl").out.splitlines()]
    assert [(state["price"], bool(state["until"])) for state in states if state["title"] == JAVA[0]["title"]] == [
        (JAVA[0]["price"], True),
        (2, False),
    ]
    assert space.call("export", "-o", "feed.atom").code == 0
    feed = etree.parse(space.folder / "feed.atom")
    assert feed.findtext(".//{*}entry/{*}title") == "New: =SUM(A1) Java & <more>"
    assert feed.find(".//{*}entry/{*}link").get("href") == f"{site.url}/book/{JAVA[7]['id']}"
    assert space.call("export", "changes", "--until", "2020-01-01", "--format", "jsonl").out == ""
    assert space.call("export", "--since", "last week").code == 2


def test_old_evidence_is_dropped_and_history_is_not(check, space):
    check(JAVA)
    check(cards(JAVA))
    (report,) = space.reports()
    report.write_text(report.read_text() + '<figure class="screenshot">picture</figure>')
    space.sql("UPDATE pages SET saved_at = '2020-01-01T00:00:00.000Z'")
    check(cards(JAVA))
    assert (space.sql("SELECT * FROM pages"), space.column("SELECT page_id FROM repairs")) == ([], [None])
    assert "picture" not in report.read_text()
    assert space.column("SELECT count(*) FROM current_records") == [8]


def test_the_first_ever_results_of_an_empty_search_are_new(check):
    check(page("<p>No results</p>"))
    assert len(check(page(f"<ul>{each(ROW, JAVA[:2])}</ul>"))["new"]) == 2


def test_a_pager_that_stops_matching_removes_nothing(space, site):
    space.configure("next_page = \"//a[@id='next']\"")
    site.answer(
        lambda request: (
            classic(JAVA[4:]) if "p" in request.query else classic(JAVA[:4], '<a id="next" href="?p=2">2</a>')
        )
    )
    space.run()
    site.answer(classic(JAVA[:4], '<a class="more" href="?p=2">2</a>'))
    for _ in range(3):
        line = space.run()
        assert (line["changes"], "the next link leads nowhere" in line["message"]) == (NONE, True)
    assert space.column("SELECT told FROM incidents") == ["incomplete"]
    site.answer(classic(JAVA[:4]))
    assert [len(space.run()["changes"]["removed"]) for _ in range(4)] == [0, 0, 0, 4]


def test_setting_a_locale_is_no_change(check, space):
    html = classic([book | {"price": 1} for book in JAVA]).replace("$1.00", "1.299 €")
    check(html)
    space.configure('locale = "de"')
    assert check(html) == NONE


def test_a_parameter_named_ref_may_be_the_identity(check, site):
    check(linked("/tender?ref={id}"))
    assert [r["url"] for r in check(linked("/tender?ref={id}", [JAVA[0] | {"id": 1}, *JAVA]))["new"]] == [
        f"{site.url}/tender?ref=1"
    ]


@pytest.mark.parametrize(
    "keywords", [["java"], ["a1", "b2"], ["java", "b2"]], ids=["titles hold the keyword", "they do not", "some do"]
)
def test_a_site_that_starts_to_ignore_the_keyword(space, site, keywords):
    space.configure(keywords=keywords)
    site.answer(lambda request: classic(books({"a1": "rust", "b2": "go"}.get(request.keyword, request.keyword))))
    space.run_all()
    site.answer(classic(books("featured")))
    for _ in range(2):
        assert [(line["status"], line["records"]) for line in space.run_all()] == [("broken", [])] * len(keywords)
    assert {line["status"] for line in space.run_all("--trust-empty")} == {"ok"}
