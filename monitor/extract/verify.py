"""Verification: does this extraction look like what the signature remembers?"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from monitor.extract.asides import is_suggestion
from monitor.extract.dom import lineage, shown_texts
from monitor.extract.notices import digest
from monitor.extract.page import Element
from monitor.extract.profile import Profile, cosine
from monitor.extract.records import Extraction, find, select
from monitor.extract.shapes import KINDS, look_of, plain, words_of
from monitor.extract.signature import FieldSignature, Observation, Signature, container_digest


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


def is_vacant(root: Element, signature: Signature) -> bool:
    """Whether the records' container is where it was, with nothing new in it but at most one plain message."""
    containers = [node for node in root.iter(signature.container_tag) if container_digest(node) in signature.containers]
    furniture = set(signature.furniture)
    new = [node for container in containers for node, text in shown_texts(container) if digest(text) not in furniture]
    return bool(containers) and len(new) <= 1 and not any(node.xpath("ancestor-or-self::a") for node in new)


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
            new.rows > 3 or signature.single or _has_known_records(seen, signature)
        )  # a few new ones may all lack it
        weight = Weight.LOSS if expected and (old.fill > 0.95 or by_chance < 0.002) else Weight.DOUBT
        yield Problem(weight, f"{name} is empty in every record; {old.fill:.0%} used to have it.", name)
    elif new.values:
        fill = len(seen.extraction.texts(name)) / len(seen.extraction.rows)
        moved = _unseen(seen.field_places(name), was.places)
        if wrong := _wrong_values(seen, name, signature, moved > 0.5):
            yield Problem(Weight.FAULT, f"{name} {wrong}.", name)
        elif fill < old.fill - (0 if old["price"] > 0.8 and old.fill > 0.95 else 0.15):
            yield Problem(Weight.DOUBT, f"{name} is in {fill:.0%} of the records, down from {old.fill:.0%}.", name)
        elif moved > 0.2:
            yield Problem(Weight.DOUBT, f"{name} stands in new markup.", name)
        elif distance(old, new) > 1:
            yield Problem(Weight.HUNCH, f"{name} looks a little different.", name)


def _wrong_values(seen: Observation, name: str, signature: Signature, moved: bool) -> str | None:
    was = signature.fields[name]
    old, new, texts = was.profile, seen.profiles[name], seen.extraction.texts(name)
    example = f", such as “{texts[0][:60]}”"
    if (moved or new.values > 2) and (changed := changed_kind(old, new)):  # one "TBC" among dates is only a value
        return changed + example
    if new["other_item"] > 0.5 > old["other_item"] and (moved or old["price"] > 0.8):
        return f"now comes from another item's card{example}"
    if old["price"] > 0.8 and (wrong := _wrong_prices(seen, name, signature)):
        return wrong
    if (
        new.header
        and old.header
        and not cosine(old.header, new.header)
        and _known_share(seen, name, signature) < 0.5
        and _has_known_records(seen, signature)
    ):
        return f"has another column's header, and other values for the same records{example}"
    if slid := _slid_value(seen, name, signature):
        return f"holds another field's value in a record that lacks something, such as “{slid[:60]}”"
    gap = distance(old, new)
    for other, rival in signature.fields.items():
        if other != name and rival.profile.values and _looks_like(texts, new, gap, was, rival, moved):
            return f"now looks like {other}{example}"
    plausible = (
        new["keyword"] > 0.5
        or texts[0] in was.known
        or gap < (0.8 if moved and _has_known_records(seen, signature) else 1.5)
    )
    if min(new.values, old.values) >= 5 and old["distinct"] > 0.8 and new["distinct"] < 0.1 and not plausible:
        return f"is the same in nearly every record{example}"
    if (moved or new.values > 2) and gap > (2 if moved else 3) + 3 / min(new.values, old.values):
        return f"no longer looks as it did{example}"
    grew = new["length"] > old["length"] + 0.3 or new["address"] > old["address"] + 0.5
    took_in = moved and grew and old["parts"] < 0.2 and new["parts"] > 0.6
    if new.values > 2 and (took_in or new["trail"] > old["trail"] + 0.6):
        return f"now takes in the text of another element{example}"
    if not new["attribute"] and (label := leaked_label(texts, old, seen.extraction.page.keyword, moved)):
        return f"now carries the label “{label}”{example}"
    return None


def _slid_value(seen: Observation, name: str, signature: Signature) -> str | None:
    """A price or date where none has been, in a record whose field for those has none."""
    for kind in ("price", "date"):
        owners = [other for other, was in signature.fields.items() if was.profile[kind] > 0.9]
        if owners and signature.fields[name].profile[kind] == 0 and signature.fields[name].profile["length"] < 3.4:
            for row in seen.extraction.rows.values():
                has = {
                    other for other, cell in row.items() if len(cell.text) < 25 and getattr(look_of(cell.text), kind)
                }
                if name in has and has.isdisjoint(owners):
                    return row[name].text
    return None


