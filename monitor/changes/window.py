"""A list that shows only the newest records. Its dates tell what has come or gone from what has only slid."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from functools import partial

from monitor.extract.records import Record
from monitor.fields.date import time_of_day

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_FEWEST = 3  # different dates, which are in order not by chance


class Window:
    def __init__(self, records: Sequence[Record], continued: Collection[int], moment: datetime) -> None:
        """The places are those of the records that the last check had too."""
        self._records = records
        self._last_known = max(continued, default=None)
        tomorrow = (moment + timedelta(days=2)).isoformat()
        names = records[0].values if records else ()
        # Times of day may be in several zones, and then only the days are in order.
        orders = (partial(key, name) for name in names for key in (_with_time, _day))
        self._date_of = next((each for each in orders if _is_newest_first(records, each, tomorrow)), None)

    def has_lost(self, missing: Record) -> bool:
        """It was not pushed out, since an older one is still there."""
        if self._date_of is None or self._last_known is None:
            return False
        return self._date_of(missing) > self._date_of(self._records[self._last_known])

    def is_at_the_old_end(self, place: int) -> bool:
        return self._date_of is not None and self._last_known is not None and place > self._last_known


def _day(name: str, record: Record) -> str:
    value = record.values.get(name)
    return value if isinstance(value, str) else ""


def _with_time(name: str, record: Record) -> str:
    day = _day(name, record)
    return f"{day} {time_of_day(record.raw.get(name) or '')}".rstrip() if len(day) == len("2027-01-31") else day


def _is_newest_first(records: Sequence[Record], date_of: Callable[[Record], str], limit: str) -> bool:
    """Dates that are yet to come are deadlines, and say nothing of a record's age."""
    if not _ISO_DATE.fullmatch(date_of(records[0])):
        return False
    dates = list(map(date_of, records))
    return all(dates) and len(set(dates)) >= _FEWEST and dates[0] < limit and dates == sorted(dates, reverse=True)
