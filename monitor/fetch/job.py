"""What a fetcher is asked for, which can travel to another machine, and what it sees on the way."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import unquote

from w3lib.encoding import resolve_encoding
from w3lib.url import safe_url_string

from monitor.extract.wrapper import Selector
from monitor.interpret.control_repair import Control
from monitor.pages.data.markup import is_json
from monitor.pages.page import Page
from monitor.verify.inputs import Fetched, Resource

_LONGEST_JSON = 500_000  # bytes, of an answer that records may be derived from


@dataclass(frozen=True)
class Job:
    """One search, or one item's page."""

    keyword: str = ""
    records: tuple[str, ...] = ()  # XPaths of the records to wait for
    item: str | None = None  # the item's address
    first_page_only: bool = False
    names_frames: bool = False  # a selector leads into a frame
    outline: str | None = None  # take a screenshot, with what this XPath selects outlined; "" outlines nothing
    controls: Mapping[str, Control] = field(default_factory=dict)  # by the config's selector
    trace: bool = False  # note the browser's requests
    plain: bool = False  # read the pages by HTTP, in place of the browser
    repeat: tuple[Resource, ...] = ()  # ask for these by HTTP first; if all are as before, no page is read
    files: tuple[str, ...] = ()  # ask for these pictures and style sheets, and for no page

    def control(self, selector: Selector) -> Control:
        return self.controls.get(str(selector)) or Control(selector)


class Stuck(Exception):
    """A step failed. What there is to show of that is in the search's `Fetched`."""


class Traffic(NamedTuple):
    """How a page's own requests for data have gone since it was last acted on. Two of them count frames."""

    failures: int = 0
    pending: int = 0
    unanswered: int = 0  # a keyword was typed, and neither other records nor any answer have come
    unauthorized: int = 0  # one was refused for want of a login, and there are no records
    not_found: tuple[str, ...] = ()  # the address and body of each that got HTTP 404

    def troubles(self, keyword: str) -> int:
        """A 404 may be a site's way of saying "no results", but only where it was asked for the keyword."""
        terms = keyword.casefold().split()
        unasked = (each for each in self.not_found if not any(term in unquote(each).casefold() for term in terms))
        return self.failures + self.pending + len(list(unasked))


@dataclass(frozen=True)
class Visit:
    """One page as it was read."""

    page: Page
    settled: bool = True  # False when the results were still changing as time ran out
    unseen: frozenset[int] = frozenset()  # the places, in document order, of elements that are not displayed
    traffic: Traffic = field(default_factory=Traffic)
    encoding: str = "utf-8"
    refresh: str = ""  # the header of that name


Fetch = Callable[[Job], Awaitable[Fetched]]


def as_sent(link: str, encoding: str) -> str:
    """A browser writes a link's query in the encoding of the page that has the link."""
    if link.isascii() or encoding.lower().startswith("utf"):
        return link
    return safe_url_string(link, resolve_encoding(encoding) or "utf-8")


def resource_digest(status: int, body: bytes) -> str:
    return f"{status} {blake2b(body, digest_size=16).hexdigest()}"


def json_in(kind: str, status: int, body: bytes) -> str:
    text = body.decode("utf-8-sig", "replace") if kind == "data" and status == 200 and len(body) < _LONGEST_JSON else ""
    return text if is_json(text) else ""


def are_as_before(before: Iterable[Resource], now: Iterable[Resource]) -> bool:
    return {each.url: each.digest for each in before} == {each.url: each.digest for each in now}
