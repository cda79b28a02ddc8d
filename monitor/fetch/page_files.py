"""Pictures and style sheets, for the dashboard to show without letting a person's browser ask the site."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from monitor.errors import PageError
from monitor.fetch.http import HttpClient
from monitor.fetch.policy.gate import Permit
from monitor.verify.inputs import File

_LARGEST = 3_000_000
_LARGEST_TOGETHER = 12_000_000
_SECONDS = 6  # for all of them
_AT_ONCE = 4


async def fetch_files(client: HttpClient, permit: Permit, urls: Mapping[str, str]) -> dict[str, File]:
    """Those that come in time, under the keys of their addresses. As in a browser, they do not wait for a turn."""
    files: dict[str, File] = {}
    room = asyncio.Semaphore(_AT_ONCE)

    async def fetch(key: str, url: str) -> None:
        async with room:
            with suppress(PageError, ValueError):
                await permit(url)
                answer = await client.get(url, permit, headers={"Accept": "text/css,image/*"})
                space = min(_LARGEST, _LARGEST_TOGETHER - sum(len(each.body) for each in files.values()))
                if answer.status == 200 and len(answer.body) <= space:
                    files[key] = File(answer.headers.get("content-type", ""), answer.body)

    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            await asyncio.gather(*map(fetch, urls, urls.values()))
    return files
