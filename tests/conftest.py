import asyncio
import inspect
import json
import sqlite3
import ssl
import subprocess
import sys
import threading
import time
from contextlib import aclosing, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import hypothesis
import pytest
from browsing import visit  # noqa: F401
from pages import WRAPPER, books, classic
from receivers import hook, mailbox  # noqa: F401

from monitor import cli, sandbox
from monitor.config.secrets import Secrets
from monitor.config.settings import Browser
from monitor.config.site import Site as SiteSettings
from monitor.errors import PageError
from monitor.fetch.job import Job
from monitor.fetch.local import LocalBackend
from monitor.fetch.policy.pacing import Unpaced

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


_warm_children = []


@pytest.fixture(autouse=True)
def warm_sandbox(request, monkeypatch):
    """Forking for each command is a third of the tests' time, so they share children as a daemon's checks do.

    A test that patches the product gets new ones, which inherit its patches.
    """
    if "monkeypatch" in inspect.signature(request.function).parameters:
        yield
        sandbox._starter.cache_clear()
        return

    class Pool(sandbox._Pool):
        def __init__(self):
            super().__init__()
            self.idle = _warm_children

    monkeypatch.setattr(sandbox, "prepare", sandbox._starter)
    monkeypatch.setattr(sandbox, "_Pool", Pool)
    yield


def wait_until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come true"
        time.sleep(0.03)
    return result


def certificate_for_loopback(folder):
    """A server's TLS context, and the file that makes a client trust it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context, certificate


def has_screenshot(report):
    picture = report.with_suffix(".jpg")
    return f'<img src="{picture.name}"' in report.read_text() and picture.read_bytes().startswith(b"\xff\xd8")


class Site(ThreadingHTTPServer):
    """Answers with `routes[path]`: a text, (status, text, headers), or a function of the request that gives one."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.routes = {}
        self.show(classic)

    def show(self, layout, stock=books):
        self.routes["/search"] = lambda request: layout(stock(request.keyword))

    def answer(self, page):
        self.routes["/search"] = page

    def paths(self):
        return [request.path for request in self.requests]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Type") == "application/x-www-form-urlencoded":
            query |= {name: values[0] for name, values in parse_qs(body.decode()).items()}
        request = SimpleNamespace(
            method=self.command,
            target=self.path,
            path=url.path,
            query=query,
            keyword=query.get("q", ""),
            headers=self.headers,
            body=body,
            at=time.monotonic(),
        )
        if url.path != "/robots.txt":
            self.server.requests.append(request)
        answer = self.server.routes.get(url.path, (404, "Not found", {}))
        answer = answer(request) if callable(answer) else answer
        status, text, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [text] if isinstance(text, str | bytes) else text:
            self.wfile.write(chunk if isinstance(chunk, bytes) else chunk.encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Space:
    """A workspace with one site, `shop`, and the command line run in it."""

    def __init__(self, folder, site, capsys, monkeypatch):
        self.folder, self.site, self._capsys, self._monkeypatch = folder, site, capsys, monkeypatch
        self.config, self.wrapper = folder / "config.toml", folder / "wrappers" / "shop.toml"
        self.wrapper.parent.mkdir()
        self.wrapper.write_text(WRAPPER)
        self.configure()
        monkeypatch.chdir(folder)

    def configure(self, more="", keywords=("java",), fetcher="http", path="/search?q={keyword}"):
        self.config.write_text(
            f'[web]\nport = 0\n\n[defaults]\nfetcher = "{fetcher}"\ndelay = 0\n\n[sites.shop]\n'
            f'url = "{self.site.url}{path}"\nkeywords = {json.dumps(list(keywords))}\n{more}\n'
        )

    def call(self, *args):
        self._monkeypatch.setattr(sys, "argv", ["recordmon", *map(str, args)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, err = self._capsys.readouterr()
        return SimpleNamespace(code=exit.value.code or 0, out=out, err=err)

    def run_all(self, *args):
        lines = [json.loads(line) for line in self.call("run", "--json", *args).out.splitlines()]
        return sorted(lines, key=lambda line: (line["site"], line["keyword"] or ""))

    def run(self):
        (line,) = self.run_all()
        return line

    def sql(self, query):
        with closing(sqlite3.connect(self.folder / "recordmon.db")) as db, db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query)]

    def column(self, query):
        return [next(iter(row.values())) for row in self.sql(query)]

    def reports(self, kind="*"):
        return sorted((self.folder / "reports").glob(f"*-{kind}*.html".replace("**", "*")))


@pytest.fixture
def space(tmp_path, site, capsys, monkeypatch):
    return Space(tmp_path, site, capsys, monkeypatch)


@pytest.fixture
def serve(space):
    """Starts the daemon in a process of its own. Its output is in `.log`."""
    started = []

    def start(*args, command="serve", **settings):
        log = space.folder / f"serve-{len(started)}.log"
        with log.open("w") as file:
            daemon = subprocess.Popen(
                [sys.executable, "-m", "monitor", command, *args],
                stdout=file,
                stderr=file,
                start_new_session=True,
                **settings,
            )
        daemon.log = log
        started.append(daemon)
        wait_until(lambda: "Ctrl-C" in log.read_text() or daemon.poll() is not None)
        return daemon

    yield start
    for daemon in started:
        daemon.kill()
        daemon.wait()


def visits(site, addresses, fetcher="browser", timeout=20, together=True):
    """What fetching each gives: its result, or the error. Something callable is done between two fetches."""

    async def fetch_all():
        settings = SiteSettings(url=site.url, fetcher=fetcher, delay=0, timeout=timeout)
        async with aclosing(LocalBackend(Browser())) as machine, machine.session("a", settings, Secrets("")) as run:

            async def one(address):
                try:
                    job = Job(records=("//li[@class='result']",), item=f"{site.url}{address}")
                    return address() if callable(address) else await run(job, Unpaced())
                except PageError as error:
                    return error

            return await asyncio.gather(*map(one, addresses)) if together else [await one(each) for each in addresses]

    return asyncio.run(fetch_all())
