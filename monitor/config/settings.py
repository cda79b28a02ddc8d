"""The tables of config.toml."""

from collections import Counter
from datetime import datetime, time
from functools import cached_property
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from monitor.config.site import Defaults, Site
from monitor.config.values import DAY, Cron, Duration, Hours, Name, RedisUrl, Template, Timezone, Token, Url
from monitor.errors import did_you_mean
from monitor.models import Strict


class Target(Strict):
    url: str
    sites: tuple[str, ...] = ()
    former_sites: tuple[str, ...] = ()  # removed ones, whose alerts it gets again if they come back
    topics: tuple[Literal["changes", "maintenance"], ...] = ("changes", "maintenance")
    digest: Cron | None = None
    quiet: Hours | None = None
    timezone: Timezone = "UTC"
    title: Template | None = None
    body: Template | None = None
    pictures: bool | None = None  # by default, where a person reads the message

    def is_quiet_at(self, moment: datetime) -> bool:
        start, end = self.quiet or (time(), time())
        local = moment.astimezone(ZoneInfo(self.timezone)).time()
        return start <= local < end if start <= end else not end <= local < start

    def wants(self, topic: str, site: str) -> bool:
        return topic in self.topics and site in (self.sites + self.former_sites or [site])


class Browser(Strict):
    path: str | None = None
    tabs: Annotated[int, Field(ge=1, le=64)] = 4


class Web(Strict):
    enabled: bool = True
    host: str = "127.0.0.1"
    names: tuple[str, ...] = ()  # that it is reached by, besides its own address
    port: Annotated[int, Field(ge=0, le=65535)] = 8750
    token: Token | None = None
    url: Url | None = None  # at which people reach it, for the links in alerts
    timezone: Timezone | None = None  # of the times that people are shown, if not the machine's

    def listening_at(self, port: int) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def address(self, port: int | None = None) -> str | None:
        """For people on other machines too. Port 0 stands for one that is only known while it listens."""
        port = port or self.port
        if self.url or not (self.enabled and port):
            return self.url and self.url.rstrip("/")
        return f"http://{self.names[0]}:{port}" if self.names else self.listening_at(port)


class Heartbeat(Strict):
    url: Url
    every: Annotated[Duration, Field(ge=1)] = 60


class Queue(Strict):
    url: RedisUrl
    in_flight: Annotated[int, Field(ge=1, le=4096)] = 64  # fetches that the workers have at once


class Storage(Strict):
    keep_evidence: Duration = 90 * DAY


class Settings(Strict):
    defaults: Defaults = Defaults.model_construct()
    sites: dict[Name, Site] = {}
    alerts: dict[Name, Target] = {}
    browser: Browser = Browser.model_construct()
    storage: Storage = Storage.model_construct()
    web: Web = Web.model_construct()
    heartbeat: Heartbeat | None = None
    queue: Queue | None = None

    @cached_property
    def owners(self) -> dict[str, str]:
        """The site that each wrapper serves: its own, and that of its items' pages."""
        return {wrapper: name for name, site in self.sites.items() for wrapper in site.wrappers(name)}

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len({name.casefold() for name in self.sites}) < len(self.sites):
            raise ValueError("two site names differ only in case, and would share a wrapper file on some systems")
        uses = Counter(wrapper.casefold() for name, site in self.sites.items() for wrapper in site.wrappers(name))
        for wrapper in (wrapper for wrapper, count in uses.items() if count > 1):
            raise ValueError(f"follow.wrapper: {wrapper!r} is also the name of a site or of another site's wrapper")
        for name, target in self.alerts.items():
            for site in set(target.sites) - self.sites.keys():
                raise ValueError(f"alerts.{name}.sites: there is no site {site!r}{did_you_mean(site, self.sites)}")
        return self
