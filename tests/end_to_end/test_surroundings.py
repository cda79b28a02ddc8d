"""Clocks, secrets, pipes and Python's builds."""

import os
import sqlite3
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from conftest import wait_until
from pages import books, classic, page

from monitor.config import parse_config, schedule
from monitor.config.site import Site
from monitor.store.database import Database

JAVA = books("java")


@pytest.mark.parametrize("cron", ["30 2 * * *", "*/20 * * * *", "0,45 2,3 * * *"])
@pytest.mark.parametrize("change", [datetime(2027, 10, 31, 1, tzinfo=UTC), datetime(2027, 3, 28, 1, tzinfo=UTC)])
def test_a_cron_time_is_always_ahead_as_the_clocks_change(cron, change):
    for minutes in range(-120, 120, 5):
        moment = change + timedelta(minutes=minutes)
        assert moment < schedule.next_cron_time(cron, "Europe/Berlin", moment) <= moment + timedelta(hours=26)


@pytest.mark.parametrize("paging", [{"url": "https://a.example/?p={page}"}, {"infinite_scroll": True}])
def test_every_kind_of_paging_gets_its_time(paging):
    site, due = Site(**{"url": "https://a.example", "every": "1m", "max_pages": 100} | paging), datetime.now(UTC)
    assert [schedule.is_overdue(site, due, due + timedelta(minutes=late)) for late in (50, 70)] == [False, True]


def test_what_was_stored_under_a_clock_that_ran_ahead_does_not_wait_for_it(space, site, hook):
    (space.folder / "wrappers" / "item.toml").write_text('record = "/html"\n[fields]\nstock = { css = ".stock" }')
    space.configure('follow = { wrapper = "item", when = "always" }' + hook.target())

    def stock(words):
        site.routes |= {f"/book/{b['id']}": page(f'<h1>{b["title"]}</h1><p class="stock">{words}</p>') for b in JAVA}
        return {record["stock"] for record in space.run()["records"]}

    stock("In stock")
    space.sql("UPDATE items SET tried_at = '2999-01-01T00:00:00.000Z'")
    site.routes["/hook"] = (500, "", {})
    assert stock("Sold out") == {"Sold out"}
    space.sql("UPDATE outbox SET created_at = '2999-01-01', due_at = '2999-01-01', attempts = 0")
    site.routes["/hook"] = hook.receive
    space.run()
    assert hook.titles() == ["shop: 8 changed"]


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize(
    "secret",
    ["eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln", "qWeRtYuIoPaSdFgHjK", "90817263544536271809", "0b8e1f52-7c3a-4d9e-8a61-52f0c7b3d4e9"],
)  # fmt: skip
def test_a_secret_in_a_path_stays_out_and_can_be_rotated(space, site, hook, monkeypatch, secret, is_whole):
    space.configure(hook.target(), path="/${KEY}/search?q={keyword}")
    if is_whole:
        space.config.write_text(space.config.read_text().replace(f"{site.url}/${{KEY}}/search", "${KEY}"))
    for key, count in ((secret, 7), (secret.replace(secret[3], "7"), 8)):
        monkeypatch.setenv("KEY", f"{site.url}/{key}/search" if is_whole else key)
        site.routes[f"/{key}/search"] = classic([book | {"link": f"item/{book['id']}"} for book in JAVA[:count]])
        said = space.call("run", "--json").out + space.call("export").out + str(hook)
        assert key not in said + str(space.sql("SELECT * FROM records"))
    assert hook.titles() == ["shop: 1 new"]


def test_a_word_in_a_path_is_hidden_only_in_paths_and_a_host_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setenv("HOST", "shop.example")
    monkeypatch.setenv("WORD", "section")
    config = parse_config('[sites.a]\nurl = "https://${HOST}/${WORD}/"', tmp_path / "config.toml")
    html = '<section><a href="https://shop.example/{}/1">A section</a></section>'
    assert config.secrets.hide(html.format("section")) == html.format("${WORD}")


def test_links_that_were_stored_with_a_secret_raise_no_change(space, site, monkeypatch):
    key = "qWeRtYuIoPaSdFgHjK"
    site.routes[f"/{key}/search"] = classic([book | {"link": f"item/{book['id']}"} for book in JAVA])
    space.configure(path=f"/{key}/search?q={{keyword}}")
    space.run()
    monkeypatch.setenv("KEY", key)
    space.configure(path="/${KEY}/search?q={keyword}")
    site.routes[f"/{key}/search"] = site.routes[f"/{key}/search"].replace(f"{JAVA[0]['price']:.2f}", "1.00")
    space.run(), space.run()
    assert space.sql("SELECT kind, json_extract(fields, '$.url') AS url FROM changes") == [
        {"kind": "changed", "url": None}
    ]


def with_closed_pipe(*args):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "monitor", *args], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    return done.returncode, done.stderr


def test_a_closed_pipe_ends_the_output_and_not_the_work(space, site):
    space.configure(keywords=list("abc"))
    assert with_closed_pipe("add", "more", f"{site.url}/search?q=java", "--keyword", "java") == (0, "")
    assert with_closed_pipe("run", "--json") == with_closed_pipe("export") == with_closed_pipe("status") == (0, "")
    assert space.column("SELECT status FROM checks") == ["ok"] * 4


def test_commits_are_synced_and_an_old_sqlite_is_named(space, monkeypatch):
    assert Database(space.folder / "other.db").rows("PRAGMA synchronous") == [{"synchronous": 2}]
    assert f"SQLite {sqlite3.sqlite_version}" in space.call("doctor").out
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "use one with 3.35 or newer" in space.call("doctor").out


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_no_process_with_threads_is_forked_and_no_huge_range_is_closed(space, site, fetcher):
    space.configure(fetcher=fetcher)
    space.config.write_text(space.config.read_text().replace("127.0.0.1", "localhost"))
    program = """if True:
        import os, threading
        from monitor.cli import main
        fork = os.fork
        os.fork = lambda: fork() if threading.active_count() == 1 else os._exit(9)
        os.closerange = lambda *_: os._exit(9)
        main()"""
    assert subprocess.run([sys.executable, "-c", program, "run"]).returncode == 0


def test_the_daemon_outlives_its_sandbox_and_leaves_no_process(space, serve):
    space.configure('every = "1s"')
    daemon = serve()
    wait_until(lambda: space.column("SELECT 1 FROM checks"))
    for child in psutil.Process(daemon.pid).children(recursive=True):
        child.kill()
    last = space.column("SELECT max(id) FROM checks")[0]
    wait_until(lambda: space.column(f"SELECT 1 FROM checks WHERE id > {last + 1} AND status = 'ok'"))
    children = psutil.Process(daemon.pid).children(recursive=True)
    daemon.terminate()
    assert (daemon.wait(30), [child for child in children if child.is_running()]) == (0, [])


def test_a_heartbeat_follows_a_redirect(space, site, serve):
    site.routes |= {"/ping": (301, "", {"Location": "/ping/"}), "/ping/": "OK"}
    space.configure(f'[heartbeat]\nurl = "{site.url}/ping"')
    serve()
    assert wait_until(lambda: "/ping/" in site.paths())
