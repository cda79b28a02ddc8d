"""A redesign, through the command line."""

import json
import shutil

import pytest
from pages import ROW, WRAPPER, books, cards, classic, each, expected, page, table

from monitor.store import versions

JAVA = books("java")


@pytest.fixture
def redesigned(space, site):
    assert space.run()["status"] == "ok"
    site.show(cards)
    return space


def test_a_healthy_check(space, site):
    result = space.call("run", "--json")
    line = json.loads(result.out)
    assert (result.code, line["site"], line["keyword"], line["status"]) == (0, "shop", "java", "ok")
    assert line["records"] == expected(JAVA, site.url)
    assert [json.loads(data) for data in space.column("SELECT data FROM current_records ORDER BY id")] == line[
        "records"
    ]
    assert json.loads(space.column("SELECT raw FROM records")[0])["price"] == f"${JAVA[0]['price']:.2f}"
    assert space.wrapper.read_text() == WRAPPER


def test_a_redesign_is_repaired_logged_and_reported_within_the_check(redesigned, site):
    line = redesigned.run()
    assert (line["status"], line["records"]) == ("repaired", expected(JAVA, site.url))
    assert line["changes"] == {"new": [], "changed": [], "removed": []}
    text = redesigned.wrapper.read_text()
    assert 'record = { css = "article.card" }  # one for each book' in text
    assert "# Our wrapper." in text
    assert "# the full title" in text
    assert redesigned.column("SELECT cause FROM versions") == ["edited by hand", "repaired"]
    (repair,) = redesigned.sql("SELECT * FROM repairs JOIN pages ON pages.id = page_id")
    assert repair["outcome"] == "applied"
    assert repair["confidence"] >= repair["threshold"]
    assert 'class="card"' in repair["html"]
    (report,) = redesigned.reports()
    for part in (
        "finds no records",
        "article.card",
        "similarity",
        "recordmon rollback --site shop --to 1",
        JAVA[0]["title"],
    ):
        assert part in report.read_text()
    assert redesigned.run()["status"] == "ok"
    assert redesigned.wrapper.read_text() == text


def test_a_glitch_is_not_repaired(space, site):
    space.run()
    answers = iter([cards(JAVA), classic(JAVA)])
    site.answer(lambda request: next(answers))
    assert space.run()["status"] == "ok"
    assert space.wrapper.read_text() == WRAPPER


@pytest.mark.parametrize("setting", ["threshold = 1", 'repair = "review"'])
def test_a_proposal_waits_until_it_is_accepted(redesigned, site, setting):
    redesigned.configure(setting)
    for _ in range(3):
        line = redesigned.run()
        assert (line["status"], line["records"]) == ("broken", [])
    assert redesigned.call("run").code == 1
    assert redesigned.wrapper.read_text() == WRAPPER
    assert redesigned.sql("SELECT outcome, attempts FROM repairs") == [{"outcome": "proposed", "attempts": 4}]
    (report,) = redesigned.reports()
    assert "recordmon repair --site shop --accept --proposal 1" in report.read_text()
    assert "a repair is waiting" in redesigned.call("status").out
    assert redesigned.call("repair", "--site", "shop", "--accept", "--proposal", "2").code == 1
    assert redesigned.call("repair", "--site", "shop", "--accept", "--proposal", "1").code == 0
    line = redesigned.run()
    assert (line["status"], line["records"]) == ("ok", expected(JAVA, site.url))


def test_with_repair_off_it_only_reports(redesigned):
    redesigned.configure('repair = "off"')
    assert redesigned.run()["status"] == "broken"
    assert redesigned.wrapper.read_text() == WRAPPER
    assert len(redesigned.reports("broken")) == 1
    assert redesigned.call("repair", "--site", "shop").code == 0


def test_repair_needs_a_signature(space):
    result = space.call("repair", "--site", "shop")
    assert result.code == 1
    assert "no signature yet" in result.err


def test_a_dry_run_changes_nothing(redesigned):
    result = redesigned.call("repair", "--site", "shop", "--dry-run")
    assert '+ record = { css = "article.card" }' in result.out
    assert redesigned.wrapper.read_text() == WRAPPER
    assert redesigned.column("SELECT count(*) FROM checks") == [1]
    assert not redesigned.reports()


