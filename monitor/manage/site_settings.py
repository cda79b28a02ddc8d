"""Changing a site's address, keywords, schedule and pages, pausing it, and removing it."""

import re
from pathlib import Path

from monitor.alerts.incidents import close_others
from monitor.config import Config
from monitor.config.values import web_address, without_login
from monitor.errors import UsageError
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.manage.new_site import template_of
from monitor.models import Strict
from monitor.signature.controls import origin_of
from monitor.store.workspace import Workspace

_PASSWORD = re.compile(r"^(\w+://[^/:@]*:)(?!\$\{)([^/@]*)@")


class SiteSettings(Strict):
    """As they are written in the config. In a change, None leaves one as it is."""

    url: str | None = None
    keywords: list[str] | None = None
    every: str | None = None
    cron: str | None = None
    timezone: str | None = None
    max_pages: int | None = None
    paused: bool | None = None


def settings_of(config: Config, name: str) -> SiteSettings:
    site, written = config.settings.sites[name], config.tables[name]
    return SiteSettings(
        url=_PASSWORD.sub(r"\1***@", written["url"]),
        keywords=written.get("keywords", []),
        every=None if site.cron else written.get("every", "1h"),
        cron=site.cron,
        timezone=site.timezone,
        max_pages=site.max_pages,
        paused=site.paused,
    )


def change(path: Path, name: str, wanted: SiteSettings) -> None:
    """Only what differs is written, so that the rest still follows [defaults]."""
    file = ConfigFile(path)
    config = file.require_valid()
    present = settings_of(config, *config.site_names([name]))
    if wanted.every and wanted.cron:
        raise UsageError("give an interval or times of day, not both")
    is_same_search = wanted.url in (None, present.url) and wanted.keywords in (None, present.keywords)
    url = present.url if is_same_search else _search_address(config, name, present, wanted)
    require_no_variable(url != present.url and (wanted.url or present.url))
    wanted = wanted.model_copy(update={"url": url})
    values = {key: value for key, value in wanted if value is not None and value != getattr(present, key)}
    require_no_variable([each for each in wanted.keywords or () if each not in (present.keywords or ())])
    require_no_variable({key: value for key, value in values.items() if key != "keywords"})
    if "url" in values:
        values["url"] = _moved(config, name, values["url"])
    if values.keys() & {"every", "cron"}:
        values = {"every": None, "cron": None} | values
    if values.get("keywords") == []:
        values["keywords"] = None
    file.put(("sites", name), values)
    file.save()


def _moved(config: Config, name: str, url: str) -> str:
    """A password that was shown as stars stays what it is."""
    site, written = config.settings.sites[name], config.tables[name]
    login = _PASSWORD.match(written["url"]) if ":***@" in url else None
    has_secrets = login or site.headers or site.login or "${" in str(written)
    if has_secrets and origin_of(without_login(url)) != origin_of(without_login(written["url"])):
        raise UsageError(
            "this site has secrets or headers, which are not to go to another host; add that as a new site"
        )
    return url.replace(":***@", f":{login[2]}@", 1) if login else url


def _search_address(config: Config, name: str, present: SiteSettings, wanted: SiteSettings) -> str | None:
    """A person pastes the address of one keyword's results."""
    keywords = present.keywords if wanted.keywords is None else wanted.keywords
    url = (wanted.url or present.url or "").strip()
    is_typed_in = any("{keyword}" in text for text in config.settings.sites[name].query)
    if not keywords and (is_typed_in or "{keyword}" in url):
        raise UsageError("this is a search, so it needs at least one keyword")
    if url != present.url:
        try:
            web_address(url)
        except ValueError as error:
            raise UsageError(f"the address cannot be used: {error}") from None
    if not keywords or is_typed_in or (url == present.url and "${" in url):
        return url
    templates = (template_of(url, each) for each in (*keywords, *(present.keywords or ())))
    if template := next(filter(None, templates), None):
        return template
    raise UsageError("the address has none of the keywords; search for one on the site, and copy that address")


async def remove(workspace: Workspace, name: str) -> None:
    """Its history and its wrapper's versions stay in the database, for a site of the same name to go on from."""
    async with workspace.site_lock(name):
        file = ConfigFile(workspace.config.path)
        config = file.require_valid()
        site = config.settings.sites[config.site_names([name])[0]]
        for target, settings in config.settings.alerts.items():
            if name in settings.sites:
                others = [each for each in settings.sites if each != name]
                file.put(("alerts", target), {"sites": others or None, "former_sites": [*settings.former_sites, name]})
        file.remove(("sites", name))
        file.save()
        for wrapper in site.wrappers(name):
            workspace.versions.remove_files(wrapper)
            workspace.controls.remove_copy(wrapper)
            close_others(workspace, wrapper, ())
