"""A wrapper at work during one run of its site: the site's own, or the one for its items' pages."""

import asyncio
import logging
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from monitor import sandbox
from monitor.check.memory import archive_of, known_controls, memory_of
from monitor.check.outcome import Options, why_failed
from monitor.check.versioning import adopt
from monitor.config.site import Site
from monitor.errors import Blocked, UsageError
from monitor.extract.wrapper import Layout
from monitor.fetch.job import Fetch, Job
from monitor.interpret.control_repair import Control
from monitor.pages.page import Page
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.verify.decision import decide
from monitor.verify.first_results import NONSENSE
from monitor.verify.gathering import ProbeRequest, Probes
from monitor.verify.inputs import GONE, Fetched, Memory
from monitor.verify.page_kinds import is_redirected
from monitor.verify.search import Refetch, Search
from monitor.verify.verdict import Verdict

log = logging.getLogger(__name__)
EDITED = "the wrapper file was edited meanwhile"
_FRAME_STEP = re.compile(r"(?:/|::)i?frame\b(?!-).*/")


@dataclass
class Reader:
    workspace: Workspace
    fetch_job: Fetch
    name: str  # the wrapper's
    site: Site
    options: Options

    @cached_property
    def version(self) -> Version:
        """It is replaced when a check repairs the wrapper."""
        try:
            return adopt(self.workspace, self.name)
        except UsageError as error:
            if not (self.options.keep_going and (last_good := self.workspace.versions.latest(self.name))):
                raise
            log.error("%s\n%s goes on with version %d of its wrapper.", error, self.name, last_good.number)
            return last_good

    def memory(self) -> Memory:
        return memory_of(self.workspace, self.version, self.site, self.options)

    def is_troubled(self, keyword: str) -> bool:
        return keyword in self.workspace.incidents.of(self.name) and not self.options.by_hand

    async def fetch(
        self, keyword: str, layouts: Sequence[Layout] = (), trials: Mapping[str, Control] | None = None, **how: Any
    ) -> Fetched:
        """Whatever goes wrong with one search, the others go on."""
        if self.options.saved_page is not None:
            return Fetched([Page(self.site.url_for(keyword), self.options.saved_page, keyword)])
        job = job_for(layouts or self.version.wrapper.layouts, keyword)
        try:
            controls = {**known_controls(self.workspace, self.name, self.site), **(trials or {})}
            return await self.fetch_job(replace(job, controls=controls, **how))
        except Exception as error:
            return Fetched(stuck=why_failed(self.name, error), is_refused=isinstance(error, Blocked))

    async def decide(
        self, searches: Sequence[Search], objection: str = "", item: str | None = None
    ) -> list[tuple[Search, Verdict]]:
        """Fetches what the decision asks for. Each verdict comes with the search as it was last fetched."""
        memory = replace(self.memory(), objection=objection, archive=None)
        memory = replace(memory, probes=Probes()) if memory.can_refetch and not item else memory
        by_keyword = {search.keyword: search for search in searches}
        while not (decision := await sandbox.run(decide, list(by_keyword.values()), memory)).is_made:
            if decision.wanting and decision.wanting.probes:
                memory = replace(memory, probes=await self._probes(decision.wanting.probes, memory.probes or Probes()))
            elif decision.wanting:
                memory = replace(memory, archive=archive_of(self.workspace, self.version, self.site))
            for search in await asyncio.gather(*(self._refetch(each, item) for each in decision.refetches)):
                by_keyword[search.keyword] = search
        return [(by_keyword[verdict.keyword], verdict) for verdict in decision.verdicts]

    async def _probes(self, request: ProbeRequest, earlier: Probes) -> Probes:
        probes = earlier
        if request.wants_blank:
            fetched = await self.fetch(NONSENSE, first_page_only=True)
            blank = _answer(fetched, GONE)  # some sites say "no results" by that status
            is_led_on = blank is not None and is_redirected(fetched)
            probes = replace(probes, blank=blank, is_blank_redirected=is_led_on, asked=probes.asked | {NONSENSE})
        answers = {link: _answer(await self.fetch("", item=url, records=())) for link, url in request.items.items()}
        items = {link: page for link, page in {**earlier.items, **answers}.items() if page}
        return replace(probes, items=items, asked=probes.asked.union(answers))

    async def _refetch(self, refetch: Refetch, item: str | None) -> Search:
        search = refetch.search
        trials = {each.missing.key: each.repair.control for each in refetch.controls}
        keyword = "" if item else search.keyword
        fetched = await self.fetch(keyword, refetch.layouts, trials, outline=refetch.outline, item=item)
        return replace(search, fetched=fetched, refetch=refetch)


def _answer(fetched: Fetched, also: Container[int] = ()) -> Page | None:
    """Return the page that came, unless it is an error page with another status than these."""
    return next(
        (page for page in fetched.pages if (page.status < 400 or page.status in also) and not fetched.stuck), None
    )


def job_for(layouts: Sequence[Layout], keyword: str) -> Job:
    selectors = (each.expression for layout in layouts for each in (layout.record, *layout.fields.values()))
    names_frames = any(_FRAME_STEP.search(expression) for expression in selectors)
    return Job(keyword, tuple(layout.record.expression for layout in layouts), names_frames=names_frames)
