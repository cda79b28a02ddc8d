"""Alerts: the targets that they go to, and each site's conditions."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor import toml_files
from monitor.alerts.rehearsal import rehearse
from monitor.alerts.sending import service_name
from monitor.config.condition import Condition
from monitor.errors import RecordmonError
from monitor.manage import site_conditions, targets
from monitor.web.entries import entry_of, identity_of
from monitor.web.service import Form, form_of, page, see_with, service_of, site_of, site_path, workspace_of
from monitor.web.site_pages import site_page
from monitor.web.wording import for_people

_SECRET = ("url", "password")
_MOST_SHOWN = 20


async def show_targets(request: Request) -> Response:
    return _targets(request, Form([("topic", "changes"), ("topic", "maintenance")]))


async def add_target(request: Request) -> Response:
    service, form = service_of(request), await form_of(request)
    name = form.get("name", "").strip()
    try:
        url = form.get("url") or targets.mail_url(
            *(form.get(key, "") for key in ("server", "user", "password", "to", "sender"))
        )
        targets.add(service.workspace.config, name, url, form.getlist("topic"), form.getlist("site"))
    except RecordmonError as error:
        return _targets(request, Form([pair for pair in form.multi_items() if pair[0] not in _SECRET]), error)
    service.reload()
    return see_with(request, "/alerts", f"{name} is added. Send it a test to be sure.")


async def try_target(request: Request) -> Response:
    workspace, name = workspace_of(request), request.path_params["target"]
    if name not in workspace.config.settings.alerts:
        raise HTTPException(404, "There is no such target.")
    if failure := await targets.try_out(workspace, name):
        return see_with(request, "/alerts", f"The test did not reach {name}. {for_people(failure.why)}", "bad")
    return see_with(request, "/alerts", f"The test was delivered to {name}.")


async def remove_target(request: Request) -> Response:
    service, name = service_of(request), request.path_params["target"]
    async with service.workspace.target_lock(name):
        targets.remove(service.workspace, name)
        service.reload()
    return see_with(request, "/alerts", f"{name[:64]} is removed, with any alerts that were waiting for it.")


def _targets(request: Request, form: Form, error: Exception | None = None) -> Response:
    """Of a target's address, only the name of its service is ever shown."""
    config = workspace_of(request).config
    rows = [
        {"name": name, "service": service_name(config, name), **target.model_dump(exclude={"url"})}
        for name, target in config.settings.alerts.items()
    ]
    sites = sorted(config.settings.sites, key=str.casefold)
    return page(request, "targets", 422 if error else 200, targets=rows, sites=sites, form=form, error=error)


async def show_conditions(request: Request) -> Response:
    workspace, name, asked = workspace_of(request), site_of(request), request.query_params
    if "preview" not in asked:
        return _conditions(request, Form([("kind", "new"), ("kind", "changed")]))
    try:
        condition = _condition_of(asked)
        site_conditions.require_usable(workspace, name, condition)
    except RecordmonError as error:
        return _conditions(request, asked, error)
    identity, found = identity_of(workspace, name), rehearse(workspace, name, condition)
    preview = {
        "condition": condition,
        "among": len(found.among),
        "since": found.among[0].at if found.among else None,
        "count": len(found.told),
        "told": [entry_of(row, identity) for row in found.told[::-1][:_MOST_SHOWN]],
        "matches": len(found.matching),
        "matching": [entry_of(row, identity) for row in found.matching[:_MOST_SHOWN]],
    }
    return _conditions(request, asked, preview=preview)


async def add_condition(request: Request) -> Response:
    service, name, form = service_of(request), site_of(request), await form_of(request)
    try:
        site_conditions.add(service.workspace, name, _condition_of(form))
    except RecordmonError as error:
        return _conditions(request, form, error)
    service.reload()
    return see_with(request, site_path(name, "/alerts"), "The condition is added, and counts from the next check.")


async def remove_condition(request: Request) -> Response:
    service, name = service_of(request), site_of(request)
    site_conditions.remove(service.workspace, name, (await form_of(request)).get("condition", ""))
    service.reload()
    return see_with(request, site_path(name, "/alerts"), "The condition is removed.")


def _conditions(request: Request, form: Form, error: Exception | None = None, preview: object = None) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    settings, fields = workspace.config.settings, identity_of(workspace, name).fields
    told = [each for each, t in settings.alerts.items() if t.wants("changes", name)]
    return site_page(
        request,
        "conditions",
        422 if error else 200,
        conditions=[each for each in settings.sites[name].alert_when if each.applies_to(fields)],
        targets=told,
        fields=fields,
        form=form,
        error=error,
        preview=preview,
    )


def _condition_of(form: Form) -> Condition:
    parts: dict[str, object] = {"kinds": form.getlist("kind")}
    for key in ("contains", "excludes"):
        parts[key] = [word for each in form.get(key, "").split(",") if (word := each.strip())] or None
    for key in ("below", "above", "drop_percent", "in_stock"):
        parts[key] = form.get(key, "").strip() or None
    has_numbers = any(parts[key] for key in ("below", "above", "drop_percent"))
    field = form.get("number_field" if has_numbers else "text_field")
    parts["field"] = None if not field or (has_numbers and field == "price") else field
    return toml_files.validated(Condition, {key: part for key, part in parts.items() if part is not None}, "")
