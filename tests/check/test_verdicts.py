"""What whole runs make of a site's ordinary life, through the command."""

import json

import pytest
from pages import CARD, ROW, WRAPPER, books, cards, classic, each, expected, page

from monitor.config import load_config
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace

JAVA = books("java", 10)
NEXT = "next_page = \"//a[@rel='next']\""
NO_RESULTS = page("<p>No results for your search.</p>")
AD = ROW.replace("<h2>", "<small>Sponsored</small><h2>")


@pytest.fixture
def run(space, site):
    """Checks with each answer in turn, and gives the last line."""

    def with_answers(*answers):
        for answer in answers:
            site.answer(classic(answer) if isinstance(answer, list) else answer)
            line = space.run()
        return line

    return with_answers


def rows(*parts):
    return page(f'<ul id="results">{"".join(each(row, stock) for row, stock in parts)}</ul>')


def cheaper(stock, place):
    return [book | {"price": 1.5} if n == place else book for n, book in enumerate(stock)]


def logged(space):
    return space.column("SELECT kind FROM change_log ORDER BY id")


def exported(space, subject="records"):
    return [json.loads(line) for line in space.call("export", subject, "--format", "jsonl").out.splitlines()]


def test_a_sale_and_a_range_change_their_own_items_and_not_the_wrapper(run, space):
    sale = ROW.replace("{sign}{price:.2f}", "<del>{sign}{price:.2f}</del> <ins>$2.00</ins>")
    spread = ROW.replace("{sign}{price:.2f}", "{sign}{price:.2f} – $200.00")
    line = run(JAVA, rows((sale, JAVA[:1]), (spread, JAVA[1:2]), (ROW, cheaper(JAVA, 5)[2:])))
    assert [change["fields"]["price"]["after"] for change in line["changes"]["changed"]] == [2, 1.5]
    assert (line["status"], space.wrapper.read_text()) == ("ok", WRAPPER)


def test_a_sold_out_items_zero_meets_no_limit(run, space):
    space.configure('alert_when = [{ below = 1 }, { drop_percent = 10 }]\n[alerts.a]\nurl = "json://127.0.0.1:1/"')
    gone = ROW.replace("{sign}{price:.2f}</span>", "$0.00</span> <p>Sold out</p>")
    line = run(JAVA, rows((gone, JAVA[:1]), (ROW, JAVA[1:])))
    assert (line["records"][0]["price"], space.sql("SELECT * FROM outbox")) == (None, [])


def test_ads_are_left_out_and_a_promoted_item_stays(run, space, site):
    promoted = rows((AD, books("holidays", 2)), (AD, JAVA[:1]), (AD, JAVA[5:6]), (ROW, JAVA[1:]))
    assert run(JAVA, promoted, promoted)["records"] == expected(JAVA, site.url)
    assert (run(JAVA)["status"], logged(space), space.wrapper.read_text()) == ("ok", [], WRAPPER)


def test_ads_that_a_persons_selector_has_always_taken_stay_in_the_records_and_are_no_news(run, space):
    first, second = (rows((AD, books(subject, 2)), (ROW, JAVA)) for subject in ("holidays", "loans"))
    assert (len(run(first, second, second)["records"]), logged(space)) == (12, [])
    assert len(run(rows((ROW, books("loans", 2)[:1] + JAVA)))["changes"]["new"]) == 1


def test_a_heading_that_repeats_the_keyword_makes_no_suggestions(space, site):
    keywords = ["java", "popular science", "related work"]
    site.answer(lambda asked: classic(books(asked.keyword)).replace("<ul id", f"<h2>{asked.keyword}</h2><ul id"))
    space.run()
    space.configure(keywords=keywords)
    assert [line["status"] for line in space.run_all()] == ["ok"] * 3


def test_suggestions_after_no_results_are_not_read_on(run, space):
    space.configure(NEXT)
    boxes = [f"<div><ul>{each(ROW, books(subject))}</ul></div>" for subject in ("poems", "plays")]
    first = page(f'<p>No results found.</p>{boxes[0]}<a rel="next" href="?p=2">Next</a>')
    line = run(JAVA, lambda asked: page(boxes[1]) if "p" in asked.query else first)
    assert (line["status"], line["records"]) == ("empty", [])


