"""From a search's address to an entry in the config."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from monitor.config import Config, Needs, load_config, parse_config
from monitor.config.dates import DATE
from monitor.config.values import web_address
from monitor.errors import RecordmonError, UsageError
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.pages.page import Page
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
            raise RecordmonError(f"there is a site {self.name} already; {advice}")

    def config(self, needs: Needs = "all") -> Config:
        """As it will be with this site in it."""
        return parse_config(self._config_file().text, self.path, needs)

    @property
    def lacks_keyword(self) -> bool:
        """Its address is not that of a search, so the page's search box is needed."""
        return bool(self.keywords) and template_of(self._address(), self.keywords[0]) is None

    def with_settings(self, **settings: object) -> "NewSite":
        require_no_variable(settings)
        return replace(self, settings={**self.settings, **settings})

    def save(self) -> None:
        self._config_file().save()

    def _address(self) -> str:
        try:
            return web_address(self.url)
        except ValueError as error:
            raise UsageError(f"the address cannot be used: {error}") from None

    def _config_file(self) -> ConfigFile:
        url, file = self._address(), ConfigFile(self.path)
        given = {"url": (self.keywords and template_of(url, self.keywords[0])) or url}
        settings = {key: value for key, value in self.settings.items() if value}
        file.put(("sites", self.name), {**given, "keywords": list(self.keywords) or None, **settings})
        return file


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
    braces = rf"{DATE.pattern}|\{{page\}}|[{{}}]"  # those of a placeholder stay
    rest = re.sub(braces, lambda found: found[0] if len(found[0]) > 1 else quote(found[0]), url[len(origin) :])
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
