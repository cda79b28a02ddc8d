"""Which parts of a link say what it leads to, and which only say how one came."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_TRACKING = re.compile(
    r"utm_\w+|\w*clid|mc_[ce]id|_ga|_gl|_hs\w+|(?:\w*_)?(?:j|php|asp)?sess(?:ion)?_?(?:id|key|token)?|ref(?:errer|_\w*)|"
    r"(?:tracking|request|search|query|click|impression)_?id|spm|csrf\w*",
    re.I,
)
_MOST_PATTERNS = 20
_IDENTIFYING = re.compile(r"(?:\w*_)?id|[a-z]+I[dD]|item|sku|p|doc|job|case")


class Link(NamedTuple):
    place: str  # host and path
    parameters: frozenset[tuple[str, str]]

    def without(self, names: Collection[str]) -> "Link":
        return Link(self.place, frozenset(pair for pair in self.parameters if pair[0] not in names))

    def differing(self, other: "Link") -> frozenset[str]:
        """The names of the parameters that the two do not agree on."""
        return frozenset(name for name, _ in self.parameters ^ other.parameters)

    def __str__(self) -> str:
        return self.place + "".join(f"&{name}={value}" for name, value in sorted(self.parameters))


def link_of(url: str) -> Link:
    parts = urlsplit(url)
    # A fragment can be the address (#/item/3, #tender-12), and a path can carry parameters (;sid=1, /ref=2).
    pieces = [piece for piece in re.split(r"[/;]", parts.path) if piece]
    pairs = [*parts.query.split("&"), *(piece for piece in pieces if "=" in piece)]
    pairs += [f"#={parts.fragment}"] if parts.fragment else []
    named = (
        (name, unquote(value.replace("+", " ")))
        for name, _, value in (
            pair.rpartition("=") if "=" not in pair else pair.partition("=") for pair in pairs if pair
        )
    )
    place = "/".join([parts.netloc.lower(), *(unquote(piece) for piece in pieces if "=" not in piece)])
    return Link(place, frozenset(pair for pair in named if not _TRACKING.fullmatch(pair[0])))


def distinct_without(links: Collection[Link], names: Collection[str]) -> bool:
    """Whether the links can still be told apart when these parameters are left out."""
    return len({link.without(names) for link in links}) == len(set(links))


def passing_parameters(pairs: list[tuple[Link, Link]], everything: list[Link]) -> set[str]:
    """Parameters that differ between two loads of what is otherwise the same record."""
    differing: defaultdict[frozenset[str], int] = defaultdict(int)
    for a, b in pairs:
        if a.place == b.place and a != b:
            differing[a.differing(b)] += 1
    passing: set[str] = set()
    for names, count in list(differing.items())[:_MOST_PATTERNS]:
        telling = distinct_without(everything, names)
        if count > max(2, len(pairs) / 2) or (telling and not any(map(_IDENTIFYING.fullmatch, names))):
            passing |= names
    return passing


def same_link(a: str, b: str) -> bool:
    """For two links that are known to belong to one record."""
    first, second = link_of(a), link_of(b)
    passing = passing_parameters([(first, second)], [second])
    return first.without(passing) == second.without(passing)
