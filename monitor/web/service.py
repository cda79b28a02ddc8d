"""What the dashboard needs of the daemon, and what its handlers share."""

import secrets
from collections import Counter
from typing import Protocol
from urllib.parse import parse_qsl, quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from monitor.fetch.fetcher import Fetcher
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace

PAGE_SIZE = 50
LARGEST_ID = 2**62
_POLICY = "default-src 'none'; img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"


class Service(Protocol):
    workspace: Workspace
    fetcher: Fetcher
    counts: Counter[str]  # of the checks since it started, by status

    @property
    def trouble(self) -> str: ...
    def is_checking(self, name: str) -> bool: ...
    async def check_now(self, name: str) -> None: ...
    def reload(self) -> None: ...


def service_of(request: Request) -> Service:
    return request.app.state.service  # type: ignore[no-any-return]


def workspace_of(request: Request) -> Workspace:
    return service_of(request).workspace


def site_of(request: Request) -> str:
    name: str = request.path_params["site"]
    if name not in workspace_of(request).config.settings.sites:
        raise HTTPException(404, f"There is no site {name[:64]!r}.")
    return name


def site_path(name: str, rest: str = "") -> str:
    return f"/sites/{quote(name)}{rest}"


def whole_number(text: object, name: str, most: int = LARGEST_ID) -> int:
    if not (str(text).isascii() and str(text).isdecimal() and len(str(text)) < 20 and int(str(text)) <= most):
        raise HTTPException(400, f"{name} should be a whole number from 0 to {most}.")
    return int(str(text))


def number_in(request: Request, name: str, default: int, most: int = LARGEST_ID) -> int:
    return whole_number({**request.query_params, **request.path_params}.get(name, default), name, most)


async def form_of(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


def page(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    """No script runs on it, and only its screenshots are loaded for it."""
    nonce = secrets.token_urlsafe(12)
    html = Reports(workspace_of(request)).render(
        f"web/{template}.html", nonce=nonce, path=request.scope["path"], site_path=site_path, **context
    )
    return HTMLResponse(html, status, {"Content-Security-Policy": f"{_POLICY}; style-src 'nonce-{nonce}'"})


def see(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
