"""What a fetcher is asked for, and what it gives back. Both can travel to another machine."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal, NamedTuple

from monitor.extract.page import Page
from monitor.extract.wrapper import Selector
from monitor.induce.control_repair import Control, ControlRepair
from monitor.signature.controls import ControlSignature


@dataclass(frozen=True)
class Resource:
    """A request that a page's records may depend on, and how it was answered."""

    url: str
    kind: str  # page, data or script
    digest: str
    asked_with: dict[str, str] = field(default_factory=dict)  # headers
    validators: dict[str, str] = field(default_factory=dict)  # and those that make the request conditional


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
    threshold: float | None = None  # that a control's repair needs
    trace: bool = False  # note the browser's requests
    plain: bool = False  # read the pages by HTTP, in place of the browser
    repeat: tuple[Resource, ...] = ()  # ask for these by HTTP first; if all are as before, no page is read

    def control(self, selector: Selector) -> Control:
        return self.controls.get(str(selector)) or Control(selector)


@dataclass(frozen=True)
class SeenControl:
    """A control that had no signature yet, or has changed."""

    name: str  # such as "step 2"
    key: str  # its selector in the config
    signature: ControlSignature | None
    mend: ControlRepair | None = None


@dataclass
class Fetched:
    pages: list[Page] = field(default_factory=list)
    gap: str = ""  # why some of the results are missing
    cut_off: bool = False  # there are more pages than are read
    page_size: int | None = None  # records on the first page, where there were more pages
    stuck: str = ""  # a step failed, and the one page is that which it failed on
    cause: Literal["control", "login", "other"] = "other"  # of that: a control is missing, or the login was refused
    failures: int = 0  # the first page's own requests for data that failed or did not end
    ends_abruptly: bool = False  # the last page is full, and what follows does not say that there is no more
    screenshot: bytes | None = None
    seen_controls: list[SeenControl] = field(default_factory=list)
    resources: tuple[Resource, ...] | None = None  # None if they cannot be repeated without a browser


class Stuck(Exception):
    """A step failed. What there is to show of that is in the search's `Fetched`."""


class Traffic(NamedTuple):
    """How a page's own requests for data have gone since it was last acted on. The last two count frames."""

    failures: int = 0
    pending: int = 0
    unanswered: int = 0  # a keyword was typed, and neither other records nor any answer have come
    unauthorized: int = 0  # one was refused for want of a login, and there are no records


@dataclass(frozen=True)
class Visit:
    """One page as it was read."""

    page: Page
    settled: bool = True  # False when the results were still changing as time ran out
    unseen: frozenset[int] = frozenset()  # the places, in document order, of elements that are not displayed
    traffic: Traffic = field(default_factory=Traffic)


NEXT_PAGE = "next_page"  # its sighting's name
Fetch = Callable[[Job], Awaitable[Fetched]]


def resource_digest(status: int, body: bytes) -> str:
    return f"{status} {blake2b(body, digest_size=16).hexdigest()}"


def are_as_before(before: Iterable[Resource], now: Iterable[Resource]) -> bool:
    return {each.url: each.digest for each in before} == {each.url: each.digest for each in now}
