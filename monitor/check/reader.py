"""A wrapper at work during one run of its site: the site's own, or the one for its items' pages."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from monitor.check.outcome import Options, Outcome
from monitor.check.recording import Recorder
from monitor.check.search import Search
from monitor.check.versioning import adopt
from monitor.config.site import Site
from monitor.errors import UsageError
from monitor.extract.page import Page
from monitor.extract.wrapper import Layout
from monitor.fetch.job import Fetch, Fetched, Job
from monitor.induce.control_repair import Control
from monitor.store.control_signatures import signature_key
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.verify.judgement import Situation

log = logging.getLogger(__name__)
_FRAME_STEP = re.compile(r"(?:/|::)i?frame\b(?!-).*/")
_OUT_OF_REACH = 2.0  # a threshold at which repairs are only proposed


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

    @property
    def recorder(self) -> Recorder:
        return Recorder(self.workspace, self.name, self.site, self.options)

    def situation(self, expected: int | None) -> Situation:
        signatures = self.workspace.versions.signatures(self.version)
        return Situation(self.version.wrapper, signatures, self.site.threshold, self.site.locale, expected)

    async def fetch(self, keyword: str, layouts: Sequence[Layout] = (), **how: Any) -> Fetched:
        if self.options.saved_page is not None:
            return Fetched([Page(self.site.url_for(keyword), self.options.saved_page, keyword)])
        job = job_for(layouts or self.version.wrapper.layouts, keyword)
        controls = known_controls(self.workspace, self.name, self.site)
        return await self.fetch_job(replace(replace(job, controls=controls, threshold=self._threshold()), **how))

    async def decide(self, outcome: Outcome, fetched: Fetched, expected: int | None, item: str | None = None) -> None:
        async def refetch(layouts: Sequence[Layout], outline: str) -> Fetched:
            return await self.fetch("" if item else outcome.keyword, layouts, outline=outline, item=item)

        troubled = outcome.keyword in self.workspace.log.incidents(self.name) and not self.options.by_hand
        undone = self.workspace.versions.undone(self.name)
        await Search(self.site, self.options, self.situation(expected), undone, troubled, refetch).decide(
            outcome, fetched
        )

    def record(self, outcome: Outcome) -> None:
        if outcome.misconfigured:
            self.recorder.record(outcome, None)
        elif newer := self.recorder.record(outcome, self.version):
            self.version = newer

    def _threshold(self) -> float | None:
        if self.options.accept:
            return 0.0
        if self.site.repair == "off" and not self.options.by_hand:
            return None
        return _OUT_OF_REACH if self.site.repair == "review" else self.site.threshold


def job_for(layouts: Sequence[Layout], keyword: str) -> Job:
    selectors = (each.expression for layout in layouts for each in (layout.record, *layout.fields.values()))
    names_frames = any(_FRAME_STEP.search(expression) for expression in selectors)
    return Job(keyword, tuple(layout.record.expression for layout in layouts), names_frames=names_frames)


def known_controls(workspace: Workspace, name: str, site: Site) -> dict[str, Control]:
    """For each of the config's selectors, the one that is in use, and its signature."""
    steps = (*site.steps, *(site.login.steps if site.login else ()))
    selectors = {str(each): each for each in (site.next_page, *(step.control for step in steps)) if each}
    owner = workspace.config.settings.owners.get(name, name)
    if not (selectors and (version := workspace.versions.latest(owner))):
        return {}
    signatures, undone = workspace.controls.of(owner), workspace.versions.undone(owner)
    replaced = version.wrapper.controls
    return {
        key: Control(
            replaced.get(key, selector),
            signatures.get(signature_key(key, replaced.get(key))),
            tuple(each.controls[key] for each in undone if key in each.controls),
        )
        for key, selector in selectors.items()
    }
