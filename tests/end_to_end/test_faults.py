"""What sites, browsers and machines do wrong. The check fails by its deadline, and the next one works."""

import asyncio
import os
import random
import resource
import socket
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest
import time_machine
from conftest import visits, wait_until
from pages import books, cards, classic
from processes import descendants, is_running

from monitor.config import load_config
from monitor.errors import PageError
from monitor.serve.daemon import Daemon
from monitor.store import database
from monitor.store.workspace import Workspace

JAVA = books("java")


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_silence_a_redirect_loop_and_a_download(site, fetcher):
    site.routes |= {
        "/loop": (302, "", {"Location": "/loop"}),
        "/file": (200, "x", {"Content-Type": "application/zip", "Content-Disposition": "attachment"}),
    }
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.routes["/silent"] = (302, "", {"Location": f"http://127.0.0.1:{silent.getsockname()[1]}/"})
        *faults, fine = visits(site, ["/silent", "/loop", "/file", "/search"], fetcher, 5, together=False)
    assert all(isinstance(fault, PageError) for fault in faults)
    assert fine.pages[0].root.xpath("//li[@class='result']")


def test_a_dialog_is_dismissed(site):
    site.routes["/asks"] = "<script>confirm('Stay?'); onbeforeunload = () => true</script>" + classic(JAVA)
    assert visits(site, ["/asks"])[0].pages[0].root.xpath("//li[@class='result']")


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_killed_renderer_browser_or_driver(site, victim):
    def kill(request):
        for process in filter(is_running, descendants(os.getpid())):
            command = " ".join(process.cmdline())
            if victim in command and ("--type=" in command) == victim.startswith("--type"):
                process.kill()
        return "{}"

    site.routes |= {"/doomed": "<p>Loading</p><script>fetch('/kill')</script>", "/kill": kill}
    doomed, fine = visits(site, ["/doomed", "/search"], timeout=5, together=False)
    assert isinstance(doomed, PageError)
    assert fine.pages[0].root.xpath("//li[@class='result']")


def test_a_locked_database_is_reported_and_loses_nothing(space, site, monkeypatch):
    space.run()
    site.answer(classic(JAVA + books("rust", 1)))
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(space.folder / "recordmon.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        line = space.run()
    assert (line["status"], "database is locked" in line["message"]) == ("failed", True)
    assert len(space.run()["changes"]["new"]) == 1


def endless():
    while True:
        yield "<p>More to come. " * 50
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("fetcher", "fault"),
    [
        ("browser", "<script>while (true) {}</script>"),
        ("browser", lambda request: endless()),
        ("http", lambda request: endless()),
        ("http", lambda request: (302, endless(), {"Location": "/bad"})),
    ],
    ids=["endless loop", "endless response in the browser", "endless response", "endless redirect"],
)
def test_a_hanging_site_fails_by_its_deadline_while_the_others_keep_their_schedule(space, site, serve, fetcher, fault):
    site.routes["/bad"] = fault
    space.wrapper.with_name("bad.toml").write_text(space.wrapper.read_text())
    space.configure(f'every = "1s"\n[sites.bad]\nurl = "{site.url}/bad"\nevery = "1s"\ntimeout = 4', fetcher=fetcher)
    serve()
    wait_until(lambda: space.column("SELECT 1 FROM checks WHERE site = 'bad' AND status = 'failed'"))
    site.routes["/bad"] = classic(JAVA)
    wait_until(lambda: space.column("SELECT 1 FROM checks WHERE site = 'bad' AND status = 'ok'"))
    assert set(space.column("SELECT status FROM checks WHERE site = 'shop'")) == {"ok"}
    if "longer than 4 s" in space.column("SELECT message FROM checks WHERE site = 'bad' ORDER BY id")[0]:
        assert space.column("SELECT site FROM checks ORDER BY id")[:2] == ["shop", "shop"]


def test_a_page_that_hangs_once_it_has_been_read_does_not_hang_its_tabs_next_search(site):
    site.routes["/later"] = classic(JAVA, "<script>setInterval(() => { while (true) {} }, 700)</script>")
    for pause in (0, 1):
        results = visits(site, ["/later", lambda: time.sleep(pause), "/search"], timeout=5, together=False)  # noqa: B023
        assert results[2].pages[0].root.xpath("//li[@class='result']")


