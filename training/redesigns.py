"""The scorecard's kind of case, with the pages that a repair may ask for."""

from dataclasses import dataclass, field

import cases
import corpus


@dataclass(frozen=True)
class Redesign(cases.Case):
    blank: corpus.Page | None = None  # the answer to nonsense
    items: dict[str, str] = field(default_factory=dict)  # the HTML of the records' own pages, by their links
