"""The daemon, in a process of its own."""

import asyncio
import json
import os
import signal
import time
from contextlib import aclosing
from pathlib import Path

import psutil
import pytest
from conftest import wait_until
from pages import WRAPPER, books, cards, classic
from processes import descendants, is_running

from monitor.config import load_config
from monitor.config.secrets import Secrets
from monitor.config.settings import Browser
from monitor.config.site import Site
from monitor.fetch import local as machine_module
from monitor.fetch.job import Job
from monitor.fetch.policy.pacing import Unpaced
from monitor.serve import daemon as daemon_module
from monitor.store.workspace import Workspace


def statuses(space):
    return space.column("SELECT status FROM checks ORDER BY id")


def test_it_checks_on_schedule_without_overlap_and_refuses_a_second_daemon(space, site, serve):
    space.configure('every = "1s"')
    site.answer(lambda request: time.sleep(1.3) or classic(books("java")))
    serve()
    second = serve()
    assert second.wait() == 1
    assert "already serving" in second.log.read_text()
    wait_until(lambda: len(site.requests) >= 3)
    times = [request.at for request in site.requests]
    assert min(b - a for a, b in zip(times, times[1:], strict=False)) >= 1.3  # noqa: RUF007


def test_the_schedule_is_carried_over_a_restart(space, site, serve):
    space.run()
    space.configure(f'[sites.new]\nurl = "{site.url}/search?q=go"')
    space.wrapper.with_name("new.toml").write_text(WRAPPER)
    daemon = serve()
    wait_until(lambda: len(statuses(space)) == 2)
    daemon.terminate()
    assert daemon.wait() == 0
    assert space.column("SELECT site FROM checks ORDER BY id") == ["shop", "new"]
    space.sql("UPDATE checks SET started_at = '2020-01-01T00:00:00.000Z' WHERE site = 'shop'")
    serve()
    wait_until(lambda: space.column("SELECT site FROM checks ORDER BY id") == ["shop", "new", "shop"])


def test_edits_are_reloaded_and_bad_ones_leave_the_last_good_running(space, site, serve):
    space.configure('every = "1s"')
    daemon = serve()
    wait_until(lambda: statuses(space))
    space.wrapper.write_text("record = ")
    space.config.write_text("[sties]")
    wait_until(lambda: "did you mean 'sites'" in (log := daemon.log.read_text()) and "shop.toml: not valid" in log)
    count = len(statuses(space))
    wait_until(lambda: len(statuses(space)) > count + 1)
    assert set(statuses(space)) == {"ok"}
    space.wrapper.write_text(WRAPPER + 'extra = ".//h2"\n')
    space.configure('every = "1s"', keywords=["rust"])
    wait_until(lambda: space.column("SELECT 1 FROM records WHERE keyword = 'rust' AND data LIKE '%extra%'"))


def test_repair_works_while_it_runs(space, site, serve):
    space.configure('every = "1s"\nrepair = "off"')
    serve()
    wait_until(lambda: statuses(space))
    site.show(cards)
    wait_until(lambda: "broken" in statuses(space))
    assert space.call("repair", "--site", "shop").code == 0
    wait_until(lambda: statuses(space)[-1] == "ok")
    assert space.column("SELECT cause FROM versions") == ["edited by hand", "repaired"]


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.kill(pid, signal.SIGTERM), lambda pid: os.killpg(pid, signal.SIGINT)],
    ids=["SIGTERM", "Ctrl-C"],
)
def test_a_clean_stop_ends_the_running_check_and_leaves_no_browser(space, site, serve, stop):
    space.configure(fetcher="browser")
    site.answer(lambda request: time.sleep(1) or classic(books("java")))
    daemon = serve()
    wait_until(lambda: site.requests)
    started = descendants(daemon.pid)
    assert len(started) > 2
    stop(daemon.pid)
    assert daemon.wait(30) == 0
    assert statuses(space) == ["ok"]
    assert "Traceback" not in Path(daemon.log).read_text()
    wait_until(lambda: not any(map(is_running, started)), 10)


def test_json_logs_and_the_heartbeat(space, site, serve):
    site.routes["/alive"] = "OK"
    space.configure(f'[heartbeat]\nurl = "{site.url}/alive"\nevery = "1s"')
    daemon = serve("--log-format", "json")
    wait_until(lambda: site.paths().count("/alive") >= 2 and statuses(space))
    del site.routes["/alive"]
    wait_until(lambda: "heartbeat: its address answered HTTP 404" in daemon.log.read_text())
    lines = [json.loads(line) for line in daemon.log.read_text().splitlines()]
    (check,) = (line for line in lines if "site" in line)
    assert (check["level"], check["status"], check["records"]) == ("info", "ok", 8)
    assert "/alive" not in daemon.log.read_text()


def test_an_idle_daemon_ends_its_browser_and_starts_it_again(space, monkeypatch):
    monkeypatch.setattr(daemon_module, "IDLE_SECONDS", 0)
    space.configure(fetcher="browser")
    earlier = set(descendants(os.getpid()))

    def only_the_fork_server_is_left():
        return sum(map(is_running, set(descendants(os.getpid())) - earlier)) == 1

    async def serve():
        outcomes = asyncio.Queue()
        with Workspace(load_config(space.config)) as workspace:
            running = daemon_module.Daemon(workspace, outcomes.put_nowait)
            serving = asyncio.create_task(running.serve())
            for _ in range(2):
                assert (await outcomes.get()).verdict.status == "ok"
                await asyncio.to_thread(wait_until, only_the_fork_server_is_left)
                await running.check_now("shop")
            running.stopping.set()
            await serving

    asyncio.run(serve())


def test_doctor(space, site, monkeypatch):
    def findings():
        result = space.call("doctor", "--json")
        lines = map(json.loads, result.out.splitlines())
        return result.code, {line["subject"]: line["status"] for line in lines if line["status"] != "ok"}

    space.configure('[alerts.hook]\nurl = "json://127.0.0.1:1/"', fetcher="browser")
    assert (findings(), site.requests) == ((0, {}), [])
    monkeypatch.setenv("RECORDMON_BROWSER", "/nowhere")
    space.configure('watch = ["prise"]\n[alerts.hook]\nurl = "nothing://"', fetcher="browser")
    (space.folder / "recordmon.db").write_bytes(b"damaged" * 1000)
    assert findings() == (1, dict.fromkeys(["browser", "wrapper shop", "database", "alerts to hook"], "failed"))
    space.config.write_text("[sties]")
    assert "did you mean 'sites'" in space.call("doctor").out


def test_a_browser_that_is_never_idle_is_retired_by_count(site, monkeypatch):
    monkeypatch.setattr(machine_module, "SESSIONS_A_BROWSER", 1)

    def drivers():
        return [each for each in psutil.Process().children() if is_running(each) and "run-driver" in each.cmdline()]

    async def fetch_twice():
        async with aclosing(machine_module.LocalBackend(Browser())) as machine:
            for _ in range(2):
                async with machine.session("a", Site(url=f"{site.url}/search"), Secrets("")) as run:
                    await run(Job(), Unpaced())
            both = drivers()
            await machine.rest(3600)
            return both, drivers()

    both, left = asyncio.run(fetch_twice())
    assert (len(both), left) == (2, [max(both, key=psutil.Process.create_time)])
