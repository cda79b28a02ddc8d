"""Who gets in: the token, the keys that are made from it, and the guard in front of every route."""

import hmac
import re
import secrets
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor import toml_files
from monitor.config.settings import Web
from monitor.store.files import write_whole
from monitor.store.workspace import Workspace
from monitor.web.error_pages import error_page
from monitor.web.service import see

LARGEST_BODY = 200_000
_FEED = re.compile(r"/sites/([^/]+)/feed\.atom")
_COOKIE_SECONDS = 90 * 86400
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",  # for all but our own pages
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Keys:
    token: str

    @staticmethod
    def of(workspace: Workspace) -> "Keys":
        if token := workspace.config.settings.web.token:
            return Keys(token)
        path = workspace.folder / ".recordmon" / "token"
        if not (path.exists() and toml_files.read_text(path).strip()):
            write_whole(path, secrets.token_urlsafe(24) + "\n", private=True)
        return Keys(toml_files.read_text(path).strip())

    def to(self, purpose: str) -> str:
        """It opens one thing, and does not give the token away."""
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()[:32]

    @property
    def cookie_name(self) -> str:
        return f"recordmon-{self.to('name')[:8]}"  # browsers share cookies between the ports of a host


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys, settings: Web) -> None:
        self._app, self._keys = app, keys
        names = ("localhost", settings.host, urlsplit(settings.url or "").hostname, *settings.names)
        self._names = {name.lower() for name in names if name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            for header in _HEADERS.items() if message["type"] == "http.response.start" else ():
                MutableHeaders(scope=message).setdefault(*header)
            await send(message)

        request = Request(scope)
        try:
            answer = None if scope["path"] == "/healthz" else self._admit(request)
        except HTTPException as refusal:
            answer = await error_page(request, refusal)
        await (answer or self._app)(scope, receive, send_guarded)

    def _admit(self, request: Request) -> Response | None:
        """Raises unless the request may go on. A link with the token is answered here."""
        headers, keys, path = request.headers, self._keys, request.scope["path"]
        if not self._is_ours(headers.get("host", "")):
            raise HTTPException(400, "The dashboard is not known by this name. Add it to names in [web].")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_BODY:
            raise HTTPException(413, f"A request's body needs a length, of at most {LARGEST_BODY} bytes.")
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _is_one_of(bearer.strip(), keys.token):
            return None
        is_reading, given = request.method in ("GET", "HEAD"), request.query_params.get("token", "").strip()
        if is_reading and (feed := _FEED.fullmatch(path)) and _is_one_of(given, keys.to(f"feed {feed[1]}")):
            return None
        if is_reading and _is_one_of(given, keys.token, keys.to("link")):
            answer = see("/" + quote(path.lstrip("/")))
            answer.set_cookie(keys.cookie_name, keys.to("cookie"), _COOKIE_SECONDS, httponly=True, samesite="lax")
            return answer
        if not _is_one_of(request.cookies.get(keys.cookie_name, ""), keys.to("cookie")):
            why = "That is not the token." if given or bearer else "The token is needed."
            raise HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
        # A browser sends the cookie with another page's form too, but says whose form it is.
        if not is_reading and headers.get("origin", "").partition("://")[2] != headers["host"]:
            raise HTTPException(403, "This request did not come from the dashboard's own pages.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Anybody can point a name at this machine. An address cannot be pointed."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ip_address(name))
        except ValueError:
            return False


def _is_one_of(given: str, *keys: str) -> bool:
    return any(hmac.compare_digest(given.encode(errors="replace"), key.encode()) for key in keys)


async def sign_out(request: Request) -> Response:
    answer = see("/")
    answer.delete_cookie(request.app.state.keys.cookie_name, httponly=True, samesite="lax")
    return answer
