"""Pairing today's records off with yesterday's."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from monitor.changes.identity import Identity
from monitor.changes.links import Link, distinct_without, is_parameter, moving_parts, tracking_parts
from monitor.extract.records import Record
from monitor.extract.shapes import plain, words_of
from monitor.pages.lexicon import is_marked

_FEWEST_TWINS = 3
_NEARLY_ALL = 0.9


class Matching:
    """Pairs records off by one key after another, the surest first."""

    def __init__(
        self, identity: Identity, old: Sequence[Record], new: Sequence[Record], respelled: bool = False
    ) -> None:
        """After a change of selectors, links and titles may be respelled."""
        self.pairs: dict[int, int] = {}  # for a new record's place, that of the old record that it continues
        self.passing: set[str] = set()  # the parts of the links that were seen to differ on each load
        self._identity = identity
        self._all = (old, new)
        self._old = dict(enumerate(old))
        self._new = dict(enumerate(new))
        if identity.single or identity.key:
            self._by(lambda record: tuple(record.raw.values()))
            self._by(lambda record: (identity.of(record), identity.says(record)))
            self._by(identity.of)
            return
        self._by(lambda record: record.values.get(identity.link_field or "") and tuple(record.raw.values()))
        if self._are_nearly_all_paired():
            self._by(self._link_and_title, unique=True)
        if self._old and self._new:
            has_links = self._by_links() and not (respelled and len(self.pairs) < min(len(old), len(new)) / 2)
            self._by_content(lambda record: not (has_links and identity.link(record)))
            if has_links:
                self._by_what_outlasts_a_link()
            if respelled and not has_links:
                self._by(lambda record: (link := identity.link(record)) and link.last_step, unique=True)
                self._by_containment()

    def _are_nearly_all_paired(self) -> bool:
        return len(self.pairs) > _NEARLY_ALL * min(map(len, self._all))

    def _link_and_title(self, record: Record) -> Hashable:
        link = record.values.get(self._identity.link_field or "")
        return link and (link, record.raw.get(self._identity.title_field))

    def _by_links(self) -> bool:
        """False if the links say nothing of which record is which."""
        identity = self._identity
        old, new = ([link for record in side if (link := identity.link(record))] for side in self._all)
        if not (old and new):
            return False
        is_steady = self._are_nearly_all_paired()  # so they are as they were, links and all
        self.passing = set() if is_steady else self._moving_parts(new)
        if not distinct_without(new, self.passing):
            self.passing = set()
            return False
        remembered = identity.noise.link_parts.get(identity.link_field or "", frozenset())
        passing = self.passing | tracking_parts(new)
        if distinct_without(new, passing | remembered):
            passing |= remembered

        def address(record: Record) -> Link | None:
            link = identity.link(record)
            return link and link.without(passing)

        def are_variants(a: Record, b: Record) -> bool:
            first, second = address(a), address(b)
            return first is not None and second is not None and first.is_variant_of(second)

        self._by(lambda record: address(record) and (address(record), identity.says(record)))
        self._by(lambda record: address(record) and (address(record), identity.title(record)))
        # One or two links cannot show that what has been left out of them says nothing.
        self._by(address, unique=True, where=lambda a, b: len(new) > 2 or self._are_alike(a, b))
        numbers = [link.without(passing).number for link in set(new)]
        if len(set(numbers) - {None}) > 0.8 * len(numbers):  # so an edited title only changes the words of a link
            self._by(lambda record: (link := address(record)) and link.number, unique=True)
        self._by(lambda record: address(record) and identity.title(record), where=are_variants)
        twins = [] if is_steady else self._twins(identity.title)
        moved = [(a, b) for a, b in twins if a.place != b.place and a.last_step == b.last_step]
        if self._are_most(moved) and len(moved) >= _FEWEST_TWINS:  # the site has moved its items
            self._by(lambda record: (link := address(record)) and (link.last_step, identity.title(record)), unique=True)
        return True

    def _are_alike(self, a: Record, b: Record) -> bool:
        first, second = (words_of(self._identity.title(each)) for each in (a, b))
        return self._identity.link(a) == self._identity.link(b) or len(first & second) > len(first | second) / 2

    def _are_most(self, twins: Sequence[object]) -> bool:
        return len(twins) > min(map(len, self._all)) / 2

    def _moving_parts(self, links: Sequence[Link]) -> set[str]:
        """Parameters move if they differ under most titles that stay. A path needs most records, word for word."""
        identity = self._identity
        twins = self._twins(identity.title)
        moving = set(filter(is_parameter, moving_parts(twins))) if self._are_most(twins) else set()
        if not distinct_without(links, moving):
            moving = {name for name in moving if distinct_without(links, {name})}
        if len(links) == 1 and links[0].without(moving).number is None:  # nothing else would say which item it is
            moving = set()
        twins = self._twins(identity.says)
        if len(twins) > 1 and self._are_most(twins):
            moving |= moving_parts(twins)
        return moving

    def _twins(self, key: Callable[[Record], str]) -> list[tuple[Link, Link]]:
        """The links of the records that have the same key, and are the only ones with it, in both checks."""
        old, new = ({key(record): self._identity.link(record) for record in side} for side in self._all)
        repeated = self._repeated(key)
        twins = [(old[name], new[name]) for name in new if name in old and name not in repeated]
        return [(a, b) for a, b in twins if a and b]

    def _by_content(self, is_free: Callable[[Record], bool]) -> None:
        """For records that no link tells apart."""
        identity = self._identity
        self._by(lambda record: is_free(record) and identity.says(record))
        if not (self._old and self._new):
            return
        name = identity.reference_field(self._all[1])
        if name and name == identity.reference_field(self._all[0]) and self._is_steady(name):
            self._by(lambda record: is_free(record) and record.raw[name])
        else:
            self._by(lambda record: is_free(record) and identity.title(record))

    def _by_what_outlasts_a_link(self) -> None:
        """An item may be renamed or moved. Its id stays, or else its date and its text."""
        identity = self._identity
        for name in identity.fields:
            if is_marked("id_key", name) and self._old and self._new and self._is_steady(name):
                self._by(partial(identity.comparable, name=name), unique=True)
        self._by(identity.dated_text, unique=True)
        if self._old and self._new and len(set(map(identity.serial, self._all[1])) - {""}) > 0.8 * len(self._all[1]):
            self._by(identity.serial, unique=True, where=self._are_alike)

    def _is_steady(self, name: str) -> bool:
        """A reference stays with its record, as a count of views does not."""
        title = self._identity.title
        old, new = ({(title(record), record.raw.get(name)) for record in side} for side in self._all)
        shared = {each[0] for each in old} & {each[0] for each in new}
        return len(shared) < _FEWEST_TWINS or len(old & new) > len(shared) / 2

    def _by(
        self,
        key: Callable[[Record], Hashable],
        unique: bool = False,
        where: Callable[[Record, Record], bool] | None = None,
    ) -> None:
        if not (self._old and self._new):
            return
        repeated = self._repeated(key) if unique else set()
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for i, record in self._old.items():
            waiting[key(record)].append(i)
        for j, record in list(self._new.items()):
            found = key(record)
            if not found or found in repeated or not waiting[found]:
                continue
            if where is None or where(self._old[waiting[found][0]], record):
                self._pair(waiting[found].popleft(), j)

    def _repeated(self, key: Callable[[Record], Hashable]) -> set[Hashable]:
        return {found for side in self._all for found, count in Counter(map(key, side)).items() if count > 1}

    def _by_containment(self) -> None:
        texts = {i: plain(self._identity.title(record)) for i, record in self._old.items()}
        for j, record in list(self._new.items())[:1000]:
            ours = plain(self._identity.title(record))
            near = [
                i for i in self._old if min(len(ours), len(texts[i])) > 5 and (ours in texts[i] or texts[i] in ours)
            ]
            if len(near) == 1:
                self._pair(near[0], j)

    def _pair(self, i: int, j: int) -> None:
        self.pairs[j] = i
        del self._old[i], self._new[j]
