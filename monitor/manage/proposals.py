"""Accepting and rejecting a waiting repair. Hold the site's lock."""

import json
from dataclasses import replace
from itertools import pairwise

from monitor.alerts.messages import retract
from monitor.check.versioning import adopt, announce
from monitor.errors import RecordmonError
from monitor.extract.wrapper import naming_fields
from monitor.manage.corrections import why_settled
from monitor.report.wrapper_report import version_report
from monitor.store.renaming import renames_between
from monitor.store.rows import Repair
from monitor.store.versions import Version, load_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper, rewritten


def accept(workspace: Workspace, site: str, proposal_id: int | None) -> Version | None:
    """Apply a waiting proposal as its report showed it. Comments that the file has gained since then stay."""
    before = adopt(workspace, site)
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        return None
    signatures = load_signatures(proposal.signatures or "[]") + workspace.versions.signatures(before)
    wrapper = parse_wrapper(proposal.wrapper)
    with workspace.db.transaction():
        _withdraw_misreadings(workspace, proposal)
        if not naming_fields(before.wrapper.renamed(renames_between(before.wrapper, wrapper))) <= wrapper.fields.keys():
            workspace.records.start_baseline(site)
        version = workspace.versions.add(site, rewritten(before.text, wrapper), "repaired", signatures)
        workspace.repairs.save(replace(proposal, outcome="accepted", to_version_id=version.id, signatures=None))
        announce(workspace, version, version_report(workspace, before, version, kind="accepted"))
    return version


def reject(workspace: Workspace, site: str, proposal_id: int | None) -> Repair:
    """The same repair is then neither proposed again nor applied. A proposal that it corrected is back."""
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        raise RecordmonError(f"{site} has no proposal waiting")
    with workspace.db.transaction():
        workspace.repairs.save(replace(proposal, outcome="rejected", signatures=None))
        for original in workspace.repairs.line_of(proposal)[1:2]:
            if original.outcome == "amended":
                workspace.repairs.save(replace(original, outcome="proposed"))
    return proposal


def _withdraw_misreadings(workspace: Workspace, proposal: Repair) -> None:
    """What the applied repairs that it corrects have published for the fields that they got wrong."""
    site, doubted, final = proposal.site, set[str](), parse_wrapper(proposal.wrapper)
    for correction, earlier in pairwise(workspace.repairs.line_of(proposal)):
        doubted.update(json.loads(correction.misread or "[]"))
        if not (doubted and earlier.to_version_id):
            continue
        versions = [each for each in workspace.versions.history(site) if each.basis == earlier.to_version_id]
        ids, applied = [each.id for each in versions], versions[0].wrapper
        # A later correction may have gone back to what the repair had.
        kept = {name for name in doubted if applied.fields.get(name) == final.fields.get(name)}
        misread = doubted - kept if applied.record == final.record else doubted
        if misread & naming_fields(applied):  # then they were not even the right records
            for each in versions:
                workspace.versions.set_undone(each, True)
            workspace.records.withdraw(site, ids)
        elif misread:
            workspace.records.retract(site, ids, misread)
            retract(workspace, ids, misread)


def _waiting(workspace: Workspace, site: str, proposal_id: int | None) -> Repair | None:
    proposal = next((row for row in workspace.repairs.proposals(site) if proposal_id in (None, row.id)), None)
    if proposal or proposal_id is None:
        return proposal
    asked = workspace.repairs.by_id(proposal_id)
    if asked is None or asked.site != site or asked.wrapper is None:
        raise RecordmonError(f"{site} has no proposal {proposal_id}")
    if asked.to_version_id:
        raise RecordmonError(f"repair {asked.id} is not waiting, since it has been applied")
    current = workspace.repairs.current(asked)
    instead = f"; proposal {current.id} is waiting in its place" if current.id != asked.id else ""
    raise RecordmonError(why_settled(asked) + instead * (current.outcome == "proposed"))
