"""A site's own browser context, and the tabs that its searches take turns in."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import BrowserContext, Error, ProxySettings

from monitor.config.site import Site
from monitor.config.values import without_login
from monitor.fetch.browser.chromium import Chromium
from monitor.fetch.browser.frames import script
from monitor.fetch.browser.tab import CLOSE_SECONDS, Tab
from monitor.fetch.cookies import Cookies
from monitor.fetch.policy.gate import Permit

_SEARCHES_A_TAB = 20  # a tab's memory grows without a plateau


class SiteBrowser:
    def __init__(self, chromium: Chromium, site: Site, cookies: Cookies, permit: Permit, permit_frame: Permit) -> None:
        self.chromium, self._site, self._cookies = chromium, site, cookies
        self._permit, self.permit_frame = permit, permit_frame
        self._context: BrowserContext | None = None
        self._opening = asyncio.Lock()
        self._spare: list[Tab] = []

    async def take_tab(self) -> Tab:
        context = await self._open()
        while self._spare:
            if await (tab := self._spare.pop()).park():
                return tab
            await tab.close()
        tab = Tab(await context.new_page(), self._site, self._permit, self.permit_frame)
        await tab.guard()
        return tab

    async def give_back(self, tab: Tab, sound: bool) -> None:
        tab.searches += 1
        if sound and tab.searches < _SEARCHES_A_TAB:
            self._spare.append(tab)
        else:
            await tab.close()

    async def share_cookies(self) -> None:
        """With plain requests, and with the site's next context."""
        if context := self._context:
            with suppress(Exception):  # a browser that has died takes its newest cookies with it
                async with asyncio.timeout(CLOSE_SECONDS):
                    state = await context.storage_state() if self._site.login else {"cookies": await context.cookies()}
                    self._cookies.replace(state)

    async def _open(self) -> BrowserContext:
        async with self._opening:
            browser, site = await self.chromium.browser(), self._site
            if self._context is None or self._context.browser is not browser:
                self._spare.clear()
                state: Any = self._cookies.state
                self._context = await browser.new_context(
                    storage_state={"origins": state["origins"]} if state["origins"] else None,
                    locale=site.language,
                    user_agent=site.user_agent,
                    proxy=_proxy(site.proxy) if site.proxy else None,
                    viewport={"width": 1280, "height": 800},
                    accept_downloads=False,
                )
                self._context.set_default_timeout(0)  # the gate's deadline is the only one
                await self._context.add_init_script(script("watch") + script("unrendered"))
                await _add_cookies(self._context, state["cookies"])
            return self._context

    async def aclose(self) -> None:
        if self._context:
            with suppress(Exception):
                await asyncio.wait_for(self._context.close(), CLOSE_SECONDS)


async def _add_cookies(context: BrowserContext, cookies: list[Any]) -> None:
    """Plain requests keep some that Chromium refuses, and one of those must not cost the others."""
    try:
        await context.add_cookies(cookies) if cookies else None
    except Error:
        for cookie in cookies:
            with suppress(Error):
                await context.add_cookies([cookie])


def _proxy(url: str) -> ProxySettings:
    parts = urlsplit(url)
    return {
        "server": without_login(url),
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
    }
