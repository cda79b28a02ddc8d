"""The command line: parse, call, print. Commands import what they need when they run, so that --help is quick."""

import atexit
import gc
import sqlite3
import sys

import typer

from monitor.cli import (
    add,
    alerts,
    demo,
    discover,
    doctor,
    export,
    history,
    importing,
    init,
    learn,
    preview,
    repair,
    rollback,
    run,
    serve,
    settings,
    status,
    worker,
)
from monitor.cli.options import ConfigOption, chosen
from monitor.cli.pipes import outlive_readers
from monitor.errors import RecordmonError

app = typer.Typer(
    help="Watch search results on sites you don't control, with wrappers that repair themselves.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
alerts_app = typer.Typer(help="Work with alert targets.", no_args_is_help=True, rich_markup_mode=None)
alerts_app.command("test")(alerts.test_alerts)

for command in (
    demo.demo,
    init.init,
    add.add,
    preview.preview,
    run.run,
    serve.serve,
    status.status,
    settings.pause,
    settings.resume,
    settings.remove,
    history.history,
    export.export,
    repair.repair,
    rollback.rollback,
    discover.discover,
    learn.learn,
    doctor.doctor,
    worker.worker,
):
    app.command()(command)
app.command("import")(importing.import_watches)
app.command("set")(settings.set_site)
app.add_typer(alerts_app, name="alerts")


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
    atexit.register(gc.freeze)  # or the interpreter would go through them all once more as it ends
    outlive_readers()
    try:
        app(prog_name="recordmon")
    except (RecordmonError, OSError, sqlite3.Error) as error:
        print(f"recordmon: {error}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, RecordmonError) else 1)
