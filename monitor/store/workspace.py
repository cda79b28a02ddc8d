"""A workspace: a config, and all that is kept beside it."""

from pathlib import Path
from typing import Self

from filelock import AsyncFileLock

from monitor.config import Config
from monitor.digests import digest
from monitor.store.control_signatures import ControlSignatures
from monitor.store.database import Database
from monitor.store.followed_pages import Items
from monitor.store.healthy_pages import HealthyPages
from monitor.store.incident_log import Incidents
from monitor.store.listings import Listings
from monitor.store.log import Log
from monitor.store.matches import Matches
from monitor.store.outbox import Outbox
from monitor.store.picture_files import Pictures
from monitor.store.record_states import Records
from monitor.store.repair_log import Repairs
from monitor.store.shortcut_states import Shortcuts
from monitor.store.versions import Versions


class Workspace:
    def __init__(self, config: Config) -> None:
        self.folder = config.folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.db = Database(self.folder / "recordmon.db")
        self.versions = Versions(self.db, self.folder / "wrappers")
        self.log = Log(self.db)
        self.records = Records(self.db)
        self.outbox = Outbox(self.db)
        self.matches = Matches(self.db)
        self.controls = ControlSignatures(self.db, self.folder / "wrappers")
        self.listings = Listings(self.db)
        self.items = Items(self.db)
        self.shortcuts = Shortcuts(self.db)
        self.repairs = Repairs(self.db)
        self.incidents = Incidents(self.db)
        self.healthy_pages = HealthyPages(self.db)
        self.pictures = Pictures(self.folder / ".recordmon" / "pictures")
        self.dashboard_url = config.settings.web.address()  # a change of [web] waits for the next start
        self.take_config(config)

    def take_config(self, config: Config) -> None:
        """`serve` does so again when the file changes."""
        self.config = config
        sites = config.settings.sites
        searches = {(name, keyword) for name, site in sites.items() for keyword in site.searches}
        unread = {name for name, keyword in searches if "${" in keyword}  # this command has not read the environment
        self.log.unwatch_others(searches, unread)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    def report_path(self, name: str | None) -> Path | None:
        return self.reports / name if name else None

    def lock(self, name: str, wait: bool = True) -> AsyncFileLock:
        """Held against other processes too, and freed by the system if its holder dies."""
        return AsyncFileLock(
            self.folder / ".recordmon" / f"{name}.lock", timeout=-1 if wait else 0, run_in_executor=False
        )

    def target_lock(self, target: str) -> AsyncFileLock:
        return self.lock(f"target-{digest(target):08x}")

    def site_lock(self, site: str, wait: bool = True) -> AsyncFileLock:
        """It also covers the wrapper of the site's items, and can be asked for by that name."""
        return self.lock(f"site-{self.config.settings.owners.get(site, site)}", wait)
