"""The picker: a copy of a page to click on, beside the records that the clicks have found."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from monitor import sandbox
from monitor.config import Config
from monitor.errors import RecordmonError
from monitor.extract.wrapper import Field, Wrapper
from monitor.interpret.picking.picker import Click, Picker
from monitor.manage.drafts import fetch_samples, install, revise
from monitor.manage.picking import Picking
from monitor.manage.pictures import files_of
from monitor.report.inert_page import inert_page, wanted_files
from monitor.report.reports import Reports
from monitor.verify.corrected import Edit
from monitor.verify.drafting import Draft
from monitor.web.service import (
    Form,
    form_of,
    page,
    require_active,
    see,
    see_with,
    service_of,
    site_of,
    site_path,
    whole_number,
    workspace_of,
)

# Without allow-same-origin, the copy has an origin of its own that is nobody's.
_COPY_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)


@dataclass
class Session:
    picking: Picking
    site: str
    config: Config  # by which the page's pictures and style sheets are fetched
    back: str
    button: str
    finish: Callable[[Edit], Awaitable[Response]]
    copy: str = ""
    finished: Response | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def open_picker(request: Request, session: Session) -> Response:
    return see(f"/pick/{request.app.state.pickers.keep(session)}")


async def for_site(request: Request) -> Response:
    """On the site's page as it is now."""
    service, name = service_of(request), site_of(request)
    workspace, config = service.workspace, service.workspace.config
    require_active(workspace, name)
    site, asked = config.settings.sites[name], (await form_of(request)).get("of", name)
    wrapper = asked if asked in site.wrappers(name) else name
    fullest = max(site.searches, key=lambda keyword: workspace.log.search(name, keyword).records or 0)
    shown, *_ = await fetch_samples(workspace, service.fetcher, config, wrapper, [fullest])
    version = workspace.versions.latest(wrapper)
    seen = version.wrapper.layouts[0] if version else None
    signature = next(iter(workspace.versions.signatures(version)), None) if version else None

    async def finish(edit: Edit) -> Response:
        if seen:
            await revise(workspace, wrapper, edit, "edited by hand")
        else:
            wanted = edit.leaving_out(Wrapper(record=edit.wanted.record, fields=edit.wanted.fields))
            await install(workspace, Draft(wrapper, wrapper=wanted, confidence=1.0), "learned", force=False)
        await service.check_anew(name)
        return see_with(request, site_path(name), "Saved.")

    picking = await Picking.start(
        Picker(shown, site.locale, signature), seen, version.wrapper.leave_out if version else ()
    )
    return open_picker(request, Session(picking, name, config, site_path(name), "Save", finish))


async def show(request: Request) -> Response:
    return _page(request, _session(request))


async def show_copy(request: Request) -> Response:
    session, nonce = _session(request), secrets.token_urlsafe(12)
    if not session.copy:
        shown = session.picking.picker.page
        urls = await sandbox.run(wanted_files, shown)
        files = await files_of(service_of(request).fetcher, session.config, session.site, urls)
        session.copy = session.config.secrets.hide(await sandbox.run(inert_page, shown, files))
    ours = Reports(workspace_of(request)).render("web/copy.html", nonce=nonce)
    policy = f"{_COPY_POLICY}; script-src 'nonce-{nonce}'"
    return HTMLResponse(ours + session.copy, headers={"Content-Security-Policy": policy})


async def offer_values(request: Request) -> Response:
    picking, name = _session(request).picking, request.query_params.get("field", "")
    choices = await sandbox.run(picking.picker.choices, picking.layout, name)
    return page(request, "values", key=request.path_params["key"], name=name, choices=choices)


async def offer_lists(request: Request) -> Response:
    lists = await sandbox.run(_session(request).picking.picker.lists)
    return page(request, "lists", key=request.path_params["key"], lists=lists)


async def act(request: Request) -> Response:
    session, form = _session(request), await form_of(request)
    async with session.turn:
        try:
            if form.get("do") == "save":
                session.finished = session.finished or await session.finish(session.picking.edit)
                return session.finished
            session.finished = None
            await _step(session.picking, form)
        except RecordmonError as error:
            return _page(request, session, error, form)
    return _page(request, session) if "x-refresh" in request.headers else see(request.scope["path"])


async def _step(picking: Picking, form: Form) -> None:
    click = Click(whole_number(form.get("place", 0), "place", 10**7), form.get("text", ""))
    match form.get("do"), form.get("aim", "").partition(":"):
        case "click", ("list", *_):
            await picking.choose_list(click)
        case "click", ("without", *_):
            await picking.leave_out(click)
        case "click", (_, _, wanted):
            await picking.pick(click, wanted)
        case "choose", _:
            await picking.put(*_chosen(form))
        case "edit", _:
            await picking.retype(name := _field_in(form, picking), form.get("type", ""))
            await picking.rename(name, form.get("name", "").strip())
        case "drop", _:
            await picking.drop(_field_in(form, picking))
        case "return", _:
            await picking.take_back(form.get("title", ""))
        case "item", _:
            await picking.mark_as_item()
        case "undo", _:
            picking.undo()
        case _:
            raise HTTPException(400, "The picker has no such step.")


def _field_in(form: Form, picking: Picking) -> str:
    """It is named by its place, which stays the same while a new name is on its way."""
    names = list(picking.layout.fields)
    return names[whole_number(form.get("field"), "field", len(names) - 1)]


def _chosen(form: Form) -> tuple[str, Field]:
    name, _, selector = form.get("choice", "").partition("\t")
    try:
        return form.get("name", "").strip() or name, Field.model_validate_json(selector)
    except ValidationError:
        raise HTTPException(400, "Choose one of the values.") from None


def _page(request: Request, session: Session, error: Exception | None = None, sent: Form | None = None) -> Response:
    sent = sent or Form()
    step = session.picking.last
    fields = step.layout.fields if step.layout and step.view.records else {}
    lost = (name for name, each in fields.items() if not (each.optional or each.gone or each.item))
    unfound = next((name for name in lost if not any(record.raw[name] for record in step.view.records)), None)
    return page(
        request,
        "picker",
        422 if error else 200,
        key=request.path_params["key"],
        session=session,
        step=step,
        fields=fields,
        is_item=bool(fields and step.layout and step.layout.is_of_page),
        is_edit=sent.get("do") == "edit",
        aim=sent.get("aim") or ("list" if not fields else f"field:{unfound}" if unfound else "field:"),
        error=error,
    )


def _session(request: Request) -> Session:
    if session := request.app.state.pickers.get(request.path_params["key"]):
        return session  # type: ignore[no-any-return]
    raise HTTPException(404, "That page is no longer kept. Open the picker again.")
