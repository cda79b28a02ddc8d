"""One way to explain a page, and the table that turns the best one into a status."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from monitor.extract.records import Record
from monitor.extract.wrapper import Layout
from monitor.interpret.repair import Candidate
from monitor.scoring import logit
from monitor.signature.layout import Signature
from monitor.verify.signals import PRIORS, WEIGHTS, Kind, Signal

Status = Literal["ok", "repaired", "degraded", "empty", "blocked", "broken", "failed"]
STATUSES: dict[Kind, Status] = {
    "records": "ok",
    "item": "ok",
    "repair": "repaired",
    "empty": "empty",
    "wall": "blocked",
    "outage": "failed",
    "unknown": "broken",
}
PUBLISHED = ("ok", "repaired", "degraded", "empty")
TROUBLE = ("degraded", "blocked", "broken", "failed")


@dataclass(frozen=True)
class Explanation:
    kind: Kind
    signals: Sequence[Signal] = ()
    layout: Layout | None = None  # that the records were read with
    records: Sequence[Record] = ()
    signature: Signature | None = None  # the layout's, having learned from this page, if that taught it anything
    is_single: bool = False  # the page is the record
    candidate: Candidate | None = None  # of a repair

    @staticmethod
    def stated(kind: Kind, message: str) -> "Explanation":
        """For an exact fact, which is weighed against nothing."""
        return Explanation(kind, [Signal("fact", message)])

    @property
    def score(self) -> float:
        """Each signal counts once, however many fields give it."""
        names = {signal.name for signal in self.signals}
        if self.candidate:  # its confidence has weighed the fields that it lacks
            return (
                PRIORS["repair"]
                + logit(self.candidate.confidence)
                + sum(map(WEIGHTS.__getitem__, names - {"lost field"}))
            )
        return PRIORS.get(self.kind, 0) + sum(map(WEIGHTS.__getitem__, names))

    @property
    def lost(self) -> list[str]:
        return [signal.field for signal in self.signals if signal.name == "lost field" and signal.field]

    @property
    def nulled(self) -> list[str]:
        return [each.field for each in self.signals if each.name in ("lost field", "optional field") and each.field]

    @property
    def is_sound(self) -> bool:
        return not any(signal.is_grave for signal in self.signals)

    @property
    def problems(self) -> list[str]:
        """The weightiest first. Small signals against records that are read all the same are not told."""
        signals = sorted(self.signals, key=lambda signal: -abs(WEIGHTS[signal.name]))
        weighty = [signal for signal in signals if abs(WEIGHTS[signal.name]) >= 5]
        told = weighty if weighty or self.layout else signals
        return [signal.message for signal in told if signal.message]
