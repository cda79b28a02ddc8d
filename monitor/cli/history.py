"""`recordmon history`."""

from typing import Annotated

import typer

from monitor.cli.options import AnySiteOption, ConfigOption, logged_sites, open_workspace


def history(
    site: AnySiteOption = None,
    limit: Annotated[int, typer.Option("--limit", min=1, max=10**9, help="How many of each kind of entry.")] = 10,
    config: ConfigOption = None,
) -> None:
    """Show wrapper versions, repair attempts, checks and record changes, newest first."""
    from monitor.cli import tables

    with open_workspace(config, needs="none") as workspace:
        for name in logged_sites(workspace, site):
            tables.show_history(workspace, name, limit)