@pytest.mark.parametrize("hit", [JAVA[3], books("java", 11)[10] | {"title": "A New Java"}], ids=["known", "new"])
def test_one_hit_that_leads_to_its_items_page(run, space, site, hit):
    related = f"<h2>From the same shelf</h2><ul>{each(ROW, books('poems', 4))}</ul>"
    site.routes[f"/book/{hit['id']}"] = page(f"<div><h1>{hit['title']}</h1><b>$1.50</b></div>{related}")
    line = run(JAVA, (302, "", {"Location": f"/book/{hit['id']}"}))
    assert (line["status"], line["records"]) == ("ok", [expected([hit], site.url)[0] | {"author": None, "price": 1.5}])
    assert (logged(space), space.wrapper.read_text()) == (["changed" if hit in JAVA else "new"], WRAPPER)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ((404, NO_RESULTS, {}), "empty"),
        (page("<p>There are currently no vacancies. Please check back soon.</p>"), "empty"),
        (page('<p>No results.</p><div class="banner"><button>Accept all</button></div>'), "empty"),
        (page("<p>Oops</p><p>No items in your basket</p>"), "broken"),
        ("<h1>Villa í gagnagrunni</h1>", "failed"),
        ((404, page("<h1>Page not found</h1><p>No page was found here.</p>"), {}), "failed"),
        (page("<h1>Wartungsarbeiten</h1><p>Wir sind gleich wieder da.</p>"), "failed"),
        (page("<p>No results.</p>", "<aside><form><input type=password></form></aside>"), "empty"),
        (page("", "<aside><form><input type=password></form></aside>"), "broken"),
        (
            page('<div class="h-captcha"></div>', f"<nav>{'<a href=/c>A department of the shop</a>' * 90}</nav>"),
            "blocked",
        ),
    ],
    ids=lambda value: value if value in ("empty", "failed", "broken", "blocked") else "",
)
def test_the_kind_of_page(run, space, answer, status):
    assert (run(JAVA, answer)["status"], space.wrapper.read_text()) == (status, WRAPPER)


def test_searches_that_lose_their_one_item_are_empty_at_once(space, site):
    space.configure(keywords=["a", "b", "c", "java"])
    site.answer(lambda asked: classic(JAVA[1:] if asked.keyword == "java" else JAVA[:1]))
    space.run_all()
    site.answer(lambda asked: classic(JAVA[1:] if asked.keyword == "java" else []))
    for _ in range(2):
        assert [line["status"] for line in space.run_all()] == ["empty", "empty", "empty", "ok"]
    assert logged(space) == ["removed"]


@pytest.mark.parametrize("dry", [NO_RESULTS, page('<ul id="results"></ul><script></script>')], ids=["said", "vacant"])
def test_when_all_searches_run_dry_that_is_believed_at_the_third_check(space, site, dry):
    space.configure(keywords=["go", "java", "rust"])
    space.run_all()
    site.answer(dry)
    assert [{line["status"] for line in space.run_all()} for _ in range(3)] == [{"broken"}, {"broken"}, {"empty"}]


def test_a_list_that_a_script_may_have_failed_to_fill_settles(run):
    run(JAVA)
    shell = page('<ul id="results"></ul><script src="/list.js"></script>')
    assert [run(shell)["status"] for _ in range(3)] == ["broken", "broken", "empty"]


def test_a_side_request_that_keeps_failing_settles(run, space, site):
    space.configure(fetcher="browser")
    site.routes["/basket"] = "{}"
    run(classic(JAVA[:9], "<script>fetch('/basket')</script>"))
    site.routes["/basket"] = (403, "", {})
    lines = [run(classic(JAVA[1:], "<script>fetch('/basket')</script>")) for _ in range(3)]
    assert ([line["status"] for line in lines], len(lines[2]["changes"]["new"])) == (["failed", "failed", "ok"], 1)


