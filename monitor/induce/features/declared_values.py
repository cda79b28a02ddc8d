"""Structured data names a page's values, and those names mostly outlast a redesign."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import islice

from monitor.extract.dom import collapse
from monitor.extract.item.declared import json_ld
from monitor.extract.page import Element, Page
from monitor.extract.shapes import words_of
from monitor.induce.features.likeness import spellings

_MOST = 3000  # values of one page
_SAYS_NOTHING = ("name", "value", "url", "@value")  # without the key above it


class DeclaredValues:
    """By their names in JSON-LD and in meta elements, the spellings of what some pages declare."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        for page in pages:
            for name, text in islice(_declared(page.root), _MOST):
                self._by_name[name] |= spellings(collapse(unescape(text[:400])))

    def names_of(self, texts: Sequence[str]) -> list[str]:
        """Those under which most of these are declared."""
        return [name for name, forms in self._by_name.items() if share_among(texts, forms) > 0.5]

    def names_like(self, words: frozenset[str], synonyms: frozenset[str]) -> list[str]:
        own = [name for name in self._by_name if words <= words_of(name)]
        return own or [name for name in self._by_name if len(words) == 1 and synonyms & words_of(name)]

    def under(self, names: Sequence[str]) -> set[str]:
        return {form for name in names for form in self._by_name.get(name, ())}


def share_among(texts: Sequence[str], forms: set[str]) -> float:
    return sum(not forms.isdisjoint(spellings(text)) for text in texts) / len(texts) if forms and texts else 0.0


def _declared(root: Element) -> Iterator[tuple[str, str]]:
    for meta in root.iter("meta"):
        if (name := meta.get("property") or meta.get("name") or meta.get("itemprop")) and meta.get("content"):
            yield name, meta.get("content", "")
    waiting = [("", data) for data in json_ld(root)]
    while waiting:
        name, data = waiting.pop()
        if isinstance(data, dict):
            above = name or str(data.get("@type", ""))
            waiting += [(f"{above} {key}" if key in _SAYS_NOTHING else key, each) for key, each in data.items()]
        elif isinstance(data, list):
            waiting += [("" if name == "@graph" else name, each) for each in data]
        elif isinstance(data, str | int | float) and not name.startswith("@"):
            yield name, str(data)
