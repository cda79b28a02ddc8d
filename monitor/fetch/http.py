"""Plain HTTP requests."""

import ssl
from functools import cache
from http.cookiejar import CookieJar
from importlib.metadata import version

import httpx

from monitor.errors import PageError
from monitor.extract.page import MAX_BYTES, Page, decode
from monitor.fetch.visit import Request, Visit, without_login


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@cache
def _headers() -> dict[str, str]:
    return {"User-Agent": f"recordmon/{version('recordmon')}", "Accept": "text/html,application/xhtml+xml,*/*;q=0.5"}


class HttpSession:
    def __init__(self, cookies: CookieJar) -> None:
        self._client = httpx.AsyncClient(
            cookies=cookies, headers=_headers(), verify=_tls(), follow_redirects=True, timeout=None
        )

    async def visit(self, request: Request) -> Visit:
        try:
            async with self._client.stream("GET", request.url) as response:
                kind = response.headers.get("content-type", "text/html")
                if response.is_success and "html" not in kind and "xml" not in kind:
                    raise PageError(f"the address gives {kind.partition(';')[0][:60]}, not a web page")
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise PageError(f"the page is larger than {MAX_BYTES // 1_000_000} MB")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PageError(f"{type(error).__name__}: {error}".rstrip(": ")) from None
        url = without_login(str(response.url))
        return Visit(Page(url, decode(bytes(body), kind), request.keyword, response.status_code))

    async def close(self) -> None:
        await self._client.aclose()
