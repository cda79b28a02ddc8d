"""From a search's address to an entry in the config."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus, urlsplit

import tomlkit

from monitor import toml_files
from monitor.config import Config, Needs, load_config, parse_config
from monitor.config.values import web_address
from monitor.errors import RecordmonError, UsageError
from monitor.extract.page import Page
from monitor.store.files import write_whole
from monitor.verify.drafting import Draft


@dataclass(frozen=True)
class NewSite:
    path: Path  # of the config
    name: str
    url: str  # as the browser showed it, for the first keyword
    keywords: Sequence[str]
    settings: Mapping[str, object] = field(default_factory=dict)

    def require_new(self, advice: str = "choose another name") -> None:
        if self.path.exists() and self.name in load_config(self.path, "none").settings.sites:
            raise RecordmonError(f"{self.path} has a site {self.name} already; {advice}")

    def config(self, needs: Needs = "all") -> Config:
        """As it will be with this site in it."""
        return parse_config(self._config_text(), self.path, needs)

    @property
    def lacks_keyword(self) -> bool:
        """Its address is not that of a search, so the page's search box is needed."""
        return bool(self.keywords) and template_of(self._address(), self.keywords[0]) is None

    def with_settings(self, **settings: object) -> "NewSite":
        """They come from the site's pages, which are not to make the config read the environment."""
        if "${" in str(settings):
            raise RecordmonError("the page's search or paging has ${...} in it; add this site to the config by hand")
        return replace(self, settings={**self.settings, **settings})

    def save(self) -> None:
        write_whole(self.path, self._config_text())

    def _address(self) -> str:
        try:
            return web_address(self.url)
        except ValueError as error:
            raise UsageError(f"the address cannot be used: {error}") from None

    def _config_text(self) -> str:
        url = self._address()
        given = {"url": (self.keywords and template_of(url, self.keywords[0])) or url, "keywords": self.keywords}
        text = toml_files.read_text(self.path) if self.path.exists() else ""
        return with_site(text, self.name, {key: value for key, value in {**given, **self.settings}.items() if value})


@dataclass(frozen=True)
class Plan:
    new: NewSite  # with the settings that were found
    draft: Draft  # it has no wrapper and no refusal if the search has yet to find anything
    page: Page  # the first that was seen
    learned_from: str = ""  # another keyword, where the site's own found too little


def template_of(url: str, keyword: str) -> str | None:
    """The address with {keyword} wherever a search for this keyword has put it, if it has."""
    if "{keyword}" in url:
        return url
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc}"
    rest = url[len(origin) :].replace("{", "%7B").replace("}", "%7D")
    wanted = " ".join(keyword.casefold().split())

    def whole_value(found: re.Match[str]) -> str:
        readings = (" ".join(read(found[0]).casefold().split()) for read in (unquote, unquote_plus))
        return "{keyword}" if wanted in readings else found[0]

    # A parameter's value is the likeliest place, then a part of the path, then a part of either.
    for pattern in (r"(?<==)[^&#;]+", r"(?<=/)[^/?#;]+?(?=(?:\.html?)?(?:[/?#;]|$))"):
        if (template := re.sub(pattern, whole_value, rest)) != rest:
            return origin + template
    spelled = r"(?:\+|%20| )".join(f"(?:{re.escape(word)}|{re.escape(quote(word))})" for word in keyword.split())
    template, count = re.subn(
        rf"(?:(?<![a-z0-9])|(?<=%[0-9a-f]{{2}})){spelled}(?![a-z0-9])", "{keyword}", rest, flags=re.I
    )
    if count > 1:
        raise UsageError(
            f"cannot tell where {keyword!r} stands in the address; copy it after searching for just that, "
            "or write {keyword} in its place"
        )
    return origin + template if count else None


def with_site(config_text: str, name: str, settings: dict[str, object]) -> str:
    """The config with this site added, or with these of its keys replaced. Comments stay."""
    document = tomlkit.parse(config_text)
    settings = {key: _inline(value) for key, value in settings.items()}
    sites = document.get("sites", {})
    if name in sites:
        if "keywords" not in settings:
            sites[name].pop("keywords", None)
        sites[name].update(settings)
    elif isinstance(sites, tomlkit.items.InlineTable):
        sites[name] = settings
    else:  # at the end, where it cannot come between a table and its comments
        return "\n".join(
            filter(str.strip, [config_text.rstrip("\n") + "\n", tomlkit.dumps({"sites": {name: settings}})])
        )
    return tomlkit.dumps(document)


def _inline(value: object) -> object:
    """A form or a step stays in its site's table."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list) and isinstance(value[0], dict):
        steps = tomlkit.array().multiline(True)
        steps.extend(map(_inline, value))
        return steps
    return value
