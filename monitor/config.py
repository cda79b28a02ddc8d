"""config.toml, checked."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, quote, urlsplit
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale, UnknownLocaleError
from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from monitor import toml_files
from monitor.changes.conditions import Condition
from monitor.errors import UsageError, did_you_mean
from monitor.extract.wrapper import Selector, Strict

DEFAULT_THRESHOLD = 0.75
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+=/-]{15,}")
_SECRET_PARAMETER = re.compile("key|token|secret|pass|auth|sig", re.I)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _seconds(value: object) -> float:
    text = str(value).lower()
    part = r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)"
    if not re.fullmatch(rf"\s*(?:{part}\s*)+", text):
        raise ValueError(f'{value!r} is not a duration such as "30s", "15m", "1h" or "1d"')
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(part, text))
    if seconds > 100 * 366 * _UNITS["d"]:
        raise ValueError("should be at most 100 years")
    return seconds


def _seconds_or_number(value: object) -> object:
    return _seconds(value) if isinstance(value, str) and value[-1:].isalpha() else value


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("a name has up to 64 letters, digits, '_', '-' and '.', and starts with a letter or digit")
    return name


def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields: minute, hour, day, month and weekday")
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f"{expression!r} is not a usable cron expression: {error or 'it never fires'}") from None
    return expression


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name!r}{did_you_mean(name, available_timezones())}") from None
    return name


def _locale(name: str) -> str:
    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f'unknown locale {name!r}; write it as "de" or "en-GB"') from None


def _url(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an address that starts with http:// or https://")
    for placeholder in re.findall(r"(?<!\$)\{(\w+)\}", url):
        if placeholder != "keyword":
            raise ValueError(f"unknown placeholder {{{placeholder}}}{did_you_mean(placeholder, ['{keyword}'])}")
    return url


def _keywords(keywords: tuple[str, ...]) -> tuple[str, ...]:
    if not all(keyword.strip() for keyword in keywords):
        raise ValueError("a keyword is blank")
    return tuple(dict.fromkeys(keyword.strip() for keyword in keywords))


Name = Annotated[str, AfterValidator(_name)]
Duration = Annotated[float, BeforeValidator(_seconds)]
Seconds = Annotated[float, BeforeValidator(_seconds_or_number), Field(ge=0, le=86400)]
Cron = Annotated[str, AfterValidator(_cron)]
Timezone = Annotated[str, AfterValidator(_timezone)]


class Defaults(Strict):
    url: Annotated[str, AfterValidator(_url)] = ""
    keywords: Annotated[tuple[str, ...], AfterValidator(_keywords)] = ()
    every: Annotated[Duration, Field(ge=1)] = 3600
    cron: Cron | None = None
    timezone: Timezone = "UTC"
    jitter: Seconds | None = None
    fetcher: Literal["browser", "http", "auto"] = "browser"
    delay: Seconds = 2
    robots: bool = True
    timeout: Annotated[Seconds, Field(gt=0)] = 30
    next_page: Selector | None = None
    max_pages: Annotated[int, Field(ge=1, le=1000)] = 5
    locale: Annotated[str, AfterValidator(_locale)] | None = None
    repair: Literal["auto", "review", "off"] = "auto"
    threshold: Annotated[float, Field(ge=0, le=1)] = DEFAULT_THRESHOLD
    key: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    alert_when: tuple[Condition, ...] = ()
    failures_before_alert: Annotated[int, Field(ge=1)] = 3

    @model_validator(mode="after")
    def _one_schedule(self) -> Self:
        if {"every", "cron"} <= self.model_fields_set:
            raise ValueError("give every or cron, not both")
        return self


class Site(Defaults):
    url: Annotated[str, AfterValidator(_url)]

    @model_validator(mode="after")
    def _keywords_have_a_place(self) -> Self:
        if self.keywords and "{keyword}" not in self.url:
            raise ValueError("keywords are given, but url has no {keyword} to put them in")
        if "{keyword}" in self.url and not self.keywords:
            raise ValueError('url has {keyword}, so it needs keywords = ["..."]')
        return self

    @property
    def searches(self) -> tuple[str, ...]:
        """Its keywords; a fixed page is one search with an empty keyword."""
        return self.keywords or ("",)

    def url_for(self, keyword: str) -> str:
        return self.url.replace("{keyword}", quote(keyword, safe=""))


class Target(Strict):
    url: str
    sites: tuple[str, ...] = ()
    topics: tuple[Literal["changes", "maintenance"], ...] = ("changes", "maintenance")
    digest: Cron | None = None
    timezone: Timezone = "UTC"


class Browser(Strict):
    path: str | None = None
    tabs: Annotated[int, Field(ge=1, le=64)] = 4


class Web(Strict):
    enabled: bool = True
    port: Annotated[int, Field(ge=0, le=65535)] = 8750
    token: str | None = None


class Storage(Strict):
    keep_evidence: Duration = 90 * _UNITS["d"]


class Settings(Strict):
    defaults: Defaults = Defaults.model_construct()
    sites: dict[Name, Site] = {}
    alerts: dict[Name, Target] = {}
    browser: Browser = Browser.model_construct()
    storage: Storage = Storage.model_construct()
    web: Web = Web.model_construct()

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len({name.casefold() for name in self.sites}) < len(self.sites):
            raise ValueError("two site names differ only in case, and would share a wrapper file on some systems")
        for name, target in self.alerts.items():
            for site in set(target.sites) - self.sites.keys():
                raise ValueError(f"alerts.{name}.sites: there is no site {site!r}{did_you_mean(site, self.sites)}")
        return self


@dataclass(frozen=True)
class Config:
    path: Path
    settings: Settings
    secrets: Mapping[str, str]  # what it reads from the environment into sites' addresses, with each variable's name

    @cached_property
    def folder(self) -> Path:
        return self.path.absolute().parent

    def site_names(self, wanted: Sequence[str] | None = None) -> list[str]:
        """The wanted sites, or all of them."""
        sites = self.settings.sites
        for name in wanted or ():
            if name not in sites:
                raise UsageError(f"{self.path} has no site {name!r}{did_you_mean(name, sites)}")
        return list(dict.fromkeys(wanted or sites))

    def without_secrets(self, text: str) -> str:
        for secret, name in self.secrets.items():
            spelled = f"(?:{re.escape(secret)}|{re.escape(quote(secret, safe=''))})"
            # Anything but a token may also be an ordinary word, or a part of every link.
            pattern = spelled if _TOKEN.fullmatch(secret) else rf"(?<==){spelled}(?![\w-])|(?<=:){spelled}(?=@)"
            text = re.sub(pattern, f"${{{name}}}", text)
        return text


def load_config(path: Path, need_secrets: bool = True) -> Config:
    """Commands that neither fetch nor send do without the environment's secrets."""
    if not path.exists():
        raise UsageError(f"{path} does not exist; run `recordmon init` to start a workspace, or pass --config")
    return parse_config(toml_files.read_text(path), path, need_secrets)


