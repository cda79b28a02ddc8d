"""What a shortcut rests on: the result of a check, and the answers that it was made from."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter, ValidationError

from monitor.check.outcome import Outcome, Status
from monitor.extract.records import Record
from monitor.extract.wrapper import Wrapper
from monitor.fetch.job import Resource
from monitor.verify.judgement import Verdict


@dataclass(frozen=True, kw_only=True)
class Proof:
    basis: int  # a digest of the wrapper's version and the site's settings
    resources: tuple[Resource, ...]
    status: Status
    message: str
    records: list[Record]
    layout: int  # its place in the wrapper
    single: bool
    cut_off: bool
    page_size: int | None
    scripts: int = 0  # a digest of those that the page names

    @staticmethod
    def of(outcome: Outcome, wrapper: Wrapper, basis: int, resources: tuple[Resource, ...]) -> "Proof":
        assert outcome.verdict
        return Proof(
            basis=basis,
            resources=resources,
            status=outcome.status,
            message=outcome.message,
            records=outcome.records,
            layout=[each.model_dump() for each in wrapper.layouts].index(outcome.verdict.layout.model_dump()),
            single=outcome.verdict.single,
            cut_off=outcome.cut_off,
            page_size=outcome.page_size,
        )

    @staticmethod
    def load(text: str | None, basis: int) -> "Proof | None":
        """None for one that was made under another wrapper or other settings."""
        with suppress(ValidationError):
            proof = _codec().validate_json(text or "")
            return proof if proof.basis == basis else None
        return None

    def dump(self) -> str:
        return _codec().dump_json(self).decode()

    def outcome(self, site: str, keyword: str, wrapper: Wrapper, kind: str) -> Outcome:
        outcome = Outcome(site, keyword, self.status, self.message, records=self.records, shortcut=kind)
        outcome.verdict = Verdict("ok", wrapper.layouts[self.layout], single=self.single)
        outcome.cut_off, outcome.page_size = self.cut_off, self.page_size
        return outcome


@cache
def _codec() -> TypeAdapter[Proof]:
    return TypeAdapter(Proof)
