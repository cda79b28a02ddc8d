"""repair and rollback."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from monitor.cli.common import ConfigOption, PageOption, SiteOption, open_workspace
from monitor.cli.running import check_sites
from monitor.errors import UsageError

if TYPE_CHECKING:
    from monitor.check.outcome import Outcome
    from monitor.store.versions import Version
    from monitor.store.workspace import Workspace

T = TypeVar("T")


def repair(
    site: SiteOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the repair and change nothing.")] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Apply the waiting proposal, or else the best candidate.")
    ] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Turn the waiting proposal down for good.")] = False,
    proposal: Annotated[
        int | None, typer.Option("--proposal", help="With --accept or --reject: the one with this number.")
    ] = None,
    page: PageOption = None,
    config: ConfigOption = None,
) -> None:
    """Repair a site's wrapper now."""
    from monitor.check import wrappers
    from monitor.check.outcome import Options
    from monitor.cli import output

    if accept + reject + dry_run > 1:
        raise UsageError("give only one of --accept, --reject and --dry-run")
    if proposal is not None and (page or not (accept or reject)):
        raise UsageError("--proposal goes with --accept or --reject, and without --page")
    with open_workspace(config) as workspace:
        owner = workspace.config.owner_of(site)
        if page and owner != site:
            raise UsageError("--page takes a page of results, and not an item's")
        if reject:
            number = locked(workspace, site, lambda: wrappers.reject(workspace, site, proposal))
            output.say(f"Proposal {number} is rejected.")
            return
        if (
            accept
            and not page
            and (version := locked(workspace, site, lambda: wrappers.accept(workspace, site, proposal)))
        ):
            output.say(f"The proposal is now version {version.number} of {workspace.versions.path(site)}.")
            show_report(workspace, version)
            return
        options = Options(by_hand=True, dry_run=dry_run, accept=accept, saved_page=read_page(page) if page else None)
        status = check_sites(workspace, [owner], options, _show_attempt)
        if dry_run:
            output.say("This was a dry run: no repair was applied or logged.")
        for wrapper in () if dry_run else workspace.config.settings.sites[owner].wrappers(owner):
            if workspace.log.proposals(wrapper):
                output.say(f"To apply it anyway: recordmon repair --site {wrapper} --accept")
    raise typer.Exit(status)


def _show_attempt(outcome: "Outcome") -> None:
    from monitor.cli import output
    from monitor.report.wrappers import selector_rows

    output.show_outcome(outcome)
    if outcome.attempt and (proposal := outcome.attempt.proposal):
        for row in selector_rows(outcome.attempt.verdict.layout, proposal.candidate.layout):
            if row.before != row.after:
                output.say(output.safe(f"- {row.name} = {row.before}", "red"))
                output.say(output.safe(f"+ {row.name} = {row.after}", "green"))
        output.show_records(proposal.verdict.records, 5)


def rollback(
    site: SiteOption,
    to: Annotated[
        int | None, typer.Option("--to", min=0, max=10**9, help="The version to go back to. [default: the one before]")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Put an earlier wrapper back, and withdraw what the later ones published."""
    from monitor.check.wrappers import roll_back
    from monitor.cli import output

    with open_workspace(config, needs="none") as workspace:
        workspace.config.owner_of(site)
        version, withdrawn = locked(workspace, site, lambda: roll_back(workspace, site, to))
        output.say(f"{site} has version {version.restores} of its wrapper back; {withdrawn} records were withdrawn.")
        show_report(workspace, version)


def locked(workspace: "Workspace", site: str, work: Callable[[], T]) -> T:
    """After any check of the site that is running."""
    import asyncio

    from monitor.cli import output

    async def in_turn() -> T:
        async with workspace.site_lock(site):
            return work()

    with output.progress(f"Waiting for {site}"):
        return asyncio.run(in_turn())


def show_report(workspace: "Workspace", version: "Version") -> None:
    from monitor.cli import output

    if path := workspace.report_path(workspace.versions.history(version.site, 1)[0]["report"]):
        output.say(f"Report: {path}")


def read_page(path: Path) -> str:
    from monitor.extract.page import MAX_BYTES, decode

    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB")
    return decode(path.read_bytes())
