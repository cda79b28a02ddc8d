"""One entry of `alert_when`."""

from typing import Annotated

from pydantic import Field

from monitor.changes.diff import Change, Kind, same_currency
from monitor.extract.amounts import currency_of
from monitor.extract.currencies import are_same_currency
from monitor.extract.records import Record
from monitor.models import Strict


class Condition(Strict):
    """Every part that is given must hold."""

    kinds: tuple[Kind, ...] = ("new", "changed", "removed")
    field: str | None = None  # texts are looked for in every field, and numbers in price, unless this names another
    contains: tuple[str, ...] = ()  # any of these
    excludes: tuple[str, ...] = ()  # none of these
    below: float | None = None
    above: float | None = None
    currency: str | None = None
    drop_percent: Annotated[float, Field(gt=0, le=100)] | None = None

    @property
    def is_limit(self) -> bool:
        return self.below is not None or self.above is not None

    @property
    def number_field(self) -> str | None:
        return (self.field or "price") if self.is_limit or self.drop_percent else None

    def holds(self, change: Change) -> bool:
        return change.kind in self.kinds and self._texts_fit(change) and self._numbers_fit(change)

    def _texts_fit(self, change: Change) -> bool:
        raw = change.record.raw
        in_one_field = self.field and not self.number_field
        text = "\n".join(raw.get(name) or "" for name in ([self.field or ""] if in_one_field else raw)).casefold()
        if in_one_field and change.kind == "changed" and self.field not in change.fields:
            return False
        wanted = not self.contains or any(word.casefold() in text for word in self.contains)
        return wanted and not any(word.casefold() in text for word in self.excludes)

    def _numbers_fit(self, change: Change) -> bool:
        name = self.number_field
        if name is None:
            return True
        now = _number(change.record, name)
        if now is None or (change.kind == "changed" and name not in change.fields):
            return False
        if self.currency and not are_same_currency(currency_of(change.record.raw[name] or "") or "?", self.currency):
            return False
        if (self.below is not None and now >= self.below) or (self.above is not None and now <= self.above):
            return False
        if self.drop_percent is None:
            return not (change.before and not self.currency and not same_currency(change.before, change.record, name))
        was = change.before and same_currency(change.before, change.record, name) and _number(change.before, name)
        return bool(was and round(100 * (was - now) / was, 6) >= self.drop_percent)


def _number(record: Record, name: str) -> float | None:
    value = record.values.get(name)
    return value if isinstance(value, int | float) else None
