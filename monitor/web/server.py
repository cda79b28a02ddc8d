"""The routes, and the server that runs them in the daemon's event loop."""

import asyncio
import logging
import os
import socket
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Route

from monitor.config.settings import Web
from monitor.errors import RecordmonError
from monitor.web import adding, api, downloads, home, review, site_pages
from monitor.web.access import Guard, Keys
from monitor.web.error_pages import error_page
from monitor.web.service import Service

log = logging.getLogger(__name__)
_PAGES = {
    "/": home.overview,
    "/add": adding.ask,
    "/add/{draft}": adding.show,
    "/sites/{site}": site_pages.records,
    "/sites/{site}/changes": site_pages.changes,
    "/sites/{site}/checks": site_pages.checks,
    "/sites/{site}/wrapper": site_pages.versions,
    "/sites/{site}/records/{id}": site_pages.record,
    "/sites/{site}/export/{subject}.{form}": downloads.export,
    "/sites/{site}/feed.atom": downloads.feed,
    "/repairs/{id}": review.show,
    "/repairs/{id}/choose": review.offer_columns,
    "/repairs/{id}/page.txt": downloads.saved_page,
    "/reports/{name}": downloads.report,
    "/healthz": api.health,
    "/metrics": api.metrics,
    "/api/status": api.status,
    "/api/sites/{site}/records": api.records,
    "/api/sites/{site}/changes": api.changes,
}
_ACTIONS = {
    "/add": adding.discover,
    "/add/{draft}": adding.save,
    "/sites/{site}/check": site_pages.check_now,
    "/rollback": review.roll_back,
    "/repairs/{id}/accept": review.accept,
    "/repairs/{id}/reject": review.reject,
    "/repairs/{id}/choose": review.choose_column,
    "/api/sites/{site}/check": api.check_now,
}


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the daemon's


@asynccontextmanager
async def dashboard(service: Service) -> AsyncIterator[None]:
    settings = service.workspace.config.settings.web
    with _listen(settings) as listener:
        keys = Keys.of(service.workspace)
        app = _app(service, keys)
        server = _Server(uvicorn.Config(app, ws="none", lifespan="off", log_config=None, timeout_graceful_shutdown=2))
        port = listener.getsockname()[1]
        service.workspace.dashboard_url = settings.address(port)
        # A token from the config is somebody's secret, and this line goes into logs.
        key = keys.to("link") if settings.token else keys.token
        log.info("Dashboard: %s/?token=%s", settings.listening_at(port), key)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving


def _app(service: Service, keys: Keys) -> Starlette:
    routes = [Route(path, handler) for path, handler in _PAGES.items()]
    app = Starlette(
        routes=routes + [Route(path, handler, methods=["POST"]) for path, handler in _ACTIONS.items()],
        middleware=[Middleware(Guard, keys, service.workspace.config.settings.web)],
        exception_handlers=dict.fromkeys((HTTPException, RecordmonError, sqlite3.Error, OSError), error_page),
    )
    app.state.service, app.state.keys, app.state.drafts = service, keys, {}
    return app


def _listen(settings: Web) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such address here"
        raise RecordmonError(
            f"the dashboard cannot listen on {settings.host}, port {settings.port}: {why}; "
            "in [web], set another port or enabled = false"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
