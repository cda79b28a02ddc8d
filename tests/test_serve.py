"""The daemon, in a process of its own."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import wait_until
from pages import WRAPPER, books, cards, classic


def statuses(space):
    return space.column("SELECT status FROM checks ORDER BY id")


def descendants(pid):
    parents = dict(
        line.split() for line in subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True).splitlines()
    )
    found = {str(pid)}
    while more := {child for child, parent in parents.items() if parent in found} - found:
        found |= more
    return found - {str(pid)}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state and not state.startswith("Z")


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
