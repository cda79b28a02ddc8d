"""The successor of a control that a fetch has missed, and whether it may be tried."""

from collections.abc import Sequence
from dataclasses import dataclass

from monitor.extract.wrapper import Wrapper
from monitor.interpret.control_repair import ControlRepair, repair_control
from monitor.signature.controls import usable_on
from monitor.verify.inputs import NEXT_PAGE, Fetched, Memory, MissingControl
from monitor.verify.repairs import REJECTED, objection_to


@dataclass(frozen=True)
class ControlChange:
    missing: MissingControl
    repair: ControlRepair
    objection: str = ""  # why it is not tried

    @property
    def problem(self) -> str:
        return f"The selector of {self.missing.name} {self.repair.problem}; “{self.repair.label}” stands in its place."


def control_change(fetched: Fetched, on_trial: Sequence[ControlChange], memory: Memory) -> ControlChange | None:
    missing = fetched.missing
    if missing is None or missing.key not in memory.controls or memory.repair == "off" or not memory.can_refetch:
        return None
    if any(each.missing.key == missing.key for each in on_trial):
        return None
    page = fetched.pages[0]
    usable = usable_on(page, missing.unseen)
    repair = repair_control(
        page, memory.controls[missing.key], usable, missing.is_for_secret, missing.name == NEXT_PAGE
    )
    if repair is None:
        return None

    def is_like_any(others: Sequence[Wrapper]) -> bool:
        return any(each.controls.get(missing.key) == repair.control.selector for each in others)

    objection = repair.objection or objection_to(repair.confidence, is_like_any, memory)
    return None if objection == REJECTED else ControlChange(missing, repair, objection)
