"""The overview: what needs a person, the news of all sites, and then every site."""

from collections import Counter
from functools import cache, partial
from operator import itemgetter
from zoneinfo import available_timezones

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.manage import config_file
from monitor.report.standing import summed_up
from monitor.store.workspace import Workspace
from monitor.web import troubles
from monitor.web.charts import sparkline
from monitor.web.entries import Entry, entry_of, identity_of
from monitor.web.service import LARGEST_ID, PAGE_SIZE, form_of, number_in, page, see_with, service_of, workspace_of

_MOST_TROUBLES = 8
_FIRST_NEWS = 8


async def overview(request: Request) -> Response:
    service, wanted = service_of(request), request.query_params.get("q", "").strip()
    workspace, settings = service.workspace, service.workspace.config.settings
    sites = sorted(summed_up(workspace), key=lambda site: site["site"].casefold())
    sites.sort(key=itemgetter("urgency"), reverse=True)
    listed = [site for site in sites if wanted.casefold() in site["site"].casefold()]
    number = max(1, number_in(request, "page", 1, 10**6))
    shown = listed[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    for site in shown:
        site["sparkline"] = sparkline(workspace.listings.counts(site["site"], settings.sites[site["site"]].searches))
    urgent = [site for site in sites if any(site["urgency"])]
    news = _news(workspace, _FIRST_NEWS + 1, LARGEST_ID)
    return page(
        request,
        "overview",
        sites=shown,
        total=len(sites),
        listed=len(listed),
        number=number,
        wanted=wanted,
        tally=Counter(site["state"] for site in sites),
        troubles=[*troubles.of_daemon(service), *(troubles.of_site(workspace, s) for s in urgent[:_MOST_TROUBLES])],
        further=len(urgent[_MOST_TROUBLES:]),
        news=news[:_FIRST_NEWS],
        more=len(news) > _FIRST_NEWS,
        has_targets=bool(settings.alerts),
        checking=any(service.is_checking(site["site"]) for site in urgent[:_MOST_TROUBLES]),
    )


async def news(request: Request) -> Response:
    rows = _news(workspace_of(request), PAGE_SIZE + 1, number_in(request, "before", LARGEST_ID))
    return page(request, "news", rows=rows[:PAGE_SIZE], more=len(rows) > PAGE_SIZE)


def _news(workspace: Workspace, limit: int, before: int) -> list[Entry]:
    identity = cache(partial(identity_of, workspace))
    rows = workspace.listings.news(workspace.config.settings.sites, limit, before)
    return [entry_of(row, identity(row.site)) for row in rows]


async def restore_config(request: Request) -> Response:
    service = service_of(request)
    service.reload()
    if None not in service.refused_edits:
        return see_with(request, "/", "The settings file has no mistake any more, so it was left as it is.")
    aside = config_file.restore(service.workspace.config)
    service.reload()
    kept = f" The edited file is kept as {aside.name}." if aside else ""
    return see_with(request, "/", f"The last settings that worked are back.{kept}")


async def ask_for_zone(request: Request) -> Response:
    return page(request, "zone", zones=_zones())


async def set_zone(request: Request) -> Response:
    service, zone = service_of(request), (await form_of(request)).get("zone", "")
    if zone not in _zones():
        raise HTTPException(400, "Choose one of the time zones.")
    file = config_file.ConfigFile(service.workspace.config.path)
    file.require_valid()
    file.put(("web",), {"timezone": zone})
    file.save()
    service.reload()
    return see_with(request, "/", f"Times are now shown in {zone}.")


@cache
def _zones() -> list[str]:
    return sorted(each for each in available_timezones() if each == "UTC" or ("/" in each and "Etc/" not in each))
