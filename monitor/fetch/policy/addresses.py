"""Where a site may lead us: to web addresses only, and from a public site never to a local or private one."""

import asyncio
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from monitor.errors import PageError


def require_web_address(url: str) -> None:
    if urlsplit(url).scheme not in ("http", "https"):
        raise PageError(f"only http and https addresses are opened, not {url[:80]!r}")


async def resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):  # a proxy may know it; otherwise the request itself fails
        return []
    return [str(entry[4][0]) for entry in found]


class Boundary:
    """For one site, whose own address says whether it is public."""

    def __init__(self, home: str) -> None:
        self._home = urlsplit(home).hostname or ""
        self._private: dict[str, bool] = {}

    async def require_inside(self, url: str) -> None:
        require_web_address(url)
        host = urlsplit(url).hostname or ""
        if host != self._home and not await self._is_private(self._home) and await self._is_private(host):
            raise PageError(f"the site leads to {host}, which is a local or private address")

    async def _is_private(self, host: str) -> bool:
        if host not in self._private:
            addresses = await resolve(host)
            # Browsers take every name under localhost for this machine, whatever DNS says.
            self._private[host] = host.rstrip(".").endswith(".localhost") or not all(
                ip_address(a).is_global for a in addresses
            )
        return self._private[host]
