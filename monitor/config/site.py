"""A site's entry in the config."""

from collections.abc import Callable
from typing import Annotated, Literal, Self
from urllib.parse import quote, urlencode, urlsplit
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from monitor.clock import now
from monitor.config import values
from monitor.config.condition import Condition
from monitor.config.dates import DATE, with_dates
from monitor.extract.wrapper import Selector
from monitor.models import Strict, Text

DEFAULT_THRESHOLD = 0.75
# They describe one connection, so those that come along from a browser's developer tools are not sent.
_CONNECTION_HEADERS = (
    "accept-encoding connection content-length keep-alive proxy-connection te trailer transfer-encoding upgrade"
).split()
_ACTIONS = ("goto", "fill", "select", "click", "press", "wait_for", "scroll")


class Step(Strict):
    goto: values.Url | None = None
    fill: Selector | None = None
    select: Selector | None = None
    click: Selector | None = None
    press: Text | None = None
    wait_for: Selector | None = None
    scroll: Annotated[int, Field(ge=1, le=100)] | None = None
    text: str | None = None
    optional: bool = False
    secret: bool = False  # so is every text that comes from the environment

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, name) is not None for name in _ACTIONS) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(_ACTIONS)}")
        if (self.text is None) == bool(self.fill or self.select):
            raise ValueError('fill and select need text = "...", and no other step takes it')
        return self

    @property
    def action(self) -> str:
        return next(name for name in _ACTIONS if getattr(self, name) is not None)

    @property
    def control(self) -> Selector | None:
        return self.fill or self.select or self.click

    def __str__(self) -> str:
        selector = self.control or self.wait_for
        return f"{self.action} {selector or getattr(self, self.action)}"


Steps = Annotated[tuple[Step, ...], Field(max_length=100)]


class Login(Strict):
    url: values.Url
    steps: Steps
    logged_in: Selector  # without it, a site that shows strangers other prices would go unnoticed
    origins: tuple[values.Url, ...] = ()  # further ones on which a secret may be typed


class Follow(Strict):
    field: str = "url"
    wrapper: values.Name
    when: Literal["new", "always"] = "new"
    max_items: Annotated[int, Field(ge=1, le=10_000)] = 50


class Defaults(Strict):
    url: values.Url = ""
    keywords: values.Keywords = ()
    keyword_encoding: values.Encoding = "utf-8"
    form: dict[str, str] = {}
    steps: Steps = ()
    login: Login | None = None
    follow: Follow | None = None
    every: Annotated[values.Duration, Field(ge=1)] = 3600
    cron: values.Cron | None = None
    timezone: values.Timezone = "UTC"
    paused: bool = False
    jitter: values.Seconds | None = None
    fetcher: Literal["browser", "http", "auto"] = "browser"
    delay: values.Seconds = 2
    robots: bool = True
    timeout: Annotated[values.Seconds, Field(gt=0)] = 30
    next_page: Selector | None = None
    infinite_scroll: bool = False
    first_page: Annotated[int, Field(ge=0)] = 1
    page_step: Annotated[int, Field(ge=1)] = 1
    max_pages: Annotated[int, Field(ge=1, le=1000)] = 5
    headers: values.Headers = {}
    user_agent: values.HeaderValue | None = None
    proxy: values.Proxy | None = None
    locale: values.LocaleName | None = None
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
    url: values.Url

    @model_validator(mode="after")
    def _keywords_have_a_place(self) -> Self:
        has_place = any("{keyword}" in text for text in (self.url, *self.query))
        if self.keywords and not has_place:
            raise ValueError("keywords are given, but url has no {keyword} to put them in, nor has a step or form")
        if has_place and not self.keywords:
            raise ValueError('the search has {keyword}, so it needs keywords = ["..."]')
        for keyword in self.keywords:
            try:
                keyword.encode(self.keyword_encoding)
            except UnicodeError:
                raise ValueError(f"the keyword {keyword!r} cannot be written in {self.keyword_encoding}") from None
        return self

    @model_validator(mode="after")
    def _can_be_fetched(self) -> Self:
        for key in ("steps", "login", "infinite_scroll") if self.fetcher == "http" else ():
            if getattr(self, key):
                raise ValueError(f'{key} needs a browser; set fetcher = "browser" or "auto"')
        if self.fetcher != "http" and "host" in map(str.lower, self.sent_headers):
            raise ValueError('headers: a browser sends no other Host than that of url; set fetcher = "http"')
        if bool(self.next_page) + self.infinite_scroll + self.numbers_pages > 1:
            raise ValueError("give only one of next_page, infinite_scroll and {page}")
        return self

    @property
    def searches(self) -> tuple[str, ...]:
        """Its keywords; a fixed page is one search with an empty keyword."""
        return self.keywords or ("",)

    @property
    def query(self) -> list[str]:
        """What is asked of the site, besides its address."""
        return [*self.form.values(), *(step.goto or step.text or "" for step in self.steps if not step.secret)]

    @property
    def numbers_pages(self) -> bool:
        return any("{page}" in text for text in (self.url, *self.form.values()))

    @property
    def dates(self) -> list[str]:
        """Those that it asks for today. With any, its list is a window, and what leaves that is not removed."""
        return [self.dated(found[0]) for text in (self.url, *self.query) for found in DATE.finditer(text)]

    @property
    def has_pages(self) -> bool:
        return bool(self.next_page) or self.infinite_scroll or self.numbers_pages

    @property
    def sent_headers(self) -> dict[str, str]:
        own_host = ("host", urlsplit(values.without_login(self.url)).netloc.lower())
        return {
            name: value
            for name, value in self.headers.items()
            if name.lower() not in _CONNECTION_HEADERS and (name.lower(), value.lower()) != own_host
        }

    @property
    def language(self) -> str | None:
        return self.locale and self.locale.replace("_", "-")

    def wrappers(self, name: str) -> list[str]:
        return [name, self.follow.wrapper] if self.follow else [name]

    def url_for(self, keyword: str, earlier_pages: int = 0, template: str | None = None) -> str:
        url = self.dated(template or self.url, lambda day: quote(day, safe="/:"))
        return self._filled(url, quote(keyword, "", self.keyword_encoding), earlier_pages)

    def form_for(self, keyword: str, earlier_pages: int = 0) -> str | None:
        filled = {name: self._filled(self.dated(value), keyword, earlier_pages) for name, value in self.form.items()}
        return urlencode(filled, encoding=self.keyword_encoding, errors="xmlcharrefreplace") or None

    def dated(self, text: str, escape: Callable[[str], str] = str) -> str:
        return with_dates(text, now().astimezone(ZoneInfo(self.timezone)).date(), escape)

    def _filled(self, template: str, keyword: str, earlier_pages: int) -> str:
        number = self.first_page + earlier_pages * self.page_step
        return template.replace("{page}", str(number)).replace("{keyword}", keyword)
