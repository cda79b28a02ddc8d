"""Plain HTTP requests."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from http.cookiejar import CookieJar
from importlib.metadata import version

import httpx

from monitor import sandbox
from monitor.config.site import Site
from monitor.config.values import without_login
from monitor.errors import EndlessRedirects, PageError, Unreachable
from monitor.fetch.job import Visit, json_in, resource_digest
from monitor.fetch.network_errors import in_plain_words
from monitor.fetch.policy.gate import Gate, Permit
from monitor.fetch.policy.robots import PRODUCT
from monitor.fetch.proxies import Routes
from monitor.pages.documents import is_data, is_pdf, source_of
from monitor.pages.page import MAX_BYTES, Page, refuse_beyond_limits
from monitor.signature.controls import origin_of
from monitor.verify.inputs import Resource

FORM_TYPE = {"content-type": "application/x-www-form-urlencoded"}
BROKEN_OFF = "the page broke off before its end"
_MOST_REDIRECTS = 20
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@cache
def user_agent() -> str:
    return f"{PRODUCT}/{version(PRODUCT)}"


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    next_link: str = ""  # by its Link header


class HttpClient:
    """One site's connections."""

    def __init__(self, site: Site, cookies: CookieJar) -> None:
        self._site = site
        headers = {
            "User-Agent": site.user_agent or user_agent(),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.5",
            "Accept-Encoding": "gzip",
            **({"Accept-Language": site.language} if site.language else {}),
        }
        self._client = httpx.AsyncClient(cookies=cookies, headers=headers, timeout=None, transport=Routes(site.proxy))

    async def get(
        self, url: str, permit: Permit, form: str | None = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Redirects are followed here, since httpx would read their bodies without a limit."""
        try:
            method, headers = ("POST", FORM_TYPE) if form else ("GET", headers)
            request = self._client.build_request(method, url, content=form, headers=headers)
            for _ in range(_MOST_REDIRECTS):
                response = await self._client.send(self._with_site_headers(request), stream=True)
                try:
                    if response.next_request is None:
                        body, link = await _body(response), response.links.get("next", {}).get("url", "")
                        return Answer(str(response.url), response.status_code, response.headers, body, link)
                finally:
                    await response.aclose()
                request = response.next_request
                await permit(str(request.url))
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            kind = Unreachable if isinstance(error, httpx.NetworkError) else PageError
            raise kind(in_plain_words(f"{type(error).__name__}: {error}")) from None
        raise EndlessRedirects(f"the address redirects more than {_MOST_REDIRECTS} times")

    def _with_site_headers(self, request: httpx.Request) -> httpx.Request:
        """They may hold a key, so no other origin gets them."""
        for name, value in self._site.sent_headers.items():
            if origin_of(str(request.url)) == origin_of(self._site.url):
                request.headers[name] = value
            elif request.headers.get(name) == value:
                del request.headers[name]
        return request

    async def aclose(self) -> None:
        await self._client.aclose()


async def _body(response: httpx.Response) -> bytes:
    coding = response.headers.get("content-encoding", "").lower()
    if "," in coding or coding in ("br", "zstd"):
        raise PageError(f"the page is compressed as {coding[:40]!r}, which was not asked for")
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        refuse_beyond_limits(size=len(body))
    return _unpacked(body) if body and coding in ("gzip", "x-gzip", "deflate") else bytes(body)


def _unpacked(packed: bytearray) -> bytes:
    """httpx would take a stream that breaks off for a whole one."""
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        body = unpacker.decompress(packed, MAX_BYTES + 1)
    except zlib.error as error:
        raise PageError(f"the page cannot be unpacked: {error}") from None
    refuse_beyond_limits(size=len(body))
    if not (unpacker.eof or has_its_end(body)):
        raise PageError(BROKEN_OFF)
    return body


def has_its_end(html: bytes) -> bool:
    return b"</html" in html[-2000:].lower()


class HttpReader:
    """Reads the pages of one search, and asks for each of them once."""

    def __init__(self, client: HttpClient, gate: Gate, permit: Permit, keyword: str) -> None:
        self._client, self._gate, self._permit, self._keyword = client, gate, permit, keyword
        self._answers: dict[str, Answer] = {}
        self.resources: list[Resource] = []  # of the pages that were opened

    async def open(self, url: str, form: str | None = None) -> Visit:
        answer = self._answers.pop(url, None) or await self._ask(url, form)
        kind = answer.headers.get("content-type", "text/html")
        kind = kind if answer.status < 300 else "text/html" + "".join(kind.partition(";")[1:])
        self.resources.append(_noted(Resource(url, "page", ""), answer))
        is_slow = is_pdf(answer.body)
        encoding, source = await sandbox.run(source_of, answer.body, kind) if is_slow else source_of(answer.body, kind)
        next_link = answer.next_link if is_data(source) else ""
        page = Page(without_login(answer.url), source, self._keyword, answer.status, next_link=next_link)
        return Visit(page, encoding=encoding, refresh=answer.headers.get("refresh", ""))

    async def repeat(self, resource: Resource) -> Resource:
        answer = await self._ask(resource.url, None, resource.asked_with | resource.validators)
        if answer.status == 304 and resource.validators:
            return resource
        self._answers[resource.url] = answer
        return _noted(resource, answer)

    async def _ask(self, url: str, form: str | None, headers: Mapping[str, str] | None = None) -> Answer:
        async with self._gate.request(url):
            answer = await self._client.get(url, self._permit, form, headers)
        self._gate.answered(answer.status, answer.headers.get("retry-after"))
        return answer


def validators_of(headers: Mapping[str, str]) -> dict[str, str]:
    return {asked: value for given, asked in _VALIDATORS.items() if (value := headers.get(given)) and value.isascii()}


def _noted(resource: Resource, answer: Answer) -> Resource:
    digest = resource_digest(answer.status, answer.body)
    json = json_in(resource.kind, answer.status, answer.body)
    return replace(resource, digest=digest, validators=validators_of(answer.headers), json=json)
