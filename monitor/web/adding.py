"""Adding a site: from a search's address to its records, and from those to the config and a wrapper."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.errors import RecordmonError, UsageError
from monitor.manage.drafts import install, seen_elsewhere
from monitor.manage.new_site import NewSite
from monitor.manage.scouting import Scout
from monitor.store.workspace import Workspace
from monitor.verify.drafting import Draft
from monitor.web.service import form_of, page, see, service_of, site_path, workspace_of

_KEPT_DRAFTS = 20


@dataclass(frozen=True)
class _Unsaved:
    url: str
    keywords: list[str]
    draft: Draft
    settings: Mapping[str, object]
    learned_from: str


async def ask(request: Request) -> Response:
    return page(request, "add", form={}, error="")


async def discover(request: Request) -> Response:
    service, form = service_of(request), await form_of(request)
    workspace, url, keywords = service.workspace, form.get("url", "").strip(), [form.get("keyword", "").strip()]
    try:
        new = _new_site(workspace, _free_name(workspace, url), url, keywords)
        plan = await Scout(service.fetcher, new, "serving", seen_elsewhere(workspace, [new.name], "title")).plan()
        if plan.draft.refusal and plan.draft.signature is None:
            raise RecordmonError(f"{plan.draft.refusal}; `recordmon add` with --example can be shown what to look for")
    except RecordmonError as error:
        return page(request, "add", 422, form=form, error=str(error))
    drafts = request.app.state.drafts
    drafts[key := secrets.token_hex(8)] = _Unsaved(url, keywords, plan.draft, plan.new.settings, plan.learned_from)
    if len(drafts) > _KEPT_DRAFTS:
        del drafts[next(iter(drafts))]
    return see(f"/add/{key}")


async def show(request: Request) -> Response:
    unsaved = _unsaved(request)
    return page(request, "draft", unsaved=unsaved, draft=unsaved.draft, form={}, error="")


async def save(request: Request) -> Response:
    workspace, unsaved, form = workspace_of(request), _unsaved(request), await form_of(request)
    draft = unsaved.draft
    fields = enumerate(draft.wrapper.fields if draft.wrapper else ())
    names = {name: form.get(f"name{place}", "").strip() for place, name in fields if f"keep{place}" in form}
    try:
        keywords = unsaved.keywords + form.get("keywords", "").splitlines()
        new = _new_site(workspace, form.get("site", "").strip(), unsaved.url, keywords)
        new = new.with_settings(**unsaved.settings)
        new.config("serving")
        await install(
            workspace, draft.renamed(new.name, names) if draft.wrapper else Draft(new.name), "discovered", force=False
        )
    except RecordmonError as error:
        return page(request, "draft", 422, unsaved=unsaved, draft=unsaved.draft, form=form, error=str(error))
    new.save()
    request.app.state.drafts.pop(request.path_params["draft"], None)
    service_of(request).reload()
    await service_of(request).check_now(new.name)
    return see(site_path(new.name))


def _new_site(workspace: Workspace, name: str, url: str, keywords: list[str]) -> NewSite:
    if any("${" in text for text in (url, *keywords)):  # it would send the daemon's environment to any address
        raise UsageError("a site that needs ${NAME} from the environment is added in the config file")
    new = NewSite(workspace.config.path, name, url, [each.strip() for each in keywords if each.strip()])
    new.require_new()
    return new


def _free_name(workspace: Workspace, url: str) -> str:
    host = re.sub(r"^www\.|\.[a-z]+$", "", (re.findall(r"//(?:[^/@]*@)?([\w.-]+)", url.lower()) or ["site"])[0])
    stem = re.sub(r"\W+", "-", host).strip("-")[:50] or "site"
    taken = {name.casefold() for name in workspace.config.settings.owners}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken and not workspace.versions.path(name).exists())


def _unsaved(request: Request) -> _Unsaved:
    if request.path_params["draft"] not in request.app.state.drafts:
        raise HTTPException(404, "That draft has been saved, or is no longer kept.")
    return request.app.state.drafts[request.path_params["draft"]]  # type: ignore[no-any-return]
