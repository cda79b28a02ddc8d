"""Downloads: exports, the feed, reports, pictures and saved pages."""

import asyncio
import io
import re
import tempfile
from typing import IO
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse

from monitor.config import Config
from monitor.extract.wrapper import picture_field
from monitor.manage.fields_in_use import fields_of
from monitor.manage.pictures import picture_at
from monitor.report import export_formats as formats
from monitor.report.change_entries import is_web_link
from monitor.store.workspace import Workspace
from monitor.web.service import number_in, see, service_of, site_of, workspace_of

_FEED_ENTRIES = 200
_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}
_REPORT_POLICY = "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


async def export(request: Request) -> Response:
    name, subject, form = site_of(request), request.path_params["subject"], request.path_params["form"]
    if subject not in formats.SUBJECTS or form not in _TYPES:
        raise HTTPException(404, "There is no such export.")
    file = await asyncio.to_thread(_written, workspace_of(request).config, name, subject, form)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}-{subject}.{form}"}
    chunks = iter(lambda: file.read(1 << 16), b"")
    return StreamingResponse(chunks, 200, headers, _TYPES[form], BackgroundTask(file.close))


def _written(config: Config, name: str, subject: str, form: str) -> IO[bytes]:
    """A long export has a thread and a connection of its own, so that checks go on."""
    text = io.TextIOWrapper(tempfile.TemporaryFile(), formats.encoding_of(form), newline="")  # noqa: SIM115
    with Workspace(config) as workspace:
        formats.write(workspace, [name], subject, form, text)
    text.seek(0)
    return text.detach()


async def feed(request: Request) -> Response:
    workspace, name = workspace_of(request), site_of(request)
    changes = workspace.records.changes(name, newest=_FEED_ENTRIES)
    return Response(formats.atom_feed(changes, [name], workspace.config), media_type="application/atom+xml")


async def report(request: Request) -> Response:
    folder, name = workspace_of(request).reports, request.path_params["name"]
    if not (re.fullmatch(r"\w[\w.-]{0,200}\.(?:html|jpg)", name) and (folder / name).is_file()):
        raise HTTPException(404, "There is no such report.")
    repairs = workspace_of(request).repairs
    if (repair := repairs.by_report(name)) and repair.outcome in ("amended", "outdated"):
        current = repairs.current(repair).report
        if current and current != name:
            return see(f"/reports/{quote(current)}")
    policy = f"{_REPORT_POLICY}; sandbox allow-same-origin allow-top-navigation-by-user-activation"
    return FileResponse(folder / name, headers={"Content-Security-Policy": policy})


async def picture(request: Request) -> Response:
    """A record's. The browser that shows it makes no request to the site."""
    service = service_of(request)
    workspace, file = service.workspace, None
    state = workspace.listings.by_id(number_in(request, "id", 0))
    if state and state.site in workspace.config.settings.sites:
        url = state.record.values.get(picture_field(fields_of(workspace, state.site)) or "")
        file = await picture_at(workspace, service.fetcher, state.site, str(url)) if is_web_link(url) else None
    if file is None:
        raise HTTPException(404, "There is no such picture.")
    return Response(file.body, media_type=file.type, headers={"Cache-Control": "private, max-age=86400"})


async def saved_page(request: Request) -> Response:
    """As text, and never as a page that a browser would run."""
    saved = workspace_of(request).repairs.page_of(number_in(request, "id", 0))
    if saved is None:
        raise HTTPException(404, "That page is no longer kept.")
    return PlainTextResponse(saved.source)
