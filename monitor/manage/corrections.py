"""A person's correction of a repair: another column for one field, which makes a new proposal."""

import json
from dataclasses import replace

from monitor import sandbox
from monitor.clock import stamp
from monitor.errors import RecordmonError
from monitor.extract.page import Page
from monitor.extract.wrapper import Field, Layout
from monitor.induce.column_choices import Choice, choices_for
from monitor.report.wrapper_report import Samples
from monitor.signature.layout import Signature
from monitor.store.database import as_json
from monitor.store.rows import Repair
from monitor.store.versions import dump_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper, rewritten
from monitor.verify.explanation import Explanation
from monitor.verify.layout_reading import first_reading


def is_open(workspace: Workspace, repair: Repair) -> bool:
    """It is waiting, or is the wrapper that runs."""
    present = workspace.versions.latest(repair.site)
    basis = repair.from_version_id if repair.outcome == "proposed" else repair.to_version_id
    return present is not None and present.id == basis


async def choices(workspace: Workspace, repair: Repair, name: str) -> list[Choice]:
    return await sandbox.run(choices_for, *_evidence(workspace, repair, name), name)


async def amend(workspace: Workspace, repair: Repair, name: str, field: Field | None) -> int:
    """Hold the site's lock. Without a field, it is left null. Returns the new proposal's number."""
    page, layout, signature = _evidence(workspace, repair, name)
    was = layout.fields[name]
    layout = Layout(record=layout.record, fields=layout.fields | {name: field or was.as_lost()})
    locale = workspace.config.settings.sites[workspace.config.owner_of(repair.site)].locale
    found = await sandbox.run(_tried, page, layout, signature, locale)
    present = workspace.versions.latest(repair.site)
    assert present and found.signature and repair.wrapper
    wrapper = parse_wrapper(repair.wrapper)
    scores = json.loads(repair.scores or "")
    scores["fields"][name] = {"chosen": True}
    amended = replace(
        repair,
        created_at=stamp(),
        outcome="proposed",
        attempts=1,
        by_hand=True,
        from_version_id=present.id,
        to_version_id=None,
        wrapper=rewritten(repair.wrapper, wrapper.with_layouts([layout, *wrapper.fallback])),
        signatures=dump_signatures([found.signature]),
        scores=as_json(scores),
        samples=Samples.paired(Samples.of(repair.samples).before, found.records, layout).as_json(),
        refused=None if was.lost or was == field else as_json({name: was.plain()}),
    )
    with workspace.db.transaction():
        if repair.outcome == "proposed":
            workspace.repairs.save(replace(repair, outcome="amended", signatures=None))
        return workspace.repairs.add(amended).id


def _tried(page: Page, layout: Layout, signature: Signature, locale: str | None) -> Explanation:
    if (first := first_reading(page, layout, signature, locale)) is None:
        raise RecordmonError("with that choice, no field has any value")
    return first[0]


def _evidence(workspace: Workspace, repair: Repair, name: str) -> tuple[Page, Layout, Signature]:
    page = workspace.repairs.page_of(repair.id)
    signatures = workspace.versions.signatures(workspace.versions.by_id(repair.from_version_id))
    if not (page and signatures and repair.scores and repair.wrapper and is_open(workspace, repair)):
        raise RecordmonError("this repair has been settled, or its page is no longer kept")
    layout = parse_wrapper(repair.wrapper).layouts[0]
    if name not in layout.fields:
        raise RecordmonError(f"the wrapper has no field {name[:60]!r}")
    known = {each: was for each, was in signatures[0].fields.items() if each in layout.fields}
    return page, layout, replace(signatures[0], fields=known)
