"""When selectors change, telling what the site now only writes differently from what has really changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

from monitor.changes.links import link_of
from monitor.extract.records import Record
from monitor.extract.shapes import letters_of, look_of, plain, words_of
from monitor.extract.wrapper import Field
from monitor.fields.amounts import amounts_in
from monitor.fields.field_type import Value
from monitor.fields.price import Price
from monitor.fields.text import PlainText
from monitor.fields.url import Url
from monitor.pages.lexicon import LEXICON, is_marked

_FEWEST = 3  # records that show how a whole column has changed
_SHORTEST_EXCERPT = 45  # characters
_LONGEST_EDGE = 80  # characters of a line such as a byline
_ELLIPSIS = re.compile(r"\s*\[?(?:…|\.\.\.)\]?$")


class Respelling:
    """Of one field. The pairs are the records that were there before and after.

    A person's edit may have it read another thing. With the page's whole text, what is now only left out is known.
    """

    def __init__(
        self, name: str, field: Field, pairs: Sequence[tuple[Record, Record]], is_edited: bool, page_text: str = ""
    ) -> None:
        self._name = name
        self._field = field
        self._is_edited = is_edited
        self._page_text = page_text
        flips = sum((a.values.get(name) is None) != (b.values[name] is None) for a, b in pairs)
        self._do_many_flip = flips > len(pairs) / 3
        both = [(a, b) for a, b in pairs if a.values.get(name) is not None and b.values[name] is not None]
        texts = [(str(a.raw[name]), str(b.raw[name])) for a, b in both if _differ(a, b, name)]
        self._is_few = len(both) < _FEWEST
        self._is_recut = len(texts) > len(both) / 2
        self._is_cut_within = sum(_is_within(*each) for each in texts) > len(texts) / 2
        self._are_files_kept = self._field.is_a(Url) and sum(_is_same_file(*each) for each in texts) > len(texts) / 2
        self._successors: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for old, new in texts:
            self._successors[old][new] += 1

    def explains(self, before: Record, now: Record) -> bool:
        name = self._name
        old, new = before.raw.get(name) or "", now.raw[name] or ""
        if old and plain(old) in self._page_text and _is_left_of(old, new):
            return True
        if before.values.get(name) is None or now.values[name] is None:
            return self._explains_null(old, new, now.values[name])
        is_retyped = isinstance(before.values[name], str) != isinstance(now.values[name], str)
        if self._is_edited and (self._is_recut or (is_retyped and (old in new.split() or new in old.split()))):
            return True
        if self._field.is_a(Url):
            return _is_same_file(old, new) or self._are_links_rebuilt()
        if not self._field.is_a(PlainText):
            return False
        if look_of(old).price:
            return _sums(old) == _sums(new)
        if letters_of(old) == letters_of(new) or (
            _is_within(old, new) and min(old, new, key=len).endswith(("…", "..."))
        ):
            return True
        if not self._is_recut:
            return False
        if self._is_few:
            return _is_within(old, new) or len(words_of(old) & words_of(new)) > len(words_of(old) | words_of(new)) / 2
        return _is_within(old, new) or (not self._is_cut_within and self._successors[old].most_common(1)[0][0] == new)

    def _are_links_rebuilt(self) -> bool:
        """So that nothing in them shows whether they lead to the same. A design often has pictures of its own."""
        if self._is_few:
            return is_marked("picture_field", self._name)
        return self._is_recut and not self._are_files_kept

    def _explains_null(self, old: str, new: str, value: Value) -> bool:
        """A selector may well miss a few values. One that reads "sold out", or finds a price again, does not."""
        if value is not None and old and self._field.kind.value_of(old) == value:
            return True
        is_read = bool(new) and (bool(old) or self._field.is_a(Price))
        return self._do_many_flip or self._is_edited or not is_read


def _differ(a: Record, b: Record, name: str) -> bool:
    """Another type gives the same text another value, and another spelling gives the same value another text."""
    return a.values[name] != b.values[name] and a.raw[name] != b.raw[name]


def _is_same_file(old: str, new: str) -> bool:
    first, second = link_of(old), link_of(new)
    if first.number and second.number:
        return first.number[1] == second.number[1]
    return first.last_step == second.last_step


def is_cut_anew(name: str, pairs: Sequence[tuple[Record, Record]]) -> bool:
    """A design may show more, or less, of every text to the same selectors. Each then ends in its own way."""
    texts = [(a.raw.get(name) or "", b.raw[name] or "") for a, b in pairs]
    long = [each for each in texts if max(map(len, each)) > _SHORTEST_EXCERPT]
    rests = [rest for each in long if (rest := rest_beyond(*each))]
    return len(rests) >= max(_FEWEST, 0.8 * len(long)) and len(set(rests)) > 1


def rest_beyond(old: str, new: str) -> str:
    """Where one text is the start of the other, up to the end of a word, what the longer has beyond it."""
    short, long = sorted((old, new), key=len)
    stem = _ELLIPSIS.sub("", short)
    rest = long.removeprefix(stem)
    is_cut = len(stem) >= _SHORTEST_EXCERPT and rest != long and (stem != short or not rest[:1].isalnum())
    return rest if is_cut else ""


def is_only_uncut(old: str, new: str) -> bool:
    """One was cut short, and the other goes on where its dots stood, or adds a "Continue reading" or the dots."""
    if _ELLIPSIS.sub("", old) == _ELLIPSIS.sub("", new) != "":
        return True
    short, long = sorted((old, new), key=len)
    if not (rest_beyond(old, new) and _ELLIPSIS.search(short)):
        return False
    return not long.startswith(short) or bool(LEXICON.says("read_on", long.removeprefix(short)[:25]))


def _sums(text: str) -> list[str]:
    """Its amounts' digits, however they are marked."""
    return [re.sub(r"[.,]00$|[.,]", "", amount.digits) for amount in amounts_in(text)][:1]


def _is_within(a: str, b: str) -> bool:
    short, long = sorted((letters_of(a), letters_of(b)), key=len)
    return short in long


def _is_left_of(old: str, new: str) -> bool:
    """The new text is the old one with some of it left out, such as what was hidden."""
    letters = iter(letters_of(old))
    return all(letter in letters for letter in letters_of(new))


def differs_only_at_the_edges(old: str, new: str) -> bool:
    """In the short lines that a design puts above and below a text, and not in a number in one of them."""
    (old_body, old_edges), (new_body, new_edges) = _body_and_edges(old), _body_and_edges(new)
    gone, come = ({re.sub(r"\d+", "0", line) for line in a - b} for a, b in permutations([old_edges, new_edges]))
    return bool(old_body) and old_body == new_body and gone.isdisjoint(come)


def _body_and_edges(text: str) -> tuple[list[str], set[str]]:
    lines = text.split("\n")
    prose = [place for place, line in enumerate(lines) if len(line) > _LONGEST_EDGE]
    start, end = (prose[0], prose[-1] + 1) if prose else (0, 0)
    return lines[start:end], {*lines[:start], *lines[end:]}
