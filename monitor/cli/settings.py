"""`recordmon set`, `pause`, `resume` and `remove`."""

from typing import Annotated

import typer

from monitor.cli.options import ConfigOption, SiteOption, config_path, open_workspace


def set_site(
    site: SiteOption,
    url: Annotated[str | None, typer.Option(help="The address, or that of one keyword's results.")] = None,
    keyword: Annotated[list[str] | None, typer.Option(help="Repeatable. These replace the present ones.")] = None,
    every: Annotated[str | None, typer.Option(help="The time between checks, such as 15m or 1d.")] = None,
    cron: Annotated[str | None, typer.Option(help='The times of the checks, such as "0 8 * * 1-5".')] = None,
    timezone: Annotated[str | None, typer.Option(help="Of those times, such as Europe/Berlin.")] = None,
    max_pages: Annotated[int | None, typer.Option(help="How many pages of results to read.")] = None,
    config: ConfigOption = None,
) -> None:
    """Change a site's address, keywords, schedule or pages, and show them."""
    from monitor.cli import output
    from monitor.config import load_config
    from monitor.manage.site_settings import SiteSettings, change, settings_of

    wanted = SiteSettings(url=url, keywords=keyword, every=every, cron=cron, timezone=timezone, max_pages=max_pages)
    path = config_path(config)
    load_config(path, "none").site_names([site])
    if wanted != SiteSettings():
        change(path, site, wanted)
    for key, value in settings_of(load_config(path, "none"), site):
        if value:
            output.say(f"{key}: {', '.join(value) if isinstance(value, list) else value}")


def pause(site: SiteOption, config: ConfigOption = None) -> None:
    """Stop checking a site. It keeps its history."""
    _set_paused(site, config, True)


def resume(site: SiteOption, config: ConfigOption = None) -> None:
    """Check a paused site again."""
    _set_paused(site, config, False)


def _set_paused(site: str, config: ConfigOption, paused: bool) -> None:
    from monitor.cli import output
    from monitor.manage.site_settings import SiteSettings, change

    change(config_path(config), site, SiteSettings(paused=paused))
    output.say(f"{site} is paused." if paused else f"{site} is checked again.")


def remove(site: SiteOption, config: ConfigOption = None) -> None:
    """Stop watching a site, and take it out of the config. Its history stays in the database."""
    import asyncio

    from monitor.cli import output
    from monitor.manage import site_settings

    with open_workspace(config, needs="none") as workspace:
        with output.progress(f"Waiting for {site}"):
            asyncio.run(site_settings.remove(workspace, *workspace.config.site_names([site])))
        output.say(f"{site} is removed. A site that is added under that name goes on with its history.")