def parse_config(text: str, path: Path, need_secrets: bool = True) -> Config:
    secrets: dict[str, str] = {}

    def expanded(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: expanded(inner, f"{key}.{name}".lstrip(".")) for name, inner in value.items()}
        if isinstance(value, list):
            return [expanded(inner, key) for inner in value]
        return _VARIABLE.sub(lambda match: variable(match, key), value) if isinstance(value, str) else value

    def variable(match: re.Match[str], key: str) -> str:
        if value := os.environ.get(match[1]):
            if key.startswith(("sites.", "defaults.")) and key.endswith(".url") and len(value) >= 6:
                secrets.update(dict.fromkeys(_secret_parts(value), match[1]))
            return value
        if need_secrets:
            raise UsageError(f"{path}: {key}: the environment variable {match[1]} is not set")
        return f"https://{match[0]}" if key.endswith(".url") and not match.start() else match[0]

    data = expanded(toml_files.parse(text, path), "")
    defaults, sites = data.get("defaults", {}), data.get("sites", {})
    if isinstance(defaults, dict) and isinstance(sites, dict):
        data["sites"] = {name: _with_defaults(site, defaults) for name, site in sites.items()}

    def place(at: toml_files.Location) -> toml_files.Location:
        inherited = len(at) > 2 and at[0] == "sites" and at[2] in defaults and at[2] not in sites[at[1]]
        return ["defaults", *at[2:]] if inherited else at

    return Config(path, toml_files.validated(Settings, data, path, place), secrets)


def _secret_parts(value: str) -> list[str]:
    if "://" not in value:
        return [value]
    parts = urlsplit(value)
    named = [each for name, each in parse_qsl(parts.query) if _SECRET_PARAMETER.search(name) or _TOKEN.fullmatch(each)]
    in_path = [each for each in parts.path.split("/") if _TOKEN.fullmatch(each) and each.isalnum()]
    return [each for each in (parts.password, *named, *in_path) if each and each != "{keyword}"]


def _with_defaults(site: object, defaults: dict[str, Any]) -> object:
    if not isinstance(site, dict):
        return site
    replaced = {"every", "cron"} if site.keys() & {"every", "cron"} else set()
    if "{keyword}" not in str(site.get("url", defaults.get("url"))):
        replaced.add("keywords")
    return {key: value for key, value in defaults.items() if key not in replaced} | site
