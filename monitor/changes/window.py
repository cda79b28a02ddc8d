"""A list that shows only the newest records. Its dates tell what has come or gone from what has only slid."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from monitor.extract.records import Record

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_FEWEST = 3  # different dates, which are in order not by chance


class Window:
    def __init__(self, records: Sequence[Record], continued: Collection[int], moment: datetime) -> None:
        """The places are those of the records that the last check had too."""
        self._records = records
        self._last_known = max(continued, default=None)
        tomorrow = (moment + timedelta(days=2)).isoformat()
        names = records[0].values if records else ()
        self._field = next((name for name in names if _is_newest_first(records, name, tomorrow)), None)

    def has_lost(self, missing: Record) -> bool:
        """It was not pushed out, since an older one is still there."""
        if self._field is None or self._last_known is None:
            return False
        date = missing.values.get(self._field)
        return isinstance(date, str) and date > str(self._records[self._last_known].values[self._field])

    def is_at_the_old_end(self, place: int) -> bool:
        return self._field is not None and self._last_known is not None and place > self._last_known


def _is_newest_first(records: Sequence[Record], name: str, limit: str) -> bool:
    """Dates that are yet to come are deadlines, and say nothing of a record's age."""
    if not _ISO_DATE.fullmatch(str(records[0].values[name])):
        return False
    dates = [str(record.values.get(name)) for record in records]
    return len(set(dates)) >= _FEWEST and dates[0] < limit and dates == sorted(dates, reverse=True)
