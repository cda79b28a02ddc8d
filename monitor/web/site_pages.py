"""A site's pages: its records, changes, checks and wrapper, and one record's history."""

import difflib
from datetime import datetime
from itertools import pairwise

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from monitor.changes.diff import same_currency
from monitor.clock import now
from monitor.extract.wrapper import Field, picture_field
from monitor.fields.price import Price
from monitor.manage.letting_go import let_go
from monitor.report.standing import state_of, summed_up
from monitor.report.word_search import with_words
from monitor.store.versions import Version
from monitor.web import charts, troubles
from monitor.web.entries import Entry, RecordList, entry_of, identity_of
from monitor.web.service import (
    LARGEST_ID,
    PAGE_SIZE,
    came_from,
    form_of,
    number_in,
    page,
    require_active,
    see,
    see_with,
    service_of,
    site_of,
    site_path,
    workspace_of,
)

_VERSIONS_A_PAGE = 10


async def records(request: Request) -> Response:
    workspace, name, asked = workspace_of(request), site_of(request), request.query_params
    identity, number = identity_of(workspace, name), max(1, number_in(request, "page", 1, 10**6))
    query = {key: asked[key] for key in ("q", "keyword", "sort", "order") if asked.get(key)}
    by = query.get("sort") if query.get("sort") in identity.fields else None
    listed = RecordList.asked_for(request, name, by, query.get("order") == "down")
    rows = listed.part(workspace, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    missing = with_words(workspace.listings.missing(name, listed.keyword), query.get("q", ""))
    if number == 1:
        rows[:0] = workspace.listings.as_they_are([e.id for e in missing[:PAGE_SIZE] if e.id not in listed.ids])
    apart = {identity.link_field, picture_field(identity.fields)} - {identity.title_field}
    return site_page(
        request,
        "records",
        rows=[entry_of(row, identity) for row in rows],
        total=len(listed.ids),
        missing=len(missing),
        number=number,
        query=query,
        view=listed.key,
        identity=identity,
        columns=[each for each in identity.fields if each not in apart],
    )


async def changes(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    identity = identity_of(workspace, name)
    rows = workspace.listings.changes(name, PAGE_SIZE + 1, before=number_in(request, "before", LARGEST_ID))
    entries = [entry_of(row, identity) for row in rows[:PAGE_SIZE]]
    return site_page(request, "changes", rows=entries, more=len(rows) > PAGE_SIZE, identity=identity)


async def checks(request: Request) -> Response:
    rows = workspace_of(request).log.checks(site_of(request), PAGE_SIZE + 1, number_in(request, "before", LARGEST_ID))
    entries = [vars(row) | {"state": state_of(row)} for row in rows[:PAGE_SIZE]]
    return site_page(request, "checks", rows=entries, more=len(rows) > PAGE_SIZE)


async def versions(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    wrappers = workspace.config.settings.sites[name].wrappers(name)
    wrapper = request.query_params.get("of") if request.query_params.get("of") in wrappers else name
    assert wrapper
    before = number_in(request, "before", LARGEST_ID)
    history = workspace.versions.history(wrapper, _VERSIONS_A_PAGE + 1, before)
    rows = [vars(row) | {"diff": _diff(earlier, row)} for row, earlier in zip(history, [*history[1:], None])]
    return site_page(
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
    identity = identity_of(workspace, name)
    states = [entry_of(row, identity) for row in workspace.listings.states(name, number_in(request, "id", 0))]
    if not states:
        raise HTTPException(404, "There is no such record, or it has been withdrawn.")
    for earlier, later in pairwise(states):
        later["before"] = earlier["record"]
        later["has_returned"] = bool(earlier["until"] and earlier["until"] < later["since"])
    latest = states[-1]
    is_missing = any(each.item_id == latest["item_id"] for each in workspace.listings.missing(name, None))
    numeric = [each for each, field in identity.fields.items() if field.is_number]
    plotted = {each: chart for each in numeric if (chart := _chart(states, each, identity.fields[each]))}
    return site_page(
        request, "record", states=states, latest=latest, is_missing=is_missing, charts=plotted, identity=identity
    )


async def check_now(request: Request) -> Response:
    service, name = service_of(request), site_of(request)
    require_active(service.workspace, name)
    await (service.check_anew(name, trust_empty=True) if "trust" in await form_of(request) else service.check_now(name))
    return see(came_from(request, site_path(name)))


async def let_field_go(request: Request) -> Response:
    service, name, field = service_of(request), site_of(request), (await form_of(request)).get("field", "")
    async with service.workspace.site_lock(name):
        let_go(service.workspace, name, [field])
    await service.check_anew(name)
    return see_with(request, site_path(name), f"{field} stays empty, unless the site shows it again.")


def site_page(request: Request, template: str, status: int = 200, /, **context: object) -> Response:
    service, name = service_of(request), site_of(request)
    (site,) = summed_up(service.workspace, [name])
    return page(
        request,
        template,
        status,
        site=site,
        trouble=troubles.of_site(service.workspace, site),
        keywords=service.workspace.config.settings.sites[name].keywords,
        feed=site_path(name, f"/feed.atom?token={request.app.state.keys.to(f'feed {name}')}"),
        checking=service.is_checking(name),
        **context,
    )


def _chart(states: list[Entry], name: str, field: Field) -> Entry | None:
    """Of the values in the currency that the record has now. What cannot be bought has no price."""

    def has_value(state: Entry) -> bool:
        values = state["record"].values
        is_sold_out = field.is_a(Price) and any(each is False for each in values.values())
        return isinstance(values.get(name), int | float) and not is_sold_out

    def value(state: Entry) -> float:
        return float(state["record"].values[name])

    def ending(place: int) -> datetime:
        ends = [states[place]["until"], *(each["since"] for each in states[place + 1 : place + 2])]
        return datetime.fromisoformat(min(filter(None, ends))) if any(ends) else now()

    known = {place: each for place, each in enumerate(states) if has_value(each)}
    if not known:
        return None
    last = known[max(known)]
    known = {place: each for place, each in known.items() if same_currency(each["record"], last["record"], name)}
    spells = [charts.Spell(datetime.fromisoformat(e["since"]), ending(place), value(e)) for place, e in known.items()]
    least, most = (pick(known.values(), key=value) for pick in (min, max))
    texts = {key: each["record"].raw[name] for key, each in (("least", least), ("most", most), ("latest", last))}
    return texts | {
        "lines": charts.history(spells, ending(len(states) - 1)),
        "since": spells[0].start,
        "is_flat": value(least) == value(most),
        "holds": last is states[-1],
    }


def _diff(earlier: Version | None, version: Version) -> list[str]:
    before = earlier.text.splitlines() if earlier else []
    return list(difflib.unified_diff(before, version.text.splitlines(), n=2, lineterm=""))[3:]
