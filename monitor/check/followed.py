"""`follow`: the fields that stand only on each item's own page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from monitor.alerts.incidents import note_check
from monitor.changes.identity import Identity
from monitor.changes.matching import Matching
from monitor.check.commit import Evidence, commit_item
from monitor.check.publishing import Entry
from monitor.check.reader import EDITED, Reader
from monitor.clock import now, stamp
from monitor.config.site import Follow
from monitor.errors import PageError, UsageError, did_you_mean
from monitor.extract.records import LOST, Record
from monitor.extract.wrapper import Field, Layout
from monitor.fields.url import Url
from monitor.report.change_entries import is_web_link
from monitor.store.versions import EditedMeanwhile
from monitor.verify.explanation import TROUBLE, Explanation
from monitor.verify.inputs import GONE, History
from monitor.verify.search import Search
from monitor.verify.verdict import Verdict, failure

_GONE = Record({}, {}, {})  # what a dead link gives
_FAILURES = 3  # in a row, after which the other items wait for the next check


@dataclass
class Items:
    reader: Reader
    follow: Follow
    started: str = field(default_factory=stamp)

    def fields_beside(self, listed: Mapping[str, Field]) -> dict[str, Field]:
        """The list's fields and the items'."""
        own, place = self.reader.version.wrapper.fields, self.reader.workspace.versions.path(self.reader.name)
        if self.follow.field not in listed or not listed[self.follow.field].is_a(Url):
            hint = did_you_mean(self.follow.field, listed)
            raise UsageError(f'follow.field: the wrapper has no field {self.follow.field!r} of type = "url"{hint}')
        for name in own.keys() & listed.keys():
            raise UsageError(f"{place}: the list has a field {name!r} too; give one of them another name")
        for name in own.keys() & self.reader.site.key:
            raise UsageError(f"key: {name!r} comes from an item's page, and a record must be known without that")
        return {**listed, **own}

    async def completed(self, entry: Entry, wrapper: Layout, history: History) -> Entry:
        """With the items' fields in its records. They are null where a page is yet to be read."""
        verdict = entry.verdict
        own = verdict.layout or wrapper
        identity = Identity(own.fields, self.reader.site.key, noise=history.noise)
        links, new = self._links(verdict.records, [each.record for each in entry.known], identity)
        stored = self.reader.workspace.items.of(self.reader.name, set(links.values()))
        found = {
            link: record
            for place, link in links.items()
            if link in stored and (record := stored[link][1]) and not (place in new and stored[link][0] < self.started)
        }
        stale = {link for link in found if self._is_to_be_read_again(stored[link][0], found[link])}
        listed = {link: verdict.records[place] for place, link in links.items()}
        # Those that have waited longest come first, so that a few bad ones cannot hold up the rest.
        due = [link for link in listed if link in stale or link not in found]
        due.sort(key=lambda link: stored[link][0] if link in stored else "")
        to_read = {link: listed[link] for link in due[: self.follow.max_items]}
        worst, evidence = await self._read(verdict.keyword, to_read, found, identity)
        remarks = list(verdict.remarks)
        if worst.status != "ok":
            remarks.append(f"An item's page, with the status {worst.status}, at {worst.message}")
        if waiting := len(listed.keys() - found.keys()):
            remarks.append(f"Items' pages yet to be read: {waiting}.")
        fields = self.reader.version.wrapper.fields
        records = [_joined(record, found.get(links.get(at, "")), fields) for at, record in enumerate(verdict.records)]
        joined = replace(
            verdict,
            best=replace(verdict.best, layout=Layout.model_construct(record=own.record, fields=own.fields | fields)),
            results=replace(verdict.results, records=records),
            remarks=remarks,
            of_items=worst.status,
        )
        return replace(entry, verdict=joined, item_fields=list(fields), item_report=evidence.file)

    def _is_to_be_read_again(self, tried_at: str, record: Record) -> bool:
        if record == _GONE and self.follow.when == "new":
            return tried_at < stamp(now() - timedelta(days=1))
        wanted = self.follow.when == "always" or self.reader.options.by_hand or LOST in record.notes.values()
        return wanted and tried_at < self.started

    def _links(
        self, records: Sequence[Record], known: Sequence[Record], identity: Identity
    ) -> tuple[dict[int, str], set[int]]:
        """By each record's place, the link that its page is stored under; and the places of the new records."""
        name = self.follow.field
        pairs = Matching(identity, known, records).pairs
        known_links = {each.values.get(name) for each in known}
        links = {}
        for place, record in enumerate(records):
            if is_web_link(link := record.values.get(name)):
                was = known[pairs[place]] if place in pairs and link not in known_links else record
                # Some sites' links differ on each load, so a record that has kept its name keeps its stored link.
                is_same = name == identity.link_field and identity.title(was) == identity.title(record)
                links[place] = str((is_same and was.values.get(name)) or link)
        return links, links.keys() - pairs.keys()

    async def _read(
        self, keyword: str, listed: dict[str, Record], found: dict[str, Record], identity: Identity
    ) -> tuple[Verdict, Evidence]:
        """Brings what is found up to date. Returns the verdict that is most worth telling."""
        workspace, reader = self.reader.workspace, self.reader
        worst = Verdict(keyword, Explanation("records"))
        evidence = Evidence()
        failures = 0
        for link, entry in listed.items():
            url = str(entry.values[self.follow.field])
            verdict, its_evidence = await self._read_one(keyword, url, identity.title(entry))
            record = _GONE if verdict.status == "empty" else next(iter(verdict.records), None)
            if not reader.options.dry_run:
                workspace.items.store(reader.name, link, reader.version.id, record)
            if record:
                found[link] = record
            else:
                found.pop(link, None)
            is_worse = verdict.status in TROUBLE and not evidence.report
            if is_worse or (verdict.status == "repaired" and worst.status == "ok"):
                worst = replace(verdict, remarks=[f"{url[:200]}: {verdict.message.rstrip('.')}."])
                evidence = its_evidence
            failures = 0 if verdict.publishes else failures + 1
            if failures == _FAILURES:
                break
        if not reader.options.dry_run:
            with workspace.db.transaction():
                note_check(
                    workspace, reader.name, worst, reader.site.failures_before_alert, evidence.file, evidence.report
                )
        return worst, evidence

    async def _read_one(self, keyword: str, url: str, title: str, objection: str = "") -> tuple[Verdict, Evidence]:
        reader = self.reader
        fetched = await reader.fetch("", item=url)
        if (
            fetched.pages and fetched.pages[0].status in GONE
        ):  # a dead link is the site's affair, and no trouble of ours
            return Verdict(keyword, Explanation("empty")), Evidence()
        history = History(last_title=title, was_redirected=False, is_troubled=reader.is_troubled(keyword))
        try:
            ((search, verdict),) = await reader.decide([Search(keyword, fetched, history)], objection, item=url)
            await reader.workspace.db.wait_until_free()
            return verdict, commit_item(reader, verdict, next(iter(search.fetched.pages), None))
        except PageError as error:
            return failure(keyword, str(error)), Evidence()
        except EditedMeanwhile:
            return await self._read_one(keyword, url, title, EDITED)


def _joined(listed: Record, item: Record | None, fields: Mapping[str, Field]) -> Record:
    """A value that is missing counts as lost, so that neither its absence nor its arrival is a change."""
    blank = dict.fromkeys(fields)
    item = item if item and item != _GONE else Record({}, {}, dict.fromkeys(fields, LOST))
    return replace(
        listed,
        values=listed.values | blank | item.values,
        raw=listed.raw | blank | item.raw,
        notes=listed.notes | item.notes,
    )
