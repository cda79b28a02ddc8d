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
from monitor.web import adding, alert_pages, api, downloads, home, picker, review, settings_pages, site_pages
from monitor.web.access import Guard, Keys, sign_out
from monitor.web.error_pages import error_page
from monitor.web.service import Recent, Service

log = logging.getLogger(__name__)
_ROUTES = {
    "GET /": home.overview,
    "GET /news": home.news,
    "GET /zone": home.ask_for_zone,
    "POST /zone": home.set_zone,
    "POST /restore": home.restore_config,
    "POST /sign-out": sign_out,
    "GET /add": adding.ask,
    "POST /add": adding.discover,
    "GET /add/{draft}": adding.show,
    "POST /add/{draft}": adding.save,
    "POST /add/{draft}/pick": adding.pick,
    "GET /pick/{key}": picker.show,
    "POST /pick/{key}": picker.act,
    "GET /pick/{key}/page": picker.show_copy,
    "GET /pick/{key}/values": picker.offer_values,
    "GET /pick/{key}/lists": picker.offer_lists,
    "GET /sites/{site}": site_pages.records,
    "GET /sites/{site}/changes": site_pages.changes,
    "GET /sites/{site}/checks": site_pages.checks,
    "GET /sites/{site}/wrapper": site_pages.versions,
    "GET /sites/{site}/records/{id}": site_pages.record,
    "POST /sites/{site}/check": site_pages.check_now,
    "POST /sites/{site}/gone": site_pages.let_field_go,
    "POST /sites/{site}/pick": picker.for_site,
    "GET /sites/{site}/settings": settings_pages.show,
    "POST /sites/{site}/settings": settings_pages.save,
    "POST /sites/{site}/pause": settings_pages.pause,
    "POST /sites/{site}/remove": settings_pages.remove,
    "GET /sites/{site}/alerts": alert_pages.show_conditions,
    "POST /sites/{site}/alerts": alert_pages.add_condition,
    "POST /sites/{site}/alerts/remove": alert_pages.remove_condition,
    "GET /sites/{site}/export/{subject}.{form}": downloads.export,
    "GET /sites/{site}/feed.atom": downloads.feed,
    "GET /alerts": alert_pages.show_targets,
    "POST /alerts": alert_pages.add_target,
    "POST /alerts/{target}/test": alert_pages.try_target,
    "POST /alerts/{target}/remove": alert_pages.remove_target,
    "GET /repairs/{id}": review.show,
    "GET /repairs/{id}/choose": review.offer_columns,
    "POST /repairs/{id}/choose": review.choose_column,
    "POST /repairs/{id}/pick": review.pick,
    "POST /repairs/{id}/accept": review.accept,
    "POST /repairs/{id}/reject": review.reject,
    "POST /rollback": review.roll_back,
    "GET /repairs/{id}/page.txt": downloads.saved_page,
    "GET /reports/{name}": downloads.report,
    "GET /pictures/{id}": downloads.picture,
    "GET /healthz": api.health,
    "GET /metrics": api.metrics,
    "GET /api/status": api.status,
    "POST /api/sites": api.add_site,
    "GET /api/sites/{site}": api.settings,
    "PATCH /api/sites/{site}": api.change_settings,
    "DELETE /api/sites/{site}": api.remove_site,
    "GET /api/sites/{site}/records": api.records,
    "GET /api/sites/{site}/changes": api.changes,
    "POST /api/sites/{site}/check": api.check_now,
}
_KEPT = {"drafts": 20, "pickers": 10, "lists": 100, "notes": 100}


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
    app = Starlette(
        routes=[Route(route.split()[1], handler, methods=route.split()[:1]) for route, handler in _ROUTES.items()],
        middleware=[Middleware(Guard, keys, service.workspace.config.settings.web)],
        exception_handlers=dict.fromkeys((HTTPException, RecordmonError, sqlite3.Error, OSError), error_page),
    )
    app.state.service, app.state.keys = service, keys
    for name, most in _KEPT.items():
        setattr(app.state, name, Recent(most))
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
