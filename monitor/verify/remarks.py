"""What a check's message says."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from monitor.extract.records import Record
from monitor.signature.layout import signature_for
from monitor.signature.observation import SETTLED_CHECKS
from monitor.verify.explanation import Explanation
from monitor.verify.inputs import Memory
from monitor.verify.results import Results
from monitor.verify.signals import SETTLING


def remarks_on(best: Explanation, results: Results, memory: Memory) -> Iterator[str]:
    if best.lost and memory.site:
        options = " ".join(f"--gone {shlex.quote(name)}" for name in best.lost)
        yield f"If the site no longer shows it, say so with `recordmon repair --site {memory.site} {options}`."
    if results.gap:
        yield f"Partly read: {results.gap}."
    if results.cut_off and not results.is_window:
        advice = "see to next_page and max_pages" if memory.paging else "set next_page, or ask for longer pages,"
        yield f"The site has more pages than are read, so no record counts as removed; {advice} to read them."
    signature = best.signature or (signature_for(best.layout, memory.signatures) if best.layout else None)
    if signature and signature.checks < SETTLED_CHECKS and results.records:
        # Only a person can tell these from sparse ones.
        for name, was in signature.fields.items():
            if not was.profile.values and not (was.selector.lost or was.selector.item or was.selector.optional):
                yield f"{name} has matched nothing so far."
    yield from _unread(results.records)


def advice_on(doubt: str, site: str) -> str:
    if doubt in SETTLING:
        return "It is believed at the third such check in a row."
    return f"If the results really are so, say so with `recordmon run --site {site} --trust-empty`."


def _unread(records: Sequence[Record]) -> Iterator[str]:
    unread = [(name, text, note) for each in records for name, note in each.notes.items() if (text := each.raw[name])]
    examples = {name: f"“{text[:40]}”: {note}" for name, text, note in reversed(unread)}
    for name, count in Counter(name for name, _, _ in unread).items():
        yield f"{name} is null in {count} of the records, as for {examples[name]}."
