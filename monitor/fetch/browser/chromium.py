"""Finding Chromium, and keeping one running."""

import asyncio
import logging
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from monitor.errors import PageError

log = logging.getLogger(__name__)
_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-gpu",
    "--disable-remote-fonts",
    "--disable-quic",
    "--blink-settings=imagesEnabled=false",
    "--block-new-web-contents",  # a pop-up would be outside its tab's guard
    # One frame serves a tab's pages, for a tenth less CPU. It replaces Playwright's switch, whose feature is the first.
    "--enable-features=CDPScreenshotNewSurface,RenderDocument:level/crashed-frame",
    "--js-flags=--max-old-space-size=1024",
]
_START_SECONDS = 60
_STOP_SECONDS = 10


def find_browser(setting: str | None) -> str | None:
    """A program to run, or None for Playwright's own."""
    if wanted := setting or os.environ.get("RECORDMON_BROWSER"):
        if found := shutil.which(Path(wanted).expanduser()):
            return str(found)
        raise PageError(f"the browser {wanted} is not a program; check [browser] path and RECORDMON_BROWSER")
    return next(filter(None, map(shutil.which, _COMMANDS)), None)


class Chromium:
    """Starts when first needed, and again if it has died."""

    def __init__(self, setting: str | None) -> None:
        self._setting = setting
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self.in_doubt = False  # a visit has failed, perhaps because the browser or its driver has
        self._starting = asyncio.Lock()

    async def browser(self) -> Browser:
        async with self._starting:
            if self._browser is None or not await self._is_alive(self._browser):
                await self.stop()
                try:
                    self._browser = await asyncio.wait_for(self._start(find_browser(self._setting)), _START_SECONDS)
                except TimeoutError:
                    raise PageError(f"the browser did not start within {_START_SECONDS} s") from None
            return self._browser

    async def _is_alive(self, browser: Browser) -> bool:
        """A browser whose driver was killed still says that it is connected, so it is asked to do something."""
        if self.in_doubt and browser.is_connected():
            self.in_doubt = False
            try:
                async with asyncio.timeout(_STOP_SECONDS):
                    await (await browser.new_browser_cdp_session()).detach()
            except Exception:
                return False
        return browser.is_connected()

    async def _start(self, program: str | None) -> Browser:
        self._driver = driver = await async_playwright().start()

        async def launch(sandbox: bool) -> Browser:
            return await driver.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                chromium_sandbox=sandbox,
                handle_sigint=False,
                handle_sigterm=False,
            )

        try:
            if not (hasattr(os, "geteuid") and os.geteuid() == 0):  # Chromium has no sandbox for root
                try:
                    return await launch(sandbox=True)
                except Error as error:
                    if "sandbox" not in error.message.lower():
                        raise
                    log.warning("This system does not let Chromium's sandbox run, so it is off.")
            return await launch(sandbox=False)
        except Error as error:
            if "Executable doesn't exist" in error.message:
                command = f"{sys.executable} -m playwright install --with-deps --only-shell chromium"
                raise PageError(f"no browser was found; install one with: {command}") from None
            raise PageError(f"the browser did not start: {error.message.splitlines()[0]}") from None

    async def stop(self) -> None:
        browser, driver, self._browser, self._driver = self._browser, self._driver, None, None
        for stop in (browser and browser.close, driver and driver.stop):
            with suppress(Exception):  # whatever is already dead cannot be stopped, and need not be
                async with asyncio.timeout(_STOP_SECONDS):
                    await stop() if stop else None
