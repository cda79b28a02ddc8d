"""Storing a check's row and what it publishes: records, changes, their report and their alert."""

from dataclasses import dataclass

from monitor.changes.conditions import already_met, worth_telling
from monitor.changes.diff import Change, Diff, Rules, compare
from monitor.changes.identity import Identity
from monitor.check.outcome import Outcome
from monitor.config import Site
from monitor.extract.wrapper import Layout
from monitor.report.alerts import Alert, enqueue
from monitor.report.changes import ChangeEntry
from monitor.report.reports import Reports
from monitor.store.database import Row, as_json, now, stamp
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
        check = {
            "site": self.name,
            "keyword": outcome.keyword,
            "started_at": stamp(outcome.started),
            "seconds": round((now() - outcome.started).total_seconds(), 3),
            "status": outcome.status,
            "message": outcome.message or None,
            "records": len(outcome.records),
            "complete": outcome.publishes and outcome.complete,
            "version_id": version.id if version else None,
        }
        if not (outcome.publishes and verdict and version):
            workspace.log.add_check(check, {})
            return []
        if verdict.signature:
            workspace.versions.refresh(version, verdict.signature)
        was = workspace.log.search(self.name, outcome.keyword)
        # Whatever decides which records are in view, or what makes them the same, starts a new baseline.
        scope = workspace.config.without_secrets(
            as_json([self.site.url, bool(self.site.next_page) and self.site.max_pages, self.site.key])
        )
        tries = BASELINE_TRIES if was["scope"] != scope else was["baseline_checks"]
        published = {
            "records": len(outcome.records),
            "scope": scope,
            "baseline_checks": 0 if outcome.complete else max(tries - 1, 0),
        }
        if outcome.records:
            published |= {"version_id": version.id, "layout": verdict.layout.model_dump_json(exclude_defaults=True)}
        check = workspace.log.add_check(check, published)
        rules = self._rules(outcome, was, version, published.get("layout"), baseline=tries > 0)
        diff = self._diff(outcome, rules)
        outcome.changes = diff.changes
        first = (
            already_met([record for old, record in diff.stored if not old], self.site.alert_when)
            if was["records"] is None
            else []
        )
        others = self.site.searches
        repeats = [
            c
            for c in diff.changes + first
            if workspace.records.is_repeat(self.name, outcome.keyword, others, c, rules.identity)
        ]
        workspace.records.store(check, diff, rules.identity, repeats)
        self._tell(outcome, check, rules.identity, first, set(map(id, repeats)))
        return diff.respelled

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
            repaired=altered if was["version_id"] != version.id else (),
            other_layout=switched,
        )

    def _diff(self, outcome: Outcome, rules: Rules) -> Diff:
        records = self.workspace.records
        known = records.in_view(self.name, outcome.keyword)
        names = set(map(rules.identity.of, outcome.records))
        return compare(known + records.out_of_view(self.name, outcome.keyword, names), outcome.records, rules)

    def _tell(self, outcome: Outcome, check: Row, identity: Identity, first: list[Change], repeats: set[int]) -> None:
        def entries(changes: list[Change]) -> list[ChangeEntry]:
            return [ChangeEntry.of(change, identity, outcome.keyword) for change in changes]

        if outcome.changes:
            name = Reports(self.workspace).write_changes_report(self.name, outcome.keyword, entries(outcome.changes))
            self.workspace.db.update("checks", check["id"], report=name)
            outcome.report = self.workspace.report_path(name)
        news = first + [change for change in outcome.changes if worth_telling(change, self.site.alert_when)]
        if news := [change for change in news if id(change) not in repeats]:
            enqueue(self.workspace, Alert(self.name, "changes", changes=entries(news)), check["version_id"])
