"""Which proxy a plain request goes through. httpx's own reading of the environment fails on common values."""

import ssl
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx

from monitor.errors import PageError


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Routes(httpx.AsyncBaseTransport):
    """Through the proxy that is given, or else as the environment says for each address."""

    def __init__(self, proxy: str | None = None) -> None:
        self._proxy = proxy
        self._by_origin: dict[tuple[str, bytes], httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = request.url.scheme, request.url.netloc
        if origin not in self._by_origin:
            proxy = self._proxy or _proxy_for(request.url)
            self._by_origin[origin] = httpx.AsyncHTTPTransport(verify=_tls(), proxy=proxy)
        return await self._by_origin[origin].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._by_origin.values():
            await transport.aclose()


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(url.netloc.decode()) or _is_among(url.host, proxies.get("no", "")):
        return None
    address = proxies[kind].replace("socks://", "socks5://")  # as desktops write it
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        raise PageError(f"{kind.upper()}_PROXY is no http://, https:// or socks5:// address") from None


def _is_among(host: str, networks: str) -> bool:
    for network in networks.split(","):
        with suppress(ValueError):  # either is a name
            if ip_address(host) in ip_network(network.strip(" []"), strict=False):
                return True
    return False
