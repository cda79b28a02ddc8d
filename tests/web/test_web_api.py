"""Who gets in, and what programs get."""

import asyncio
import re
import socket
import stat

import httpx
import psutil
import pytest
from conftest import wait_until
from lxml import etree
from pages import books, classic, expected
from prometheus_client.parser import text_string_to_metric_families

from monitor.config import load_config
from monitor.serve import scheduler
from monitor.serve.daemon import Daemon
from monitor.store.workspace import Workspace
from monitor.web import server

JAVA = books("java")


def client_of(daemon):
    link = re.search(r"Dashboard: (\S+)/\?token=(\S+)", daemon.log.read_text())
    client = httpx.Client(base_url=link[1], timeout=30)
    client.token, client.bearer = link[2], {"Authorization": f"Bearer {link[2]}"}
    return client


@pytest.fixture
def web(space, serve):
    space.run()
    with client_of(serve()) as client:
        yield client


def filled(path):
    return re.sub(r"\{\w+\}", "1", path.replace("{site}", "shop"))


def test_every_route_but_health_needs_the_token(web, space):
    for route in sorted(server._ROUTES, key=lambda route: "remove" in route or "DELETE" in route):
        method, path = filled(route).split()
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": "recordmon=1"}):
            assert web.request(method, path, headers=headers).status_code == (200 if path == "/healthz" else 401)
        assert web.request(method, path, headers=web.bearer).status_code in (200, 202, 303, 400, 404, 422), route
    path = space.folder / ".recordmon" / "token"
    assert (path.read_text().strip(), stat.S_IMODE(path.stat().st_mode)) == (web.token, 0o600)


def test_a_cookie_acts_only_from_our_own_pages_and_under_our_own_name(web):
    answer = web.get("/", params={"token": web.token})
    assert ("HttpOnly" in answer.headers["set-cookie"], web.token in answer.headers["set-cookie"]) == (True, False)
    own = str(web.base_url).rstrip("/")
    for origin, status in ((None, 403), ("null", 403), ("http://127.0.0.1:1", 403), (own, 303)):
        assert web.post("/sites/shop/check", headers={"Origin": origin} if origin else {}).status_code == status
    assert web.get("/sites/shop/check").status_code == 405
    assert [
        web.get("/", headers=web.bearer | {"Host": host}).status_code for host in ("rebound.example", "localhost:1")
    ] == [400, 200]
    assert web.get(f"{own}//rebound.example?token={web.token}").headers["location"] == "/rebound.example"
    assert web.post("/add", headers=web.bearer, data={"url": "http://[1]/?q=a", "keyword": "a"}).status_code == 422
    assert web.post("/add", headers=web.bearer, content=b"x" * 300_000).status_code == 413


def test_a_feeds_token_opens_only_that_feed(web):
    link = re.search(r'href="(/sites/shop/feed.atom\?token=(\w+))"', web.get("/sites/shop", headers=web.bearer).text)
    assert etree.fromstring(web.get(link[1]).content).tag.endswith("feed")
    for path in ("/", "/api/status", "/sites/other/feed.atom"):
        assert (
            web.get(path, params={"token": link[2]}, headers={"Authorization": f"Bearer {link[2]}"}).status_code == 401
        )


def test_the_api_and_the_metrics(web, space, site):
    def get(path, **params):
        return web.get(f"/api{path}", params=params, headers=web.bearer).json()

    site.answer(classic(JAVA + books("rust", 3)))
    assert web.post("/api/sites/shop/check", headers=web.bearer).json() == {"site": "shop", "started": True}
    wait_until(lambda: get("/status")["searches"][0]["records"] == 11)
    some = get("/sites/shop/records", limit=2, offset=3)
    assert (some["total"], [row["record"] for row in some["records"]]) == (11, expected(JAVA[:2], site.url))
    assert [[row["id"] for row in get("/sites/shop/changes", **how)["changes"]] for how in ({}, {"after": 1})] == [
        [3, 2, 1],
        [2, 3],
    ]
    assert (
        "whole number" in get("/sites/shop/records", limit="-1")["error"],
        "no site" in get("/sites/x/records")["error"],
    ) == (True, True)
    families = text_string_to_metric_families(web.get("/metrics", headers=web.bearer).text)
    samples = [sample for family in families for sample in family.samples]
    counted = {each.labels["status"]: each.value for each in samples if each.name == "recordmon_checks_total"}
    assert counted == dict.fromkeys(("repaired", "degraded", "empty", "blocked", "broken", "failed"), 0) | {"ok": 1}
    values = {sample.name: sample.value for sample in samples if sample.value}
    assert (values["recordmon_site_records"], values["recordmon_checks_total"], values["recordmon_healthy"]) == (
        11,
        1,
        1,
    )