def test_a_saved_page_repairs_and_publishes_nothing(space):
    space.run()
    (space.folder / "saved.html").write_text(table(books("java", 12)[4:]), encoding="utf-16")
    assert space.call("repair", "--site", "shop", "--page", "saved.html").code == 0
    assert "table[@id='books']" in space.wrapper.read_text()
    assert space.column("SELECT count(*) FROM records") == [8]


def test_rollback_withdraws_restores_and_is_not_undone_by_the_next_check(redesigned, site):
    site.show(cards, lambda keyword: books(keyword, 9))
    redesigned.run()
    published = redesigned.column("SELECT count(*) FROM records WHERE version_id = 2")[0]
    assert published
    assert redesigned.call("rollback", "--site", "shop").code == 0
    assert redesigned.wrapper.read_text() == WRAPPER
    assert redesigned.column("SELECT count(*) FROM records WHERE withdrawn_at IS NOT NULL") == [published]
    assert redesigned.column("SELECT wrapper_version FROM current_records") == [1] * 8
    assert redesigned.sql("SELECT * FROM change_log") == []
    first, _, restored = redesigned.column("SELECT layouts FROM signatures ORDER BY version_id")
    assert restored == first
    assert redesigned.run()["status"] == "broken"
    assert redesigned.wrapper.read_text() == WRAPPER
    assert "no earlier wrapper" in redesigned.call("rollback", "--site", "shop").err
    site.show(classic, lambda keyword: books("other"))
    assert redesigned.run()["changes"] == {"new": [], "changed": [], "removed": []}


def test_a_site_that_alternates_is_repaired_once(redesigned, site):
    redesigned.run()
    text = redesigned.wrapper.read_text()
    for layout in (classic, cards, classic, cards):
        site.show(layout)
        line = redesigned.run()
        assert (line["status"], line["records"]) == ("ok", expected(JAVA, site.url))
    assert redesigned.wrapper.read_text() == text
    assert len(redesigned.reports()) == 1


def test_a_repair_for_one_keyword_leaves_the_others_working(space, site):
    space.configure(keywords=["java", "rust"])
    space.run_all()
    site.answer(lambda request: (cards if request.keyword == "java" else classic)(books(request.keyword)))
    assert [line["status"] for line in space.run_all()] == ["repaired", "ok"]
    assert [line["records"] for line in space.run_all()] == [expected(books(k), site.url) for k in ("java", "rust")]


def test_a_fresh_clone_repairs_from_the_portable_signature(redesigned, site):
    portable = (redesigned.folder / "wrappers" / "shop.signature.json").read_text().casefold()
    assert not any(word in portable for word in ("java", "alder", "inst", str(JAVA[0]["id"])))
    for path in redesigned.folder.glob("recordmon.db*"):
        path.unlink()
    line = redesigned.run()
    assert (line["status"], line["records"]) == ("repaired", expected(JAVA, site.url))


def test_only_healthy_checks_refresh_the_signature(space, site):
    space.run()
    before = space.sql("SELECT * FROM signatures")
    for answer in (page("<p>Back soon</p>"), classic([]), (500, "", {})):
        site.answer(answer)
        assert space.run()["records"] == []
    assert space.sql("SELECT * FROM signatures") == before


def test_a_persons_edit_wins_and_resets_its_signature(space):
    space.run()
    space.wrapper.write_text(WRAPPER.replace(".author", ".price"))
    line = space.run()
    assert (line["status"], line["records"][0]["author"]) == ("ok", f"${JAVA[0]['price']:.2f}")
    assert line["changes"]["changed"] == []
    assert len(space.reports("edited-by-hand")) == 1


def test_a_repair_is_not_written_over_an_edit_made_meanwhile(redesigned, site):
    def edit_then_answer(request):
        redesigned.wrapper.write_text(WRAPPER + "# mine\n")
        return cards(JAVA)

    site.answer(edit_then_answer)
    line = redesigned.run()
    assert (line["status"], line["records"]) == ("broken", [])
    assert redesigned.wrapper.read_text() == WRAPPER + "# mine\n"


def test_a_crash_between_database_and_file_is_made_good(redesigned, monkeypatch):
    class Crash(BaseException):
        pass

    def crash(*args):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises((Crash, BaseExceptionGroup)):
        patch.setattr(versions, "write_whole", crash)
        redesigned.run()
    assert redesigned.wrapper.read_text() == WRAPPER
    assert redesigned.run()["status"] == "ok"
    assert redesigned.column("SELECT wrapper FROM versions") == [WRAPPER, redesigned.wrapper.read_text()]


