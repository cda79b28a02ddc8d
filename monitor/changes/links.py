"""Which parts of a link say what it leads to, and which only say how one came."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlsplit

from monitor.pages.lexicon import is_marked

HOST = "//"
_YEAR = re.compile(r"(?:19|20)\d\d")


class Link(NamedTuple):
    """An address as named parts: its host, each step of its path as "/1", "/2" and so on, and each parameter."""

    parts: frozenset[tuple[str, str]]

    @property
    def place(self) -> str:
        """Its host and path."""
        steps = sorted((len(name), name, value) for name, value in self.parts if _is_step(name))
        return "/".join([dict(self.parts).get(HOST, ""), *(value for _, _, value in steps)])

    @property
    def last_step(self) -> str:
        return self.place.rpartition("/")[2]

    @property
    def shape(self) -> tuple[str, ...]:
        """What the links to a site's items have in common: their host, how many steps they take, and the first."""
        host, *steps = self.place.split("/")
        return host, str(len(steps)), *(re.sub(r"\d+", "0", step) for step in steps[:-1][:1])

    @property
    def number(self) -> tuple[str, str] | None:
        """The run of letters and digits with the most digits, likely the item's own, and the name of its part."""
        runs = [(name, run) for name, value in self.parts if name != HOST for run in re.findall(r"[^\W_]+", value)]
        digits, name, run = max(((sum(map(str.isdigit, run)), name, run) for name, run in runs), default=(0, "", ""))
        # A short number among words may be a model's.
        is_id = digits > 4 or (digits == 4 and dict(self.parts)[name].startswith(run) and not _YEAR.fullmatch(run))
        return ("/" if _is_step(name) else name, run) if is_id else None

    def without(self, names: Collection[str]) -> "Link":
        return Link(frozenset(part for part in self.parts if part[0] not in names)) if names else self

    def differing(self, other: "Link") -> frozenset[str]:
        """The names of the parts that the two do not agree on."""
        return frozenset(name for name, _ in self.parts ^ other.parts)

    def is_variant_of(self, other: "Link") -> bool:
        """One is the other with more parameters."""
        return self.place == other.place and (self.parts <= other.parts or other.parts <= self.parts)


def _is_step(name: str) -> bool:
    return name.startswith("/") and name != HOST


def is_parameter(name: str) -> bool:
    return not name.startswith("/")


@lru_cache(maxsize=16384)
def link_of(url: str) -> Link:
    address = urlsplit(url)
    # A fragment can be the address (#/item/3, #tender-12), and a path can carry parameters (;sid=1, /ref=2).
    pieces = [piece for piece in re.split(r"[/;]", address.path) if piece]
    steps = [piece for piece in pieces if "=" not in piece]
    parts = {(HOST, address.netloc.lower()), *((f"/{n}", unquote(step)) for n, step in enumerate(steps, 1))}
    for pair in filter(None, [*address.query.split("&"), *(piece for piece in pieces if "=" in piece)]):
        name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
        parts.add((name.lstrip("/"), unquote_plus(value)))
    if address.fragment:
        parts.add(("#", address.fragment))
    return Link(frozenset(parts))


def distinct_without(links: Collection[Link], names: Collection[str]) -> bool:
    """Whether the links can still be told apart when these parts are left out."""
    return len({link.without(names) for link in links}) == len(set(links))


def tracking_parts(links: Sequence[Link]) -> set[str]:
    """Parameters that are named like trackers, or count the records, and that the links can do without."""
    names = {name for link in links for name, _ in link.parts if is_parameter(name)}
    suspects = {name for name in names if is_marked("tracking", name) or _counts_records(links, name)}
    if not suspects or distinct_without(links, suspects):
        return suspects
    return {name for name in suspects if distinct_without(links, {name})}


def _counts_records(links: Sequence[Link], name: str) -> bool:
    values = [dict(link.parts).get(name) for link in links[:5]]
    return len(values) > 2 and any(values == [str(n + first) for n in range(len(values))] for first in (0, 1))


def moving_parts(twins: Sequence[tuple[Link, Link]]) -> set[str]:
    """The parts that differ in most of these pairs, each of which is one record's link in two checks."""
    counts = Counter(name for before, now in twins for name in before.differing(now))
    return {name for name, count in counts.items() if count > len(twins) / 2}
