"""Verification: does this extraction look like what the signature remembers?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from monitor.extract.dom import lineage
from monitor.extract.records import Extraction, find, select
from monitor.extract.suggestions import is_suggestion
from monitor.signature.layout import Signature
from monitor.signature.observation import Observation, container_digest
from monitor.signature.wrong_values import FieldCheck, distance, has_known_records


class Weight(IntEnum):
    HUNCH = 1  # another keyword would explain it, but it is worth a second opinion from the repair engine
    DOUBT = 2  # the markup is new, which is worth one too
    LOSS = 3  # a field is missing, but nothing is wrong
    FAULT = 4  # not to be published


@dataclass(frozen=True)
class Problem:
    weight: Weight
    message: str
    field: str | None = None


def verify(seen: Observation, signature: Signature | None, siblings: Sequence[Signature] = ()) -> list[Problem]:
    """What is amiss, worst first. Siblings are the signatures of the site's other layouts."""
    if not seen.extraction.rows:
        matched = len(select(seen.extraction.layout.record, seen.extraction.page.root))
        what = f"matched {matched}, but no field has a value in them" if matched else "matched nothing"
        return [Problem(Weight.FAULT, f"The record selector {what}.")]
    problems = list(_page_wide_fields(seen.extraction))
    lost = [name for name, field in seen.extraction.layout.fields.items() if field.lost]
    problems += [
        Problem(Weight.LOSS, f"{name} is lost: it was not found again after a redesign.", name) for name in lost
    ]
    if signature:
        problems += _list_problems(seen, signature)
        for name in signature.fields:
            problems += _field_problems(seen, name, signature)
        problems += _too_little_left(seen, signature, problems)
    for name, was in siblings[0].fields.items() if siblings else ():
        new = seen.profiles.get(name)
        if new and new.values and was.profile.values and distance(was.profile, new) > 3:
            problems.append(
                Problem(Weight.FAULT, f"{name} does not look as it does in the site's other layouts.", name)
            )
    return sorted(problems, key=lambda problem: -problem.weight)


def without_dividers(extraction: Extraction, signature: Signature | None) -> Extraction:
    """Without headings and messages: table rows of one wide cell, and a few rows that lack nearly everything."""
    rows = extraction.rows
    if signature and len(signature.trees[0].children) > 1:
        rows = {
            element: row for element, row in rows.items() if not element.xpath("self::tr[count(*) = 1]/*[@colspan > 1]")
        }
    always = {name for name, was in signature.fields.items() if was.profile.fill > 0.98} if signature else set()
    full = {element: row for element, row in rows.items() if len(always & row.keys()) > 1 or len(always) < 3}
    return replace(extraction, rows=full if len(full) > 2 * len(rows) / 3 else rows)


def are_strangers(seen: Observation, signature: Signature) -> bool:
    """Unknown records that also stand in another place, or lack the keyword that records have had."""
    first, texts = seen.sample[0], [name for name, was in signature.fields.items() if not was.profile["attribute"]]
    moved = is_suggestion(first) or container_digest(first.getparent()) not in signature.containers
    had_keyword = seen.extraction.page.keyword and any(
        signature.fields[name].profile["keyword"] > 0.6 for name in texts
    )
    off_topic = had_keyword and not any(seen.profiles[name]["keyword"] for name in texts)
    return bool(moved or off_topic) and not has_known_records(seen, signature)


def worst(problems: list[Problem]) -> int:
    return max((problem.weight for problem in problems), default=0)


def _page_wide_fields(extraction: Extraction) -> Iterator[Problem]:
    for name, field in extraction.layout.fields.items():
        cell = extraction.column(name)[0]
        is_page_wide = len(extraction.rows) > 1 and field.expression.startswith("//")
        if is_page_wide and cell and any(node in extraction.rows for node in lineage(cell.element)):
            advice = f'its XPath searches the whole page; write ".{field.expression}"'
            yield Problem(Weight.FAULT, f"Every record has the first one's {name}: {advice}.", name)


