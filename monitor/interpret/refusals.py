"""The values that a person has turned down for a field."""

from dataclasses import dataclass

from monitor.extract.cells import find
from monitor.extract.wrapper import Field, Selector
from monitor.interpret.candidates.column import Column
from monitor.pages.dom import lineage


@dataclass(frozen=True)
class Refusal:
    name: str
    field: Field
    record: Selector  # of the design in which that was

    def covers(self, column: Column) -> bool:
        """Also where it is cut otherwise, or has more around it."""
        pairs = [(find(self.field, record.element), cell) for record, cell in zip(column.records, column.cells) if cell]
        same = (
            refused.attribute == cell.attribute
            and (refused.element in lineage(cell.element) or cell.element in lineage(refused.element))
            and (refused.text in cell.text or cell.text in refused.text)
            for refused, cell in pairs
            if refused
        )
        return sum(same) > len(pairs) / 2
