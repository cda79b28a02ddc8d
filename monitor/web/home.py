"""The overview: what needs a person, and then every site."""

from collections import Counter
from operator import itemgetter

from starlette.requests import Request
from starlette.responses import Response

from monitor.report.standing import summed_up
from monitor.web.charts import sparkline
from monitor.web.service import PAGE_SIZE, number_in, page, service_of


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
    return page(
        request,
        "overview",
        sites=shown,
        total=len(sites),
        listed=len(listed),
        number=number,
        wanted=wanted,
        tally=Counter(site["status"] for site in sites),
        proposals=[site for site in sites if site["proposal"]],
        troubled=[site for site in sites if (site["trouble_since"] or site["overdue"]) and not site["proposal"]],
        undelivered=[row for row in workspace.outbox.waiting() if row.error or row.target not in settings.alerts],
        trouble=service.trouble,
    )
