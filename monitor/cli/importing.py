"""`recordmon import`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import ConfigOption, config_path


def import_watches(
    path: Annotated[Path, typer.Argument(help="A data folder or backup, a job file, or a list of addresses.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be added, and write nothing.")] = False,
    config: ConfigOption = None,
) -> None:
    """Add the watches of changedetection.io, urlwatch or webchanges."""
    from monitor.cli import output
    from monitor.manage.importing.moving_in import Move
    from monitor.manage.importing.sources import read_watches

    found = read_watches(path)
    move = Move(config_path(config), found)
    if not dry_run:
        move.save()
    for each in move.moved:
        if each.refusal:
            output.say(f"Not imported: {each.label}: {each.refusal}.")
        elif each.is_new:
            without = f", without: {'; '.join(dict.fromkeys(each.left_behind))}" if each.left_behind else ""
            output.say(f"{each.site}: {each.label}{without}")
    new, old = (sum(bool(each.site) and each.is_new == wanted for each in move.moved) for wanted in (True, False))
    if found.left_behind:
        output.say(f"Not carried over: {'; '.join(found.left_behind)}.")
    if move.targets:
        output.say(f"Alerts go to: {', '.join(move.targets)}.")
    verb = "Would add" if dry_run else "Added"
    output.say(f"{verb} {new} of {len(move.moved)} to {config_path(config)}; {old} there already.")
    raise typer.Exit(int(bool(move.moved) and not (new or old)))
