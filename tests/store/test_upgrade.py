"""A database that an earlier version wrote opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from pages import ROW, books, cards, each, expected, page

from monitor.check.memory import scope_of
from monitor.config import load_config
from monitor.store.versions import load_signatures

# The site as 0.2.0 saw it. That release read the badge, the hidden text and the range differently, and kept the copy.
STOCK = books("java")
BASE = '<base href="http://shop.example/">'


def before_upgrade(keyword, stock=STOCK):
    odd = [
        ROW.replace("{title}", '{title} <span class="new">New</span>'),
        ROW.replace("{sign}", '$<span style="display:none">9</span>'),
        ROW.replace("{sign}{price:.2f}", "${price:.2f} – $199.00"),
    ]
    linked = [book | {"link": f"/book/{book['id']}?q={keyword}"} for book in stock]
    rows = [each(row, [book]) for row, book in zip([*odd, *[ROW] * 9], [*linked, linked[4]])]
    return BASE + page(f'<ul id="results">{"".join(rows)}</ul>')


def after_redesign(keyword):
    return BASE + cards([book | {"link": f"/book/{book['id']}?q={keyword}"} for book in STOCK])


def test_a_database_of_0_1_0_with_a_waiting_proposal(space, site):
    assert_opens_whole(space, "0.1.0")
    assert len(space.call("export").out.splitlines()) == 9
    assert space.call("repair", "--site", "shop", "--accept").code == 0
    site.show(cards)
    line = space.run()
    assert (line["status"], line["records"]) == ("ok", expected(books("java"), site.url))


def test_a_database_of_0_2_0_with_a_proposal_and_unsent_alerts_raises_no_false_change(space, site):
    site.routes["/hook"] = "{}"
    target = f'[alerts.hook]\nurl = "json://{site.url.removeprefix("http://")}/hook"'
    space.configure(f'repair = "review"\n{target}', keywords=["a", "b"])
    assert_opens_whole(space, "0.2.0")
    config = load_config(space.config)
    space.sql(f"UPDATE searches SET scope = '{scope_of(config.settings.sites['shop'], config.secrets)}'")  # its port
    assert space.column("SELECT json_array_length(keywords) FROM current_records") == [2] * 8
    site.answer(lambda asked: before_upgrade("a") if asked.keyword == "a" else after_redesign("b"))
    assert [line["status"] for line in space.run_all()] == ["ok", "broken"]
    sent = " ".join(json.loads(request.body)["title"] for request in site.requests if request.path == "/hook")
    assert ("1 new" in sent, "a repair is waiting" in sent) == (True, True)
    assert space.call("repair", "--site", "shop", "--accept").code == 0
    for _ in range(3):
        assert [line["status"] for line in space.run_all()] == ["ok", "ok"]
    assert space.column("SELECT kind FROM change_log") == ["new"]
    assert space.column("SELECT count(*) FROM current_records") == [8]


def assert_opens_whole(space, release):
    with closing(sqlite3.connect(space.folder / "recordmon.db")) as db:
        db.executescript((Path(__file__).parent / f"database-{release}.sql").read_text())
    tables = ("records", "changes", "checks", "versions", "signatures", "repairs", "outbox")
    before = {table: space.sql(f"SELECT * FROM {table}") for table in tables}
    assert "a repair is waiting" in space.call("status").out
    assert all(each.boilerplate for each in load_signatures(before["signatures"][0]["layouts"]))
    for table, rows in before.items():
        now = space.sql(f"SELECT * FROM {table}")
        assert [{column: new[column] for column in old} for old, new in zip(rows, now, strict=True)] == rows
