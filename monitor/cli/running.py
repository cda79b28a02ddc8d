"""run, serve, worker, doctor and alerts test."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AnySiteOption, ConfigOption, JsonOption, LogFormat, config_path, open_workspace
from monitor.errors import UsageError, did_you_mean, needing_extra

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
        show = (lambda outcome: output.say_json(outcome.as_json())) if as_json else output.show_outcome
        raise typer.Exit(check_sites(workspace, sites, Options(trust_empty=trust_empty), show))


def check_sites(workspace: "Workspace", sites: list[str], options: "Options", show: "Callable[[Outcome], None]") -> int:
    """Returns the exit status."""
    import asyncio

    from monitor.check.once import run_once
    from monitor.check.outcome import TROUBLE
    from monitor.cli import output

    statuses, mistakes = {0}, {}
    with output.progress(
        "Checking", sum(len(workspace.config.settings.sites[name].searches) for name in sites)
    ) as advance:

        def done(outcome: "Outcome") -> None:
            statuses.add(2 if outcome.misconfigured else int(outcome.status in TROUBLE))
            if outcome.misconfigured:
                mistakes[outcome.site] = outcome.message
            show(outcome)
            advance()

        asyncio.run(run_once(workspace, sites, options, done))
    for mistake in mistakes.values():
        output.err.print(output.safe(f"recordmon: {mistake}"), soft_wrap=True)
    return max(statuses)


def serve(log_format: LogFormat = "text", config: ConfigOption = None) -> None:
    """Check every site on its schedule and serve the dashboard, until stopped."""
    import asyncio

    from monitor.cli import logs, output
    from monitor.daemon import Daemon

    with open_workspace(config, "serving", log_format) as workspace:
        show = logs.log_outcome if log_format == "json" else partial(output.show_outcome, timed=True)
        asyncio.run(Daemon(workspace, show).serve())


def worker(
    queue: Annotated[
        str, typer.Option(envvar="RECORDMON_QUEUE", metavar="URL", help="The Redis of `serve`'s [queue].")
    ],
    tabs: Annotated[int, typer.Option(min=1, max=64, help="Fetches at a time.")] = 4,
    log_format: LogFormat = "text",
) -> None:
    """Fetch pages for a `serve` on another machine, until stopped."""
    import asyncio

    from monitor import toml_files
    from monitor.cli.logs import start_logging
    from monitor.config.settings import Browser, Queue
    from monitor.signals import on_stop

    with needing_extra("queue"):
        from monitor.queue.worker import Worker

    async def work(url: str) -> None:
        stopping = asyncio.Event()
        on_stop(stopping.set)
        await Worker(url, Browser(tabs=tabs)).work(stopping)

    start_logging(str, log_format)
    asyncio.run(work(toml_files.validated(Queue, {"url": queue}, "--queue").url))


def doctor(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Check the browser, config, wrappers, database and alert targets."""
    import asyncio

    from monitor.cli import output
    from monitor.doctor import examine

    async def show_each() -> bool:
        has_failed = False
        async for finding in examine(config_path(config)):
            has_failed |= finding.status == "failed"
            if as_json:
                output.say_json(vars(finding))
            else:
                output.say(output.status(finding.status), output.safe(f"{finding.subject}:", "bold"), finding.message)
        return has_failed

    raise typer.Exit(int(asyncio.run(show_each())))


def test_alerts(
    target: Annotated[str | None, typer.Argument(help="Only this target.")] = None, config: ConfigOption = None
) -> None:
    """Send a test message to each alert target."""
    import asyncio

    from monitor.cli import output
    from monitor.report.alerts import Alert
    from monitor.report.delivery import send

    with open_workspace(config) as workspace:
        targets = workspace.config.settings.alerts
        if target is not None and target not in targets:
            raise UsageError(f"{workspace.config.path} has no alert target {target!r}{did_you_mean(target, targets)}")
        if not targets:
            raise UsageError(f'{workspace.config.path} has no alert targets; add [alerts.NAME] with url = "..."')
        errors = []
        for name in [target] if target else targets:
            alert = Alert("recordmon", "test", f"Alerts reach the target {name}.")
            errors.append(error := asyncio.run(send(workspace, name, [alert])))
            output.say(output.safe("failed" if error else "ok"), name + (f": {error}" if error else ""))
    raise typer.Exit(int(any(errors)))
