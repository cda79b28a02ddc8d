"""`recordmon run`."""

from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import AnySiteOption, ConfigOption, JsonOption, open_workspace
from monitor.cli.pipes import say_json

if TYPE_CHECKING:
    from collections.abc import Callable

    from monitor.check.outcome import Options, Outcome
    from monitor.store.workspace import Workspace


def run(
    site: AnySiteOption = None,
    as_json: JsonOption = False,
    trust_empty: Annotated[
        bool, typer.Option("--trust-empty", help="Believe results that are missing or replaced.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Check each search once, now, with repairs and alerts."""
    from monitor.check.outcome import Options
    from monitor.cli import output

    with open_workspace(config) as workspace:
        sites = workspace.config.site_names(site)
        if not sites:
            output.err.print(f"{workspace.config.path} has no sites yet; `recordmon add` adds one.")
        show = (lambda outcome: say_json(outcome.as_json())) if as_json else output.show_outcome
        raise typer.Exit(check_sites(workspace, sites, Options(trust_empty=trust_empty), show))


def check_sites(workspace: "Workspace", sites: list[str], options: "Options", show: "Callable[[Outcome], None]") -> int:
    """Returns the exit status."""
    import asyncio

    from monitor.check.once import run_once
    from monitor.cli import output
    from monitor.verify.explanation import TROUBLE

    paused = [name for name in sites if workspace.config.settings.sites[name].paused]
    for name in paused:
        output.err.print(f"{name} is paused; `recordmon resume --site {name}` has it checked again.")
    sites = [name for name in sites if name not in paused]
    statuses, mistakes = {0}, {}
    with output.progress(
        "Checking", sum(len(workspace.config.settings.sites[name].searches) for name in sites)
    ) as advance:

        def done(outcome: "Outcome") -> None:
            statuses.add(2 if outcome.is_misconfigured else int(outcome.verdict.status in TROUBLE))
            if outcome.is_misconfigured:
                mistakes[outcome.site] = outcome.verdict.message
            show(outcome)
            advance()

        asyncio.run(run_once(workspace, sites, options, done))
    for mistake in mistakes.values():
        output.err.print(output.safe(f"recordmon: {mistake}"), soft_wrap=True)
    return max(statuses)
