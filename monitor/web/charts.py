"""Points for the templates' SVG, in a box of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    points: list[Point]
    least: float
    most: float


class Spell(NamedTuple):
    """A time in which a value held."""

    start: datetime
    end: datetime
    value: float


def sparkline(counts: Sequence[int]) -> Line | None:
    """From zero, so that a small change looks small."""
    if len(counts) < 2:
        return None
    top, last = max(counts) or 1, len(counts) - 1
    points = [(round(100 * at / last, 1), round(100 - 100 * count / top, 1)) for at, count in enumerate(counts)]
    return Line(points, min(counts), max(counts))


def history(spells: Sequence[Spell], end: datetime) -> list[list[Point]]:
    """A line for each row of spells without a gap: a point for each value, and one where the last has held until."""
    start, numbers = spells[0].start, [spell.value for spell in spells]
    least, most, span = min(numbers), max(numbers), (end - start).total_seconds() or 1

    def point(moment: datetime, value: float) -> Point:
        across = min(max((moment - start).total_seconds() / span, 0), 1)
        return round(100 * across, 2), round(100 * (most - value) / (most - least), 2) if most > least else 50

    lines: list[list[Point]] = []
    for earlier, spell in zip([None, *spells], spells):
        if earlier and earlier.end >= spell.start:
            lines[-1].pop()
        else:
            lines.append([])
        lines[-1] += [point(spell.start, spell.value), point(spell.end, spell.value)]
    return lines
