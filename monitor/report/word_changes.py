"""How a long text has changed, word by word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Levenshtein, Opcodes

from monitor.report.excerpts import shortened

_WORD = re.compile(r"[\u2e80-\u9fff]\s*|[^\s\u2e80-\u9fff]+\s*|\s+")  # some scripts have no spaces
_CONTEXT = 6  # words
_MANY_WORDS = 5000
_LONGEST = 1500  # characters that are shown of what one place has lost or gained


@dataclass(frozen=True)
class Place:
    before: str  # the words that lead up to it
    old: str
    new: str
    after: str

    def __str__(self) -> str:
        change = (
            f"{self.old} → {self.new}" if self.old and self.new else f"+ {self.new}" if self.new else f"− {self.old}"
        )
        return " ".join(filter(None, [self.before, f"⟦{change}⟧", self.after]))


def is_long(old: object, new: object, most: int) -> bool:
    """Too long to be shown whole, before and after."""
    texts = [each for each in (old, new) if isinstance(each, str) and each]
    return len(texts) == 2 and any(len(each) > most or "\n" in each for each in texts)


def changed_places(old: str, new: str) -> list[Place]:
    old_lines, new_lines = old.split("\n"), new.split("\n")
    return [
        place
        for was, now in _differing(Levenshtein.opcodes(old_lines, new_lines), gap=0)
        for place in _in_lines("\n".join(old_lines[was]), "\n".join(new_lines[now]))
    ]


def _in_lines(old: str, new: str) -> Iterator[Place]:
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    is_large = max(len(old_words), len(new_words)) > _MANY_WORDS
    compare = Levenshtein.opcodes if is_large else Indel.opcodes  # which is finer, but needs memory in the square
    steps = compare([each.strip() for each in old_words], [each.strip() for each in new_words])
    for was, now in _differing(steps, gap=1):
        start, end = max(now.start - _CONTEXT, 0), now.stop + _CONTEXT
        before = "…" * (start > 0) + _joined(new_words[start : now.start])
        after = _joined(new_words[now.stop : end])
        after += "…" * (end < len(new_words) and not after.endswith("."))
        yield Place(before, _joined(old_words[was]), _joined(new_words[now]), after)


def _differing(steps: Opcodes, gap: int) -> list[tuple[slice, slice]]:
    """Differences that are no further apart than the gap are one."""
    found: list[tuple[slice, slice]] = []
    for step in (each for each in steps if each.tag != "equal"):
        was, now = slice(step.src_start, step.src_end), slice(step.dest_start, step.dest_end)
        if found and was.start - found[-1][0].stop <= gap:
            earlier = found.pop()
            was, now = slice(earlier[0].start, was.stop), slice(earlier[1].start, now.stop)
        found.append((was, now))
    return found


def _joined(words: list[str]) -> str:
    return shortened("".join(words).strip().replace("\n", " ¶ "), _LONGEST)
