"""A site's settings: its address, keywords, schedule and pages, pausing it and removing it."""

import re

from starlette.requests import Request
from starlette.responses import Response

from monitor.config import Config
from monitor.errors import RecordmonError, UsageError
from monitor.manage import site_settings
from monitor.manage.site_settings import SiteSettings, settings_of
from monitor.web.service import Form, form_of, see_with, service_of, site_of, site_path, workspace_of
from monitor.web.site_pages import site_page

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_DAYS = {"*": "every day", "1-5": "Monday to Friday"}
_DAILY = re.compile(r"(\d\d?) (\d\d?) \* \* (\*|1-5)")


async def show(request: Request) -> Response:
    return _page(request, Form())


async def save(request: Request) -> Response:
    service, name, form = service_of(request), site_of(request), await form_of(request)
    config = service.workspace.config
    before = config.settings.sites[name]
    try:
        site_settings.change(config.path, name, _changed(form, _as_form(config, name), str(config.zone)))
    except RecordmonError as error:
        return _page(request, form, error)
    service.reload()
    after = service.workspace.config.settings.sites[name]
    if (after.url, after.keywords, after.max_pages) != (before.url, before.keywords, before.max_pages):
        await service.check_anew(name)
    return see_with(request, site_path(name, "/settings"), "Saved.")


async def pause(request: Request) -> Response:
    service, name, paused = service_of(request), site_of(request), "paused" in await form_of(request)
    site_settings.change(service.workspace.config.path, name, SiteSettings(paused=paused))
    service.reload()
    note = "It keeps its history, and is not checked until you resume it." if paused else "It is checked again."
    return see_with(request, site_path(name, "/settings" * paused), note)


async def remove(request: Request) -> Response:
    service, name = service_of(request), request.path_params["site"]
    if name in service.workspace.config.settings.sites:  # or this is the second half of a double click
        await site_settings.remove(service.workspace, name)
        service.reload()
    return see_with(request, "/", f"{name[:64]} is removed. Add a site under that name to go on with its history.")


def _page(request: Request, sent: Form, error: Exception | None = None) -> Response:
    config, name = workspace_of(request).config, site_of(request)
    site, present = config.settings.sites[name], _as_form(config, name)
    form = present | {f"shown-{key}": value for key, value in present.items()} | dict(sent)
    return site_page(request, "settings", 422 if error else 200, form=form, error=error, entry=site, days=_DAYS)


def _as_form(config: Config, name: str) -> dict[str, str]:
    site, settings = config.settings.sites[name], settings_of(config, name)
    unit = next((unit for unit, seconds in _UNITS.items() if site.every % seconds == 0), "s")
    daily = _DAILY.fullmatch(site.cron or "") if site.timezone == str(config.zone) else None
    return {
        "url": settings.url or "",
        "keywords": "\n".join(settings.keywords or ()),
        "schedule": "daily" if daily else "own" if site.cron else "interval",
        "count": f"{site.every / _UNITS[unit]:g}",
        "unit": unit,
        "time": f"{daily[2]:0>2}:{daily[1]:0>2}" if daily else "08:00",
        "days": daily[3] if daily else "*",
        "pages": str(site.max_pages),
    }


def _changed(sent: Form, present: dict[str, str], zone: str) -> SiteSettings:
    """Only what differs from what the form showed, which may be out of date."""
    shown = {key: sent.get(f"shown-{key}", value) for key, value in present.items()}
    form = present | {key: value for key, value in sent.items() if value.split() != shown.get(key, "").split()}
    if not re.fullmatch(r"\d{1,6}", form["pages"], re.ASCII):
        raise UsageError("the number of pages should be a whole number")
    keywords = [each.strip() for each in form["keywords"].splitlines() if each.strip()]
    settings = SiteSettings(url=form["url"], keywords=keywords, max_pages=int(form["pages"]))
    if all(form[key] == present[key] for key in ("schedule", "count", "unit", "time", "days")):
        return settings
    if form["schedule"] == "interval":
        return settings.model_copy(update={"every": f"{form['count']}{form['unit']}"})
    if form["schedule"] == "daily":
        if not ((time := re.fullmatch(r"(\d\d?):(\d\d)", form["time"])) and form["days"] in _DAYS):
            raise UsageError("give a time of day, such as 08:00")
        cron = f"{int(time[2])} {int(time[1])} * * {form['days']}"
        return settings.model_copy(update={"cron": cron, "timezone": zone})
    return settings
