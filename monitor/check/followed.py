"""`follow`: the fields that stand only on each item's own page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta

from monitor import sandbox
from monitor.alerts.incidents import note_check
from monitor.changes.identity import Identity
from monitor.changes.links import link_of
from monitor.check.outcome import TROUBLE, Outcome, failure
from monitor.check.reader import Reader
from monitor.clock import now, stamp
from monitor.config.site import Follow
from monitor.errors import Gone, PageError, UsageError, did_you_mean
from monitor.extract.dom import text_of
from monitor.extract.notices import wall
from monitor.extract.page import Page
from monitor.extract.records import LOST, Record
from monitor.extract.shapes import words_of
from monitor.extract.wrapper import Field, Layout
from monitor.report.change_entries import is_web_link
from monitor.report.wrapper_report import WrapperReport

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
        if self.follow.field not in listed or listed[self.follow.field].type != "url":
            hint = did_you_mean(self.follow.field, listed)
            raise UsageError(f'follow.field: the wrapper has no field {self.follow.field!r} of type = "url"{hint}')
        for name in own.keys() & listed.keys():
            raise UsageError(f"{place}: the list has a field {name!r} too; give one of them another name")
        for name in own.keys() & self.reader.site.key:
            raise UsageError(f"key: {name!r} comes from an item's page, and a record must be known without that")
        return {**listed, **own}

    async def complete(self, outcome: Outcome) -> None:
        """Add the items' fields to the records. They are null where a page is yet to be read."""
        assert outcome.verdict
        links, is_new = self._links(outcome)
        stored = self.reader.workspace.items.of(self.reader.name, set(links.values()))
        found = {
            link: record
            for place, link in links.items()
            if link in stored and (record := stored[link][1]) and not (is_new[place] and stored[link][0] < self.started)
        }
        stale = {link for link in found if self._is_to_be_read_again(stored[link][0], found[link])}
        listed = {link: outcome.records[place] for place, link in links.items()}
        # Those that have waited longest come first, so that a few bad ones cannot hold up the rest.
        due = sorted(
            (link for link in listed if link in stale or link not in found), key=lambda link: stored.get(link, ("",))[0]
        )
        await self._read(outcome, {link: listed[link] for link in due[: self.follow.max_items]}, found)
        if waiting := len(listed.keys() - found.keys()):
            outcome.remark(f"Items' pages yet to be read: {waiting}.")
        fields = self.reader.version.wrapper.fields
        outcome.records = [
            _joined(record, found.get(links.get(at, "")), fields) for at, record in enumerate(outcome.records)
        ]
        own = outcome.verdict.layout
        layout = Layout.model_construct(record=own.record, fields=own.fields | fields)
        outcome.verdict, outcome.item_fields = replace(outcome.verdict, layout=layout), list(fields)

    def _is_to_be_read_again(self, tried_at: str, record: Record) -> bool:
        if record == _GONE and self.follow.when == "new":
            return tried_at < stamp(now() - timedelta(days=1))
        wanted = self.follow.when == "always" or self.reader.options.by_hand or LOST in record.notes.values()
        return wanted and tried_at < self.started

    def _links(self, outcome: Outcome) -> tuple[dict[int, str], dict[int, bool]]:
        """By each record's place: the link that its page is stored under, and whether the record is new."""
        assert outcome.verdict
        known = [each.record for each in self.reader.workspace.records.in_view(outcome.site, outcome.keyword)]
        identity, name = Identity(outcome.verdict.layout.fields, self.reader.site.key), self.follow.field
        pairs, known_links = identity.match(known, outcome.records), {each.values.get(name) for each in known}
        links = {}
        for place, record in enumerate(outcome.records):
            if is_web_link(link := record.values.get(name)):
                was = known[pairs[place]] if place in pairs and link not in known_links else record
                # Some sites' links differ on each load, so a record that has kept its name keeps its stored link.
                is_same = name == identity.link_field and identity.title(was) == identity.title(record)
                links[place] = str((is_same and was.values.get(name)) or link)
        return links, {place: place not in pairs for place in links}

    async def _read(self, outcome: Outcome, listed: dict[str, Record], found: dict[str, Record]) -> None:
        workspace, reader = self.reader.workspace, self.reader
        worst, unsent, failures = Outcome(reader.name, outcome.keyword, "ok"), None, 0
        assert outcome.verdict
        for link, entry in listed.items():
            url, title = str(entry.values[self.follow.field]), Identity(outcome.verdict.layout.fields).title(entry)
            item, report = await self._read_one(outcome.keyword, url, title)
            item.message = item.message and f"{url[:200]}: {item.message.rstrip('.')}."
            record = next(iter(item.records), None)
            if not reader.options.dry_run:
                workspace.items.store(reader.name, link, reader.version.id, record)
            found.update({link: record}) if record else found.pop(link, None)
            if (item.status in TROUBLE and not unsent) or (item.status == "repaired" and worst.status == "ok"):
                worst, unsent = item, report
            if (failures := 0 if item.publishes else failures + 1) == _FAILURES:
                break
        if worst.status in TROUBLE:
            outcome.lacks_items, outcome.status = outcome.status != "degraded", "degraded"
        elif worst.status == "repaired" and outcome.status == "ok":
            outcome.status = "repaired"
        if worst.status != "ok":
            outcome.remark(f"An item's page, with the status {worst.status}, at {worst.message}")
            outcome.report = worst.report
        if not reader.options.dry_run:
            with workspace.db.transaction():
                note_check(workspace, worst, unsent, reader.site.failures_before_alert, worst.report)

    async def _read_one(self, keyword: str, url: str, title: str) -> tuple[Outcome, WrapperReport | None]:
        reader, item = self.reader, Outcome(self.reader.name, keyword)
        try:
            fetched = await reader.fetch("", item=url)
            if fetched.stuck:
                raise PageError(fetched.stuck)
            page = fetched.pages[0]
            if link_of(page.url).place != link_of(url).place and not await sandbox.run(_may_be_about, page, title):
                raise Gone
            await reader.decide(item, fetched, None, item=url)
        except Gone:  # a dead link is the site's affair, and no trouble of ours
            return replace(item, status="empty", records=[_GONE]), None
        except PageError as error:
            return failure(item, error), None
        await reader.workspace.db.wait_until_free()
        reader.version, report = reader.recorder.record_item(item, reader.version)
        return item, report


def _may_be_about(page: Page, title: str) -> bool:
    """Sites redirect from an item that is gone to another one. Walls and errors are left to be judged."""
    words, headings = words_of(title), (words_of(text_of(each)) for each in page.root.iter("title", "h1", "h2"))
    return (
        page.status >= 400
        or bool(wall(page.root))
        or not words
        or any(len(words & each) > 0.7 * len(words) for each in headings)
    )


def _joined(listed: Record, item: Record | None, fields: Mapping[str, Field]) -> Record:
    """A value that is missing counts as lost, so that neither its absence nor its arrival is a change."""
    blank = dict.fromkeys(fields)
    item = item if item and item != _GONE else Record({}, {}, dict.fromkeys(fields, LOST))
    return Record(listed.values | blank | item.values, listed.raw | blank | item.raw, listed.notes | item.notes)
