"""Points for the templates' SVG, in a box of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    least: float
    most: float


def sparkline(counts: Sequence[int]) -> Line | None:
    """From zero, so that a small change looks small."""
    if len(counts) < 2:
        return None
    top, last = max(counts) or 1, len(counts) - 1
    points = [(round(100 * at / last, 1), round(100 - 100 * count / top, 1)) for at, count in enumerate(counts)]
    return Line(points, min(counts), max(counts))


def history(values: Sequence[tuple[datetime, float]], end: datetime) -> Line:
    """A point for each value, and one more where the last has held until."""
    start, numbers = values[0][0], [value for _, value in values]
    least, most, span = min(numbers), max(numbers), (end - start).total_seconds() or 1

    def point(moment: datetime, value: float) -> tuple[float, float]:
        across = min(max((moment - start).total_seconds() / span, 0), 1)
        return round(100 * across, 2), round(100 * (most - value) / (most - least), 2) if most > least else 50

    return Line([*(point(*each) for each in values), point(end, numbers[-1])], least, most)
