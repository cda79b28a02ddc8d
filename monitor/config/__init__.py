"""config.toml, checked."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from monitor import toml_files
from monitor.config.secrets import Secrets, stored_secrets
from monitor.config.settings import Settings
from monitor.config.values import without_login
from monitor.errors import UsageError, did_you_mean

# Which of the environment's variables a command needs. With a queue, only the workers need the sites'.
Needs = Literal["all", "serving", "none"]
_SEARCH_KEYS = ("url", "form", "steps")


@dataclass(frozen=True)
class Config:
    path: Path
    settings: Settings
    secrets: Secrets
    tables: Mapping[str, dict[str, Any]]  # each site's keys as they are written, with ${NAME} still in them
    text: str

    @cached_property
    def folder(self) -> Path:
        return self.path.absolute().parent

    @cached_property
    def zone(self) -> ZoneInfo:
        """The one in which people are shown times."""
        from tzlocal import get_localzone_name

        with suppress(ZoneInfoNotFoundError):
            return ZoneInfo(self.settings.web.timezone or (get_localzone_name() or "UTC").replace("Etc/UTC", "UTC"))
        return ZoneInfo("UTC")

    def site_names(self, wanted: Sequence[str] | None = None) -> list[str]:
        """The wanted sites, or all of them."""
        sites = self.settings.sites
        for name in wanted or ():
            if name not in sites:
                raise UsageError(f"{self.path} has no site {name!r}{did_you_mean(name, sites)}")
        return list(dict.fromkeys(wanted or sites))

    def link_to(self, name: str, keyword: str) -> str | None:
        """A search's first page, without its secrets."""
        site = self.settings.sites.get(name)
        return self.secrets.hide(without_login(site.url_for(keyword))) if site else None

    def owner_of(self, wrapper: str) -> str:
        """The site of this name, or the one that reads its items' pages with the wrapper of this name."""
        return self.settings.owners.get(wrapper) or self.site_names([wrapper])[0]


def load_config(path: Path, needs: Needs = "all") -> Config:
    if not path.exists():
        raise UsageError(f"{path} does not exist; run `recordmon init` to start a workspace, or pass --config")
    return parse_config(toml_files.read_text(path), path, needs)


def parse_config(text: str, path: Path, needs: Needs = "all") -> Config:
    written = toml_files.parse(text, path)
    left_to_workers = ("sites.", "defaults.") if needs == "serving" and "queue" in written else ()
    stored = stored_secrets(path) if needs != "none" else {}
    secrets = Secrets(path, lambda key: needs != "none" and not key.startswith(left_to_workers), stored)
    data, tables = secrets.expanded(written), {}
    defaults, sites = data.get("defaults", {}), data.get("sites", {})
    if isinstance(defaults, dict) and isinstance(sites, dict):
        data["sites"] = {name: _with_defaults(site, defaults) for name, site in sites.items()}
        tables = {
            name: {key: site.get(key, written.get("defaults", {}).get(key)) for key in data["sites"][name]}
            for name, site in written.get("sites", {}).items()
            if isinstance(site, dict)
        }

    def place(at: toml_files.Location) -> toml_files.Location:
        inherited = len(at) > 2 and at[0] == "sites" and at[2] in defaults and at[2] not in sites[at[1]]
        return ["defaults", *at[2:]] if inherited else at

    return Config(path, toml_files.validated(Settings, data, path, place), secrets, tables, text)


def _with_defaults(site: object, defaults: dict[str, Any]) -> object:
    if not isinstance(site, dict):
        return site
    replaced = {"every", "cron"} if site.keys() & {"every", "cron"} else set()
    search = str([site.get(key, defaults.get(key)) for key in _SEARCH_KEYS])
    if "{keyword}" not in search:
        replaced.add("keywords")
    if "{page}" in search or site.get("infinite_scroll"):
        replaced.add("next_page")
    return {key: value for key, value in defaults.items() if key not in replaced} | site
