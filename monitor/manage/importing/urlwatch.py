"""The job files of urlwatch and webchanges, and the reporters of the settings file beside them."""

from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

import yaml

from monitor.errors import UsageError
from monitor.interpret.selectors.path_steps import literal
from monitor.manage.importing.watch import Watch, Watches
from monitor.manage.targets import mail_url

JOB_FILES = ("jobs.yaml", "urls.yaml")
SETTINGS_FILES = ("urlwatch.yaml", "config.yaml")
_LONGEST = 1_000_000  # characters
_MOST_VALUES = 500_000  # with each alias written out
_CARRIED = "name url navigate use_browser enabled headers cookies params data method filter filters timeout useragent"
_OF_NO_CONSEQUENCE = "kind index_number note max_tries contextlines monospace is_markdown ignore_cached wait_until"
# They only prepare a text for comparing, as recordmon does by itself.
_TIDYING = "html2text strip striplines beautify format-json format-xml pretty-xml pdf2text pypdf absolute_links"
_BY_NAME = {
    "element-by-id": "//*[@id={}]",
    "element-by-class": "//*[contains(concat(' ', @class, ' '), concat(' ', {}, ' '))]",
    "element-by-tag": "//*[name()={}]",
}
_SERVICES = {
    "slack": "{webhook_url}",
    "discord": "{webhook_url}",
    "telegram": "tgram://{bot_token}/{chat_id}",
    "pushover": "pover://{user}@{app}",
    "pushbullet": "pbul://{api_key}",
    "prowl": "prowl://{api_key}",
    "ifttt": "ifttt://{key}@{event}",
}


def read(name: str, jobs: str, settings_text: str) -> Watches:
    settings = _table(next(iter(_documents("the settings file", settings_text)), None))
    found = Watches([], ["the schedule, which is in your crontab; the config's own is used"])
    targets = list(_targets(_table(settings.get("report")), found.left_behind))
    defaults = _table(settings.get("job_defaults"))
    documents = (each if isinstance(each, list) else [each] for each in _documents(name, jobs))
    for job in (job for document in documents for job in document):
        if not isinstance(job, dict) or not job.keys() & {"url", "navigate", "command"}:
            raise UsageError(f"{name} has an entry that is no job: it lacks url, navigate and command")
        kind = "browser" if job.get("navigate") or job.get("use_browser") else "url"
        watch = _watch(_table(defaults.get("all")) | _table(defaults.get(kind)) | _table(job), kind == "browser")
        watch.targets = targets
        found.watches.append(watch)
    return found


def _documents(name: str, text: str) -> list[Any]:
    @cache
    def size(node: yaml.Node) -> int:
        members = node.value if isinstance(node, yaml.CollectionNode) else ()
        return 1 + sum(size(each) if isinstance(each, yaml.Node) else size(each[0]) + size(each[1]) for each in members)

    if len(text) > _LONGEST:
        raise UsageError(f"{name} is larger than {_LONGEST // 1_000_000} MB")
    try:
        nodes = list(yaml.compose_all(text, yaml.SafeLoader))
        if sum(map(size, nodes)) > _MOST_VALUES:
            raise UsageError(f"{name} has more than {_MOST_VALUES:,} values, once its aliases are written out")
        return [each for each in map(yaml.constructor.SafeConstructor().construct_document, nodes) if each]
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise UsageError(f"{name} is not valid YAML{where}: {getattr(error, 'problem', error)}") from None
    except RecursionError:
        raise UsageError(f"{name} nests too deeply") from None


def _table(value: object) -> dict[str, Any]:
    return {str(key): each for key, each in value.items() if each is not None} if isinstance(value, dict) else {}


def _texts(value: object) -> dict[str, str]:
    if isinstance(value, str):
        return dict(parse_qsl(value, keep_blank_values=True))
    return {key: str(each) for key, each in _table(value).items()}


def _watch(job: dict[str, Any], needs_browser: bool) -> Watch:
    url, query = str(job.get("url") or job.get("navigate") or "").strip(), urlencode(_texts(job.get("params")))
    watch = Watch(url + ("&" if "?" in url else "?") + query if query else url, str(job.get("name", "")))
    cookies = "; ".join(f"{name}={value}" for name, value in _texts(job.get("cookies")).items())
    watch.settings = {
        "fetcher": "browser" if needs_browser else "http",
        "headers": _texts(job.get("headers")) | ({"Cookie": cookies} if cookies else {}),
        "form": _texts(job.get("data")),
        "timeout": job.get("timeout"),
        "user_agent": job.get("useragent"),
        "paused": job.get("enabled") is False,
    }
    watch.left_behind = [key for key in job if key not in f"{_CARRIED} {_OF_NO_CONSEQUENCE}".split()]
    method, data = str(job.get("method", "POST" if job.get("data") else "GET")).upper(), job.get("data")
    is_json = job.get("data_as_json") or (isinstance(data, str) and data.lstrip().startswith(("{", "[", "<")))
    if "command" in job:
        watch.refusal = "it is a command, and none is run"
    elif method != "GET" and (method != "POST" or is_json or not watch.settings["form"]):
        watch.refusal = f"it sends a {method[:10]} that is no form"
    for name, setting in _filters(job.get("filter") or job.get("filters") or []):
        _apply(watch, name, setting)
    return watch


def _filters(given: object) -> Iterator[tuple[str, Any]]:
    """A list, or the older "css:li,html2text"."""
    for each in given.split(",") if isinstance(given, str) else given if isinstance(given, list) else [given]:
        if isinstance(each, dict):
            yield from ((str(name), setting) for name, setting in each.items())
        else:
            name, _, setting = str(each).partition(":")
            yield name.strip(), setting


def _apply(watch: Watch, name: str, setting: Any) -> None:
    """A second selector would narrow what the first has found, which one selector cannot say."""
    options = _table(setting)
    text = str(options.get("selector") or options.get("path") or options.get("query") or setting)
    if name in ("css", "xpath", "jq", *_BY_NAME) and not watch.selectors:
        language = name.replace("jq", "json") if name not in _BY_NAME else "xpath"
        watch.select(language, _BY_NAME[name].format(literal(text)) if name in _BY_NAME else text)
        if "exclude" in options:
            watch.select(language, str(options["exclude"]), is_left_out=True)
        watch.left_behind += [f"{key} of the filter {name}" for key in ("skip", "maxitems") if key in options]
    elif name not in _TIDYING.split():
        watch.left_behind.append(f"the filter {name[:40]}")


def _targets(reporters: dict[str, Any], left_behind: list[str]) -> Iterator[str]:
    for name, settings in ((name, _table(each)) for name, each in reporters.items()):
        if not settings.get("enabled") or name in ("stdout", "browser"):
            continue
        if isinstance(chats := settings.get("chat_id"), list):
            settings["chat_id"] = "/".join(map(str, chats))
        try:
            yield _mail(settings) if name == "email" else _SERVICES[name].format_map(settings)
        except (KeyError, UsageError):
            left_behind.append(f"the reporter {name[:40]}")


def _mail(settings: dict[str, Any]) -> str:
    """It raises where the password is in a keyring."""
    smtp = _texts(settings["smtp"] if settings.get("method", "smtp") == "smtp" else None)
    user = "" if smtp.get("auth") == "False" else smtp.get("user") or str(settings["from"])
    password = smtp.get("insecure_password", "")
    if user and not password:
        raise UsageError("its password is not in the file")
    return mail_url(f"{smtp['host']}:{smtp['port']}", user, password, str(settings["to"]), str(settings["from"]))
