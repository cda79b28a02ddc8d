"""Times as people read them."""

from datetime import datetime, tzinfo

from monitor.clock import now

_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def local_time(stamp: str | datetime | None, zone: tzinfo | None = None) -> str:
    moment = datetime.fromisoformat(stamp) if isinstance(stamp, str) else stamp
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}" if moment else ""


def named_time(stamp: str | datetime, zone: tzinfo) -> str:
    """For a text that stands alone."""
    return f"{local_time(stamp, zone)} ({zone})"


def from_now(stamp: str) -> str:
    """Such as "5 min ago" or "in 2 h"."""
    seconds = (datetime.fromisoformat(stamp) - now()).total_seconds()
    span = next((f"{abs(seconds) / size:.0f} {unit}" for size, unit in _UNITS if abs(seconds) >= 1.5 * size), None)
    return "just now" if span is None else f"in {span}" if seconds > 0 else f"{span} ago"
