"""A way from a JSON response to the browser's records, which is learned from visits whose results differed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from monitor.derive.item_table import ItemTable, Leaves, Path, tables_in
from monitor.derive.precedent import Precedent, Roles, repeating_paths, serial_paths
from monitor.derive.recipes import Doubt, Recipe, recipe_for
from monitor.digests import digest
from monitor.extract.records import Record
from monitor.extract.wrapper import Layout, link_field, title_field
from monitor.fields.field_type import Value
from monitor.fields.notation import Notation, Unreadable
from monitor.fields.number import notation_of
from monitor.fields.registry import type_named
from monitor.fields.url import Url
from monitor.pages.page import Page

_FEWEST_RECORDS = 3
_MOST_SAMPLES = 4


@dataclass(frozen=True)
class Sample:
    """A visit of the browser: a list that the page was given, and the records that it showed."""

    url: str
    setting: int  # a digest of all else that the records may depend on
    table: ItemTable
    records: list[Record]


@dataclass(frozen=True)
class FieldRule:
    recipe: Recipe
    type: str
    notation: Notation

    def read(self, text: str, base: str) -> Value:
        return type_named(self.type).read(text, replace(self.notation, base=base))


@dataclass(frozen=True)
class Derivation:
    url: str
    path: Path
    fields: dict[str, FieldRule]
    key: str  # the field that tells the items apart
    base: str
    notes: dict[str, str]  # that each record has
    precedent: Precedent
    restless: frozenset[str]  # the paths, in items or the envelope, that are shown or have changed to no effect
    steady: frozenset[int] = frozenset()  # digests of the other values, for the envelope and each item

    def records_in(self, body: str, earlier: Sequence[Record]) -> list[Record]:
        """Raises Doubt where only the browser can tell."""
        table = next(iter(tables_in(body, lambda path, _: path == self.path)), None)
        if table is None or len(table.rows) < _FEWEST_RECORDS:
            raise Doubt("the list has gone")
        self.precedent.require(table)
        known = {tuple(record.raw.values()): record for record in earlier}
        texts = list(map(self._texts, table.rows))
        if sum(tuple(each.values()) in known for each in texts) <= len(texts) / 2:
            raise Doubt("most records have changed at once")
        if not self.steady <= self._steady_in(table):
            raise Doubt("an item has gone, or a value has changed whose effect is unknown")
        return [known.get(tuple(each.values())) or self._record(each) for each in texts]

    def beside(self, others: Iterable["Derivation"]) -> "Derivation":
        """A site's searches share their script, so it leaves alone in one what it has left alone in another."""
        alike = (
            each.precedent for each in others if (each.path, each.fields.keys()) == (self.path, self.fields.keys())
        )
        return replace(self, precedent=self.precedent.with_ranges_of(alike))

    def proven_by(self, samples: Sequence[Sample]) -> "Derivation | None":
        """If it gives exactly their records. The last one's steady values then have to stay."""
        with suppress(Doubt):
            if all([self._record(self._texts(row)) for row in each.table.rows] == each.records for each in samples):
                return replace(self, steady=self._steady_in(samples[-1].table))
        return None

    def _texts(self, row: Leaves) -> dict[str, str | None]:
        return {name: rule.recipe.text(row) for name, rule in self.fields.items()}

    def _record(self, texts: dict[str, str | None]) -> Record:
        try:
            values = {
                name: rule.read(text, self.base) if (text := texts[name]) else None
                for name, rule in self.fields.items()
            }
        except Unreadable as why:
            raise Doubt(str(why)) from None
        return Record(values, texts, self.notes)

    def _steady_in(self, table: ItemTable) -> frozenset[int]:
        named = [(self.fields[self.key].recipe.text(row), row) for row in table.rows]
        return frozenset(
            digest(repr([name, *(each for each in leaves.items() if each[0] not in self.restless)]))
            for name, leaves in [*named, (None, table.envelope)]
        )


def sample_of(bodies: Mapping[str, str], settings: Mapping[str, int], records: Sequence[Record]) -> Sample | None:
    """Of the one list, in the responses by their addresses, from which the records can be made."""
    found = [
        Sample(url, settings[url], table, list(records))
        for url, body in bodies.items()
        for table in tables_in(body, lambda _, items: len(items) == len(records))
        if len(records) >= _FEWEST_RECORDS and _recipes([table], records)
    ]
    return found[0] if len(found) == 1 else None


def with_sample(earlier: Sequence[Sample], new: Sample) -> list[Sample]:
    """Of those that were taken alike, the newest for each of the last few results."""
    alike = [s for s in earlier if (s.url, s.setting, s.table.path) == (new.url, new.setting, new.table.path)]
    by_results = {_results(sample): sample for sample in alike}
    return [*by_results.values(), new][-_MOST_SAMPLES:]


def derivation_of(samples: Sequence[Sample], layout: Layout, page: Page, locale: str | None) -> Derivation | None:
    """The page is that of the last sample."""
    tables, last = [sample.table for sample in samples], samples[-1]
    records = [record for sample in samples for record in sample.records]
    if len(set(map(_results, samples))) < 2 or not (recipes := _recipes(tables, records)):
        return None
    fields = {}
    for name, field in layout.fields.items():
        amounts = filter(None, (each.raw[name] for each in records)) if field.is_number else ()
        fields[name] = FieldRule(recipes[name], field.type, notation_of(page, amounts, locale))
    key, roles = link_field(layout.fields) or title_field(layout.fields), _roles(tables, fields.values())
    restless = roles.shown | _changed_paths(samples, key)
    precedent = Precedent.of(tables, roles)
    derivation = Derivation(last.url, last.table.path, fields, key, page.base, records[0].notes, precedent, restless)
    return derivation.proven_by(samples)


def _results(sample: Sample) -> int:
    return digest(repr([record.raw for record in sample.records]))


def _recipes(tables: Sequence[ItemTable], records: Sequence[Record]) -> dict[str, Recipe]:
    """For each field, or else for none."""
    rows, repeating = [row for table in tables for row in table.rows], repeating_paths(tables)
    recipes = {}
    for name in records[0].raw:
        if not (recipe := recipe_for([record.raw[name] for record in records], rows, repeating)):
            return {}
        recipes[name] = recipe
    return recipes


def _roles(tables: Sequence[ItemTable], rules: Collection[FieldRule]) -> Roles:
    shown = frozenset(source.path for rule in rules for source in rule.recipe.sources)
    outside_links = {
        source.path for rule in rules if not isinstance(type_named(rule.type), Url) for source in rule.recipe.sources
    }
    return Roles(shown, frozenset(repeating_paths(tables)), frozenset(serial_paths(tables)) - outside_links)


def _changed_paths(samples: Sequence[Sample], key: str) -> set[str]:
    """In the envelope, or in an item that the key tells from all others."""
    values = defaultdict(set)
    for sample in samples:
        names = [record.raw[key] for record in sample.records]
        times = Counter(names)
        named = [(name, row) for name, row in zip(names, sample.table.rows) if name and times[name] == 1]
        for name, leaves in [*named, ("", sample.table.envelope)]:
            for path, leaf in leaves.items():
                values[name, path].add(leaf)
    return {path for (_, path), seen in values.items() if len(seen) > 1}
