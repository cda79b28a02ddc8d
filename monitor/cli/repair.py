"""`recordmon repair`."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import ConfigOption, PageOption, SiteOption, locked, open_workspace, read_page, show_report
from monitor.cli.run import check_sites
from monitor.errors import UsageError

if TYPE_CHECKING:
    from monitor.check.outcome import Outcome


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
    gone: Annotated[
        list[str] | None, typer.Option("--gone", metavar="FIELD", help="Say that the site no longer shows this field.")
    ] = None,
    page: PageOption = None,
    config: ConfigOption = None,
) -> None:
    """Repair a site's wrapper now."""
    from monitor.check.outcome import Options
    from monitor.cli import output
    from monitor.manage import proposals
    from monitor.manage.letting_go import let_go

    if accept + reject + dry_run + bool(gone) > 1:
        raise UsageError("give only one of --accept, --reject, --gone and --dry-run")
    if gone and page:
        raise UsageError("--gone takes no --page")
    if proposal is not None and (page or not (accept or reject)):
        raise UsageError("--proposal goes with --accept or --reject, and without --page")
    with open_workspace(config) as workspace:
        owner = workspace.config.owner_of(site)
        if page and owner != site:
            raise UsageError("--page takes a page of results, and not an item's")
        if gone:
            number = locked(workspace, site, lambda: let_go(workspace, site, gone)).number
            output.say(f"Version {number} of {workspace.versions.path(site)} has {', '.join(gone)} as gone.")
            return
        if reject:
            number = locked(workspace, site, lambda: proposals.reject(workspace, site, proposal)).id
            output.say(f"Proposal {number} is rejected.")
            return
        if (
            accept
            and not page
            and (version := locked(workspace, site, lambda: proposals.accept(workspace, site, proposal)))
        ):
            output.say(f"The proposal is now version {version.number} of {workspace.versions.path(site)}.")
            show_report(workspace, version)
            return
        options = Options(by_hand=True, dry_run=dry_run, accept=accept, saved_page=read_page(page) if page else None)
        status = check_sites(workspace, [owner], options, _show_attempt)
        if dry_run:
            output.say("This was a dry run: no repair was applied or logged.")
        for wrapper in () if dry_run else workspace.config.settings.sites[owner].wrappers(owner):
            if workspace.repairs.proposals(wrapper):
                output.say(f"To apply it anyway: recordmon repair --site {wrapper} --accept")
    raise typer.Exit(status)


def _show_attempt(outcome: "Outcome") -> None:
    from monitor.cli import output
    from monitor.report.wrapper_report import selector_rows

    output.show_outcome(outcome)
    attempt = outcome.verdict.attempt
    if attempt and attempt.present and attempt.repair:
        for row in selector_rows(attempt.present.layout, attempt.repair.layout):
            if row.before != row.after:
                output.say(output.safe(f"- {row.name} = {row.before}", "red"))
                output.say(output.safe(f"+ {row.name} = {row.after}", "green"))
        output.show_records(attempt.repair.records, 5)
