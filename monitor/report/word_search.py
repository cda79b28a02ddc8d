"""Finding records by their words: in any order, without case or accents, and only in what a person sees."""

import re
import unicodedata
from collections.abc import Sequence

from monitor.report.change_entries import is_web_link
from monitor.store.rows import State

_ACCENTS = re.compile("[\u0300-\u036f]")
_WITH_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def with_words(states: Sequence[State], query: str) -> Sequence[State]:
    words = _folded(query).split()
    if not words:
        return states
    texts = map(_shown, states)
    return [state for state, text in zip(states, texts) if all(word in text for word in words)]


def _shown(state: State) -> str:
    record = state.record
    texts = (text for name, text in record.raw.items() if text and not is_web_link(record.values[name]))
    return _folded(" ".join(map(str, texts)))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_WITH_STROKES)
