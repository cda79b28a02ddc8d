"""Typed steps: filling in a search form, or logging in."""

import time
from collections.abc import Awaitable, Callable, Sequence

from monitor import sandbox
from monitor.config.site import Site, Step
from monitor.errors import Blocked, PageError
from monitor.extract.wrapper import Selector
from monitor.fetch import page_queries
from monitor.fetch.browser.frames import Looking
from monitor.fetch.browser.page_reader import BrowserReader
from monitor.fetch.job import Job, Stuck, Visit
from monitor.signature.controls import origin_of
from monitor.verify.inputs import Fetched, MissingControl

_OPTION_SECONDS = 5
_MASK = "it => it.style.setProperty('-webkit-text-security', 'disc', 'important')"  # for screenshots
# Typing key by key would start a search for each prefix, and any of those might be answered last.
_LAST_KEY = """(it, key) => ["keydown", "keyup"].forEach((kind) => it.dispatchEvent(
  new KeyboardEvent(kind, { key, keyCode: 65, which: 65, bubbles: true, composed: true })))"""
_FORM_ADDRESS = "it => it.form ? new URL(it.form.getAttribute('action') ?? '', it.baseURI).href : location.href"


class Steps:
    def __init__(self, reader: BrowserReader, site: Site, job: Job, fetched: Fetched) -> None:
        self._reader, self._site, self._job, self._fetched = reader, site, job, fetched
        self._visit: Visit | None = None  # the page as it was last read
        self._is_current = False  # nothing has been done since
        self._has_typed = self.has_submitted = False

    async def run(
        self,
        url: str,
        steps: Sequence[Step],
        label: str,
        form: str | None = None,
        accept_start: Callable[[Visit], Awaitable[bool]] | None = None,
    ) -> None:
        """Nothing is done on a first page that is not accepted."""
        self._visit = await self._reader.open(url, form, _looking_for(steps[0] if steps else None, self._job))
        self._is_current = True
        if accept_start and not await accept_start(self._visit):
            return
        for number, step in enumerate(steps, 1):
            try:
                await self._take(step, f"{label} {number}")
            except Blocked:
                raise
            except PageError as error:
                if not step.optional:
                    await self.give_up(f"{label} {number} ({step}) failed: {error}", self._visit)
            finally:
                self._is_current = False

    async def arrive_at(self, mark: Selector) -> Visit:
        return await self._reader.read(Looking((mark.expression,), control=True))

    async def arrive_at_results(self) -> Visit:
        visit = await self._reader.read()
        if visit.traffic.unanswered:
            await self.give_up("the search was not answered: the page has the records that it had before", visit)
        return visit

    async def give_up(self, why: str, visit: Visit) -> None:
        self._fetched.pages, self._fetched.stuck = [visit.page], why
        self._fetched.screenshot = await self._reader.screenshot()
        raise Stuck

    async def _take(self, step: Step, name: str) -> None:
        reader = self._reader
        if step.control:
            await self._use_control(step, name)
        elif step.goto:
            self._visit = await reader.open(self._site.url_for(self._job.keyword, 0, step.goto), None, Looking(()))
        elif step.wait_for:
            await self._wait_for(step)
        elif step.press:
            async with reader.acting():
                self.has_submitted = self._has_typed
                await reader.tab.page.keyboard.press(step.press)
        for _ in range(step.scroll or 0):
            await self._look(step)
            await reader.scroll(None)
            self._is_current = False

    async def _look(self, step: Step) -> Visit:
        if not (self._is_current and self._visit):
            self._visit = await self._reader.read(_looking_for(step, self._job))
        return self._visit

    async def _wait_for(self, step: Step) -> None:
        assert step.wait_for
        ends = time.monotonic() + self._site.timeout
        while not await sandbox.run(page_queries.shows, await self._look(step), step.wait_for):
            self._is_current = False
            if time.monotonic() > ends:
                raise PageError(f"it did not appear within {self._site.timeout:g} s")

    async def _use_control(self, step: Step, name: str) -> None:
        assert step.control
        key, reader = str(step.control), self._reader
        control = self._job.control(step.control)
        visit = await self._look(step)
        found = await sandbox.run(page_queries.find_control, visit, control, step.secret)
        if found.signature:
            self._fetched.controls[key] = found.signature
        if found.place is None:
            if not step.optional:  # that an optional one is absent is no news
                self._fetched.missing = MissingControl(name, key, step.secret, visit.unseen)
            raise PageError("the page shows no such control")
        text = (
            (step.text or "")
            if step.secret
            else self._site.dated(step.text or "").replace("{keyword}", self._job.keyword)
        )
        async with reader.acting(asks_the_site=not step.fill, starts_search="{keyword}" in (step.text or "")):
            element, limit = await reader.element(found.place), 1000 * reader.gate.patience
            if step.secret:
                frame = await element.owner_frame()
                self._require_trusted(frame.url if frame else "", await element.evaluate(_FORM_ADDRESS))
                await element.evaluate(_MASK)
            if step.fill:
                self._has_typed = True
                await element.fill(text, timeout=limit)
                await element.evaluate(_LAST_KEY, text[-1:])
            elif step.select:
                await element.select_option(text, timeout=min(limit, 1000 * _OPTION_SECONDS))
            else:
                self.has_submitted = self._has_typed
                await element.click(timeout=min(limit, 3000) if step.optional else limit, no_wait_after=True)

    def _require_trusted(self, *urls: str) -> None:
        login = self._site.login
        trusted = set(map(origin_of, [self._site.url, *([login.url, *login.origins] if login else [])]))
        for origin in set(map(origin_of, urls)) - trusted:
            raise PageError(f"the secret would go to {origin}; if that is right, add it to login.origins")


def _looking_for(step: Step | None, job: Job) -> Looking:
    selector = step and (step.control or step.wait_for)
    return Looking((job.control(selector).selector.expression,) if selector else (), control=True, visibility=True)
