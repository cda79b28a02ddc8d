"""For programs: health, metrics and the JSON API."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from monitor import toml_files
from monitor.config.values import Name
from monitor.errors import UsageError
from monitor.manage import site_settings
from monitor.manage.site_settings import SiteSettings
from monitor.models import Strict
from monitor.report.export_formats import changed_fields
from monitor.report.standing import Standing, searches, summed_up
from monitor.store.rows import StoredRecord
from monitor.toml_files import Model
from monitor.verify.explanation import Status
from monitor.web import adding
from monitor.web.entries import RecordList
from monitor.web.service import LARGEST_ID, Service, number_in, require_active, service_of, site_of, workspace_of

_MOST_ROWS = 1000


class _NewSite(Strict):
    name: Name
    url: str
    keywords: list[str] = []


async def health(request: Request) -> Response:
    trouble = service_of(request).trouble
    return PlainTextResponse(f"{trouble or 'ok'}\n", 503 if trouble else 200)


async def metrics(request: Request) -> Response:
    return Response(generate_latest(_Metrics(service_of(request))), media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def status(request: Request) -> Response:
    workspace = workspace_of(request)
    rows = list(searches(workspace, workspace.config.site_names(None)))
    return JSONResponse({"searches": rows, "undelivered": list(map(vars, workspace.outbox.waiting()))})


async def records(request: Request) -> Response:
    limit, offset = number_in(request, "limit", 100, _MOST_ROWS), number_in(request, "offset", 0)
    listed = RecordList.asked_for(request, site_of(request))
    rows = [_entry(row, "since") for row in listed.part(workspace_of(request), offset, limit)]
    return JSONResponse({"total": len(listed.ids), "view": listed.key, "records": rows})


async def changes(request: Request) -> Response:
    """The newest first or, with `after`, the oldest first, so that a poller misses none."""
    after = number_in(request, "after", 0) if "after" in request.query_params else None
    limit, before = number_in(request, "limit", 100, _MOST_ROWS), number_in(request, "before", LARGEST_ID)
    rows = workspace_of(request).listings.changes(site_of(request), limit, before, after)
    entries = [_entry(row, "at", "kind") | {"fields": changed_fields(row)} for row in rows]
    return JSONResponse({"changes": entries})


async def check_now(request: Request) -> Response:
    service, name = service_of(request), site_of(request)
    require_active(service.workspace, name)
    was_running = service.is_checking(name)
    await service.check_now(name)
    return JSONResponse({"site": name, "started": not was_running}, 202)


async def settings(request: Request) -> Response:
    return _settings(request, site_of(request))


async def change_settings(request: Request) -> Response:
    service, name = service_of(request), site_of(request)
    site_settings.change(service.workspace.config.path, name, await _body(request, SiteSettings))
    service.reload()
    return _settings(request, name)


async def add_site(request: Request) -> Response:
    service, wanted = service_of(request), await _body(request, _NewSite)
    plan = await adding.plan_for(service, wanted.name, wanted.url, wanted.keywords)
    if plan.draft.refusal:
        raise UsageError(plan.draft.refusal)
    await adding.add(service, plan)
    return _settings(request, wanted.name, 201)


async def remove_site(request: Request) -> Response:
    service = service_of(request)
    await site_settings.remove(service.workspace, site_of(request))
    service.reload()
    return Response(status_code=204)


def _settings(request: Request, name: str, status: int = 200) -> Response:
    config = workspace_of(request).config
    return JSONResponse({"site": name, **site_settings.settings_of(config, name).model_dump()}, status)


async def _body(request: Request, model: type[Model]) -> Model:
    try:
        return toml_files.validated(model, await request.json(), "the body")
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body is not JSON.") from None


def _entry(row: StoredRecord, *columns: str) -> dict[str, object]:
    named = {column: getattr(row, column) for column in ("id", *columns)}
    return named | {"keyword": row.keyword or None, "record": row.record.values, "raw": row.record.raw}


@dataclass
class _Metrics:
    service: Service

    def collect(self) -> Iterator[Metric]:
        service, workspace = self.service, self.service.workspace
        rows = summed_up(workspace)
        yield GaugeMetricFamily("recordmon_healthy", "Whether /healthz passes.", int(not service.trouble))
        checks = CounterMetricFamily("recordmon_checks", "Checks since serve started.", labels=["status"])
        for status in get_args(Status):  # all from the start, so that a monitor sees the first failure as a rise
            checks.add_metric([status], service.counts[status])
        yield checks
        yield _gauge("site_status", "The worst status of a site's searches.", [(r, 1) for r in rows], "site", "status")
        yield _gauge("site_records", "Records in its last checks.", [(r, r["records"] or 0) for r in rows], "site")
        checked = [(r, datetime.fromisoformat(r["checked_at"]).timestamp()) for r in rows if r["checked_at"]]
        yield _gauge("site_last_check_timestamp_seconds", "When its last check started.", checked, "site")
        yield _gauge(
            "site_incidents", "Its searches with an open incident.", [(r, r["incidents"]) for r in rows], "site"
        )
        yield _gauge("site_proposal", "Whether a repair is waiting.", [(r, bool(r["proposal"])) for r in rows], "site")
        waiting = [(vars(each), each.alerts) for each in workspace.outbox.waiting()]
        yield _gauge("undelivered_alerts", "Alerts in the outbox.", waiting, "target")


def _gauge(name: str, meaning: str, values: Sequence[tuple[Standing, float]], *labels: str) -> Metric:
    gauge = GaugeMetricFamily(f"recordmon_{name}", meaning, labels=labels)
    for row, value in values:
        gauge.add_metric([row[label] for label in labels], value)
    return gauge
