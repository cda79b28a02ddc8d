"""Evidence that only a repair needs. It is gathered when a decision asks for it, and no sooner."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from monitor.extract.wrapper import Layout
from monitor.pages.page import Page
from monitor.signature.layout import Signature


@dataclass(frozen=True)
class Proposal:
    id: int
    keyword: str
    layout: Layout
    signature: Signature


@dataclass(frozen=True)
class Archive:
    """From the store."""

    healthy: Mapping[str, Page] = field(default_factory=dict)  # each layout's last, by its record selector
    proposed: Sequence[Page] = ()  # those that waiting proposals were made on
    titles: Collection[str] = ()  # that other sites give
    waiting: Sequence[Proposal] = ()


@dataclass(frozen=True)
class Probes:
    """From a few more requests."""

    blank: Page | None = None  # the answer to nonsense
    items: Mapping[str, Page] = field(default_factory=dict)  # by their links as written
    asked: frozenset[str] = frozenset()  # those links, and the nonsense word, whether or not a page came
    is_blank_redirected: bool = False


@dataclass(frozen=True)
class ProbeRequest:
    wants_blank: bool
    items: Mapping[str, str]  # for each link as written, its address


class Wanting(Exception):
    """The decision cannot be made without the archive or, if they are named, these probes."""

    def __init__(self, probes: ProbeRequest | None = None) -> None:
        super().__init__(probes)
        self.probes = probes
