"""`recordmon discover`."""

import typer

from monitor.cli.drafting import Force, SavedPages, conclude, discovered_drafts
from monitor.cli.options import AnySiteOption, ConfigOption, open_workspace
from monitor.errors import UsageError


def discover(
    site: AnySiteOption = None, page: SavedPages = None, force: Force = False, config: ConfigOption = None
) -> None:
    """Write a wrapper for each site that has none, from its keywords alone."""
    from monitor.cli import output
    from monitor.manage.drafts import require_no_wrapper

    if (force and not site) or (page and len(site or ()) != 1):
        raise UsageError("--force needs --site, and --page needs exactly one")
    with open_workspace(config) as workspace:
        names = [
            name for name in workspace.config.site_names(site) if site or not workspace.versions.path(name).exists()
        ]
        for name in names:
            require_no_wrapper(workspace, name, force)
        if not names:
            output.say("Every site has a wrapper.")
        written = [
            conclude(workspace, draft, "discovered", force) for draft in discovered_drafts(workspace, names, page)
        ]
    raise typer.Exit(0 if all(written) else 1)
