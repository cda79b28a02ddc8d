"""Which of today's records is which of yesterday's."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from monitor.changes.links import Link, distinct_without, link_of, passing_parameters
from monitor.extract.records import Record
from monitor.extract.shapes import plain
from monitor.extract.wrapper import Field

_UNIT = r"(?:\d{1,3}\+?|an?|one|eine[mr]|une?|una) ?[^\W\d]{1,9}\.?"
_RELATIVE_TIME = re.compile(
    r"(?:\b|(?<=[^\W\d])(?=\d))(?:(?:about|over|almost|less than) )?"
    rf"(?:{_UNIT} ){{1,2}}(?:ago|geleden|fa|sedan|temu|назад|atrás|önce)\b"
    rf"|\b(?:vor|il y a|hace|há|för|před) {_UNIT}"
    r"|\d{1,3} ?(?:秒|分钟?|小时|時間|天|日|周|週間|个月|か月|년|초|분|시간|일|주|개월) ?[前전]"
    r"|\b(?:just now|moments ago|today|yesterday|heute|gestern|aujourd'hui|hoy|ayer)\b(?!\W*\w{2,}\W+\w{2,}\W+\w)"
    r"|\b\d{1,3} ?(?:[dhm]|days?|hours?|minutes?|mins?)(?: \d+ ?[hms])? (?:left|remaining)\b",
    re.I,
)
_TITLES = ("title", "name", "headline", "heading")
_PICTURES = re.compile("image|img|thumb|photo|picture|logo|icon", re.I)


@lru_cache(maxsize=32768)
def timeless(text: str) -> str:
    """Without the words that change only because time passes."""
    return _RELATIVE_TIME.sub("…", text)


@dataclass(frozen=True)
class Identity:
    fields: Mapping[str, Field]
    key: Sequence[str] = ()
    single: bool = False  # the page is the record, so it is always the same one

    @property
    def link_field(self) -> str | None:
        links = [name for name, field in self.fields.items() if field.type == "url" and not _PICTURES.search(name)]
        return "url" if "url" in links else next(iter(links), None)

    @property
    def title_field(self) -> str:
        texts = [name for name, field in self.fields.items() if field.type == "text"]
        return next((name for name in _TITLES if name in texts), next(iter(texts or self.fields)))

    def of(self, record: Record) -> str:
        """A readable name that stays the same from check to check, as far as one record can show."""
        if self.single:
            return "page"
        if self.key:
            return " | ".join(self.comparable(record, name) for name in self.key)
        return self.title(record) or str(self.link(record) or "")

    def title(self, record: Record) -> str:
        return self.comparable(record, self.title_field)

    def link(self, record: Record) -> Link | None:
        url = record.values.get(self.link_field or "")
        return link_of(url) if isinstance(url, str) else None

    def comparable(self, record: Record, name: str) -> str:
        value = record.values.get(name)
        if value is None:
            return timeless(record.raw.get(name) or "")
        return str(link_of(str(value))) if self.fields[name].type == "url" else timeless(str(value))

    def content(self, record: Record) -> tuple[str, ...]:
        """Equal for two readings of a record that has not changed."""
        return tuple(self.comparable(record, name) for name in self.fields)

    def across_searches(self, records: Sequence[Record]) -> Callable[[Record, Record], bool]:
        """A test of whether two records of one name are the same, though their links may carry their keywords."""
        links = [link for record in records if (link := self.link(record))]
        still_telling = cache(partial(distinct_without, links))

        def is_same(a: Record, b: Record) -> bool:
            first, second = self.link(a), self.link(b)
            if self.key or not (first and second) or first == second:
                return True
            return (
                first.place == second.place
                and self._whole(a) == self._whole(b)
                and len(links) > 1
                and still_telling(first.differing(second))
            )

        return is_same

    def match(self, old: Sequence[Record], new: Sequence[Record], respelled: bool = False) -> dict[int, int]:
        """For each new record's place, that of the old record that it continues. Respelled links are not trusted."""
        matching = _Matching(old, new)
        if self.single or self.key:
            matching.by(lambda record: (self.of(record), self._whole(record)))
            matching.by(self.of)
            return matching.pairs
        if len(same := self._as_written(old, new)) == len(old) == len(new):  # as on most checks
            return same
        links = {id(record): self.link(record) for record in (*old, *new)}
        namesakes = _Matching(old, new).by(self.title, unique=True).pairs
        pairs = [(a, b) for j, i in namesakes.items() if (a := links[id(old[i])]) and (b := links[id(new[j])])]
        passing = passing_parameters(pairs, [link for record in new if (link := links[id(record)])])
        opaque = len(pairs) > 2 and sum(a.without(passing) != b.without(passing) for a, b in pairs) > 0.8 * len(pairs)

        def address(record: Record) -> Link | None:
            found = links[id(record)]
            return found.without(passing) if found else None

        matching.by(lambda record: (address(record), self._whole(record)))
        matching.by(lambda record: address(record) and (address(record), self.title(record)))
        matching.by(address, unique=True)
        loose = (
            respelled or opaque or not any(links[id(record)] for record in old) or not any(links[id(r)] for r in new)
        )
        matching.by(lambda record: (loose or not address(record)) and self._whole(record))
        matching.by(lambda record: (loose or not address(record)) and self.title(record))
        if respelled:
            matching.by(lambda record: (link := links[id(record)]) and link.place.rpartition("/")[2], unique=True)
            matching.by_containment(lambda record: plain(self.title(record)))
        return matching.pairs

    def _as_written(self, old: Sequence[Record], new: Sequence[Record]) -> dict[int, int]:
        link, title = self.link_field or "", self.title_field
        return _Matching(old, new).by(lambda each: (each.values.get(link), each.raw.get(title)), unique=True).pairs

    def _whole(self, record: Record) -> str:
        return "\n".join(self.comparable(record, name) for name, field in self.fields.items() if field.type != "url")


class _Matching:
    """Pairs records off, by one key after another."""

    def __init__(self, old: Sequence[Record], new: Sequence[Record]) -> None:
        self.old, self.new = dict(enumerate(old)), dict(enumerate(new))
        self._all = (old, new)
        self.pairs: dict[int, int] = {}

    def by(self, key: Callable[[Record], Hashable], unique: bool = False) -> "_Matching":
        if not (self.old and self.new):
            return self
        repeated = {k for side in self._all if unique for k, count in Counter(map(key, side)).items() if count > 1}
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for i, record in self.old.items():
            waiting[key(record)].append(i)
        for j, record in list(self.new.items()):
            if (found := key(record)) and found not in repeated and waiting[found]:
                self._pair(waiting[found].popleft(), j)
        return self

    def by_containment(self, text: Callable[[Record], str]) -> None:
        texts = {i: text(record) for i, record in self.old.items()}
        for j, record in list(self.new.items())[:1000]:
            ours = text(record)
            near = [i for i in self.old if min(len(ours), len(texts[i])) > 5 and (ours in texts[i] or texts[i] in ours)]
            if len(near) == 1:
                self._pair(near[0], j)

    def _pair(self, i: int, j: int) -> None:
        self.pairs[j] = i
        del self.old[i], self.new[j]
