"""Judging a repair: its evidence, other columns for a field, and accept, reject and roll back."""

import json
from urllib.parse import quote

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.extract.wrapper import Field
from monitor.manage import corrections, proposals, rolling_back
from monitor.report.reports import Reports
from monitor.report.wrapper_report import Samples, control_rows, selector_rows
from monitor.store.rows import Repair
from monitor.store.wrapper_text import parse_wrapper
from monitor.web.service import form_of, number_in, page, see, service_of, site_path, whole_number, workspace_of


async def show(request: Request) -> Response:
    workspace, repair = workspace_of(request), _repair(request)
    before, is_open = workspace.versions.by_id(repair.from_version_id), corrections.is_open(workspace, repair)
    after = parse_wrapper(repair.wrapper) if repair.wrapper else None
    selectors = selector_rows(before.wrapper, after) + (control_rows(before.wrapper, after) if after else [])
    samples = Samples.of(repair.samples)
    picture = Reports(workspace).screenshot_of(repair.report)
    return page(
        request,
        "review",
        repair=_shown(request, repair),
        problems=json.loads(repair.problems),
        chances=json.loads(repair.scores or "{}").get("fields", {}),
        is_waiting=is_open and repair.outcome == "proposed",
        is_in_use=is_open and repair.outcome != "proposed",
        can_choose=is_open and bool(samples.after and repair.page_id),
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
    async with workspace.site_lock(repair.site):
        return see(f"/repairs/{await corrections.amend(workspace, _repair(request), form.get('field', ''), field)}")


async def accept(request: Request) -> Response:
    service, repair = service_of(request), _repair(request)
    async with service.workspace.site_lock(repair.site):
        proposals.accept(service.workspace, repair.site, repair.id)
    owner = service.workspace.config.owner_of(repair.site)
    await service.check_now(owner)
    return see(site_path(owner))


async def reject(request: Request) -> Response:
    workspace, repair = workspace_of(request), _repair(request)
    async with workspace.site_lock(repair.site):
        proposals.reject(workspace, repair.site, repair.id)
    return see(f"/repairs/{repair.id}")


async def roll_back(request: Request) -> Response:
    workspace, form = workspace_of(request), await form_of(request)
    wrapper, number = form.get("wrapper", ""), whole_number(form.get("to"), "to")
    owner = workspace.config.owner_of(wrapper)
    async with workspace.site_lock(wrapper):
        rolling_back.roll_back(workspace, wrapper, number)
    return see(site_path(owner, f"/wrapper?of={quote(wrapper)}"))


def _repair(request: Request) -> Repair:
    workspace = workspace_of(request)
    repair = workspace.repairs.by_id(number_in(request, "id", 0))
    if repair is None or repair.site not in workspace.config.settings.owners:
        raise HTTPException(404, "There is no such repair, or its site has left the config.")
    return repair


def _shown(request: Request, repair: Repair) -> dict[str, object]:
    return vars(repair) | {"owner": workspace_of(request).config.owner_of(repair.site)}
