"""What marks a column as the name of its records, or as their own link."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from monitor.extract.cells import Cell
from monitor.extract.shapes import words_of
from monitor.interpret.candidates.column import Column
from monitor.interpret.page_index import Node
from monitor.pages.dom import HEADINGS, collapse, lineage, spread, tag_of
from monitor.pages.page import Element
from monitor.scoring import Features

_SAMPLE = 5


class _Record(NamedTuple):
    text: str
    longest_text: int
    addresses: list[str]
    address_words: frozenset[str]
    spoken_words: frozenset[str]  # of pictures' descriptions and of tooltips


def naming(column: Column, lead: Column | None) -> Features:
    """Return the features of a column. The lead is the best column for the records' name, once that is known."""
    names = [cell.text if cell else "" for cell in (lead or column).cells]
    rows = [row for row in zip(column.cells, column.links, column.records, names) if row[0]]
    values = [_of_value(cell, link, record, name) for cell, link, record, name in spread(rows, _SAMPLE) if cell]
    addresses = {link.get("href", "") for link in column.links if link is not None}
    starts = {text[:6] for text in column.texts if text}
    return {
        **{name: sum(each[name] for each in values) / len(values) for name in values[0]},
        "name.different_links": len(addresses) / len(rows),
        "name.different_starts": len(starts) / len(rows),
        "name.has_header": bool(column.header),
        **{f"word.own.{word}": share for word, share in column.profile.markup.items()},
        **{f"word.around.{word}": share for word, share in column.profile.context.items()},
        **{f"word.link.{word}": 1.0 for word in shared_words(addresses)},
        **{f"word.value.{word}": share for word, share in column.profile.words.items() if share > 0.3},
        **{f"word.header.{word}": share for word, share in column.profile.header.items()},
    }


def shared_words(addresses: Iterable[str]) -> frozenset[str]:
    """Return the words that all of some addresses have, such as "product" or "user"."""
    words = [words_of(each.partition("//")[2].partition("/")[2] or each) for each in addresses]
    return frozenset.intersection(*words) if words else frozenset()


def _of_value(cell: Cell, link: Element | None, record: Node, name: str) -> Features:
    facts = _facts_of(record.element)
    address = "" if link is None else link.get("href", "")
    tags = [tag_of(each) for each in lineage(cell.element, record.element)] + [record.tag]
    level = next((int(tag[1]) for tag in tags if tag in HEADINGS), 0)
    words = words_of(cell.text)
    return {
        "name.share_of_record": min(1.0, len(cell.text) / record.size),
        "name.longest": len(cell.text) / max(facts.longest_text, len(cell.text)),
        "name.repeats": math.log(max(facts.text.count(cell.text), 1)),
        "name.words": math.log1p(len(words)),
        "name.level": level and (7 - level) / 6,
        "name.bold": "b" in tags or "strong" in tags,
        "name.minor": not {"small", "time", "button", "label", "figcaption", "footer"}.isdisjoint(tags),
        "name.in_list": "li" in tags[:-1],
        "name.paragraph": "p" in tags,
        "name.depth": math.log(len(tags)),
        "name.beside_heading": record.headings > 0 and not level,
        "name.beside_link": record.links > 0 and link is None,
        "name.cut_short": cell.text.endswith(("…", "...")),
        "name.in_addresses": _share_in(words, facts.address_words),
        "name.in_descriptions": _share_in(words, facts.spoken_words),
        "link.names_record": _share_in(words_of(name), words_of(address[-200:])),
        "link.repeats": math.log1p(facts.addresses.count(address)),
        "link.is_first": facts.addresses[:1] == [address],
        "link.is_only": set(facts.addresses) == {address},
        "link.length": math.log1p(len(address)),
        "link.is_longest": bool(address) and len(address) == max(map(len, facts.addresses), default=0),
        "link.numbered": sum(map(str.isdigit, address)) > 2,
        "link.with_query": "?" in address,
        "link.to_a_part": "#" in address,
        "link.to_nowhere": address.startswith(("#", "javascript", "mailto:", "tel:")),
        "link.has_picture": link is not None and link.find(".//img") is not None,
    }


@lru_cache(maxsize=256)
def _facts_of(record: Element) -> _Record:
    addresses = [link.get("href", "") for link in record.iter("a")][:30]
    spoken: Sequence[str] = record.xpath(".//@alt | .//@title | .//@aria-label")[:12]
    texts = [collapse(text) for text in record.itertext()]
    return _Record(
        " ".join(filter(None, texts)),
        max(map(len, texts), default=0),
        addresses,
        frozenset().union(*(words_of(each[-200:]) for each in addresses)),
        frozenset().union(*(words_of(str(each)) for each in spoken)),
    )


def _share_in(words: frozenset[str], others: frozenset[str]) -> float:
    return len(words & others) / (len(words) + 0.5)
