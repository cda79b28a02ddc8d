"""`serve` and its workers, each in a process of its own, with a real Redis between them."""

import asyncio
import os
import signal
import socket
import subprocess
import threading
from contextlib import aclosing, suppress
from itertools import pairwise

import pytest
import redis
from conftest import has_screenshot, wait_until
from pages import books, cards, classic

from monitor.check.outcome import Options
from monitor.check.site_run import run_site
from monitor.config import load_config
from monitor.config.settings import Browser
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.fetch.local import LocalBackend
from monitor.fetch.remote import dispatcher, open_sites
from monitor.fetch.remote.wire import Order
from monitor.store.workspace import Workspace


class Redis:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.client = f"redis://127.0.0.1:{self.port}/0", redis.Redis("127.0.0.1", self.port, retry=None)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self.answers)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def queue(space, serve, tmp_path_factory):
    server = Redis()
    server.start()
    server.configure = lambda more="", **how: space.configure(f'{more}\n[queue]\nurl = "{server.url}"', **how)
    server.configure()
    server.worker = lambda **env: serve(
        "--queue", server.url, command="worker", cwd=tmp_path_factory.mktemp("empty"), env=os.environ | env
    )
    yield server
    server.stop()


@pytest.fixture
def held(site):
    """The first request is answered only once this is set."""
    release = threading.Event()
    site.answer(lambda request: (len(site.requests) > 1 or release.wait(60)) and classic(books(request.keyword)))
    yield release
    release.set()


def statuses(space):
    return space.column("SELECT status FROM checks ORDER BY id")


def test_workers_fetch_in_their_browser_with_their_own_secrets(space, site, serve, queue):
    secret = "s3cret0123456789abcdef"
    queue.configure('every = "1s"', fetcher="browser", path="/search?q={keyword}&key=${SHOP_KEY}")
    site.answer(lambda request: site.layout(books("java")).replace("/book/", f"/{request.query['key']}/"))
    site.layout, worker = classic, queue.worker(SHOP_KEY=secret)
    with queue.client.monitor() as traffic:
        daemon = serve()
        wait_until(lambda: statuses(space))
        site.layout = cards
        wait_until(lambda: space.reports("repaired"))
        queue.client.echo("the end")
        commands = iter(lambda: traffic.next_command()["command"], "ECHO the end")
        assert not any(secret in command for command in commands)
    assert site.requests[0].query["key"] == secret
    assert "${SHOP_KEY}" in space.column("SELECT data FROM records")[0]
    assert has_screenshot(space.reports("repaired")[0])
    for process in (daemon, worker):
        process.terminate()
        assert (process.wait(30), "Traceback" in process.log.read_text()) == (0, False)


def test_serve_keeps_a_hosts_pace_across_workers(space, site, serve, queue):
    queue.configure("delay = 0.4", keywords=list("abcdef"))
    site.answer(
        lambda request: (429, "", {"Retry-After": "600"}) if len(site.requests) == 4 else classic(books("java"))
    )
    queue.worker(), queue.worker(), serve()
    wait_until(lambda: len(statuses(space)) == 6)
    assert (site.requests[-1].at - site.requests[0].at) / (len(site.requests) - 1) > 0.3
    assert min(b.at - a.at for a, b in pairwise(site.requests[1:])) > 0.2
    assert "asked for no requests" in space.column("SELECT message FROM checks ORDER BY id")[-1]


def test_a_worker_killed_in_mid_check(space, site, serve, queue, held):
    first = queue.worker()
    serve()
    wait_until(lambda: site.requests)
    first.kill()
    queue.worker()
    assert wait_until(lambda: statuses(space)) == ["ok"]


def test_redis_restarted_in_mid_check(space, site, serve, queue, held):
    queue.worker(), serve()
    wait_until(lambda: site.requests)
    queue.stop()
    held.set()
    queue.start()
    assert wait_until(lambda: statuses(space)) == ["ok"]


def test_a_result_that_comes_late_or_twice_is_recorded_once(space, site, serve, queue, held):
    slow = queue.worker()
    daemon = serve()
    wait_until(lambda: site.requests)
    slow.send_signal(signal.SIGSTOP)
    held.set()
    queue.worker()
    wait_until(lambda: statuses(space))
    slow.send_signal(signal.SIGCONT)
    slow.terminate()
    slow.wait(30)
    daemon.terminate()
    assert (daemon.wait(30), statuses(space), len(site.requests)) == (0, ["ok"], 2)


def run_through_queue(space):
    async def run():
        with Workspace(load_config(space.config)) as workspace:
            async with aclosing(dispatcher.RemoteBackend(workspace.config.settings.queue)) as backend:
                await run_site(workspace, Fetcher(backend), "shop", Options(), lambda outcome: None)

    asyncio.run(run())


