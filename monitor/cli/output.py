"""Printing. Text from sites is never read as markup, and cannot move the cursor."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from monitor.check.outcome import Outcome
    from monitor.extract.records import Record

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)
_COLOURS = {"ok": "green", "repaired": "cyan", "empty": "dim", "degraded": "yellow", "blocked": "yellow"}
_COLOURS |= {"broken": "red", "failed": "red", "overdue": "red", "warning": "yellow"}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def safe(text: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub("", "" if text is None else str(text)), style or _COLOURS.get(str(text), ""))


def status(name: str) -> Text:
    return safe(f"{name:8}", _COLOURS[name])


def say(*parts: object) -> None:
    out.print(Text(" ").join(part if isinstance(part, Text) else safe(part) for part in parts if part), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    if title:
        say(safe(title, "bold"))
    if not out.is_terminal:  # Rich takes a millisecond a row, and would cut the text to a width that nobody has
        cells = [[safe(cell).plain for cell in row] for row in (header, *rows)]
        widths = [max(map(len, column)) for column in zip(*cells)]
        print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    grid = Table(box=None, pad_edge=False, header_style="bold dim")
    for name in header:
        grid.add_column(safe(name), overflow="fold")
    for row in rows:
        grid.add_row(*map(safe, row))
    out.print(grid)


def show_records(records: Sequence["Record"], most: int = 10) -> None:
    def shown(record: "Record", name: str) -> str:
        text = str(record.values[name] if record.values[name] is not None else record.raw[name] or "")
        return text if len(text) <= 60 else text[:59] + "…"

    if records:
        names = list(records[0].values)
        table(names, ([shown(record, name) for name in names] for record in records[:most]))
    if len(records) > most:
        say(safe(f"… and {len(records) - most} more", "dim"))


def show_outcome(outcome: "Outcome", timed: bool = False) -> None:
    from monitor.report.change_entries import tally

    verdict = outcome.verdict
    search = outcome.site + (f" “{verdict.keyword}”" if verdict.keyword else "")
    count = len(verdict.records)
    facts = [
        f"{count} record{'s' * (count != 1)}" * verdict.publishes,
        tally(change.kind for change in outcome.changes),
        outcome.shortcut and f"by its {outcome.shortcut} shortcut",
    ]
    clock = safe(f"{datetime.now():%H:%M:%S}", "dim") if timed else ""
    say(
        clock,
        status(verdict.status),
        safe(search, "bold"),
        ", ".join(filter(None, facts)),
    )
    attempt = verdict.attempt
    lines = [verdict.message]
    if attempt and attempt.repair:
        fate = f"was not applied: {attempt.objection}" if attempt.objection else "is accepted"
        lines.append(f"A repair with confidence {attempt.confidence:.2f} {fate}.")
    for line in filter(None, [*lines, outcome.report and f"Report: {outcome.report}"]):
        say(" " * (17 if timed else 8), line)


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and nothing elsewhere. Gives the function that advances it."""
    if not (err.is_terminal and out.is_terminal):
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

    columns = [SpinnerColumn(), TextColumn(what, markup=False), *([BarColumn(), MofNCompleteColumn()] if total else [])]
    with Progress(*columns, console=out, transient=True) as bar:
        task = bar.add_task(what, total=total)
        yield lambda: bar.advance(task)
