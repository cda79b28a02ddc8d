"""`recordmon export`."""

import sys
from contextlib import nullcontext
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import AnySiteOption, ConfigOption, logged_sites, open_workspace
from monitor.errors import UsageError


class Subject(StrEnum):
    records = "records"
    history = "history"
    changes = "changes"


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    atom = "atom"


def export(
    what: Annotated[
        Subject | None, typer.Argument(help="Current records (the default), all their states, or changes.")
    ] = None,
    site: AnySiteOption = None,
    form: Annotated[Format | None, typer.Option("--format", help="[default: by the file's ending, else csv]")] = None,
    since: Annotated[str | None, typer.Option("--since", help="From this date or time, such as 2027-01-31.")] = None,
    until: Annotated[
        str | None, typer.Option("--until", help="Up to and including this date, or up to this time.")
    ] = None,
    path: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="[default: standard output]")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Write records or their changes as CSV, JSON Lines or an Atom feed."""
    from monitor.report import export_formats as formats

    endings = {
        ".jsonl": Format.jsonl,
        ".ndjson": Format.jsonl,
        ".json": Format.jsonl,
        ".atom": Format.atom,
        ".xml": Format.atom,
    }
    form = form or endings.get(path.suffix.lower() if path else "", Format.csv)
    subject = (what or (Subject.changes if form is Format.atom else Subject.records)).value
    if form is Format.atom and subject != "changes":
        raise UsageError("an Atom feed holds changes; use `recordmon export changes --format atom`")
    period = _moment("--since", since) or "", _moment("--until", until) or "~"
    with open_workspace(config, needs="none") as workspace:
        sites = logged_sites(workspace, site)
        file = path and path.open("w", encoding=formats.encoding_of(form), newline="")
        with file or nullcontext(sys.stdout) as out:
            formats.write(workspace, sites, subject, form, out, *period)


def _moment(option: str, text: str | None) -> str | None:
    from monitor.clock import stamp

    try:
        whole_day = option == "--until" and text is not None and len(text) <= 10
        return text and stamp(datetime.fromisoformat(text) + timedelta(days=whole_day))
    except (ValueError, OverflowError):
        raise UsageError(f"{option} {text}: write a date as 2027-01-31, or a time as 2027-01-31T08:00") from None
