"""One entry of `alert_when`."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, FiniteFloat

from monitor.changes.diff import Kind
from monitor.config.values import Pattern
from monitor.errors import UsageError
from monitor.extract import wrapper
from monitor.extract.records import Record
from monitor.fields.amounts import currency_of
from monitor.fields.currencies import are_same_currency
from monitor.fields.stock import Stock
from monitor.models import Strict

_PATTERN_SECONDS = 0.2  # for one record, and as much again for each 100,000 characters of it


class SlowPattern(UsageError):
    pass


class Condition(Strict):
    """Every part that is given must hold."""

    kinds: tuple[Kind, ...] = ("new", "changed", "removed")
    field: str | None = None  # texts are looked for in every field, and numbers in price, unless this names another
    contains: tuple[str, ...] = ()  # any of these
    excludes: tuple[str, ...] = ()  # none of these
    matches: Pattern | None = None
    below: FiniteFloat | None = None
    above: FiniteFloat | None = None
    currency: str | None = None
    in_stock: bool | None = None
    drop_percent: Annotated[float, Field(gt=0, le=100)] | None = None

    @property
    def is_limit(self) -> bool:
        return self.below is not None or self.above is not None

    @property
    def is_threshold(self) -> bool:
        """Only coming to meet it is news, and not every change of a record that does."""
        return self.is_limit or self.in_stock is not None

    @property
    def number_field(self) -> str | None:
        return (self.field or "price") if self.is_limit or self.drop_percent else None

    @property
    def named_field(self) -> str | None:
        return self.number_field or self.field

    @property
    def is_wish(self) -> bool:
        """It describes records that a person waits for, and not only changes."""
        if self.drop_percent:
            return False
        if self.is_threshold:
            return self.kinds != ("removed",)
        return "new" in self.kinds and bool(self.contains or self.matches)

    @property
    def name(self) -> str:
        """Any edit makes it another condition."""
        return self.model_dump_json(exclude_defaults=True)

    def misses_stock_in(self, fields: Mapping[str, wrapper.Field]) -> bool:
        return self.in_stock is not None and not any(each.is_a(Stock) for each in fields.values())

    def applies_to(self, fields: Mapping[str, wrapper.Field]) -> bool:
        if self.misses_stock_in(fields):
            return False
        if self.number_field:
            return self.number_field in fields and fields[self.number_field].is_number
        return self.field is None or self.field in fields

    def number_of(self, record: Record) -> float | None:
        value = record.values.get(self.number_field or "")
        return value if isinstance(value, int | float) else None

    def is_met_by(self, record: Record) -> bool:
        """By its texts and limits."""
        stock = next((value for value in record.values.values() if isinstance(value, bool)), None)
        return self.in_stock in (None, stock) and self._number_fits(record) and self._texts_fit(record)

    def is_further(self, number: float | None, announced: float | None) -> bool:
        """Further past the limit."""
        if number is None or announced is None:
            return False
        return number > announced if self.below is None else number < announced

    def _texts_fit(self, record: Record) -> bool:
        names = [self.field] if self.field and not self.number_field else record.raw
        written = "\n".join(record.raw.get(name) or "" for name in names)
        if self.matches and not _is_found(self.matches, written):
            return False
        text = written.casefold()
        is_wanted = not self.contains or any(word.casefold() in text for word in self.contains)
        return is_wanted and not any(word.casefold() in text for word in self.excludes)

    def _number_fits(self, record: Record) -> bool:
        if self.number_field is None:
            return True
        number = self.number_of(record)
        if number is None:
            return False
        currency = currency_of(record.raw[self.number_field] or "") or "?"
        if self.currency and not are_same_currency(currency, self.currency):
            return False
        return (self.below is None or number < self.below) and (self.above is None or number > self.above)


def _is_found(pattern: str, text: str) -> bool:
    import regex  # unlike re, it can be stopped

    try:
        seconds = _PATTERN_SECONDS * (1 + len(text) / 100_000)
        return bool(regex.search(pattern, text, regex.IGNORECASE | regex.MULTILINE, timeout=seconds))
    except TimeoutError:
        raise SlowPattern(f"the condition's pattern {pattern!r} takes too long; avoid repeats inside repeats") from None
