"""Long texts, cut to what a reader needs."""

import re
from os.path import commonprefix

from rapidfuzz.distance import Indel

_WORD = re.compile(r"\w{1,16}\s*|\W")  # some scripts have no spaces
_LONGEST_COMPARED = 20_000  # characters between the first difference and the last
_MOST_PLACES = 3

Span = tuple[int, int]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def differing_parts(before: object, after: object, most: int) -> tuple[str, str]:
    """Both whole if they are short, or else the places where they differ, each with some words around it."""
    old, new = ("" if each is None else str(each) for each in (before, after))
    if max(len(old), len(new)) <= most or not (old and new) or old == new:
        return shortened(old, most), shortened(new, most)
    places = _places(old, new, gap=most // 4)[:_MOST_PLACES]
    room = most // len(places)
    return _excerpt(old, [each[0] for each in places], room), _excerpt(new, [each[1] for each in places], room)


def _places(old: str, new: str, gap: int) -> list[tuple[Span, Span]]:
    """Differences that are nearer than the gap are one place."""
    start = len(commonprefix([old, new]))
    tail = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - start > _LONGEST_COMPARED:
        return [((start, old_end), (start, new_end))]
    old_words, new_words = _WORD.findall(old, start, old_end), _WORD.findall(new, start, new_end)
    places: list[tuple[Span, Span]] = []
    old_at = new_at = start
    for step in Indel.opcodes(old_words, new_words):
        old_from, new_from = old_at, new_at
        old_at += sum(map(len, old_words[step.src_start : step.src_end]))
        new_at += sum(map(len, new_words[step.dest_start : step.dest_end]))
        if step.tag == "equal":
            continue
        if places and old_from - places[-1][0][1] <= gap:
            (old_from, _), (new_from, _) = places.pop()
        places.append(((old_from, old_at), (new_from, new_at)))
    return places


def _excerpt(text: str, spans: list[Span], room: int) -> str:
    parts = []
    shown_to = 0
    for start, end in spans:
        context = max((room - (end - start)) // 2, room // 5)
        first = max(start - context, shown_to)
        if first > shown_to:
            first = text.find(" ", first, start) + 1 or first
            parts.append("…")
        last = min(end + context, first + room)
        shown_to = space if last < len(text) and (space := text.rfind(" ", end, last)) > 0 else last
        parts.append(text[first:shown_to])
    return "".join(parts) + ("…" if shown_to < len(text) else "")
