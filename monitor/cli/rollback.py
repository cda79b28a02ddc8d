"""`recordmon rollback`."""

from typing import Annotated

import typer

from monitor.cli.options import ConfigOption, SiteOption, locked, open_workspace, show_report


def rollback(
    site: SiteOption,
    to: Annotated[
        int | None, typer.Option("--to", min=0, max=10**9, help="The version to go back to. [default: the one before]")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Put an earlier wrapper back, and withdraw what the later ones published."""
    from monitor.cli import output
    from monitor.manage.rolling_back import roll_back

    with open_workspace(config, needs="none") as workspace:
        workspace.config.owner_of(site)
        done = locked(workspace, site, lambda: roll_back(workspace, site, to))
        version, withdrawn = done.version, done.withdrawn
        output.say(f"{site} has version {version.restores} of its wrapper back; {withdrawn} records were withdrawn.")
        show_report(workspace, version)
