"""A site's pages: its records, changes, checks and wrapper, and one record's history."""

import difflib
from datetime import datetime
from itertools import pairwise
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.changes.diff import same_currency
from monitor.changes.identity import Identity
from monitor.clock import now
from monitor.extract.records import Record
from monitor.extract.wrapper import Field
from monitor.report.change_entries import is_web_link
from monitor.report.standing import summed_up
from monitor.store.rows import StoredRecord
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.web import charts
from monitor.web.service import (
    LARGEST_ID,
    PAGE_SIZE,
    number_in,
    page,
    see,
    service_of,
    site_of,
    site_path,
    workspace_of,
)

Shown = dict[str, Any]  # what a template is given of a record
_VERSIONS_A_PAGE = 10


async def records(request: Request) -> Response:
    workspace, name, asked = workspace_of(request), site_of(request), request.query_params
    identity, number = _identity(workspace, name), max(1, number_in(request, "page", 1, 10**6))
    query = {key: asked[key] for key in ("q", "keyword", "sort", "order") if asked.get(key)}
    rows, total = workspace.listings.records(
        name,
        query.get("keyword"),
        query.get("q", "").strip(),
        query.get("sort") if query.get("sort") in identity.fields else None,
        query.get("order") == "down",
        PAGE_SIZE,
        (number - 1) * PAGE_SIZE,
    )
    columns = [each for each in identity.fields if each != identity.link_field or each == identity.title_field]
    shown = [_entry(row, identity) for row in rows]
    return _tab(
        request, "records", rows=shown, total=total, number=number, query=query, identity=identity, columns=columns
    )


async def changes(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    identity = _identity(workspace, name)
    rows = workspace.listings.changes(name, PAGE_SIZE + 1, before=number_in(request, "before", LARGEST_ID))
    entries = [_entry(row, identity) | {"fields": row.differences} for row in rows]
    return _tab(request, "changes", rows=entries[:PAGE_SIZE], more=len(rows) > PAGE_SIZE, identity=identity)


async def checks(request: Request) -> Response:
    rows = workspace_of(request).log.checks(site_of(request), PAGE_SIZE + 1, number_in(request, "before", LARGEST_ID))
    return _tab(request, "checks", rows=rows[:PAGE_SIZE], more=len(rows) > PAGE_SIZE)


async def versions(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    wrappers = workspace.config.settings.sites[name].wrappers(name)
    wrapper = request.query_params.get("of") if request.query_params.get("of") in wrappers else name
    assert wrapper
    before = number_in(request, "before", LARGEST_ID)
    history = workspace.versions.history(wrapper, _VERSIONS_A_PAGE + 1, before)
    rows = [vars(row) | {"diff": _diff(earlier, row)} for row, earlier in zip(history, [*history[1:], None])]
    return _tab(
        request,
        "wrapper",
        wrapper=wrapper,
        wrappers=wrappers,
        present=workspace.versions.latest(wrapper),
        rows=rows[:_VERSIONS_A_PAGE],
        more=len(rows) > _VERSIONS_A_PAGE,
        repairs=workspace.repairs.newest(wrapper, 10),
    )


async def record(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    identity = _identity(workspace, name)
    states = [_entry(row, identity) for row in workspace.listings.states(name, number_in(request, "id", 0))]
    if not states:
        raise HTTPException(404, "There is no such record, or it has been withdrawn.")
    for earlier, later in pairwise(states):
        later["before"] = earlier["record"]
        later["has_returned"] = bool(earlier["until"] and earlier["until"] < later["since"])
    end = datetime.fromisoformat(states[-1]["until"]) if states[-1]["until"] else now()
    numeric = [each for each, field in identity.fields.items() if field.type in ("price", "number")]
    plotted = {each: chart for each in numeric if (chart := _chart(states, each, end))}
    return _tab(request, "record", states=states, latest=states[-1], charts=plotted, identity=identity)


async def check_now(request: Request) -> Response:
    await service_of(request).check_now(name := site_of(request))
    return see(site_path(name))


def _tab(request: Request, template: str, **context: object) -> Response:
    service, name = service_of(request), site_of(request)
    (site,) = summed_up(service.workspace, [name])
    feed = site_path(name, f"/feed.atom?token={request.app.state.keys.to(f'feed {name}')}")
    keywords = service.workspace.config.settings.sites[name].keywords
    return page(
        request, template, site=site, keywords=keywords, feed=feed, checking=service.is_checking(name), **context
    )


def _identity(workspace: Workspace, name: str) -> Identity:
    versions = filter(None, map(workspace.versions.latest, workspace.config.settings.sites[name].wrappers(name)))
    fields = {each: field for version in versions for each, field in version.wrapper.fields.items()}
    return Identity(fields or {"title": Field(xpath=".")})


def _entry(row: StoredRecord, identity: Identity) -> Shown:
    found = row.record
    url = found.values.get(identity.link_field or "")
    title = found.raw.get(identity.title_field) or row.name or "(no title)"
    return vars(row) | {"record": found, "title": title, "url": url if is_web_link(url) else None}


def _chart(states: list[Shown], name: str, end: datetime) -> Shown | None:
    """Of the values in the currency that the record has now."""
    known = [each for each in states if isinstance(each["record"].values.get(name), int | float)]
    known = [each for each in known if same_currency(each["record"], known[-1]["record"], name)]
    if not known:
        return None

    def value(state: Shown) -> float:
        found: Record = state["record"]
        return float(found.values[name] or 0)

    line = charts.history([(datetime.fromisoformat(each["since"]), value(each)) for each in known], end)
    texts = {key: pick(known, key=value)["record"].raw[name] for key, pick in (("least", min), ("most", max))}
    return {"line": line, "since": known[0]["since"], "latest": known[-1]["record"].raw[name], **texts}


def _diff(earlier: Version | None, version: Version) -> list[str]:
    before = earlier.text.splitlines() if earlier else []
    return list(difflib.unified_diff(before, version.text.splitlines(), n=2, lineterm=""))[3:]
