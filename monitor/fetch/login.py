"""Knowing whether a page is a member's, and logging in without locking the account."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from monitor import sandbox
from monitor.config.site import Login
from monitor.errors import Blocked
from monitor.fetch import page_queries
from monitor.fetch.job import Job, Stuck, Visit
from monitor.verify.inputs import Fetched

if TYPE_CHECKING:
    from monitor.fetch.browser.steps import Steps

_FIRST_PAUSE = 900  # seconds after a refused login. It doubles each time
_LONGEST_PAUSE = 86400


class LoggedOut(Exception):
    pass


@dataclass
class Account:
    """It outlives a site's runs, until the config's login changes."""

    login: Login
    logins: int = 0
    _refusals: int = 0
    _paused_until: dict[tuple[str, ...], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.turn = asyncio.Lock()

    async def require(self, visit: Visit) -> None:
        # The mark counts even in a closed menu.
        is_marked = await sandbox.run(page_queries.shows, Visit(visit.page), self.login.logged_in)
        if visit.traffic.unauthorized or not is_marked:
            raise LoggedOut

    async def log_in(self, steps: "Steps", job: Job, fetched: Fetched) -> None:
        """After a refusal it pauses, unless the login is tried with other controls."""
        controls = tuple(str(job.control(step.control).selector) for step in self.login.steps if step.control)
        if (left := self._paused_until.get(controls, 0) - time.monotonic()) > 0:
            raise Blocked(f"the login was refused, and is tried again in {left / 60:.0f} min")
        try:
            await steps.run(self.login.url, self.login.steps, "login step")
            visit = await steps.arrive_at(self.login.logged_in)
            try:
                await self.require(visit)
            except LoggedOut:
                await steps.give_up("the login failed: after its steps, the page does not show logged_in", visit)
        except Stuck:
            if steps.has_submitted:
                fetched.is_refused = True
                self._paused_until[controls] = time.monotonic() + min(_FIRST_PAUSE * 2**self._refusals, _LONGEST_PAUSE)
                self._refusals = min(self._refusals + 1, 10)
            raise
        self.logins, self._refusals = self.logins + 1, 0