def test_a_full_disk_is_reported_and_recovered_from_without_a_restart(space, site, serve):
    """A limit on the size of the daemon's files stands in for the disk. Its log is too short to meet it."""
    space.configure('every = "1s"')
    daemon = serve()
    wait_until(lambda: space.column("SELECT 1 FROM checks"))
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
    site.answer(cards(JAVA + books("rust", 1)))
    wait_until(lambda: "the check could not be stored" in daemon.log.read_text())
    assert space.column("SELECT count(*) FROM versions") == [1]
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: space.column("SELECT kind FROM changes") == ["new"])
    wait_until(lambda: space.column("SELECT wrapper FROM versions")[-1] == space.wrapper.read_text())
    assert space.column("PRAGMA integrity_check") == ["ok"]


def test_the_daemon_goes_on_while_the_database_is_locked(space, site, serve):
    space.configure('every = "1s"')
    daemon = serve()
    wait_until(lambda: space.column("SELECT 1 FROM checks"))
    with closing(sqlite3.connect(space.folder / "recordmon.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        site.answer(classic(JAVA + books("rust", 1)))
        site.requests.clear()
        wait_until(lambda: site.requests)
        space.config.write_text(space.config.read_text() + "# Edited.")
        wait_until(lambda: "Reloaded" in daemon.log.read_text(), 10)
    wait_until(lambda: space.column("SELECT kind FROM changes") == ["new"])


@pytest.mark.parametrize("days", [-3, 3])
def test_a_jump_of_the_clock(space, site, caplog, days):
    space.configure('every = "1s"')

    async def serve():
        outcomes = asyncio.Queue()
        with Workspace(load_config(space.config)) as workspace:
            daemon = Daemon(workspace, outcomes.put_nowait)
            serving = asyncio.create_task(daemon.serve())
            await outcomes.get()
            with time_machine.travel(time.time() + days * 86400):
                for _ in range(3):
                    assert (await asyncio.wait_for(outcomes.get(), 20)).verdict.status == "ok"
                assert not daemon.trouble
                daemon.stopping.set()
                await serving

    asyncio.run(serve())
    assert f"The clock has jumped {'back' if days < 0 else 'forward'}" in caplog.text
    assert space.column("SELECT status FROM incidents") == []


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_kill_9_at_random_moments(space, site, serve, fetcher):
    """Each round has one more record and another layout, so most are killed around a change or a repair."""
    received, rng, moments = [], random.Random(0), Counter()
    site.routes["/hook"] = lambda request: received.append(request.body.decode()) or "{}"
    hook = f'[alerts.hook]\nurl = "json://127.0.0.1:{site.server_port}/hook"'
    space.configure(f'every = "1s"\n{hook}', fetcher=fetcher)
    rounds = int(os.environ.get("KILL_ROUNDS", 2))
    stock = books("java", 8 + rounds)
    site.answer(classic(stock[:8]))
    space.run()
    for number in range(rounds):
        name = "".join(rng.choices("abcdefgh", k=6))
        html = rng.choice([classic, cards])(stock[: 9 + number])
        site.answer(html.replace('"card"', f'"{name}"').replace('"result"', f'"{name}"'))
        site.requests.clear()
        checks = len(space.column("SELECT id FROM checks"))
        daemon = serve()
        wait_until(lambda: "/search" in site.paths())
        time.sleep(rng.uniform(0, 0.3 if fetcher == "http" else 1.2))
        started = descendants(daemon.pid)
        daemon.kill()
        daemon.wait()
        moments["stored" if len(space.column("SELECT id FROM checks")) > checks else "in mid-repair"] += 1
        assert space.column("PRAGMA integrity_check") == ["ok"]
        assert space.wrapper.read_text() in space.column("SELECT wrapper FROM versions ORDER BY number DESC LIMIT 2")
        wait_until(lambda: not any(map(is_running, started)))  # noqa: B023
    assert space.run()["status"] in ("ok", "repaired")
    assert space.wrapper.read_text() == space.column("SELECT wrapper FROM versions ORDER BY number")[-1]
    assert space.column("SELECT count(*) FROM change_log") == [rounds]
    assert all(f"/book/{book['id']}" in "".join(received) for book in stock[8:])
    print(fetcher, dict(moments))