def test_three_searches_turning_empty_at_once_is_an_incident(space, site):
    space.configure(keywords=["go", "java", "rust"])
    space.run_all()
    site.answer(classic([]))
    for _ in range(2):
        assert {line["status"] for line in space.run_all()} == {"broken"}
    assert space.column("SELECT count(*) FROM current_records") == [24]
    assert len(space.reports("broken")) == 1
    assert {line["status"] for line in space.run_all("--trust-empty")} == {"empty"}
    assert [len(line["changes"]["removed"]) for line in space.run_all()] == [8, 8, 8]


def test_the_last_record_leaving_a_list_is_a_plain_removal(space, site):
    for stock in (JAVA, JAVA[:1], JAVA[:1], [], []):
        site.answer(page(f'<ul id="results">{each(ROW, stock)}</ul>'))
        line = space.run()
    assert (line["status"], line["changes"]["removed"]) == ("empty", expected(JAVA[:1], site.url))


def test_text_from_sites_stays_text_in_reports(space, site):
    stock = [book | {"title": book["title"] + " <script>alert(1)</script>"} for book in JAVA]
    site.answer(classic(stock))
    space.run()
    site.answer(cards([stock[0] | {"link": "javascript:alert(1)"}, *stock[1:]]))
    assert space.run()["status"] == "repaired"
    for report in space.reports():
        assert "<script" not in report.read_text()
        assert 'href="javascript' not in report.read_text()


def test_a_workspace_overrides_templates_file_by_file(redesigned):
    (redesigned.folder / "templates").mkdir()
    (redesigned.folder / "templates" / "style.css").write_text("body { color: hotpink }")
    redesigned.run()
    assert "hotpink" in redesigned.reports()[0].read_text()


def test_history_outlives_the_sites_entry(redesigned):
    redesigned.run()
    redesigned.config.write_text("")
    shutil.rmtree(redesigned.folder / "wrappers")
    out = redesigned.call("history", "--site", "shop").out
    assert "edited by hand" in out
    assert "repaired" in out


def test_one_failed_fetch_does_not_make_empty_searches_believable(space, site):
    space.configure(keywords=["go", "java", "rust"])
    space.run_all()
    site.answer(classic([]))
    space.run_all()
    site.answer(lambda request: (500, "", {}) if request.keyword == "go" else classic([]))
    assert [line["status"] for line in space.run_all()] == ["failed", "broken", "broken"]


def test_a_layout_that_was_found_wrong_does_not_win_on_a_short_page(space, site):
    space.wrapper.write_text(
        WRAPPER.replace('{ css = ".author" }', '"span[1]"').replace('css = ".price"', 'xpath = "span[2]"')
    )
    space.run()
    swapped = ROW.replace(' class="author">{author}', ">{sign}{price:.2f}").replace(
        ' class="price">{sign}{price:.2f}', ">{author}"
    )
    for stock in (JAVA, JAVA[:2]):
        site.answer(page(f'<ul id="results">{each(swapped, stock)}</ul>'))
        assert space.run()["records"] == expected(stock, site.url)


def test_rollback_from_an_invalid_file_keeps_it(space):
    space.run()
    space.wrapper.write_text("record = ")
    assert space.call("rollback", "--site", "shop").code == 0
    assert (space.wrapper.read_text(), space.wrapper.with_suffix(".toml.replaced").read_text()) == (
        WRAPPER,
        "record = ",
    )


def test_a_wrapper_file_that_cannot_be_written_stops_nothing(redesigned, monkeypatch):
    def refuse(*args):
        raise PermissionError("read-only")

    with monkeypatch.context() as patch:
        patch.setattr(versions, "write_whole", refuse)
        assert [redesigned.run()["status"] for _ in range(2)] == ["repaired", "ok"]
    redesigned.run()
    assert "article.card" in redesigned.wrapper.read_text()


def test_a_selector_that_has_never_matched_is_pointed_out(space):
    space.wrapper.write_text(WRAPPER.replace(".author", ".auhtor"))
    line = space.run()
    assert (line["status"], line["message"]) == ("ok", "author has matched nothing so far.")
