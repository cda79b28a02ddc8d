"""`recordmon status`."""

from monitor.cli.options import AnySiteOption, ConfigOption, JsonOption, open_workspace
from monitor.cli.pipes import say_json


def status(site: AnySiteOption = None, as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Show how each search stands, and what is waiting."""
    from monitor.cli import tables
    from monitor.report.standing import searches

    with open_workspace(config, needs="none") as workspace:
        rows = list(searches(workspace, workspace.config.site_names(site)))
        for row in rows if as_json else ():
            say_json(row)
        if not as_json:
            tables.show_status(workspace, rows)
