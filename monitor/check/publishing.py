"""Storing a check's row and what it publishes: records, changes, their report and their alert."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from monitor.alerts.conditions import News, wishes_of
from monitor.alerts.messages import Alert, enqueue
from monitor.changes.diff import Change, Known, Rules, compare
from monitor.changes.identity import Identity
from monitor.check.kinship import Kinship
from monitor.check.memory import dump_noise, is_in_scope, noise_of, scope_of
from monitor.clock import now, stamp
from monitor.config.site import Site
from monitor.extract.wrapper import Layout, Selector
from monitor.pages.page import Page
from monitor.report.change_entries import ChangeEntry
from monitor.report.reports import Reports
from monitor.store.rows import Check, SearchState
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.verify.signals import SETTLING
from monitor.verify.verdict import Verdict

BASELINE_TRIES = 3  # partly read checks, each of which may get further into the list than the last


@dataclass(frozen=True)
class Entry:
    """A verdict, and the circumstances that are stored with it."""

    verdict: Verdict
    started: datetime
    known: Sequence[Known] = ()  # the search's records in view
    page: Page | None = None  # its first
    shortcut: str | None = None
    item_fields: Collection[str] = ()  # those that come from the items' own pages
    item_report: Path | None = None
    is_misconfigured: bool = False


def publish(
    workspace: Workspace, name: str, site: Site, entry: Entry, version: Version | None
) -> tuple[list[Change], list[Change], Path | None]:
    """Returns the changes, the differences that a change of selectors explains, and the report."""
    verdict = entry.verdict
    was = workspace.log.search(name, verdict.keyword)
    check = workspace.log.add_check(_check(name, entry, version))
    if not (verdict.publishes and version):
        workspace.log.set_search(check, _doubting(was, verdict) if verdict.doubt else was)
        return [], [], None
    secrets = workspace.config.secrets
    is_baseline = not is_in_scope(was, site, secrets)
    tries = BASELINE_TRIES if is_baseline else was.baseline_checks
    layout = verdict.layout.model_dump_json(exclude_defaults=True) if verdict.records and verdict.layout else None
    rules = _rules(site, entry, was, version, layout, is_baseline)
    diff = compare(_known(workspace, name, entry, rules.identity), rules.identity.once_each(verdict.records), rules)
    state = replace(_state_after(was, verdict, tries), scope=scope_of(site, secrets), noise=dump_noise(diff.noise))
    fields = {**version.wrapper.fields, **rules.identity.fields}
    conditions = [each for each in site.alert_when if each.applies_to(fields)]
    present = workspace.config.settings.sites.get(name)  # the search may have left it during this check
    is_watched = present is not None and verdict.keyword in present.searches
    state = replace(state, conditions=wishes_of(conditions), watched=is_watched)
    workspace.log.set_search(check, replace(state, layout=layout, version_id=version.id) if layout else state)
    kinship = Kinship(
        workspace.records, check, replace(rules.identity, noise=diff.noise), entry.known, verdict.records, diff
    )
    diff.changes += kinship.changes_on_the_way(diff.changes, rules.watched)
    repeated = list(filter(kinship.is_told_elsewhere, diff.changes))
    rows = workspace.records.store(check, diff, rules.identity, kinship.of_stored, repeated)
    told = set(map(id, repeated))
    untold = [change for change in diff.changes if id(change) not in told]
    news, matching = News(workspace, check, was, diff, untold, rows, entry.item_fields).under(conditions)
    entry_of = partial(ChangeEntry.of, rules.identity, check.keyword, workspace.config.link_to(name, check.keyword))
    if news or matching:
        entries = [*map(entry_of, news), *map(entry_of, matching)]
        enqueue(workspace, Alert(name, "changes", changes=entries), check.version_id)
    if _has_outgrown_its_page(was, verdict) and not is_baseline:
        enqueue(workspace, Alert(name, "incomplete", verdict.message, [check.keyword]))
    return diff.changes, diff.respelled, _report(workspace, check, list(map(entry_of, diff.changes)))


def _has_outgrown_its_page(was: SearchState, verdict: Verdict) -> bool:
    results = verdict.results
    is_first = was.page_size is None and results.page_size is not None
    return is_first and results.cut_off and not results.is_window and verdict.is_complete


def _check(name: str, entry: Entry, version: Version | None) -> Check:
    verdict = entry.verdict
    return Check(
        site=name,
        keyword=verdict.keyword,
        started_at=stamp(entry.started),
        seconds=round((now() - entry.started).total_seconds(), 3),
        status=verdict.status,
        message=verdict.message or None,
        records=len(verdict.records),
        complete=verdict.publishes and verdict.is_complete,
        version_id=version.id if version else None,
        shortcut=entry.shortcut,
    )


def _doubting(state: SearchState, verdict: Verdict) -> SearchState:
    earlier = state.doubt_checks if (state.doubt in SETTLING) == (verdict.doubt in SETTLING) else 0
    return replace(state, doubt=verdict.doubt, doubt_checks=earlier + 1 if verdict.doubt else 0)


def _state_after(was: SearchState, verdict: Verdict, tries: int) -> SearchState:
    state = replace(_doubting(was, verdict), baseline_checks=0 if verdict.is_complete else tries - (tries > 1))
    if verdict.is_complete or was.records is None:
        state = replace(state, records=len(verdict.records), page_size=verdict.results.page_size)
    if verdict.is_complete:
        state = replace(state, reread=was.reread and not verdict.records)
    if verdict.is_complete and verdict.failures is not None:
        state = replace(state, failures=verdict.failures, redirected=verdict.is_redirected)
    return state


def _rules(
    site: Site, entry: Entry, was: SearchState, version: Version, layout: str | None, is_baseline: bool
) -> Rules:
    verdict = entry.verdict
    fields = (verdict.layout or version.wrapper).fields
    before = Layout.model_validate_json(was.layout) if layout and was.layout and was.layout != layout else None
    altered = [name for name in fields if before and not _is_same(before.fields.get(name), fields[name])]
    is_other_record = (
        before is not None and verdict.layout is not None and not _is_same(before.record, verdict.layout.record)
    )
    is_edited = was.version_id != version.id and version.cause != "repaired"
    return Rules(
        Identity(fields, site.key, verdict.best.is_single, noise_of(was)),
        watched=set(site.watch or fields) - set(site.ignore),
        named={*site.watch, *(each.named_field or "" for each in site.alert_when)},
        baseline=is_baseline,
        reads_further=was.baseline_checks > (0 if verdict.is_complete else 1),
        complete=verdict.is_complete,
        cut_off=verdict.results.cut_off or bool(site.dates),
        reselected=list(fields) if was.reread or is_other_record else altered,
        edited=[name for name in altered if is_edited or name in entry.item_fields],
        narrowed=is_other_record and is_edited and version.cause == "edited by hand",
        is_redesigned=any(signal.name == "new design" for signal in verdict.best.signals),
        leave_out=version.wrapper.leave_out,
        moment=entry.started,
        page_text=verdict.page_text,
    )


def _is_same(before: Selector | None, now: Selector) -> bool:
    return before is not None and before.plain() == now.plain()


def _known(workspace: Workspace, name: str, entry: Entry, identity: Identity) -> list[Known]:
    keyword = entry.verdict.keyword
    if not workspace.records.has_out_of_view(name, keyword):
        return list(entry.known)
    names, addresses = (set(map(key, entry.verdict.records)) for key in (identity.of, identity.address))
    return [*entry.known, *workspace.records.out_of_view(name, keyword, names, addresses)]


def _report(workspace: Workspace, check: Check, entries: list[ChangeEntry]) -> Path | None:
    if not entries:
        return None
    name = Reports(workspace).file_changes_report(check.site, check.keyword, entries)
    workspace.log.set_report(check, name)
    return workspace.report_path(name)
