"""Plain HTTP requests."""

import ssl
from functools import cache
from http.cookiejar import CookieJar
from importlib.metadata import version

import httpx

from monitor.errors import PageError
from monitor.extract.page import MAX_BYTES, Page, decode
from monitor.fetch.addresses import Boundary, without_login
from monitor.fetch.robots import PRODUCT
from monitor.fetch.visit import Request, Visit


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@cache
def _headers() -> dict[str, str]:
    return {"User-Agent": f"{PRODUCT}/{version(PRODUCT)}", "Accept": "text/html,application/xhtml+xml,*/*;q=0.5"}


class HttpSession:
    def __init__(self, cookies: CookieJar, boundary: Boundary, locale: str | None) -> None:
        async def before_each(request: httpx.Request) -> None:
            await boundary.require_inside(str(request.url))

        self._client = httpx.AsyncClient(
            cookies=cookies,
            headers=_headers() | ({"Accept-Language": locale.replace("_", "-")} if locale else {}),
            verify=_tls(),
            follow_redirects=True,
            timeout=None,
            event_hooks={"request": [before_each]},
        )

    async def prepare(self) -> None:
        pass

    async def visit(self, request: Request) -> Visit:
        response, body = await self._get(request.url)
        kind = response.headers.get("content-type", "text/html")
        if response.is_success and "html" not in kind and "xml" not in kind:
            raise PageError(f"the address gives {kind.partition(';')[0][:60]}, not a web page")
        page = Page(without_login(str(response.url)), decode(body, kind), request.keyword, response.status_code)
        return Visit(page, retry_after=response.headers.get("retry-after"))

    async def read(self, url: str) -> tuple[int, bytes]:
        response, body = await self._get(url)
        return response.status_code, body

    async def _get(self, url: str) -> tuple[httpx.Response, bytes]:
        try:
            async with self._client.stream("GET", url) as response:
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise PageError(f"the page is larger than {MAX_BYTES // 1_000_000} MB")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise PageError(f"{type(error).__name__}: {error}".rstrip(": ")) from None
        return response, bytes(body)

    async def aclose(self) -> None:
        await self._client.aclose()
