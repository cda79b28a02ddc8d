"""What a decision is made from: a run's pages, and what is remembered of the site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from monitor.changes.noise import Noise
from monitor.extract.records import Record
from monitor.extract.wrapper import Wrapper
from monitor.interpret.control_repair import Control
from monitor.interpret.refusals import Refusal
from monitor.pages.page import Page
from monitor.scoring import Models
from monitor.signature.controls import ControlSignature
from monitor.signature.layout import Signature
from monitor.verify.company import Company
from monitor.verify.gathering import Archive, Probes

NEXT_PAGE = "the next link"
GONE = (404, 410)  # the HTTP statuses of a page that is not there


@dataclass(frozen=True)
class Resource:
    """A request that a page's records may depend on, and how it was answered."""

    url: str
    kind: str  # page, data or script
    digest: str
    asked_with: dict[str, str] = field(default_factory=dict)  # headers
    validators: dict[str, str] = field(default_factory=dict)  # and those that make the request conditional
    json: str = ""  # the answer, if it is data of that kind and not too long


@dataclass(frozen=True)
class File:
    """A picture or a style sheet."""

    type: str  # as its Content-Type header has it
    body: bytes


@dataclass(frozen=True)
class MissingControl:
    """One that the first page, or the page that a step failed on, did not have."""

    name: str  # such as "step 2"
    key: str  # its selector in the config
    is_for_secret: bool = False
    unseen: frozenset[int] = frozenset()  # the places, in document order, of elements that are not displayed


@dataclass
class Fetched:
    """All that came of asking a site for one search. It can travel between machines."""

    pages: list[Page] = field(default_factory=list)
    url: str = ""  # that was asked for, where no step led on from it
    gap: str = ""  # why some of the results are missing
    cut_off: bool = False  # there are more pages than are read
    page_size: int | None = None  # records on the first page, where there were more pages
    stuck: str = ""  # why it did not get to the results. If there is a page, it is the one that a step failed on
    is_refused: bool = False  # by robots.txt, or at the login
    failures: int = 0  # the first page's own requests for data that failed or did not end
    ends_abruptly: bool = False  # the last page is full, and what follows does not say that there is no more
    screenshot: bytes | None = None
    controls: dict[str, ControlSignature] = field(default_factory=dict)  # those that are new, by the config's selector
    missing: MissingControl | None = None
    resources: tuple[Resource, ...] | None = None  # None if they cannot be repeated without a browser
    files: dict[str, File] = field(default_factory=dict)  # by address, those of the wanted ones that came


@dataclass(frozen=True)
class History:
    """What a search's earlier checks left behind."""

    known: Sequence[Record] = ()  # the records in view
    missed: Sequence[Record] = ()  # those that the last check lacked, and that are not yet removed
    last_title: str = ""  # of the newest record that it has ever had
    count: int | None = None  # of records in its last complete check, if it has had one with these settings
    has_worked: bool = False
    page_size: int | None = None
    failures: int = 0
    was_redirected: bool | None = None
    noise: Noise = field(default_factory=Noise)
    doubt: str = ""  # the signal that held its last check back
    doubt_checks: int = 0  # in a row
    is_reread: bool = False  # its records were stored by a release that read some values differently
    is_troubled: bool = False  # it has an open incident


@dataclass(frozen=True)
class Memory:
    """What is known of a site, and what its owner has asked for."""

    wrapper: Wrapper
    signatures: Sequence[Signature] = ()
    site: str = ""  # its name
    controls: Mapping[str, Control] = field(default_factory=dict)  # by the config's selector
    threshold: float = 0.0
    repair: Literal["auto", "review", "off", "accept"] = "auto"  # "accept" applies the best, however unsure
    locale: str | None = None
    key: Sequence[str] = ()
    paging: Literal["", "link", "other"] = ""
    reads_items: bool = False  # the wrapper is that of the pages which a list's records lead to
    has_login: bool = False
    trusts: bool = False  # a person has seen that the results are as strange as they look
    rolled_back: Sequence[Wrapper] = ()  # such repairs are only proposed
    rejected: Sequence[Wrapper] = ()  # and these not even that
    refused: Sequence[Refusal] = ()
    is_answering: bool = False  # another of the run's searches has records
    objection: str = ""  # to any repair
    can_refetch: bool = True
    learns: bool = True  # what a healthy page teaches will be stored
    company: Company = field(default_factory=Company)
    archive: Archive | None = field(default_factory=Archive)  # None until it has been asked for
    probes: Probes | None = None  # so far, or None where no request can be made
    models: Models | None = None  # of the repair engine, if not the shipped ones

    @property
    def trusts_the_end(self) -> bool:
        """Of a list. Accepting a repair says nothing of that."""
        return self.trusts and self.repair != "accept"
