"""Accepting and rejecting a waiting repair. Hold the site's lock."""

from dataclasses import replace

from monitor.check.versioning import adopt, announce
from monitor.errors import RecordmonError
from monitor.report.wrapper_report import version_report
from monitor.store.rows import Repair
from monitor.store.versions import Version, load_signatures
from monitor.store.workspace import Workspace


def accept(workspace: Workspace, site: str, proposal_id: int | None) -> Version | None:
    """Apply a waiting proposal, exactly as its report showed it."""
    before = adopt(workspace, site)
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        return None
    signatures = load_signatures(proposal.signatures or "[]") + workspace.versions.signatures(before)
    with workspace.db.transaction():
        version = workspace.versions.add(site, proposal.wrapper or "", "repaired", signatures)
        workspace.repairs.save(replace(proposal, outcome="accepted", to_version_id=version.id, signatures=None))
        announce(workspace, version, version_report(workspace, before, version, kind="accepted"))
    return version


def reject(workspace: Workspace, site: str, proposal_id: int | None) -> int:
    """The same repair is then neither proposed again nor applied. Returns the proposal's number."""
    if (proposal := _waiting(workspace, site, proposal_id)) is None:
        raise RecordmonError(f"{site} has no proposal waiting")
    workspace.repairs.save(replace(proposal, outcome="rejected", signatures=None))
    return proposal.id


def _waiting(workspace: Workspace, site: str, proposal_id: int | None) -> Repair | None:
    proposal = next((row for row in workspace.repairs.proposals(site) if proposal_id in (None, row.id)), None)
    if proposal is None and proposal_id is not None:
        raise RecordmonError(
            f"proposal {proposal_id} is not waiting: it is settled, {site} has recovered, or its wrapper has changed"
        )
    return proposal
