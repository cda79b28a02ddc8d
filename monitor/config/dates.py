"""Dates in an address or a form, such as {yesterday} or {today-7d:%d.%m.%Y}."""

import re
from collections.abc import Callable
from datetime import date, timedelta

DATE = re.compile(r"(?<!\$)\{(today|yesterday|tomorrow)(?: ?([+-]) ?(\d{1,4})([dw]))?(?::([^{}]{1,60}))?\}")
_DAYS = {"today": 0, "yesterday": -1, "tomorrow": 1, "d": 1, "w": 7}


def with_dates(text: str, today: date, escape: Callable[[str], str] = str) -> str:
    def written(found: re.Match[str]) -> str:
        name, sign, count, unit, form = found.groups()
        days = _DAYS[name] + (int(sign + count) * _DAYS[unit] if count else 0)
        return escape((today + timedelta(days)).strftime(form or "%Y-%m-%d"))

    return DATE.sub(written, text)
