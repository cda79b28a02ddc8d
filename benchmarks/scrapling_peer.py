"""Scrapling 0.4.15 at its fastest: four tabs of one session, with no images, fonts or GPU. BROWSER URL..."""

import asyncio
import sys

from scrapling.fetchers import AsyncDynamicSession


async def main(browser, *urls):
    flags = ["--disable-gpu", "--disable-remote-fonts", "--blink-settings=imagesEnabled=false"]
    flags.append("--disable-background-networking")
    tabs = asyncio.Semaphore(4)
    session = AsyncDynamicSession(
        executable_path=browser, extra_flags=flags, max_pages=4, google_search=False, wait_selector="li.product"
    )

    async def check(url):
        async with tabs:
            titles = (await session.fetch(url)).css("li.product h3 a::text")
        assert len(titles) == 40

    async with session:
        await asyncio.gather(*map(check, urls))


asyncio.run(main(*sys.argv[1:]))