def test_a_site_is_changed_removed_and_added_again_by_the_api(web, space, site):
    def ask(method, path, **body):
        answer = web.request(method, f"/api/sites{path}", json=body, headers=web.bearer)
        return answer.status_code, answer.content and answer.json()

    _, settings = ask("PATCH", "/shop", keywords=["go"], cron="0 8 * * *", paused=True)
    assert (settings["keywords"], settings["cron"], settings["every"]) == (["go"], "0 8 * * *", None)
    assert (ask("GET", "/shop")[1], ask("POST", "/shop/check")[0]) == (settings, 409)
    for wrong in ({"every": "soon"}, {"evry": "1h"}, {"url": "http://a.example/${HOME}?q=go"}, {"max_pages": 0}):
        assert ask("PATCH", "/shop", **wrong)[0] == 422
    assert (ask("DELETE", "/shop")[0], ask("GET", "/shop")[0]) == (204, 404)
    assert ask("POST", "", name="shop", url=f"{site.url}/search?q=java", keywords=["java"])[0] == 201
    wait_until(lambda: web.get("/api/sites/shop/records", headers=web.bearer).json()["total"] == 8)
    assert space.column("SELECT count(DISTINCT item_id) FROM records WHERE keyword = 'java'") == [8]
    assert space.column("SELECT count(*) FROM changes") == [0]


def test_pages_answer_while_a_page_is_being_judged(space, site, serve):
    slow = "self::*[count(//b[count(//b[count(//b) > 0]) > 0]) >= 0]"
    space.wrapper.write_text(f'{space.wrapper.read_text()}extra = "{slow}"\n')
    site.answer(classic(JAVA, "<b></b>" * 3000))
    daemon = serve()
    wait_until(
        lambda: any(child.cpu_times().user > 0.5 for child in psutil.Process(daemon.pid).children(recursive=True))
    )
    web = client_of(daemon)
    assert "Checking…" in web.get("/sites/shop", headers=web.bearer).text
    for child in psutil.Process(daemon.pid).children(recursive=True):
        child.kill()


def test_a_configured_token_a_busy_port_and_no_dashboard(space, serve):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        text = space.config.read_text()
        space.config.write_text(text.replace("port = 0", f"port = {busy.getsockname()[1]}"))
        daemon = serve()
        assert (daemon.wait(), "already in use; in [web], set another port" in daemon.log.read_text()) == (1, True)
        space.config.write_text(space.config.read_text().replace("[web]", "[web]\nenabled = false"))
        daemon = serve()
        assert (daemon.poll(), "Dashboard" in daemon.log.read_text()) == (None, False)
        daemon.terminate()
        daemon.wait()
    space.config.write_text(text.replace("[web]", '[web]\ntoken = "my-own-token"'))
    daemon = serve()
    web = client_of(daemon)
    assert "my-own-token" not in daemon.log.read_text()
    assert web.get("/api/status", headers={"Authorization": "Bearer my-own-token"}).status_code == 200
    assert web.get("/", params={"token": web.token}, follow_redirects=True).status_code == 200


def test_health_fails_when_the_scheduler_is_stuck(space, caplog, monkeypatch):
    monkeypatch.setattr(scheduler, "STUCK_SECONDS", 2)
    caplog.set_level("INFO", "monitor")

    async def serve():
        with Workspace(load_config(space.config)) as workspace:
            checked = asyncio.Event()
            daemon = Daemon(workspace, lambda outcome: checked.set())
            serving = asyncio.create_task(daemon.serve())
            await checked.wait()
            url = re.search(r"Dashboard: (\S+)\?", caplog.text)[1] + "healthz"
            await asyncio.to_thread(wait_until, lambda: httpx.get(url).status_code == 200)
            daemon._scheduler._scheduler.pause()
            await asyncio.to_thread(wait_until, lambda: httpx.get(url).text == "the scheduler is stuck\n")
            daemon.stopping.set()
            await serving

    asyncio.run(serve())
