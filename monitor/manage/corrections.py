"""A person's correction of a repair, which makes a new proposal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from monitor import sandbox
from monitor.check.versioning import adopt
from monitor.clock import stamp
from monitor.errors import RecordmonError
from monitor.extract.wrapper import Field, Layout, Wrapper, renamed_fields
from monitor.interpret.column_choices import Choice, choices_for
from monitor.manage.fields_in_use import require_fields_in_use
from monitor.pages.page import Page
from monitor.report.reports import Reports
from monitor.report.wrapper_report import Samples, correction_report
from monitor.signature.layout import Signature
from monitor.store.database import as_json
from monitor.store.rows import Repair
from monitor.store.versions import dump_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper, rewritten
from monitor.verify.corrected import Edit, changed_fields, corrected, merged
from monitor.verify.repairs import with_layout


@dataclass(frozen=True)
class Evidence:
    page: Page
    layout: Layout
    signature: Signature  # of the healthy pages before
    leave_out: tuple[str, ...]

    def field(self, name: str) -> Field:
        if name not in self.layout.fields:
            raise RecordmonError(f"there is no field {name[:60]!r}")
        return self.layout.fields[name]


def is_open(workspace: Workspace, repair: Repair) -> bool:
    """It is waiting, is the wrapper that runs, or is that wrapper's failure to find any repair."""
    present = workspace.versions.latest(repair.site)
    basis = repair.from_version_id if repair.outcome in ("proposed", "no candidate") else repair.to_version_id
    return present is not None and basis is not None and basis >= present.basis


def can_be_corrected(workspace: Workspace, repair: Repair) -> bool:
    before = workspace.versions.by_id(repair.from_version_id)
    return is_open(workspace, repair) and bool(repair.page_id and workspace.versions.signatures(before))


def evidence_of(workspace: Workspace, repair: Repair) -> Evidence:
    """Of the repair or, if it has been corrected since, of that correction."""
    current = workspace.repairs.current(repair)
    if current.page_id != repair.page_id:
        raise RecordmonError("the site has changed again since then, and a newer repair is waiting")
    if not is_open(workspace, current):
        raise RecordmonError(why_settled(current))
    page = workspace.repairs.page_of(current.id)
    signatures = workspace.versions.signatures(workspace.versions.by_id(current.from_version_id))
    if not (page and signatures):
        raise RecordmonError("the page that this repair was made on is no longer kept")
    wrapper = _wrapper_of(workspace, current)
    return Evidence(page, wrapper.layouts[0], signatures[0], wrapper.leave_out)


def why_settled(repair: Repair) -> str:
    reasons = {
        "rejected": "has been rejected",
        "not needed": "is no longer needed, since the site has recovered",
        "outdated": "was made for a design that the site has left again",
        "amended": "has been corrected",
    }
    return f"repair {repair.id} {reasons.get(repair.outcome, 'is for selectors that have been changed since')}"


async def choices(workspace: Workspace, repair: Repair, name: str) -> list[Choice]:
    evidence = evidence_of(workspace, repair)
    evidence.field(name)
    return await sandbox.run(choices_for, evidence.page, evidence.layout, evidence.signature, name)


async def choose(workspace: Workspace, repair: Repair, name: str, field: Field | None) -> int:
    """Without a field, it is left null, and all that was offered is turned down."""
    was = evidence_of(workspace, repair).field(name)
    offered = [] if field else [each.field for each in await choices(workspace, repair, name) if each.is_plain]
    seen = _wrapper_of(workspace, repair).layouts[0]
    return await amend(workspace, repair, Edit(seen, seen.with_fields({name: field or was.as_lost()})), {name: offered})


async def amend(workspace: Workspace, repair: Repair, edit: Edit, turned_down: Mapping[str, list[Field]]) -> int:
    """It joins any other correction. Returns the new number."""
    async with workspace.site_lock(repair.site):
        present = adopt(workspace, repair.site)
        repair = workspace.repairs.current(workspace.repairs.by_id(repair.id) or repair)
        evidence = evidence_of(workspace, repair)
        layout = merged(edit.seen, edit.wanted, evidence.layout)
        require_fields_in_use(workspace, repair.site, layout)
        locale = workspace.config.settings.sites[workspace.config.owner_of(repair.site)].locale
        found, misread = await sandbox.run(
            corrected, evidence.page, evidence.layout, layout, evidence.signature, locale
        )
        assert found.signature
        wrapper = _wrapper_of(workspace, repair)
        if not repair.wrapper:  # there was no repair, so the layout that failed is kept behind the new one
            names = renamed_fields(evidence.layout, layout)
            wrapper = with_layout(wrapper.revised(evidence.layout.renamed(names)), layout)
        wrapper = edit.leaving_out(wrapper.revised(layout))
        scores = json.loads(repair.scores or '{"fields": {}}')
        scores["fields"] |= {name: {"chosen": True} for name in changed_fields(evidence.layout, layout)}
        is_same_list = layout.record == evidence.layout.record
        replaced = {name: [evidence.layout.fields[name]] for name in misread if is_same_list}
        refused = {
            name: [each.plain() for each in (*replaced.get(name, ()), *turned_down.get(name, ()))]
            for name in (*replaced, *turned_down)
        }
        amended = replace(
            repair,
            created_at=stamp(),
            outcome="proposed",
            attempts=1,
            by_hand=True,
            corrects=repair.id,
            from_version_id=present.id,
            to_version_id=None,
            wrapper=rewritten(present.text, wrapper),
            signatures=dump_signatures([found.signature]),
            scores=as_json(scores),
            samples=Samples.paired(Samples.of(repair.samples).before, found.records, layout).as_json(),
            misread=as_json(misread),
            refused=as_json(refused) if any(refused.values()) else None,
        )
        with workspace.db.transaction():
            if repair.outcome == "proposed":
                workspace.repairs.save(replace(repair, outcome="amended"))
            amended = workspace.repairs.add(amended)
            report = Reports(workspace).file_wrapper_report(correction_report(workspace, amended, present, layout))
            workspace.repairs.save(replace(amended, report=report))
        return amended.id


def _wrapper_of(workspace: Workspace, repair: Repair) -> Wrapper:
    return parse_wrapper(repair.wrapper or workspace.versions.by_id(repair.from_version_id).text)
