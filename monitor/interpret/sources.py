"""What a repair can draw on beside the page and the signature. Each may be missing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from monitor.pages.page import Page


@dataclass(frozen=True)
class Sources:
    beside: Sequence[Page] = ()  # other pages in the new layout: of other keywords, later pages, earlier checks
    healthy: Page | None = None  # the last that the old layout read
    items: Mapping[str, Page] = field(default_factory=dict)  # a few records' own pages, by their links as written
    titles: Collection[str] = ()  # that other sites give
