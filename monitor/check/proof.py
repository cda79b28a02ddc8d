"""What a shortcut rests on: the result of a check, and the answers that it was made from."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from monitor.derive.derivation import Derivation, Sample
from monitor.derive.script_inputs import ScriptInputs
from monitor.extract.records import Record
from monitor.extract.wrapper import Wrapper
from monitor.verify.explanation import Explanation
from monitor.verify.inputs import Resource
from monitor.verify.results import Results
from monitor.verify.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Proof:
    basis: int  # a digest of the wrapper's version and the site's settings
    resources: tuple[Resource, ...]
    message: str
    records: list[Record]
    layout: int | None  # its place in the wrapper, unless the search is empty
    single: bool
    cut_off: bool
    page_size: int | None
    inputs: ScriptInputs = field(default_factory=ScriptInputs)  # for plain HTTP
    derivation: Derivation | None = None

    @staticmethod
    def of(verdict: Verdict, wrapper: Wrapper, basis: int, resources: tuple[Resource, ...]) -> "Proof":
        layouts = [each.model_dump() for each in wrapper.layouts]
        return Proof(
            basis=basis,
            resources=without_json(resources),
            message=verdict.message,
            records=list(verdict.records),
            layout=layouts.index(verdict.layout.model_dump()) if verdict.layout else None,
            single=verdict.best.is_single,
            cut_off=verdict.results.cut_off,
            page_size=verdict.results.page_size,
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

    def verdict(self, keyword: str, wrapper: Wrapper) -> Verdict:
        best = Explanation("empty")
        if self.layout is not None:
            best = Explanation("records", layout=wrapper.layouts[self.layout], is_single=self.single)
        results = Results(self.records, cut_off=self.cut_off, page_size=self.page_size)
        return Verdict(keyword, best, results, [self.message] if self.message else [])


def without_json(resources: tuple[Resource, ...]) -> tuple[Resource, ...]:
    return tuple(replace(each, json="") if each.json else each for each in resources)


def load_samples(text: str | None) -> list[Sample]:
    with suppress(ValidationError):
        return _samples_codec().validate_json(text or "[]")
    return []


def dump_samples(samples: list[Sample]) -> str | None:
    return _samples_codec().dump_json(samples).decode() if samples else None


@cache
def _codec() -> TypeAdapter[Proof]:
    return TypeAdapter(Proof)


@cache
def _samples_codec() -> TypeAdapter[list[Sample]]:
    return TypeAdapter(list[Sample])
