"""Records' pictures. They are fetched when they are first looked at, and kept beside the database."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from monitor.clock import now
from monitor.config import Config
from monitor.errors import PageError
from monitor.fetch.fetcher import Fetcher
from monitor.fetch.job import Job
from monitor.report.inert_page import picture_type
from monitor.store.files import write_whole
from monitor.store.workspace import Workspace
from monitor.verify.inputs import File

_RETRY_SECONDS = 3600
_KEPT_SECONDS = 30 * 86400


async def picture_at(workspace: Workspace, fetcher: Fetcher, site: str, url: str) -> File | None:
    """Its file holds its type, a line break and its bytes. An empty one stands for a picture that did not come."""
    name = blake2b(url.encode(), digest_size=16).hexdigest()
    path = _folder(workspace) / name
    async with workspace.lock(f"pictures-{name[0]}"):  # a page may show one picture several times
        is_known = path.exists() and (path.stat().st_size or _age(path) < _RETRY_SECONDS)
        if not is_known and workspace.config.settings.sites[site].paused:
            return None
        if not is_known:
            file = (await files_of(fetcher, workspace.config, site, [url])).get(url)
            kind = file and picture_type(file)
            write_whole(path, f"{kind}\n".encode() + file.body if file and kind else b"")
    declared, _, body = path.read_bytes().partition(b"\n")
    return File(declared.decode(), body) if body else None


async def files_of(fetcher: Fetcher, config: Config, site: str, urls: Sequence[str]) -> dict[str, File]:
    """Those that could be had."""
    with suppress(PageError):
        async with fetcher.session(site, config) as fetch:
            return (await fetch(Job(files=tuple(urls)))).files if urls else {}
    return {}


def drop_old_pictures(workspace: Workspace) -> None:
    for path in _folder(workspace).glob("*"):
        if _age(path) > _KEPT_SECONDS:
            path.unlink(missing_ok=True)


def _folder(workspace: Workspace) -> Path:
    return workspace.folder / ".recordmon" / "pictures"


def _age(path: Path) -> float:
    return now().timestamp() - path.stat().st_mtime