def test_each_message_delivered_twice(space, site, queue, monkeypatch):
    async def twice(self, *args, **how):
        """A copy of each result is left for whoever asks next."""
        popped = await blpop(self, *args, **how)
        if popped:
            seen.extend([popped, await self.rpush(*popped)])
        return popped

    seen, blpop, enqueue = [], redis.asyncio.Redis.blpop, dispatcher.wire.RedisBroker.enqueue
    monkeypatch.setattr(redis.asyncio.Redis, "blpop", twice)
    monkeypatch.setattr(dispatcher.wire.RedisBroker, "enqueue", lambda *args: (enqueue(*args), enqueue(*args)))
    queue.configure(keywords=list("abc"))
    queue.worker()
    run_through_queue(space)
    assert (statuses(space), len(site.requests), len(list(filter(None, seen))) >= 5) == (["ok"] * 3, 3, True)


def test_no_worker_alive_is_an_incident(space, queue, monkeypatch):
    monkeypatch.setattr(dispatcher, "GRACE_SECONDS", 0)
    run_through_queue(space)
    assert "no worker is alive" in space.column("SELECT message FROM incidents WHERE closed_at IS NULL")[0]
    assert "no worker is alive" in space.call("doctor").out
    queue.worker()
    wait_until(lambda: queue.client.exists(dispatcher.wire.ALIVE))
    run_through_queue(space)
    assert (statuses(space), space.column("SELECT 1 FROM incidents WHERE closed_at IS NULL")) == (["failed", "ok"], [])


def test_a_fetch_that_outlasts_the_heartbeat_stays_with_its_busy_worker(space, site, serve, queue, held):
    serve("--queue", queue.url, "--tabs", "1", command="worker")
    queue.configure(keywords=list("abc"))
    serve()
    wait_until(lambda: site.requests)
    queue.worker()

    def beats():
        return queue.client.zrange("recordmon:__heartbeats__", -1, -1, withscores=True)[0][1] / 1000

    since = beats()
    wait_until(lambda: beats() > since + dispatcher.wire.DEAD_SECONDS + 1)
    held.set()
    wait_until(lambda: len(statuses(space)) == 3)
    assert sorted(request.keyword for request in site.requests) == list("abc")


def test_a_fetch_that_hangs_ends_at_its_time_limit_and_the_worker_goes_on(space, site, queue, held, monkeypatch):
    monkeypatch.setattr(dispatcher, "time_limit", lambda site, job: 1)
    queue.worker()
    run_through_queue(space)
    run_through_queue(space)
    assert statuses(space) == ["failed", "ok"]
    assert "TimeLimitExceeded" in space.column("SELECT message FROM checks")[0]


def test_a_job_that_nobody_waits_for_is_not_fetched_and_nothing_is_left_in_redis(space, site, queue, monkeypatch):
    monkeypatch.setattr(dispatcher, "GRACE_SECONDS", 0.5)
    run_through_queue(space)
    assert queue.client.llen("recordmon:fetch") == 1
    queue.worker()
    wait_until(lambda: queue.client.exists(dispatcher.wire.ALIVE))
    run_through_queue(space)
    assert (statuses(space), len(site.requests), queue.client.keys("recordmon:results*")) == (["failed", "ok"], 1, [])


def test_a_job_that_kills_its_workers_is_given_up(space, site, serve, queue):
    serve()
    (ticket,) = wait_until(lambda: queue.client.keys("recordmon:job:*"))
    queue.client.hset(ticket, "tries", dispatcher.wire.MOST_TRIES)
    queue.worker()
    assert (wait_until(lambda: statuses(space)), site.requests) == (["failed"], [])
    assert "workers in a row were lost" in space.column("SELECT message FROM checks")[0]


def test_a_workers_contexts_are_shared_renewed_and_closed_but_never_in_use(monkeypatch):
    monkeypatch.setattr(open_sites, "_JOBS_A_CONTEXT", 2)
    monkeypatch.setattr(open_sites, "_MOST_OPEN", 1)

    async def work():
        sites, closed = open_sites.OpenSites(LocalBackend(Browser())), []

        async def use(host):
            order = Order(name="shop", site={"url": f"http://{host}.example"}, job=Job())
            async with sites.use(order) as opened:
                if opened.jobs == 1:
                    opened.closing.callback(closed.append, opened)
                await sites.close_idle()
                assert opened not in closed
                return opened

        first, second, third, other = [await use(host) for host in "aaab"]
        assert (first is second, third is first, other.site.url) == (True, False, "http://b.example")
        await sites.close_idle()
        assert closed == [first, third]

    asyncio.run(work())