def test_an_empty_search_takes_no_side_box_for_results_after_a_redesign(space, site):
    space.configure(keywords=["cobol", "java"])
    site.answer(lambda asked: classic(JAVA if asked.keyword == "java" else []))
    space.run_all()
    box = f'<aside><section class="grid">{each(CARD, books("poems", 4))}</section></aside>'
    site.answer(lambda asked: cards(JAVA) if asked.keyword == "java" else page("<p>Nothing found.</p>", box))
    assert [(line["status"], len(line["records"])) for line in space.run_all()] == [("empty", 0), ("repaired", 10)]


def test_a_repair_never_fills_a_field_with_one_text_for_all(run):
    card = CARD.replace("{author}", "Continue reading")
    line = run(JAVA, page(f'<h2>Staff picks</h2><section class="grid">{each(card, JAVA)}</section>'))
    assert {record["author"] for record in line["records"]} <= {None}
    assert [record["title"] for record in line["records"]] in ([], [book["title"] for book in JAVA])


def test_changes_that_come_with_a_repair_or_after_an_outage_are_told(run):
    line = run(JAVA[:9], (503, "", {}), cards(cheaper(JAVA, 2)))
    assert (line["status"], len(line["changes"]["new"])) == ("repaired", 1)
    assert [list(change["fields"]) for change in line["changes"]["changed"]] == [["price"]]


def test_a_change_while_a_proposal_waits_is_told_once_it_is_accepted(run, space):
    space.configure('repair = "review"')
    run(JAVA, cards(JAVA), cards(cheaper(JAVA, 2)))
    space.call("repair", "--site", "shop", "--accept")
    assert [change["fields"]["price"]["after"] for change in space.run()["changes"]["changed"]] == [1.5]


def test_a_rejected_repair_stays_away_when_a_comment_is_added(run, space):
    space.configure('repair = "review"')
    run(JAVA, cards(JAVA))
    space.call("repair", "--site", "shop", "--reject")
    space.wrapper.write_text(WRAPPER + "# not that one\n")
    assert (space.run()["status"], "proposed" in space.column("SELECT outcome FROM repairs")) == ("broken", False)


def paged(stock, link='<a rel="next" href="?q=java&p={}">Next</a>', total=""):
    def answer(asked):
        number = int(asked.query.get("p", 1))
        more = link.format(number + 1) * (len(stock) > 5 * number)
        return classic(stock[5 * number - 5 : 5 * number], total.format(len(stock)) + more)

    return answer


@pytest.mark.parametrize(("total", "checks"), [("<p>{} results</p>", 2), ("", 4)])
def test_a_list_that_shrinks_to_one_full_page_settles(run, space, total, checks):
    space.configure(NEXT)
    run(paged(JAVA[:8], total=total), *[paged(JAVA[3:8], total=total)] * (checks - 1))
    assert logged(space) == []
    assert len(space.run()["changes"]["removed"]) == 3


def test_a_part_filled_numbered_page_shrinks(run, space):
    space.configure(path="/search?q={keyword}&p={page}")

    def shop(stock):
        return lambda asked: (
            classic(stock, f"<p>{len(stock)} results</p>") if asked.query["p"] == "1" else (404, "", {})
        )

    run(shop(JAVA[:8]), *[shop(JAVA[3:8])] * 4)
    assert logged(space) == ["removed"] * 3


def test_a_site_with_unread_pages_removes_nothing_and_says_so(run, space):
    link = '<nav class="pages"><a href="?q=java&p={}">Seguinte</a></nav>'
    run(paged(JAVA, link), *[paged(books("java", 12)[10:] + JAVA, link)] * 3)
    assert logged(space) == ["new", "new"]
    assert "more pages than are read" in space.call("status").out


def test_add_sets_the_next_page(space, site):
    site.answer(paged(books("java", 14), '<div><a class="on" href="?q=java&p={}">Next ›</a></div>'))
    assert space.call("add", "other", f"{site.url}/search?q=java", "--keyword", "java").code == 0
    (line,) = space.run_all("--site", "other")
    assert (line["status"], len(line["records"])) == ("ok", 14)


def test_an_item_that_two_keywords_find_is_one_item(space, site):
    space.configure(keywords=["a", "b"])
    for stock in (JAVA[:9], cheaper(JAVA, 0)):
        site.answer(
            lambda asked, stock=stock: classic([b | {"link": f"/b/{b['id']}?q={asked.keyword}"} for b in stock])
        )
        space.run_all()
    assert (len(exported(space)), len(exported(space, "history"))) == (10, 11)
    assert sorted(change["kind"] for change in exported(space, "changes")) == ["changed", "new"]
    assert set(space.column("SELECT json_array_length(keywords) FROM current_records")) == {2}


