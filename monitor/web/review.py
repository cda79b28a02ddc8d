"""Judging a repair: its evidence, other columns for a field, and accept, reject and roll back."""

import json
from urllib.parse import quote

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.extract.wrapper import Field
from monitor.interpret.picking.picker import Picker
from monitor.manage import corrections, proposals, rolling_back
from monitor.manage.picking import Picking
from monitor.report.reports import Reports
from monitor.report.wrapper_report import Samples, control_rows, selector_rows
from monitor.store.rows import Repair
from monitor.store.wrapper_text import parse_wrapper
from monitor.verify.corrected import Edit
from monitor.web.picker import Session, open_picker
from monitor.web.service import (
    form_of,
    number_in,
    page,
    see,
    see_with,
    service_of,
    site_path,
    whole_number,
    workspace_of,
)


async def show(request: Request) -> Response:
    workspace, repair = workspace_of(request), _repair(request)
    current = workspace.repairs.current(repair)
    if (
        current.id != repair.id
        and repair.outcome in ("amended", "outdated")
        and "as-it-was" not in request.query_params
    ):
        return see(f"/repairs/{current.id}")
    before, is_open = workspace.versions.by_id(repair.from_version_id), corrections.is_open(workspace, repair)
    after = parse_wrapper(repair.wrapper) if repair.wrapper else None
    selectors = selector_rows(before.wrapper, after) + (control_rows(before.wrapper, after) if after else [])
    samples = Samples.of(repair.samples)
    picture = Reports(workspace).screenshot_of(workspace.repairs.line_of(repair)[-1].report)
    return page(
        request,
        "review",
        repair=_shown(request, repair),
        problems=json.loads(repair.problems),
        chances=json.loads(repair.scores or "{}").get("fields", {}),
        is_waiting=is_open and repair.outcome == "proposed",
        is_in_use=is_open and bool(repair.to_version_id),
        can_correct=corrections.can_be_corrected(workspace, current),
        successor=current.id if current.id != repair.id else None,
        present=workspace.versions.latest(repair.site),
        before=before,
        fields=after.fields if after else {},
        selectors=[row for row in selectors if after and row.before != row.after],
        samples=samples,
        screenshot=picture and f"/reports/{quote(picture)}",
    )


async def offer_columns(request: Request) -> Response:
    repair, name = _repair(request), request.query_params.get("field", "")
    choices = await corrections.choices(workspace_of(request), repair, name)
    before = [text for record in Samples.of(repair.samples).before if (text := record.raw.get(name))]
    return page(request, "choose", repair=_shown(request, repair), name=name, choices=choices, before=before)


async def choose_column(request: Request) -> Response:
    workspace, repair, form = workspace_of(request), _repair(request), await form_of(request)
    try:
        field = Field.model_validate_json(form["choice"]) if form["choice"] else None
    except (KeyError, ValidationError):
        raise HTTPException(400, "Choose one of the columns.") from None
    return see(f"/repairs/{await corrections.choose(workspace, repair, form.get('field', ''), field)}")


async def pick(request: Request) -> Response:
    """On the page that the repair was made on."""
    workspace, repair = workspace_of(request), _repair(request)
    evidence, owner = corrections.evidence_of(workspace, repair), workspace.config.owner_of(repair.site)

    async def finish(edit: Edit) -> Response:
        return see(f"/repairs/{await corrections.amend(workspace, repair, edit, {})}")

    picker = Picker(evidence.page, workspace.config.settings.sites[owner].locale, evidence.signature)
    picking = await Picking.start(picker, evidence.layout, evidence.leave_out)
    back = f"/repairs/{repair.id}"
    return open_picker(request, Session(picking, owner, workspace.config, back, "Review this", finish))


async def accept(request: Request) -> Response:
    service, repair = service_of(request), _repair(request)
    async with service.workspace.site_lock(repair.site):
        if _repair(request).outcome != "accepted":  # or this is the second half of a double click
            proposals.accept(service.workspace, repair.site, repair.id)
    owner = service.workspace.config.owner_of(repair.site)
    await service.check_anew(owner)
    return see(site_path(owner))


async def reject(request: Request) -> Response:
    workspace, repair = workspace_of(request), _repair(request)
    async with workspace.site_lock(repair.site):
        if _repair(request).outcome != "rejected":
            proposals.reject(workspace, repair.site, repair.id)
    if repair.corrects:
        return see_with(
            request, f"/repairs/{repair.corrects}", "Your correction is dropped. This is what it was made from."
        )
    return see(f"/repairs/{repair.id}")


async def roll_back(request: Request) -> Response:
    workspace, form = workspace_of(request), await form_of(request)
    wrapper = form.get("wrapper", "")
    number, seen = (whole_number(form.get(key), key) for key in ("to", "seen"))
    owner = workspace.config.owner_of(wrapper)
    async with workspace.site_lock(wrapper):
        done = rolling_back.roll_back(workspace, wrapper, number, seen)
    service_of(request).refused_edits.pop(wrapper, None)
    kept = f" The unfinished edit of its file is kept as wrappers/{done.aside.name}." if done.aside else ""
    note = f"Version {number} is back, and what later versions published is withdrawn.{kept}"
    return see_with(request, site_path(owner, f"/wrapper?of={quote(wrapper)}"), note, "warn" if kept else "good")


def _repair(request: Request) -> Repair:
    workspace = workspace_of(request)
    repair = workspace.repairs.by_id(number_in(request, "id", 0))
    if repair is None or repair.site not in workspace.config.settings.owners:
        raise HTTPException(404, "There is no such repair, or its site has been removed.")
    return repair


def _shown(request: Request, repair: Repair) -> dict[str, object]:
    return vars(repair) | {"owner": workspace_of(request).config.owner_of(repair.site)}
