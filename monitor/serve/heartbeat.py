"""Telling a watchdog that the daemon is alive."""

import httpx

from monitor.errors import RecordmonError


async def beat(url: str) -> None:
    """The address is a secret, so no message holds it."""
    try:
        async with httpx.AsyncClient(timeout=10) as client, client.stream("GET", url) as response:
            if response.is_error:
                raise RecordmonError(f"its address answered HTTP {response.status_code}")
    except httpx.HTTPError as error:
        raise RecordmonError(f"its address could not be reached ({type(error).__name__})") from None
