"""`recordmon alerts test`."""

from typing import Annotated

import typer

from monitor.cli.options import ConfigOption, open_workspace
from monitor.errors import UsageError, did_you_mean


def test_alerts(
    target: Annotated[str | None, typer.Argument(help="Only this target.")] = None, config: ConfigOption = None
) -> None:
    """Send a test message to each alert target."""
    import asyncio

    from monitor.cli import output
    from monitor.manage.targets import try_out

    with open_workspace(config) as workspace:
        targets = workspace.config.settings.alerts
        if target is not None and target not in targets:
            raise UsageError(f"{workspace.config.path} has no alert target {target!r}{did_you_mean(target, targets)}")
        if not targets:
            raise UsageError(f'{workspace.config.path} has no alert targets; add [alerts.NAME] with url = "..."')
        errors = []
        for name in [target] if target else targets:
            errors.append(error := asyncio.run(try_out(workspace, name)))
            output.say(output.safe("failed" if error else "ok"), name + (f": {error.why}" if error else ""))
    raise typer.Exit(int(any(errors)))
