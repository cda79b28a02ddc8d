"""Watches as sites, wrappers and targets. A watch that is there already is left as it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from monitor import toml_files
from monitor.config.secrets import stored_secrets
from monitor.config.site import Site
from monitor.errors import UsageError
from monitor.extract.wrapper import Wrapper
from monitor.manage.config_file import ConfigFile
from monitor.manage.importing.watch import Watch, Watches
from monitor.manage.targets import free_variable, is_usable, store_secrets
from monitor.store.files import write_whole
from monitor.store.wrapper_text import rewritten

MAX_WATCHES = 10_000
_SECRET_HEADER = re.compile("auth|cookie|key|token|secret|session", re.I)
_SECRET_IN_URL = re.compile(
    r"(//[^/:@]+:(?=[^/@]+@)|[?&](?:(?:api|access)?[-_]?key|[\w-]*(?:token|secret)|password|auth|signature)=)([^&#@]+)",
    re.I,
)
_PREFACE = "# Imported. The first check decides whether this is a list or a text, and writes the selectors here.\n"


@dataclass
class Moved:
    """What became of one watch."""

    label: str
    site: str = ""
    is_new: bool = False
    refusal: str = ""
    left_behind: list[str] = field(default_factory=list)


class Move:
    """Nothing is written until it is saved."""

    def __init__(self, path: Path, found: Watches) -> None:
        if len(found.watches) > MAX_WATCHES:
            raise UsageError(f"there are more than {MAX_WATCHES:,} watches")
        self._file = ConfigFile(path)
        self._config = self._file.require_valid()
        self._secrets = stored_secrets(path)
        self._present = {name.casefold(): name for name in self._config.settings.owners}
        self._claimed: set[str] = set()
        self._sites: dict[str, dict[str, Any]] = {}
        self._wrappers: dict[str, str] = {}
        self._told: defaultdict[str, list[str]] = defaultdict(list)  # the sites of each target's address
        self._new_targets: dict[str, dict[str, Any]] = {}
        self.moved = list(map(self._move, found.watches))
        self.targets = [self._target(url, sites) for url, sites in self._told.items()]
        self._file.append("sites", self._sites)
        self._file.append("alerts", self._new_targets)
        self._file.check()

    def save(self) -> None:
        """The config comes last, so that a daemon finds all that it names."""
        if self._sites:
            for name, text in self._wrappers.items():
                write_whole(self._wrapper_path(name), text)
            if self._secrets:
                store_secrets(self._config, self._secrets)
            self._file.save()

    def _move(self, watch: Watch) -> Moved:
        url = watch.url.replace("{", "%7B").replace("}", "%7D")
        moved = Moved(watch.title or re.sub(r"(?<=//)[^/]*@|[?#].*", "", url)[:80], left_behind=watch.left_behind)
        settings: dict[str, Any] = {"url": url} | {key: value for key, value in watch.settings.items() if value}
        if refusal := watch.refusal or _fault_in(settings):
            return Moved(moved.label, refusal=refusal)
        layout = watch.layout
        wrapper = Wrapper(record=layout.record, fields=layout.fields, pending=not watch.is_item)
        text = _PREFACE * wrapper.pending + rewritten("", wrapper)
        moved.site, moved.is_new = self._name_for(watch.title, url, text)
        if not moved.is_new:
            return moved
        settings["url"] = _SECRET_IN_URL.sub(lambda found: found[1] + self._kept_secret(moved.site, found[2]), url)
        for name, value in settings.get("headers", {}).items():
            if value and _SECRET_HEADER.search(name):
                settings["headers"][name] = self._kept_secret(f"{moved.site}_{name}", value)
        self._sites[moved.site], self._wrappers[moved.site] = settings, text
        for target in dict.fromkeys(filter(None, map(str.strip, watch.targets))):
            if target in self._told or ("{{" not in target and is_usable(target)):
                self._told[target].append(moved.site)
            else:
                moved.left_behind.append(f"a notification address that starts with {target.partition(':')[0][:12]}:")
        return moved

    def _name_for(self, title: str, url: str, wrapper: str) -> tuple[str, bool]:
        """And whether it is new. The same watches get the same names each time."""
        parts = urlsplit(url)
        title = title or f"{(parts.hostname or '').removeprefix('www.')} {parts.path}"
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower())
        for name in _numbered("-".join(words)[:40].strip("-") or "site"):
            if name.casefold() in self._claimed:
                continue
            present = self._config.tables.get(self._present.get(name.casefold(), ""))
            is_free = name.casefold() not in self._present
            if is_free and (path := self._wrapper_path(name)).exists():
                is_free = toml_files.read_text(path) == wrapper  # an import that was cut off has left it
            if is_free or (present and self._revealed(present["url"]) == url):
                break
        self._claimed.add(name.casefold())
        return name, is_free

    def _target(self, url: str, sites: list[str]) -> str:
        present = self._config.settings.alerts
        for name, target in present.items():
            if self._revealed(target.url.replace("https://${", "${")) == url:  # as an unread variable stands there
                is_for_all = not (target.sites or target.former_sites)
                self._file.put(("alerts", name), {} if is_for_all else {"sites": [*target.sites, *sites]})
                return name
        names = _numbered(re.sub(r"\W", "", url.partition(":")[0])[:20])
        name = next(each for each in names if each not in present and each not in self._new_targets)
        self._new_targets[name] = {"url": self._kept_secret(f"ALERT_{name}", url), "sites": sites}
        return name

    def _kept_secret(self, purpose: str, value: str) -> str:
        variable = free_variable(purpose, self._secrets)
        self._secrets[variable] = value
        return f"${{{variable}}}"

    def _revealed(self, text: str) -> str:
        return re.sub(r"\$\{(\w+)\}", lambda found: self._secrets.get(found[1], found[0]), text)

    def _wrapper_path(self, name: str) -> Path:
        return self._config.folder / "wrappers" / f"{name}.toml"


def _numbered(stem: str) -> Iterator[str]:
    return (f"{stem}-{number}" if number > 1 else stem for number in count(1))


def _fault_in(settings: dict[str, Any]) -> str:
    if "${" in str(settings):
        return "it has a ${…}, which would be read from the environment"
    try:
        toml_files.validated(Site, settings, "")
    except UsageError as error:
        return str(error).partition("\n")[0]
    return ""
