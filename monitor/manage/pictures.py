"""Records' pictures. They are fetched when they are first looked at, and kept beside the database."""

from collections.abc import Sequence
from contextlib import suppress

from monitor.config import Config
from monitor.errors import PageError
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.store.workspace import Workspace
from monitor.verify.inputs import File


async def picture_at(workspace: Workspace, fetcher: Fetcher, site: str, url: str) -> File | None:
    pictures = workspace.pictures
    async with workspace.lock(f"pictures-{pictures.path(url).name[0]}"):  # a page may show one picture several times
        if not (pictures.is_known(url) or workspace.config.settings.sites[site].paused):
            file = (await files_of(fetcher, workspace.config, site, [url])).get(url)
            pictures.keep(url, file)
    return pictures.at(url)


async def files_of(fetcher: Fetcher, config: Config, site: str, urls: Sequence[str]) -> dict[str, File]:
    """Those that could be had."""
    with suppress(PageError):
        async with fetcher.session(site, config) as fetch:
            return (await fetch(Job(files=tuple(urls)))).files if urls else {}
    return {}
