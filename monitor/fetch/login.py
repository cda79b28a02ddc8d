"""Knowing whether a page is a member's, and logging in without locking the account."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from monitor import sandbox
from monitor.config.site import Login
from monitor.errors import Blocked
from monitor.fetch import page_queries
from monitor.fetch.job import Job, Stuck, Visit
from monitor.store.files import write_whole
from monitor.verify.inputs import Fetched

if TYPE_CHECKING:
    from monitor.fetch.browser.steps import Steps

_FIRST_PAUSE = 900  # seconds after a refused login. It doubles each time
_LONGEST_PAUSE = 86400


class LoggedOut(Exception):
    pass


@dataclass
class _Refusals:
    owner: int  # a digest of the login that was refused
    count: int = 0
    paused_until: dict[str, float] = field(default_factory=dict)  # by the controls that it was tried with


@dataclass
class Account:
    """It outlives a site's runs, until the config's login changes."""

    login: Login
    owner: int
    kept: Path | None  # the file that carries its pauses from one command to the next
    logins: int = 0

    def __post_init__(self) -> None:
        self.turn = asyncio.Lock()
        self._refusals = _Refusals(self.owner)

    async def require(self, visit: Visit) -> None:
        # The mark counts even in a closed menu.
        is_marked = await sandbox.run(page_queries.shows, Visit(visit.page), self.login.logged_in)
        if visit.traffic.unauthorized or not is_marked:
            raise LoggedOut

    async def log_in(self, steps: "Steps", job: Job, fetched: Fetched) -> None:
        """After a refusal it pauses, unless the login is tried with other controls."""
        controls = repr([str(job.control(step.control).selector) for step in self.login.steps if step.control])
        refusals = self._load()
        # A pause that is longer than any was set by a clock that ran ahead.
        if 0 < (left := refusals.paused_until.get(controls, 0) - time.time()) <= _LONGEST_PAUSE:
            raise Blocked(f"the login was refused, and is tried again in {left / 60:.0f} min, or once you change it")
        try:
            await steps.run(self.login.url, self.login.steps, "login step")
            visit = await steps.arrive_at(self.login.logged_in)
            try:
                await self.require(visit)
            except LoggedOut:
                await steps.give_up(
                    "the login failed: after its steps, the page does not show that we are logged in", visit
                )
        except Stuck:
            if steps.has_submitted:
                fetched.is_refused = True
                refusals.paused_until[controls] = time.time() + min(_FIRST_PAUSE * 2**refusals.count, _LONGEST_PAUSE)
                refusals.count = min(refusals.count + 1, 10)
                self._save()
            raise
        self.logins += 1
        if refusals.count:
            refusals.count = 0
            self._save()

    def _load(self) -> _Refusals:
        with suppress(OSError, ValueError, TypeError):
            if self.kept and (found := _Refusals(**json.loads(self.kept.read_bytes()))).owner == self.owner:
                self._refusals = found
        return self._refusals

    def _save(self) -> None:
        if self.kept:
            write_whole(self.kept, json.dumps(vars(self._refusals)), private=True)
