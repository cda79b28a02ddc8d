"""For programs: health, metrics and the JSON API."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from monitor.report.export_formats import changed_fields
from monitor.report.standing import Standing, searches, summed_up
from monitor.store.rows import StoredRecord
from monitor.verify.explanation import Status
from monitor.web.service import LARGEST_ID, Service, number_in, service_of, site_of, workspace_of

_MOST_ROWS = 1000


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
    asked, limit = request.query_params, number_in(request, "limit", 100, _MOST_ROWS)
    rows, total = workspace_of(request).listings.records(
        site_of(request), asked.get("keyword"), asked.get("q", ""), None, False, limit, number_in(request, "offset", 0)
    )
    return JSONResponse({"total": total, "records": [_entry(row, "since") for row in rows]})


async def changes(request: Request) -> Response:
    """The newest first or, with `after`, the oldest first, so that a poller misses none."""
    after = number_in(request, "after", 0) if "after" in request.query_params else None
    limit, before = number_in(request, "limit", 100, _MOST_ROWS), number_in(request, "before", LARGEST_ID)
    rows = workspace_of(request).listings.changes(site_of(request), limit, before, after)
    entries = [_entry(row, "at", "kind") | {"fields": changed_fields(row)} for row in rows]
    return JSONResponse({"changes": entries})


async def check_now(request: Request) -> Response:
    service, name = service_of(request), site_of(request)
    was_running = service.is_checking(name)
    await service.check_now(name)
    return JSONResponse({"site": name, "started": not was_running}, 202)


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