def _list_problems(seen: Observation, signature: Signature) -> Iterator[Problem]:
    count = len(seen.extraction.rows)
    unseen = _unseen(seen.places, signature.places)
    if unseen:
        yield Problem(Weight.DOUBT, f"The markup of {unseen:.0%} of the records is new.")
    strays = len(seen.strays)
    excess = strays / (strays + count) - signature.strays
    dropped = _dropped_records(seen, signature) if excess > 0 else 0
    if dropped or excess > 0.05:
        message = f"The selector took {count} records and left out {strays} that look the same."
        yield Problem(Weight.FAULT if dropped or (excess > 0.5 and strays > 3) else Weight.DOUBT, message)
    elif count < signature.fewest * 0.8:
        yield Problem(Weight.HUNCH, f"There are {count} records, where there have been at least {signature.fewest}.")
    if not (signature.aside or signature.single) and is_suggestion(seen.sample[0]):
        yield Problem(Weight.FAULT, "The records stand in a box of suggestions.")
    if not signature.ads and not signature.single and seen.ads:
        yield Problem(Weight.FAULT, f"{seen.ads:.0%} of the records are marked as ads, and none were before.")


def _dropped_records(seen: Observation, signature: Signature) -> int:
    """Earlier records that still stand beside the others, where the selector no longer takes them."""
    extraction = seen.extraction
    name, field = next(iter(extraction.layout.fields.items()))
    if (
        name not in signature.fields
        or signature.strays
        or "not(" in (extraction.layout.record.xpath or extraction.layout.record.css or "")
    ):
        return 0
    missing, parents = (
        set(signature.fields[name].known) - set(extraction.texts(name)),
        {r.getparent() for r in extraction.rows},
    )
    return sum(
        cell.text in missing for stray in seen.strays if stray.getparent() in parents and (cell := find(field, stray))
    )


def _field_problems(seen: Observation, name: str, signature: Signature) -> Iterator[Problem]:
    was = signature.fields[name]
    old, new = was.profile, seen.profiles[name]
    if was.selector.lost or not old.values:
        return
    if not seen.extraction.texts(name):
        by_chance = (1 - old.values / (old.rows + 0.5)) ** min(new.rows, 4)
        expected = (
            new.rows > 3 or signature.single or has_known_records(seen, signature)
        )  # a few new ones may all lack it
        weight = Weight.LOSS if expected and (old.fill > 0.95 or by_chance < 0.002) else Weight.DOUBT
        yield Problem(weight, f"{name} is empty in every record; {old.fill:.0%} used to have it.", name)
    elif new.values:
        fill = len(seen.extraction.texts(name)) / len(seen.extraction.rows)
        moved = _unseen(seen.field_places(name), was.places)
        if wrong := FieldCheck(seen, signature, name, moved > 0.5).fault():
            yield Problem(Weight.FAULT, f"{name} {wrong}.", name)
        elif fill < old.fill - (0 if old["price"] > 0.8 and old.fill > 0.95 else 0.15):
            yield Problem(Weight.DOUBT, f"{name} is in {fill:.0%} of the records, down from {old.fill:.0%}.", name)
        elif moved > 0.2:
            yield Problem(Weight.DOUBT, f"{name} stands in new markup.", name)
        elif distance(old, new) > 1:
            yield Problem(Weight.HUNCH, f"{name} looks a little different.", name)


def _too_little_left(seen: Observation, signature: Signature, problems: list[Problem]) -> Iterator[Problem]:
    lost = {problem.field for problem in problems if problem.weight is Weight.LOSS}
    usual = {name for name, was in signature.fields.items() if was.profile.fill > 0.5 and not was.selector.lost}
    if usual and len(lost & usual) > len(usual) / 2:
        yield Problem(Weight.FAULT, "Most of the fields are empty.")


def _unseen(places: list[int], known: tuple[int, ...]) -> float:
    return sum(place not in known for place in places) / len(places)
