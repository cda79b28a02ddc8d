"""Storing a check's row and what it publishes: records, changes, their report and their alert."""

import zlib
from dataclasses import dataclass
from functools import cache

from monitor.alerts.conditions import newly_within_limits, worth_telling
from monitor.alerts.messages import Alert, enqueue
from monitor.changes.diff import Change, Diff, Rules, compare
from monitor.changes.identity import Identity
from monitor.check.outcome import Outcome
from monitor.clock import now, stamp
from monitor.config.site import Site
from monitor.extract.wrapper import Layout
from monitor.report.change_entries import ChangeEntry
from monitor.report.reports import Reports
from monitor.store.database import Row, as_json
from monitor.store.versions import Version
from monitor.store.workspace import Workspace

BASELINE_TRIES = 3  # partly read checks that may pass before a baseline is taken as it is


@dataclass(frozen=True)
class Publisher:
    workspace: Workspace
    name: str
    site: Site

    def publish(self, outcome: Outcome, version: Version | None) -> list[Change]:
        """Returns the differences that a change of selectors explains."""
        workspace, verdict = self.workspace, outcome.verdict
        if not (outcome.publishes and verdict and version):
            workspace.log.add_check(_check_row(outcome, version), {})
            return []
        if verdict.signature:
            workspace.versions.refresh(version, verdict.signature)
        was = workspace.log.search(self.name, outcome.keyword)
        tries = BASELINE_TRIES if was["scope"] != scope_of(self.site) else was["baseline_checks"]
        search: Row = {"scope": scope_of(self.site), "baseline_checks": 0 if outcome.complete else max(tries - 1, 0)}
        if outcome.complete or was["records"] is None:
            search |= {"records": len(outcome.records), "page_size": outcome.page_size}
        if outcome.complete and outcome.fetched:
            search["failures"] = outcome.fetched.failures
        if outcome.records:
            search |= {"version_id": version.id, "layout": verdict.layout.model_dump_json(exclude_defaults=True)}
        check = workspace.log.add_check(_check_row(outcome, version), search)
        rules = self._rules(outcome, was, version, search.get("layout"), baseline=tries > 0)
        diff = self._diff(outcome, rules)
        outcome.changes = diff.changes
        first_seen = [Change("new", record) for old, record in diff.stored if not old and was["records"] is None]
        within_limits = newly_within_limits(first_seen + diff.respelled, self.site.alert_when)
        repeats = self._repeats(outcome, diff, diff.changes + within_limits, rules.identity)
        workspace.records.store(check, diff, rules.identity, repeats)
        self._tell(outcome, check, rules.identity, within_limits, set(map(id, repeats)))
        return diff.respelled

    def _repeats(self, outcome: Outcome, diff: Diff, changes: list[Change], identity: Identity) -> list[Change]:
        """Those that another of the site's searches has told of, and removals of what another still has."""
        others = set(self.site.searches) - {outcome.keyword}
        if identity.single or not others or not changes:
            return []
        is_same = cache(lambda: identity.across_searches(outcome.records))
        replaced = {id(record): was.id for was, record in diff.stored if was}

        def is_repeat(change: Change) -> bool:
            newer_than = replaced.get(id(change.record), 0) if change.kind == "changed" else 0
            twins = self.workspace.records.namesakes(self.name, others, identity.of(change.record), newer_than)
            told = (twin for twin in twins if all(twin.values.get(f) == change.record.values[f] for f in change.fields))
            return any(is_same()(twin, change.record) for twin in told)

        return list(filter(is_repeat, changes))

    def _rules(self, outcome: Outcome, was: Row, version: Version, layout: object, baseline: bool) -> Rules:
        assert outcome.verdict
        fields = outcome.verdict.layout.fields
        switched = bool(outcome.records) and was["layout"] not in (None, layout)
        before = Layout.model_validate_json(was["layout"]).fields if switched else fields
        altered = [name for name in fields if name not in before or before[name].plain() != fields[name].plain()]
        return Rules(
            Identity(fields, self.site.key, outcome.verdict.single),
            watched=set(self.site.watch or fields) - set(self.site.ignore),
            baseline=baseline,
            complete=outcome.complete,
            cut_off=outcome.cut_off,
            repaired=[name for name in altered if was["version_id"] != version.id or name in outcome.item_fields],
            other_layout=switched,
        )

    def _diff(self, outcome: Outcome, rules: Rules) -> Diff:
        records = self.workspace.records
        known = records.in_view(self.name, outcome.keyword)
        if records.has_out_of_view(self.name, outcome.keyword):
            known += records.out_of_view(self.name, outcome.keyword, set(map(rules.identity.of, outcome.records)))
        return compare(known, outcome.records, rules)

    def _tell(
        self, outcome: Outcome, check: Row, identity: Identity, within_limits: list[Change], repeats: set[int]
    ) -> None:
        def entries(changes: list[Change]) -> list[ChangeEntry]:
            return [ChangeEntry.of(change, identity, outcome.keyword) for change in changes]

        if outcome.changes:
            name = Reports(self.workspace).write_changes_report(self.name, outcome.keyword, entries(outcome.changes))
            self.workspace.db.update("checks", check["id"], report=name)
            outcome.report = self.workspace.report_path(name)
        news = within_limits + [change for change in outcome.changes if worth_telling(change, self.site.alert_when)]
        if news := [change for change in news if id(change) not in repeats]:
            enqueue(self.workspace, Alert(self.name, "changes", changes=entries(news)), check["version_id"])


def scope_of(site: Site) -> str:
    """Whatever decides which records are in view, how they are read or what makes them the same."""
    settings = [site.url, site.has_pages and site.max_pages, site.key, site.locale, *site.query]
    return f"{zlib.crc32(as_json(settings).encode()):08x}"


def _check_row(outcome: Outcome, version: Version | None) -> Row:
    return {
        "site": outcome.site,
        "keyword": outcome.keyword,
        "started_at": stamp(outcome.started),
        "seconds": round((now() - outcome.started).total_seconds(), 3),
        "status": outcome.status,
        "message": outcome.message or None,
        "records": len(outcome.records),
        "complete": outcome.publishes and outcome.complete,
        "version_id": version.id if version else None,
        "shortcut": outcome.shortcut,
    }