def _wrong_prices(seen: Observation, name: str, signature: Signature) -> str | None:
    was = signature.fields[name]
    if has_new_side_prices(seen, name, was):
        return "now includes struck-out, partial, shipping, unit or instalment prices"
    if not was.several and len(seen.sample) > 1 and seen.has_several(name) and _has_known_records(seen, signature):
        return "now matches more than one amount in a record"
    if not any(re.search("[1-9]", text) for text in seen.extraction.texts(name)) and re.search(
        "[1-9]", "".join(was.known)
    ):
        return "is zero in every record"
    return None


def has_new_side_prices(seen: Observation, name: str, was: FieldSignature) -> bool:
    return was.profile["price"] > 0.8 and not was.side_prices and seen.has_side_prices(name)


def _known_share(seen: Observation, name: str, signature: Signature) -> float:
    texts = set(seen.extraction.texts(name))
    return len(texts.intersection(signature.fields[name].known)) / (len(texts) or 1)


def _has_known_records(seen: Observation, signature: Signature) -> bool:
    """So that a difference is the site's doing, and not another keyword's."""
    varied = (name for name, was in signature.fields.items() if was.profile["distinct"] > 0.8)
    known = [_known_share(seen, name, signature) > 0.5 for name in varied if seen.extraction.texts(name)]
    return 2 * sum(known) >= len(known) > 0


def changed_kind(old: Profile, new: Profile) -> str | None:
    """Dates, prices and the like stay what they are, through any redesign."""
    for kind in ("date", "price") if old["attribute"] < 0.5 else ():
        if old[kind] > 0.9 and new[kind] < 0.4 and not (kind == "price" and new["number"] > 0.6):
            return f"no longer holds {kind}s"
        if new[kind] > 0.9 and old[kind] < 0.1 and new.values > 2 and not (kind == "price" and old["number"] > 0.6):
            return f"now holds {kind}s"
    return None


def _looks_like(
    texts: list[str], new: Profile, gap: float, own: FieldSignature, rival: FieldSignature, moved: bool
) -> bool:
    values = set(map(plain, texts))
    theirs, ours = (len(values & set(map(plain, each.known))) for each in (rival, own))
    if len(values) > 2 and theirs > len(values) / 2 and ours < theirs / 4:
        return True
    if new.header and cosine(new.header, rival.profile.header) > 0.9 > cosine(new.header, own.profile.header) + 0.4:
        return True
    return new.values > 2 and gap > (1 if moved else 1.5) and distance(rival.profile, new) < gap / 3


def distance(old: Profile, new: Profile) -> float:
    """How unlike two columns' values are. Below 1 is usual between keywords; above 2 is rare."""
    length = abs(old["length"] - new["length"]) / (0.6 + old["spread"])
    mix = sum(abs(old[trait] - new[trait]) for trait in ("digits", "punctuation"))
    kind = max(abs(old[kind] - new[kind]) for kind in KINDS)
    return 0.6 * length + 1.5 * mix + 0.7 * kind + (1 - cosine(old.shapes, new.shapes))


def leaked_label(texts: list[str], old: Profile, keyword: str, moved: bool) -> str | None:
    """Words that now begin or end every value, and did not before."""
    distinct = sorted(set(texts))
    if len(distinct) < 3 or old.values < 3:
        return None
    prefix = os.path.commonprefix(distinct)
    suffix = os.path.commonprefix([text[::-1] for text in distinct])[::-1]
    # Titles may well share their first word, so in unchanged markup only a marked-off label counts.
    patterns = (r".*\w ?[:›»>|] ?", r" ?[›»|·] .*") if not moved else (r".*[^\W\d]{3}\W+", r"\W+[^\W\d]{3}.*")
    for found in (re.match(patterns[0], prefix), re.search(patterns[1], suffix)):
        label = found[0].strip() if found else ""
        marks = {mark for mark in ":›»>|·" if mark in label}
        usual = any(share > 0.3 and marks & set(shape) for shape, share in old.shapes.items())
        words = {word for word in words_of(label) - words_of(keyword) if old.words.get(word, 0) < 0.2}
        if words and not usual and (marks or (old.words and not old["date"])):
            return label
    return None


def _too_little_left(seen: Observation, signature: Signature, problems: list[Problem]) -> Iterator[Problem]:
    lost = {problem.field for problem in problems if problem.weight is Weight.LOSS}
    usual = {name for name, was in signature.fields.items() if was.profile.fill > 0.5 and not was.selector.lost}
    if usual and len(lost & usual) > len(usual) / 2:
        yield Problem(Weight.FAULT, "Most of the fields are empty.")


def _unseen(places: list[int], known: tuple[int, ...]) -> float:
    return sum(place not in known for place in places) / len(places)