def test_an_item_keeps_its_history_when_it_returns(run, space):
    run(JAVA, JAVA[1:], JAVA[1:], cheaper(JAVA, 0))
    assert logged(space) == ["removed", "new"]
    assert space.column("SELECT count(*) FROM records GROUP BY item_id ORDER BY item_id") == [2] + [1] * 9


def test_records_are_not_current_once_their_keyword_or_site_is_gone(space):
    space.configure(keywords=["java", "rust"])
    space.run_all()
    space.configure()
    assert {row["keyword"] for row in exported(space)} == {"java"}
    assert {row["keyword"] for row in exported(space, "history") if row["until"]} == {"rust"}
    space.config.write_text("")
    assert (space.call("status").code, space.sql("SELECT * FROM current_records")) == (0, [])


def test_a_lost_value_is_not_exported_and_its_change_is_told_when_it_returns(run, space):
    assert run(JAVA, rows((ROW.replace("{sign}{price:.2f}", ""), JAVA)))["status"] == "degraded"
    assert {row["price"] for row in exported(space)} == {None}
    (change,) = run(cheaper(JAVA, 0))["changes"]["changed"]
    assert change["fields"] == {"price": {"before": JAVA[0]["price"], "after": 1.5}}


def test_an_address_that_comes_to_lead_to_another_item(run, space, site):
    space.configure(keywords=[], path="/search")
    space.wrapper.write_text('record = "/html"\n[fields]\ntitle = "//h1"\nprice = { css = "b", type = "price" }')
    site.routes["/other"] = page("<h1>Tea cosy</h1><b>$4.00</b>")
    run(page("<h1>Copper kettle</h1><b>$90.00</b>"))
    assert [run((302, "", {"Location": "/other"}))["status"] for _ in range(3)] == ["empty"] * 3
    assert logged(space) == ["removed"]


def test_each_layouts_last_healthy_page_is_kept(run, space):
    run(JAVA[:9], JAVA, cards(JAVA), page("<p>Oops</p>"))
    with Workspace(load_config(space.config)) as workspace:
        layouts = workspace.versions.latest("shop").wrapper.layouts
        assert [workspace.healthy_pages.of("shop", each).source for each in layouts] == [cards(JAVA), classic(JAVA)]


def test_no_report_is_rendered_inside_a_transaction(run, space, monkeypatch):
    render, held = Reports.render, []

    def noting(self, *args, **context):
        held.append(self._workspace.db._db.conn.in_transaction)
        return render(self, *args, **context)

    monkeypatch.setattr(Reports, "render", noting)
    space.configure('[alerts.a]\nurl = "json://127.0.0.1:1/"')
    run(JAVA, cards(cheaper(JAVA, 0)), page("<p>Oops</p>"))
    assert held == [False] * 5


@pytest.mark.parametrize("count", [6, 10])
def test_many_sold_out_items_leave_the_others_their_prices(run, space, count):
    gone = ROW.replace("{sign}{price:.2f}", "Sold out")
    line = run(JAVA, rows((gone, JAVA[:count]), (ROW, JAVA[count:])))
    assert [record["price"] for record in line["records"]] == [None] * count + [each["price"] for each in JAVA[count:]]
    assert (line["status"], space.wrapper.read_text()) == ("ok", WRAPPER)


def test_an_item_that_sells_out_during_a_repair_is_told(run):
    html = cards(JAVA).replace(f"${JAVA[2]['price']:.2f}", "Sold out")
    assert [change["fields"]["price"]["after"] for change in run(JAVA, html)["changes"]["changed"]] == [None]


def test_an_edit_of_the_record_selector_hides_no_change(run, space):
    run([JAVA[0] | {"price": 129.5}, *JAVA[1:]])
    space.wrapper.write_text(WRAPPER.replace("//li[", "//ul/li["))
    assert len(run([JAVA[0] | {"price": 29.5}, *JAVA[1:]])["changes"]["changed"]) == 1


