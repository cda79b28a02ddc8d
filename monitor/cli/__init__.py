"""The command line: parse, call, print. Commands import what they need when they run, so that --help is quick."""

import gc
import sqlite3
import sys

import typer

from monitor.cli import creating, data, running, starting, wrappers
from monitor.cli.common import ConfigOption, chosen
from monitor.errors import RecordmonError

app = typer.Typer(
    help="Watch search results on sites you don't control, with wrappers that repair themselves.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
alerts = typer.Typer(help="Work with alert targets.", no_args_is_help=True, rich_markup_mode=None)
alerts.command("test")(running.test_alerts)

for command in (
    starting.demo,
    starting.init,
    creating.add,
    running.run,
    running.serve,
    data.status,
    data.history,
    data.export,
    wrappers.repair,
    wrappers.rollback,
    creating.discover,
    creating.learn,
    running.doctor,
    running.worker,
):
    app.command()(command)
app.add_typer(alerts, name="alerts")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("recordmon", version("recordmon"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    config: ConfigOption = None,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    chosen["config"] = config


def main() -> None:
    gc.set_threshold(50_000)  # pages make many objects and few cycles
    try:
        app(prog_name="recordmon")
    except (RecordmonError, OSError, sqlite3.Error) as error:
        print(f"recordmon: {error}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, RecordmonError) else 1)
