"""changedetection.io's data: url-watches.json or, in later versions, changedetection.json and a file a watch."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, model_validator

from monitor import toml_files
from monitor.errors import UsageError
from monitor.manage.importing.watch import Watch, Watches

Files = Mapping[str, Callable[[], str]]  # named from the data folder
SETTINGS_FILES = ("changedetection.json", "url-watches.json")
_PREFIX = re.compile(r"(xpath|json|jq)(?:1|raw)?:(.*)", re.S)
_SECONDS = {"weeks": 604800, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_WITHOUT_COUNTERPART = """browser_steps check_unique_lines conditions extract_lines_containing extract_text
    global_ignore_text ignore_status_codes ignore_text llm_intent notification_screenshot price_change_threshold_percent
    proxy text_should_not_be_present trigger_text webdriver_delay webdriver_js_execute_code""".split()
_ON_BY_DEFAULT = ("filter_text_added", "filter_text_removed", "filter_text_replaced")


class _Entry(BaseModel):
    """A watch, a group of them, or a part of the settings."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    url: str = ""
    title: str = ""
    page_title: str = ""
    tags: "list[str] | dict[str, _Entry]" = []
    include_filters: list[str] = []
    css_filter: str = ""  # of the oldest versions
    subtractive_selectors: list[str] = []
    global_subtractive_selectors: list[str] = []
    headers: dict[str, str] = {}
    notification_urls: list[str] = []
    time_between_check: dict[str, int | None] = {}
    minutes_between_check: int = 0
    time_between_check_use_default: bool = False
    fetch_backend: str = "system"
    processor: str = "text_json_diff"
    method: str = "GET"
    body: str = ""

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, value: Any) -> Any:
        return {key: each for key, each in value.items() if each is not None} if isinstance(value, dict) else value

    def has(self, key: str) -> Any:
        return (self.model_extra or {}).get(key)

    @property
    def seconds(self) -> int:
        span = sum(size * (self.time_between_check.get(unit) or 0) for unit, size in _SECONDS.items())
        return 0 if self.time_between_check_use_default else span or 60 * self.minutes_between_check

    @property
    def left_behind(self) -> list[str]:
        limit = self.has("time_schedule_limit")
        names = [key for key in _WITHOUT_COUNTERPART if self.has(key)]
        names += [key for key in _ON_BY_DEFAULT if self.has(key) is False]
        names += [key for key in ("notification_title", "notification_body") if self.url and self.has(key)]
        return names + ["time_schedule_limit"] * (isinstance(limit, dict) and bool(limit.get("enabled")))


class _Settings(BaseModel):
    headers: dict[str, str] = {}
    requests: _Entry = _Entry()
    application: _Entry = _Entry()


class _Store(BaseModel):
    settings: _Settings
    watching: dict[str, _Entry] = {}


def read(name: str, files: Files) -> Watches:
    """The name is that of the file with the settings."""
    store = toml_files.validated(_Store, _parsed(name, files), name)
    application = store.settings.application
    groups = dict(application.tags) if isinstance(application.tags, dict) else {}
    watches = []
    for path in sorted(each for each in files if re.fullmatch(r"[^/]+/(?:watch|tag)\.json", each)):
        try:
            entry = toml_files.validated(_Entry, _parsed(path, files), path)
        except UsageError as error:
            watches.append(Watch("", path, refusal=str(error)))
        else:
            (groups if path.endswith("tag.json") else store.watching)[path.partition("/")[0]] = entry
    for entry in store.watching.values():
        watches.append(_watch(entry, [groups[tag] for tag in entry.tags if tag in groups], store.settings))
    general = [*application.left_behind, *store.settings.requests.left_behind]
    general += [f"the headers in {path}" for path in files if re.search(r"headers[^/]*\.txt$", path)]
    return Watches(watches, [*general, "the history of snapshots, and the wording of notifications"])


def _parsed(name: str, files: Files) -> Any:
    try:
        return json.loads(files[name]())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON: {error}") from None


def _watch(entry: _Entry, groups: list[_Entry], settings: _Settings) -> Watch:
    application, own = settings.application, [entry, *groups]
    watch = Watch(entry.url.strip(), entry.title or entry.page_title, is_item=entry.processor == "restock_diff")
    watch.left_behind = [name for each in own for name in each.left_behind]
    backend = entry.fetch_backend if entry.fetch_backend != "system" else application.fetch_backend
    seconds = entry.seconds or settings.requests.seconds
    unit, size = next(each for each in _SECONDS.items() if seconds % each[1] == 0)
    watch.settings = {
        "every": seconds and f"{seconds // size}{unit[0]}",
        "fetcher": "http" if backend in ("html_requests", "system") else "browser",
        "headers": settings.headers | entry.headers,
        "form": dict(parse_qsl(entry.body, keep_blank_values=True)) if entry.method == "POST" else {},
        "paused": bool(entry.has("paused") or application.has("all_paused") or entry.has("browser_steps")),
    }
    if entry.has("browser_steps"):
        watch.left_behind.append("it is paused, since without those steps it would read another page")
    if re.search(r"\{[{%]", entry.url + entry.body):
        watch.refusal = "its address or body is a template; write a date there as {today}"
    elif entry.method != "GET" and (not watch.settings["form"] or entry.body.lstrip().startswith(("{", "[", "<"))):
        watch.refusal = f"it sends a {entry.method[:10]} that is no form"
    elif entry.processor not in ("text_json_diff", "restock_diff"):
        watch.refusal = f"it uses {entry.processor[:40]}, which has no counterpart"
    for text in filter(str.strip, (text for each in own for text in (*each.include_filters, each.css_filter))):
        watch.select(*_language_of(text))
    for each in (*own, application):
        for text in filter(str.strip, (*each.subtractive_selectors, *each.global_subtractive_selectors)):
            watch.select(*_language_of(text), is_left_out=True)
    if any(each.has("notification_muted") for each in own) or application.has("all_muted"):
        watch.settings["alert_when"] = [{"kinds": []}]  # its changes are logged, and none is announced
    else:
        watch.targets = next(filter(None, (each.notification_urls for each in (*own, application))), [])
    return watch


def _language_of(text: str) -> tuple[str, str]:
    if found := _PREFIX.fullmatch(text.strip()):
        return found[1].replace("jq", "json"), found[2]
    return "xpath" if text.lstrip().startswith(("/", "(/")) else "css", text
