"""A person's work on one page in the picker: each step, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import get_args

from monitor import sandbox
from monitor.errors import RecordmonError
from monitor.extract.values import FieldType
from monitor.extract.wrapper import Field, Layout
from monitor.induce.picking.picker import Click, Picker, View
from monitor.verify.corrected import changed_fields, require_readable
from monitor.verify.drafting import require_field_name

_MOST_STEPS = 50
_MOST_FIELDS = 100


@dataclass(frozen=True)
class Step:
    layout: Layout | None = None
    view: View = field(default_factory=View)
    said: str = ""  # what it did


class Picking:
    def __init__(self, picker: Picker, first: Step) -> None:
        self.picker, self.first = picker, first
        self._steps = [first]

    @staticmethod
    async def start(picker: Picker, layout: Layout | None) -> "Picking":
        return Picking(picker, Step(layout, await sandbox.run(picker.view, layout)) if layout else Step())

    @property
    def last(self) -> Step:
        return self._steps[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._steps) > 1

    @property
    def layout(self) -> Layout:
        if self.last.layout is None or not self.last.view.records:
            raise RecordmonError("no records are marked yet; click on a title first")
        return self.last.layout

    def undo(self) -> None:
        del self._steps[max(len(self._steps) - 1, 1) :]

    async def choose_list(self, click: Click) -> None:
        layout = await sandbox.run(self.picker.list_at, self.last.layout, click)
        await self._take(layout, lambda view: f"Found a list of {len(view.records)}.", is_checked=False)

    async def mark_as_item(self) -> None:
        layout = await sandbox.run(self.picker.as_item)
        await self._take(layout, lambda view: "The page is read as one item.", is_checked=False)

    async def pick(self, click: Click, name: str = "") -> None:
        """For the field of this name, or else as a new one."""
        self._require_room()
        await self._take_field(await sandbox.run(self.picker.field_at, self.layout, click, name))

    async def put(self, name: str, selector: Field) -> None:
        self._require_room()
        require_field_name(name)
        await self._take_field(self.layout.with_fields({name: selector}))

    async def leave_out(self, click: Click) -> None:
        layout, before = await sandbox.run(self.picker.without, self.layout, click), len(self.last.view.records)
        whole_box = "Left out that part of the page, whatever it shows later."
        await self._take(layout, lambda view: whole_box if before - len(view.records) > 1 else "Left that one out.")

    async def rename(self, old: str, new: str) -> None:
        require_field_name(new)
        if new != old:
            if new in self.layout.fields:
                raise RecordmonError(f"there is a field {new} already")
            fields = {new if name == old else name: each for name, each in self.layout.fields.items()}
            layout = Layout(record=self.layout.record, fields=fields)
            await self._take(layout, lambda view: f"{old} is now {new}.", is_checked=False)

    async def retype(self, name: str, kind: str) -> None:
        if kind not in get_args(FieldType):
            raise RecordmonError("there is no such kind of value")
        if kind != (present := self.layout.fields[name]).type:
            await self._take_field(self.layout.with_fields({name: present.model_copy(update={"type": kind})}))

    async def drop(self, name: str) -> None:
        fields = {other: each for other, each in self.layout.fields.items() if other != name}
        if all(each.lost for each in fields.values()):
            raise RecordmonError("at least one field has to stay")
        await self._take(Layout(record=self.layout.record, fields=fields), lambda view: f"Dropped {name}.")

    def _require_room(self) -> None:
        if len(self.layout.fields) >= _MOST_FIELDS:
            raise RecordmonError(f"a site has at most {_MOST_FIELDS} fields")

    async def _take_field(self, layout: Layout) -> None:
        names = changed_fields(self.layout, layout)

        def said(view: View) -> str:
            found = {name: sum(bool(record.raw[name]) for record in view.records) for name in names}
            counts = (f"{name} is found in {count} of {len(view.records)}." for name, count in found.items())
            return " ".join(counts) or "That is what it reads already."

        await self._take(layout, said)

    async def _take(self, layout: Layout, said: Callable[[View], str], is_checked: bool = True) -> None:
        view = await sandbox.run(self.picker.view, layout)
        if not view.records:
            raise RecordmonError("with that, nothing would be read on this page")
        if is_checked:
            require_readable(layout, view.records, changed_fields(self.layout, layout))
        self._steps = [*self._steps[-_MOST_STEPS:], Step(layout, view, said(view))]
