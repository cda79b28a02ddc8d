"""What sites, browsers and machines do wrong. The check fails by its deadline, and the next one works."""

import os
import random
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from conftest import visits, wait_until
from pages import books, cards, classic, table
from test_serve import descendants, is_running

from monitor.errors import PageError
from monitor.store import database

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
        for pid in descendants(os.getpid()):
            command = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, text=True).stdout
            if victim in command and ("--type=" in command) == victim.startswith("--type"):
                os.kill(int(pid), signal.SIGKILL)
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


def test_kill_9_at_random_moments(space, site, serve):
    """Each round has one more record and another layout, so most are killed around a change or a repair."""
    received, rng = [], random.Random(0)
    site.routes["/hook"] = lambda request: received.append(request.body.decode()) or "{}"
    space.configure(f'every = "1s"\n[alerts.hook]\nurl = "json://127.0.0.1:{site.server_port}/hook"')
    rounds = int(os.environ.get("KILL_ROUNDS", 4))
    stock = books("java", 8 + rounds)
    site.answer(classic(stock[:8]))
    space.run()
    for number in range(rounds):
        html = rng.choice([classic, cards, table])(stock[: 9 + number])
        site.answer(html.replace('"card"', f'"card-{chr(97 + number % 26)}"'))
        site.requests.clear()
        daemon = serve()
        wait_until(lambda: site.requests)
        time.sleep(rng.uniform(0, 0.4))
        daemon.kill()
        daemon.wait()
        assert space.column("PRAGMA integrity_check") == ["ok"]
        assert space.wrapper.read_text() in space.column("SELECT wrapper FROM versions ORDER BY number DESC LIMIT 2")
    assert space.run()["status"] in ("ok", "repaired")
    assert space.wrapper.read_text() == space.column("SELECT wrapper FROM versions ORDER BY number")[-1]
    assert space.column("SELECT count(*) FROM change_log") == [rounds]
    assert all(f"/book/{book['id']}" in "".join(received) for book in stock[8:])


def test_kill_9_leaves_no_browser(space, site, serve):
    space.configure(fetcher="browser")
    daemon = serve()
    wait_until(lambda: site.requests)
    started = descendants(daemon.pid)
    daemon.kill()
    assert len(started) > 2
    wait_until(lambda: not any(map(is_running, started)))
