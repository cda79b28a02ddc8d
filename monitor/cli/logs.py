"""The log, on standard error: readable lines, or one JSON object a line."""

import json
import logging
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from monitor.cli.output import err, safe

if TYPE_CHECKING:
    from monitor.check.outcome import Outcome

log = logging.getLogger(__name__)


def start_logging(scrub: Callable[[str], str], log_format: str = "text") -> None:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            text = scrub(self.format(record))
            with suppress(OSError):  # the log may be on a disk that is full
                (_write_json if log_format == "json" else _write_text)(record, text)

    handler = Handler()
    # Playwright leaves these behind when its driver is killed. The check has told of that already.
    handler.addFilter(
        lambda record: not (record.name == "asyncio" and "Connection closed while" in record.getMessage())
    )
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[handler], force=True)
    logging.getLogger("monitor").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")


def log_outcome(outcome: "Outcome") -> None:
    from monitor.verify.explanation import TROUBLE

    facts = {key: value for key, value in outcome.as_json().items() if key not in ("notes", "message")}
    facts |= {"records": len(outcome.verdict.records), "changes": Counter(change.kind for change in outcome.changes)}
    level = logging.WARNING if outcome.verdict.status in TROUBLE else logging.INFO
    log.log(level, "%s", outcome.verdict.message or outcome.verdict.status, extra={"facts": facts})


def _write_text(record: logging.LogRecord, text: str) -> None:
    style = "red" if record.levelno >= logging.ERROR else "yellow" if record.levelno >= logging.WARNING else "dim"
    err.print(safe(text, style), soft_wrap=True)


def _write_json(record: logging.LogRecord, text: str) -> None:
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    line = {"time": time, "level": record.levelname.lower(), "message": text, **getattr(record, "facts", {})}
    print(json.dumps(line), file=sys.stderr, flush=True)