def test_a_price_that_falls_as_an_item_moves_to_another_keyword_is_told(space, site):
    space.configure(keywords=["java", "sale"])
    site.answer(lambda asked: classic(JAVA[:6] if asked.keyword == "java" else JAVA[6:]))
    space.run_all()
    site.answer(lambda asked: classic(JAVA[:5] if asked.keyword == "java" else cheaper(JAVA, 5)[5:]))
    space.run_all()
    space.run_all()
    assert logged(space) == ["changed"]


def test_an_item_keeps_its_history_under_another_title(run, space):
    run(JAVA, JAVA[1:], JAVA[1:], [JAVA[0] | {"title": "Java, Revised"}, *JAVA[1:]])
    assert space.column("SELECT count(DISTINCT item_id) FROM records") == [10]


def test_suggestions_below_a_short_list_are_no_records(run, space):
    box = f"<section><h2>You might also like</h2><ul>{each(ROW, books('poems', 4))}</ul></section>"
    assert (len(run(JAVA, classic(JAVA[:2], box))["records"]), space.wrapper.read_text()) == (2, WRAPPER)


def test_an_empty_page_in_unknown_words(run):
    def headed(html):
        return html.replace('<div id="content">', '<div id="content"><h1>Bækur</h1>')

    run(headed(classic(JAVA)))
    assert [run(headed(page("<p>Ekkert að sjá.</p>")))["status"] for _ in range(3)] == ["broken", "broken", "empty"]
    assert run(headed(classic(JAVA)), page("<p>Ekkert um „java“.</p>"))["status"] == "empty"


HIDDEN = ROW.replace("<li ", '<li style="display: none" ')
COOKIES = '<div class="bar"><p>Wir verwenden Cookies. <button>Alle akzeptieren</button></p></div>'
LOGIN_BOX = '<div class="col"><form><input name="user"><input type="password"></form></div>'


def test_a_hidden_record_is_none(run, space, site):
    template = books("templates", 1)
    line = run(*[rows((ROW, JAVA[:4]), (HIDDEN, template), (ROW, JAVA[4:]))] * 2)
    assert (line["status"], line["records"]) == ("ok", expected(JAVA, site.url))
    line = run(*[rows((ROW, JAVA[:4]), (HIDDEN, template + JAVA[4:5]), (ROW, JAVA[5:]))] * 2)
    assert (line["status"], logged(space), space.wrapper.read_text()) == ("ok", ["removed"], WRAPPER)
    assert run(rows((HIDDEN, JAVA)).replace("<ul id", "<p>No results found.</p><ul id"))["status"] == "empty"


@pytest.mark.parametrize(
    "html",
    [
        rows((ROW, JAVA[:4]), (HIDDEN, JAVA[4:])).replace("</ul></div>", "</ul><button>Show more</button></div>"),
        classic(JAVA).replace("<body>", '<body style="display:none">'),
        classic(JAVA).replace("<li class", '<li style="visibility:hidden" class', 5),
    ],
    ids=["folded", "cloaked", "not yet scrolled to"],
)
def test_records_that_are_there_to_be_revealed_count(run, site, html):
    assert run(html)["records"] == expected(JAVA, site.url)


@pytest.mark.parametrize("box", [COOKIES, LOGIN_BOX], ids=["cookies", "login"])
def test_a_list_that_empties_beside_a_new_banner_settles(run, space, site, box):
    emptied = page('<ul id="results"></ul>', box)
    run(JAVA)
    assert [run(emptied)["status"] for _ in range(3)] == ["blocked", "blocked", "empty"]
    space.configure(keywords=["java", "rust"])
    site.show(classic)
    space.run_all()
    site.answer(lambda asked: emptied if asked.keyword == "java" else classic(books("rust")))
    assert [line["status"] for line in space.run_all()] == ["empty", "ok"]


def test_a_login_box_right_by_the_empty_list_stays_a_wall(run):
    run(JAVA)
    assert [run(page(f'{LOGIN_BOX}<ul id="results"></ul>'))["status"] for _ in range(4)] == ["blocked"] * 4


