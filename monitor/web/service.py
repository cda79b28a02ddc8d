"""What the dashboard needs of the daemon, and what its handlers share."""

import secrets
from collections import Counter
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar
from urllib.parse import parse_qsl, quote

from starlette.datastructures import URL, ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from monitor.fetch.fetcher import Fetcher
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace
from monitor.web.wording import for_people

T = TypeVar("T")
Form = ImmutableMultiDict[str, str]
PAGE_SIZE = 50
LARGEST_ID = 2**62
_POLICY = (
    "default-src 'none'; img-src 'self' data:; connect-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


class Service(Protocol):
    workspace: Workspace
    fetcher: Fetcher
    counts: Counter[str]  # of the checks since it started, by status
    refused_edits: dict[str | None, str]

    @property
    def trouble(self) -> str: ...
    def is_checking(self, name: str) -> bool: ...
    async def check_now(self, name: str) -> None: ...
    async def check_anew(self, name: str, trust_empty: bool = False) -> None: ...
    def reload(self) -> None: ...


class Recent(Generic[T]):
    """What a person is working on, between two requests. What has lain longest makes room."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: dict[str, T] = {}

    def keep(self, value: T, key: str = "") -> str:
        key = key or secrets.token_hex(8)
        self._values.pop(key, None)
        self._values[key] = value
        if len(self._values) > self._most:
            del self._values[next(iter(self._values))]
        return key

    def get(self, key: str) -> T | None:
        if key in self._values:
            self.keep(self._values[key], key)
        return self._values.get(key)


@dataclass(frozen=True)
class Note:
    """On what an action has done, for the page that follows it."""

    text: str
    tone: str = "good"


def service_of(request: Request) -> Service:
    return request.app.state.service  # type: ignore[no-any-return]


def workspace_of(request: Request) -> Workspace:
    return service_of(request).workspace


def site_of(request: Request) -> str:
    name: str = request.path_params["site"]
    if name not in workspace_of(request).config.settings.sites:
        raise HTTPException(404, f"There is no site {name[:64]!r}.")
    return name


def require_active(workspace: Workspace, name: str) -> None:
    if workspace.config.settings.sites[name].paused:
        raise HTTPException(409, f"{name} is paused, so it is not checked.")


def site_path(name: str, rest: str = "") -> str:
    return f"/sites/{quote(name)}{rest}"


def whole_number(text: object, name: str, most: int = LARGEST_ID) -> int:
    if not (str(text).isascii() and str(text).isdecimal() and len(str(text)) < 20 and int(str(text)) <= most):
        raise HTTPException(400, f"{name} should be a whole number from 0 to {most}.")
    return int(str(text))


def number_in(request: Request, name: str, default: int, most: int = LARGEST_ID) -> int:
    return whole_number({**request.query_params, **request.path_params}.get(name, default), name, most)


async def form_of(request: Request) -> Form:
    return ImmutableMultiDict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


def page(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    """Only our own scripts run on it. When one of them asks for it again, it comes without them."""
    nonce = "" if "x-refresh" in request.headers else secrets.token_urlsafe(12)
    html = Reports(workspace_of(request)).render(
        f"web/{template}.html",
        nonce=nonce,
        path=request.scope["path"],
        site_path=site_path,
        for_people=for_people,
        note=request.app.state.notes.get(request.query_params.get("note", "")),
        **context,
    )
    own = f"; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'" if nonce else ""
    return HTMLResponse(html, status, {"Content-Security-Policy": _POLICY + own})


def see(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def see_with(request: Request, path: str, note: str, tone: str = "good") -> RedirectResponse:
    key = request.app.state.notes.keep(Note(note, tone))
    return see(f"{path}{'&' if '?' in path else '?'}note={key}")


def came_from(request: Request, otherwise: str) -> str:
    """The path and query of the dashboard's page that the request was made on."""
    page = URL(request.headers.get("referer", ""))
    if page.netloc != request.headers.get("host") or not page.path.startswith("/"):
        return otherwise
    query = page.remove_query_params("note").query
    return "/" + page.path.lstrip("/\\") + f"?{query}" * bool(query)
