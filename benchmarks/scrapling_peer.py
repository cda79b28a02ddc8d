"""Scrapling 0.4.15 at its fastest: four tabs of one session, with no images, fonts or GPU. BROWSER RECORD URL..."""

import asyncio
import sys

from scrapling.fetchers import AsyncDynamicSession


async def main(browser, record, *urls):
    flags = ["--disable-gpu", "--disable-remote-fonts", "--blink-settings=imagesEnabled=false"]
    flags.append("--disable-background-networking")
    tabs = asyncio.Semaphore(4)
    session = AsyncDynamicSession(
        executable_path=browser, extra_flags=flags, max_pages=4, google_search=False, wait_selector=record
    )

    async def check(url):
        async with tabs:
            titles = (await session.fetch(url)).css(f"{record} a::text")
        assert len(titles) == 40

    async with session:
        await asyncio.gather(*map(check, urls))


asyncio.run(main(*sys.argv[1:]))
