"""Annotators: cheap, noisy guesses at which texts are a field's values."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from monitor.extract.shapes import plain

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\ufeff\u00ad")


def canonical(text: str) -> str:
    return plain(text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_STRAIGHT))


@dataclass
class Annotator:
    """All that labels one field."""

    entries: set[str] = field(default_factory=set)  # canonical; they label a whole text
    patterns: list[re.Pattern[str]] = field(default_factory=list)  # they label a part of one too
    examples: list[re.Pattern[str]] = field(default_factory=list)  # so do these, but they describe one value only
    _example_texts: list[str] = field(default_factory=list)

    def add_entries(self, texts: Iterable[str]) -> None:
        self.entries.update(filter(None, map(canonical, texts)))

    def add_dictionary(self, text: str, header: str) -> None:
        """One entry a line, as plain text or as a spreadsheet's one column."""
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        lines = lines[1:] if lines and canonical(lines[0].strip('",;')) == canonical(header) else lines
        self.add_entries(lines)
        self.add_entries(re.split("[;\t]", line)[0].rstrip(",") for line in lines)
        self.add_entries(next(csv.reader([line[:10_000].rstrip(";")]))[0] for line in lines if line.startswith('"'))

    def add_example(self, text: str) -> None:
        self._example_texts.append(text)
        self.add_entries([text])
        words = r"\s*".join(map(re.escape, text.split()))
        self.examples.append(re.compile(rf"(?<!\w){words}(?!\w)", re.I))

    def each_example(self) -> list["Annotator"]:
        return [Annotator({canonical(text)}, examples=[each]) for text, each in zip(self._example_texts, self.examples)]

    def labels(self, text: str) -> bool:
        if canonical(text) in self.entries:
            return True
        return any(pattern.fullmatch(text) for pattern in self.patterns)

    def part_of(self, text: str) -> tuple[int, int] | None:
        """Where in the text a value stands, if it is not the whole."""
        for pattern in self.patterns + self.examples:
            if (found := pattern.search(text)) and (span := found.span(min(pattern.groups, 1)))[0] < span[1]:
                return span if span != (0, len(text)) else None
        return None
