"""The pictures that go with a run's alerts. They are fetched within the site's bounds, and never by Apprise."""

from contextlib import suppress

from monitor.alerts.messages import codec, merged, picture_of
from monitor.alerts.sending import takes_pictures
from monitor.errors import RecordmonError
from monitor.fetch.job import Fetch, Job
from monitor.store.workspace import Workspace


async def fetch_alert_pictures(workspace: Workspace, fetch: Fetch, site: str) -> None:
    """An alert goes without one that does not come."""
    with suppress(RecordmonError, OSError):
        for target in workspace.config.settings.alerts:
            url = picture_of(merged([codec().validate_json(row.alert) for row in workspace.outbox.held(site, target)]))
            if url and not workspace.pictures.is_known(url) and takes_pictures(workspace.config, target):
                file = (await fetch(Job(files=(url,)))).files.get(url)
                workspace.pictures.keep(url, file)
