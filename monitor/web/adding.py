"""Adding a site: from a search's address to its records, and from those to the config and a wrapper."""

import asyncio
import re
from dataclasses import dataclass, field, replace
from itertools import count

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor import sandbox
from monitor.check.waiting import circumstances
from monitor.errors import RecordmonError
from monitor.extract.wrapper import Layout
from monitor.interpret.creation import Creation
from monitor.interpret.picking.picker import Picker
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.manage.drafts import add_site, seen_elsewhere
from monitor.manage.new_site import NewSite, Plan
from monitor.manage.picking import Picking
from monitor.manage.scouting import Scout
from monitor.store.workspace import Workspace
from monitor.verify.corrected import Edit
from monitor.verify.drafting import try_out
from monitor.web.picker import Session, open_picker
from monitor.web.service import Form, Service, form_of, page, see, service_of, site_path


@dataclass
class _Unsaved:
    plan: Plan
    is_picked: bool = False
    saved_as: str = ""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


async def ask(request: Request) -> Response:
    return page(request, "add", form={}, error=None)


async def discover(request: Request) -> Response:
    service, form = service_of(request), await form_of(request)
    url = form.get("url", "").strip()
    try:
        plan = await plan_for(service, _free_name(service.workspace, url), url, [form.get("keyword", "")])
        if plan.draft.refusal and {"wall", "outage"}.intersection(plan.draft.likely_kinds[:1]):
            raise RecordmonError(plan.draft.refusal)
    except RecordmonError as error:
        return page(request, "add", 422, form=form, error=error)
    unsaved = _Unsaved(plan)
    key = request.app.state.drafts.keep(unsaved)
    return await _picker(request, key, unsaved, None) if plan.draft.refusal else see(f"/add/{key}")


async def plan_for(service: Service, name: str, url: str, keywords: list[str]) -> Plan:
    workspace = service.workspace
    require_no_variable(url, keywords)
    ConfigFile(workspace.config.path).require_valid()
    new = NewSite(workspace.config.path, name, url, [each.strip() for each in keywords if each.strip()])
    new.require_new()
    return await Scout(service.fetcher, new, "serving", seen_elsewhere(workspace, [name], "title")).plan()


async def add(service: Service, plan: Plan) -> None:
    """A wrapper that an earlier site of this name has left becomes a version, which a rollback can bring back."""
    ConfigFile(plan.new.path).require_valid()
    plan.new.require_new()
    await add_site(service.workspace, plan, "discovered", force=True)
    service.reload()
    await service.check_now(plan.new.name)


async def show(request: Request) -> Response:
    unsaved = _unsaved(request)
    return see(site_path(unsaved.saved_as)) if unsaved.saved_as else _page(request, unsaved, Form())


async def pick(request: Request) -> Response:
    unsaved = _unsaved(request)
    wrapper = unsaved.plan.draft.wrapper
    layout = wrapper.layouts[0] if wrapper and not wrapper.text_field else None  # a text has nothing to pick from
    return await _picker(request, request.path_params["draft"], unsaved, layout)


async def save(request: Request) -> Response:
    unsaved, form = _unsaved(request), await form_of(request)
    async with unsaved.turn:  # a double click sends the form twice
        if not unsaved.saved_as:
            try:
                plan = _as_saved(unsaved.plan, form)
                await add(service_of(request), plan)
            except RecordmonError as error:
                return _page(request, unsaved, form, error)
            unsaved.saved_as = plan.new.name
    return see(site_path(unsaved.saved_as))


def _as_saved(plan: Plan, form: Form) -> Plan:
    name, more = form.get("site", "").strip(), form.get("keywords", "").splitlines()
    require_no_variable(more)
    new = replace(plan.new, name=name, keywords=[*plan.new.keywords, *filter(None, map(str.strip, more))])
    if plan.draft.wrapper is None:
        return replace(plan, new=new, draft=replace(plan.draft, site=name))
    fields = enumerate(plan.draft.wrapper.fields)
    names = {old: form.get(f"name{place}", "").strip() for place, old in fields if f"keep{place}" in form}
    return replace(plan, new=new, draft=plan.draft.renamed(name, names))


async def _picker(request: Request, key: str, unsaved: _Unsaved, layout: Layout | None) -> Response:
    plan = unsaved.plan
    shown, config = plan.draft.page or plan.page, plan.new.with_settings(next_page=None).config("serving")
    site = config.settings.sites[plan.new.name]

    async def finish(edit: Edit) -> Response:
        picked = Creation(edit.wanted, 1.0)
        draft = await sandbox.run(try_out, circumstances(plan.new.name, site), [shown], picked, edit.leave_out or ())
        if draft.refusal:
            raise RecordmonError("these do not look like records that can be watched; try another list")
        unsaved.plan = replace(
            plan, draft=draft, new=plan.new.with_settings(next_page=draft.next_page and draft.next_page.xpath)
        )
        unsaved.is_picked = True
        return see(f"/add/{key}")

    picking = await Picking.start(
        Picker(shown, site.locale), layout, plan.draft.wrapper.leave_out if plan.draft.wrapper else ()
    )
    back = "/add" if plan.draft.refusal else f"/add/{key}"
    return open_picker(request, Session(picking, plan.new.name, config, back, "Use these records", finish))


def _page(request: Request, unsaved: _Unsaved, form: Form, error: Exception | None = None) -> Response:
    plan, status = unsaved.plan, 422 if error else 200
    return page(
        request, "draft", status, plan=plan, draft=plan.draft, is_picked=unsaved.is_picked, form=form, error=error
    )


def _free_name(workspace: Workspace, url: str) -> str:
    host = re.sub(r"^www\.|\.[a-z]+$", "", (re.findall(r"//(?:[^/@]*@)?([\w.-]+)", url.lower()) or ["site"])[0])
    stem = re.sub(r"\W+", "-", host).strip("-")[:50] or "site"
    taken = {name.casefold() for name in workspace.config.settings.owners}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken and not workspace.versions.path(name).exists())


def _unsaved(request: Request) -> _Unsaved:
    if unsaved := request.app.state.drafts.get(request.path_params["draft"]):
        return unsaved  # type: ignore[no-any-return]
    raise HTTPException(404, "That draft is no longer kept.")
