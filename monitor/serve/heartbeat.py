"""Telling a watchdog that the daemon is alive."""

import httpx

from monitor.errors import RecordmonError
from monitor.fetch.proxies import Routes


async def beat(url: str) -> None:
    """The address is a secret, so no message holds it."""
    try:
        client = httpx.AsyncClient(timeout=10, follow_redirects=True, transport=Routes())
        async with client, client.stream("GET", url) as response:
            if not response.is_success:
                raise RecordmonError(f"its address answered HTTP {response.status_code}")
    except httpx.HTTPError as error:
        raise RecordmonError(f"its address could not be reached ({type(error).__name__})") from None
