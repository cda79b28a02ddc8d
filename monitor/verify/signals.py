"""Signals, and what each weighs. Every way to explain a page starts from its prior, and the highest sum wins."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["records", "item", "repair", "empty", "wall", "outage", "unknown"]

PRIORS: dict[Kind, float] = {"records": 10, "repair": 5}  # all others start from 0, where "unknown" stays
_GRAVE = -12.0  # so that even "unknown" is likelier
WEIGHTS: dict[str, float] = {
    # Against a layout. Small ones only give a repair its chance.
    "new design": 0,
    "fewer records": -1,
    "other look": -1,
    "new record markup": -1.2,
    "new field markup": -1.2,
    "look-alikes left out": -2.4,
    "less filled": -2.4,
    "optional field": -2.4,
    "lost field": -5,
    "wrong values": _GRAVE,
    "records left out": _GRAVE,
    "suggestions": _GRAVE,
    "no records": _GRAVE,
    # For and against a repair, beside the log odds of its confidence.
    "only adds values": 1.5,
    "few records differ": -3,
    # For a page that is no list of results.
    "banner": -1,
    "lone message": 1,
    "unclear message": 3,
    "message on the keyword": 4,
    "only surroundings": 4,
    "try later": 4.5,
    "wall": 5,
    "vacant list": 5,
    "no-results notice": 5.1,
    "as for nonsense": 5.1,
    "first results": 5.2,
    "outage notice": 5.5,
    "bare page": 2,
    "item's page": 15,
    "another item": 15,
    "not found": 15,
    # From the search's history and the run's other searches, against whatever the page says.
    "failed request": 20,
    "list not loaded": 20,
    "unfilled list": 20,
    "covered list": 20,
    "unclear page": 20,
    "all ran dry": 20,
    "text gone": 20,
    "keyword gone": 20,
    "same for all": 20,
    # What is certain.
    "fact": 100,
}
HUNCHES = frozenset({"fewer records", "other look"})  # another keyword would explain them
# These doubts give way to a page that goes on looking the same. The others wait for a person.
SETTLING = frozenset(
    {"failed request", "unfilled list", "covered list", "unclear page", "all ran dry", "full last page", "text gone"}
)
CHECKS_TO_SETTLE = 2


@dataclass(frozen=True)
class Signal:
    name: str
    message: str = ""  # a sentence for the report
    field: str | None = None

    @property
    def is_grave(self) -> bool:
        return WEIGHTS[self.name] <= _GRAVE
