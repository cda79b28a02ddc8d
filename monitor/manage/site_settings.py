"""Changing a site's address, keywords, schedule and pages, pausing it, and removing it."""

from pathlib import Path

from monitor.alerts.incidents import close_others
from monitor.config import Config
from monitor.config.values import web_address
from monitor.errors import UsageError
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.manage.new_site import template_of
from monitor.models import Strict
from monitor.signature.controls import origin_of
from monitor.store.workspace import Workspace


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
        url=written["url"],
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
    url = _search_address(config, name, present, wanted)
    require_no_variable(url != present.url and (wanted.url or present.url))
    wanted = wanted.model_copy(update={"url": url})
    values = {key: value for key, value in wanted if value is not None and value != getattr(present, key)}
    require_no_variable([each for each in wanted.keywords or () if each not in (present.keywords or ())])
    require_no_variable({key: value for key, value in values.items() if key != "keywords"})
    if (
        "url" in values
        and origin_of(values["url"]) != origin_of(present.url or "")
        and "${" in str(config.tables[name])
    ):
        raise UsageError("this site has secrets, which are not to go to another host; add that as a new site")
    if values.keys() & {"every", "cron"}:
        values = {"every": None, "cron": None} | values
    if values.get("keywords") == []:
        values["keywords"] = None
    file.put(("sites", name), values)
    file.save()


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
    if not keywords or is_typed_in:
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
                # With no site named, a target would get the news of all.
                file.put(("alerts", target), {"sites": others} if others else {"sites": None, "topics": []})
        file.remove(("sites", name))
        file.save()
        for wrapper in site.wrappers(name):
            workspace.versions.remove_files(wrapper)
            workspace.controls.remove_copy(wrapper)
            close_others(workspace, wrapper, ())
