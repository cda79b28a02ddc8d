"""A page can verify and still not be the search's answer. What it and the run's other searches gave shows when."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from rapidfuzz.fuzz import ratio

from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.extract.notices import message_says, says_not_found
from monitor.extract.records import Record
from monitor.extract.shapes import plain
from monitor.signature.layout import Signature
from monitor.verify.explanation import Explanation
from monitor.verify.inputs import Fetched, History
from monitor.verify.signals import CHECKS_TO_SETTLE, SETTLING, Signal

LAST_FEW = 2  # records that may leave a list together without a word from the page
_MANY_SEARCHES = 3  # that do not all run dry at once by chance
_MAY_BE_FILLED_BY_SCRIPT = "//script and not(//table[.//th][not(.//td)])"
_SHRUNK = 0.3  # of its former length
_SHORT_TEXT = 30  # characters
_QUERY = re.compile(r"\S*\?\S+=")


def holds_keyword(record: Record, keyword: str, fields: Collection[str] = ()) -> bool:
    """Links do not count: they often repeat it, whatever they lead to."""
    text = plain(
        " ".join(text for text in map(record.raw.get, fields or record.raw) if text and not _QUERY.match(text))
    )
    return any(term in text for term in keyword.casefold().split())


def is_keyword_gone(
    records: Sequence[Record], keyword: str, known: Sequence[Record], signature: Signature | None
) -> bool:
    """No record holds it, though nearly all of the search's did or, if it has none, most of the site's."""
    if not (keyword and records) or any(holds_keyword(record, keyword) for record in records):
        return False
    if known:
        return sum(holds_keyword(record, keyword, records[0].raw) for record in known) >= 0.8 * len(known)
    profiles = [was.profile for was in signature.fields.values()] if signature else []
    return any(profile["keyword"] > 0.6 and not profile["attribute"] for profile in profiles)


def is_replaced(records: Sequence[Record], history: History, identity: Identity) -> bool:
    """Whether the search's list is another as a whole."""
    if min(len(history.known), len(records)) <= LAST_FEW:
        return False
    if any(record.raw == known.raw for record in records[-3:] for known in history.known):  # which is quick to see
        return False
    names = set(map(identity.of, history.known))
    return names.isdisjoint(map(identity.of, records)) and not Matching(identity, history.known, records, True).pairs


def has_settled(name: str, history: History) -> bool:
    """Doubts that hold a page back together also settle together."""
    return name in SETTLING and history.doubt in SETTLING and history.doubt_checks >= CHECKS_TO_SETTLE


def doubts(
    best: Explanation,
    records: Sequence[Record],
    fetched: Fetched,
    history: History,
    identity: Identity,
    is_site_answering: bool,
) -> Iterator[Explanation]:
    """Rivals to the best explanation of a search's pages."""
    page = fetched.pages[0]
    # Some pages always have a request that fails, and one that changes nothing does no harm.
    if fetched.failures > history.failures:
        contents = set(map(identity.content, records))
        if history.known and not records:  # however long that lasts, it is no sign that they have gone
            message = "A request that the page made failed or did not end, and it shows no records."
            yield Explanation("outage", [Signal("list not loaded", message)])
        elif not contents.issuperset(map(identity.content, history.known)):
            message = "A request that the page made failed or did not end, and known records differ."
            yield Explanation("outage", [Signal("failed request", message)])
    if best.layout and (name := best.layout.text_field) and history.known and records:
        old, new = (each[0].raw.get(name) or "" for each in (history.known, records))
        is_notice = message_says("outage", page) or message_says("later", page) or says_not_found(page)
        if len(new) < _SHRUNK * len(old) - _SHORT_TEXT or (is_notice and ratio(old[:2000], new[:2000]) < 60):
            message = "Most of the text has gone, which may be an outage."
            yield Explanation("outage", [Signal("text gone", message)])
    said = {signal.name: signal.message for signal in best.signals}
    if history.known and not is_site_answering:
        if "banner" in said:
            yield Explanation("wall", [Signal("covered list", said["banner"])])
        if unclear := said.get("unclear message") or said.get("only surroundings"):
            message = f"{unclear} That may mean no results, or an outage."
            yield Explanation("unknown", [Signal("unclear page", message)])
    if "vacant list" in said and len(history.known) > LAST_FEW and page.root.xpath(_MAY_BE_FILLED_BY_SCRIPT):
        message = "The list is empty without a word of it, and a script may have failed to fill it."
        yield Explanation("unknown", [Signal("unfilled list", message)])
    if is_keyword_gone(records, page.keyword, history.known, None) and is_replaced(records, history, identity):
        message = "Every record is another, and none holds the keyword, as nearly all did."
        yield Explanation("unknown", [Signal("keyword gone", message)])


def doubts_together(
    searches: Mapping[str, tuple[History, Sequence[Record]]], identity: Identity, is_any_working: bool
) -> dict[str, Explanation]:
    """By keyword. Each search is given with the records that it would publish."""
    found = {}
    dry = {keyword: history for keyword, (history, records) in searches.items() if history.known and not records}
    items = {identity.of(record) for history in dry.values() for record in history.known}
    is_many = len(dry) >= _MANY_SEARCHES or any(history.doubt == "all ran dry" for history in dry.values())
    if is_many and len(items) > LAST_FEW and not is_any_working:
        signal = Signal("all ran dry", "Several searches that had records turned empty at once.")
        found = dict.fromkeys(dry, Explanation("unknown", [signal]))
    alike = defaultdict(list)
    for keyword, (history, records) in searches.items():
        if len(searches) > 1 and is_replaced(records, history, identity):
            alike[frozenset(map(identity.of, records))].append(keyword)
    for keywords in alike.values():
        if len({frozenset(map(identity.of, searches[keyword][0].known)) for keyword in keywords}) > 1:
            signal = Signal("same for all", "Keywords that had different records now all have the same others.")
            found |= dict.fromkeys(keywords, Explanation("unknown", [signal]))
    return found
