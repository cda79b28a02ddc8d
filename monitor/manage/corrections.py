"""A person's correction of a repair: another column for one field, which makes a new proposal."""

import json
from dataclasses import replace

from monitor import sandbox
from monitor.clock import stamp
from monitor.errors import RecordmonError
from monitor.extract.page import Page
from monitor.extract.records import extract
from monitor.extract.wrapper import Field, Layout
from monitor.induce.column_choices import Choice, choices_for
from monitor.report.wrapper_report import Samples
from monitor.signature.layout import Signature
from monitor.store.database import Row, as_json
from monitor.store.versions import dump_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper, rewritten
from monitor.verify.judgement import Verdict, fresh_verdict


def is_open(workspace: Workspace, repair: Row) -> bool:
    """It is waiting, or is the wrapper that runs."""
    present = workspace.versions.latest(repair["site"])
    basis = repair["from_version_id"] if repair["outcome"] == "proposed" else repair["to_version_id"]
    return present is not None and present.id == basis


async def choices(workspace: Workspace, repair: Row, name: str) -> list[Choice]:
    return await sandbox.run(choices_for, *_evidence(workspace, repair, name), name)


async def amend(workspace: Workspace, repair: Row, name: str, field: Field | None) -> int:
    """Hold the site's lock. Without a field, it is left null. Returns the new proposal's number."""
    page, layout, signature = _evidence(workspace, repair, name)
    field = field or layout.fields[name].model_copy(update={"lost": True})
    layout = Layout(record=layout.record, fields=layout.fields | {name: field})
    locale = workspace.config.settings.sites[workspace.config.owner_of(repair["site"])].locale
    verdict = await sandbox.run(_tried, page, layout, signature, locale)
    wrapper, present = parse_wrapper(repair["wrapper"]), workspace.versions.latest(repair["site"])
    assert present and verdict.signature
    scores = json.loads(repair["scores"])
    scores["fields"][name] = {"chosen": True}
    row = {key: repair[key] for key in ("site", "keyword", "problems", "confidence", "threshold", "page_id", "report")}
    with workspace.db.transaction():
        if repair["outcome"] == "proposed":
            workspace.db.update("repairs", repair["id"], outcome="amended", signatures=None)
        return workspace.db.insert(
            "repairs",
            **row,
            created_at=stamp(),
            outcome="proposed",
            by_hand=True,
            from_version_id=present.id,
            wrapper=rewritten(repair["wrapper"], wrapper.with_layouts([layout, *wrapper.fallback])),
            signatures=dump_signatures([verdict.signature]),
            scores=as_json(scores),
            samples=Samples.paired(Samples.of(repair["samples"]).before, verdict.records, layout).as_json(),
        )


def _tried(page: Page, layout: Layout, signature: Signature, locale: str | None) -> Verdict:
    if not (extraction := extract(layout, page)).rows:
        raise RecordmonError("with that choice, no field has any value")
    return fresh_verdict(extraction, signature, locale)[0]


def _evidence(workspace: Workspace, repair: Row, name: str) -> tuple[Page, Layout, Signature]:
    page = workspace.log.page_of(repair["id"])
    signatures = workspace.versions.signatures(workspace.versions.by_id(repair["from_version_id"]))
    if not (page and signatures and repair["scores"] and is_open(workspace, repair)):
        raise RecordmonError("this repair has been settled, or its page is no longer kept")
    layout = parse_wrapper(repair["wrapper"]).layouts[0]
    if name not in layout.fields:
        raise RecordmonError(f"the wrapper has no field {name[:60]!r}")
    known = {each: was for each, was in signatures[0].fields.items() if each in layout.fields}
    return page, layout, replace(signatures[0], fields=known)