def test_an_ad_that_is_left_alone_is_no_news(run, space):
    assert run(JAVA[:2], *[rows((AD, books("holidays", 1)))] * 3)["status"] == "empty"
    assert (logged(space), space.wrapper.read_text()) == (["removed", "removed"], WRAPPER)


def test_a_lone_record_counts_where_all_bear_the_mark(run, space):
    line = run(rows((AD, JAVA[:5])), rows((AD, JAVA[5:6])))
    assert (line["status"], len(line["changes"]["new"])) == ("ok", 1)


def test_one_wrong_value_in_most_records_is_no_news(space, site):
    stock = books("java", 40)
    site.answer(classic(stock))
    space.run()
    shipping = '<div class="shipping">Shipping <span class="price">$4.99</span></div><b class="now">'
    moved = each(ROW.replace('<span class="price">', shipping), stock[14:])
    site.answer(page(f'<ul id="results">{each(ROW, stock[:14])}{moved}</ul>'))
    assert space.run()["changes"]["changed"] == []


def test_a_second_page_behind_an_unchanged_first_one_is_noticed(space, site):
    site.answer(classic(JAVA))
    space.run()
    site.answer(classic(JAVA, '<a rel="next" href="?q=java&page=2">Next</a>'))
    assert "more pages than are read" in space.run()["message"]


def test_a_list_whose_script_does_not_load_is_never_believed_to_be_empty(space, site):
    site.answer(page('<ul id="results"></ul><script src="/hits.js"></script>'))
    site.routes["/hits.js"] = (200, f"results.innerHTML = `{each(ROW, JAVA)}`", {"Content-Type": "text/javascript"})
    space.configure(fetcher="browser")
    assert len(space.run()["records"]) == len(JAVA)
    del site.routes["/hits.js"]
    assert [space.run()["status"] for _ in range(3)] == ["failed"] * 3


@pytest.mark.parametrize(("address", "status"), [("/all.json", "failed"), ("/find?q=java", "empty")])
def test_a_404_for_data_means_no_results_only_if_the_keyword_was_asked_for(space, site, address, status):
    script = (
        f"fetch('{address}').then((it) => it.json()).catch(() => 'No results').then((it) => (results.innerHTML = it))"
    )
    site.answer(page(f'<ul id="results"></ul><script>{script}</script>'))
    site.routes[address.partition("?")[0]] = json.dumps(each(ROW, JAVA))
    space.configure(fetcher="browser")
    assert len(space.run()["records"]) == len(JAVA)
    del site.routes[address.partition("?")[0]]
    assert space.run()["status"] == status


def test_a_list_that_outgrows_its_page_says_so_once(space, site, hook):
    space.configure(hook.target())
    for more in ("", *['<a rel="next" href="?q=java&p=2">Next</a>'] * 2):
        site.answer(classic(JAVA, more))
        space.run()
    assert hook.titles() == ["shop: only part of the results is read"]


def test_pages_that_repeat_records_in_place_of_others_remove_nothing(space, site):
    def answer(asked):
        first = classic(JAVA[:5], '<p>10 results</p><a rel="next" href="?p=2">Next</a>')
        return classic(second) if "p" in asked.query else first

    site.answer(answer)
    space.configure(NEXT)
    second = JAVA[5:]
    space.run()
    second = JAVA[3:8]
    lines = [space.run() for _ in range(2)]
    assert ("only 8 of 10" in lines[1]["message"], lines[1]["changes"]["removed"]) == (True, [])


@pytest.mark.parametrize("left", ['<ul id="results"></ul>', ""], ids=["its container stays", "its container goes"])
def test_a_list_that_empties_beside_a_box_of_like_things_comes_to_be_empty(space, site, left):
    def with_box(content, number):
        box = each(ROW.replace('"result"', '"related-result"'), books("java" + " " * number, 4))
        return page(content, f'<div class="rail"><b>More</b><ul class="more">{box}</ul></div>')

    site.answer(with_box(f'<ul id="results">{each(ROW, books("java"))}</ul>', 1))
    space.run()
    written = space.wrapper.read_text()
    site.answer(with_box(left, 2))
    lines = [space.run() for _ in range(4)]
    assert ([line["records"] for line in lines], space.wrapper.read_text()) == ([[]] * 4, written)
    assert lines[-1]["status"] == "empty"
