"""A person's work on one page in the picker: each step, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from monitor import sandbox
from monitor.errors import RecordmonError
from monitor.extract.main_price import main_price_field
from monitor.extract.wrapper import Field, Layout, link_field, title_field
from monitor.fields.registry import type_names
from monitor.interpret.picking.picker import Click, Picker, View
from monitor.verify.corrected import Edit, changed_fields, require_readable
from monitor.verify.drafting import require_field_name

_MOST_STEPS = 50
_MOST_FIELDS = 100


@dataclass(frozen=True)
class Step:
    layout: Layout | None = None
    view: View = field(default_factory=View)
    said: str = ""  # what it did
    leave_out: tuple[str, ...] = ()
    is_other_list: bool = False  # than at the start


class Picking:
    def __init__(self, picker: Picker, first: Step) -> None:
        self.picker, self.first = picker, first
        self._steps = [first]

    @staticmethod
    async def start(picker: Picker, layout: Layout | None, leave_out: tuple[str, ...] = ()) -> "Picking":
        view = await sandbox.run(picker.view, layout, leave_out) if layout else View()
        return Picking(picker, Step(layout, view, leave_out=leave_out))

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

    @property
    def edit(self) -> Edit:
        return Edit(self.first.layout or self.layout, self.layout, self.last.leave_out, self.last.is_other_list)

    def undo(self) -> None:
        del self._steps[max(len(self._steps) - 1, 1) :]

    async def choose_list(self, click: Click) -> None:
        layout = await sandbox.run(self.picker.list_at, self.last.layout, click)
        await self._take(
            layout, lambda view: f"Found a list of {len(view.records)}.", is_checked=False, is_other_list=True
        )

    async def mark_as_item(self) -> None:
        layout = await sandbox.run(self.picker.as_item)
        await self._take(layout, lambda view: "The page is read as one item.", is_checked=False, is_other_list=True)

    async def pick(self, click: Click, name: str = "") -> None:
        """For the field of this name, or else as a new one."""
        self._require_room()
        await self._take_field(await sandbox.run(self.picker.field_at, self.layout, click, name))

    async def put(self, name: str, selector: Field) -> None:
        self._require_room()
        require_field_name(name)
        await self._take_field(self.layout.with_fields({name: selector}))

    async def leave_out(self, click: Click) -> None:
        if title := await sandbox.run(self.picker.title_at, self.layout, click):
            await self._take(self.layout, lambda view: "Left that one out.", leave_out=(*self.last.leave_out, title))
            return
        layout, before = await sandbox.run(self.picker.without, self.layout, click), len(self.last.view.records)
        whole_box = "Left out that part of the page, whatever it shows later."
        await self._take(layout, lambda view: whole_box if before - len(view.records) > 1 else "Left that one out.")

    async def take_back(self, title: str) -> None:
        rest = tuple(each for each in self.last.leave_out if each != title)
        await self._take(self.layout, lambda view: "It is watched again.", leave_out=rest)

    async def rename(self, old: str, new: str) -> None:
        require_field_name(new)
        if new != old:
            if new in self.layout.fields:
                raise RecordmonError(f"there is a field {new} already")
            layout = _renamed(self.layout, old, new)
            await self._take(layout, lambda view: f"{old} is now {new}.", is_checked=False)

    async def retype(self, name: str, kind: str) -> None:
        if kind not in type_names():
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

    async def _take(self, layout: Layout, said: Callable[[View], str], is_checked: bool = True, **more: Any) -> None:
        step = replace(self.last, layout=layout, **more)
        view = await sandbox.run(self.picker.view, layout, step.leave_out)
        if not view.records:
            raise RecordmonError("with that, nothing would be read on this page")
        if is_checked:
            require_readable(layout, view.records, changed_fields(self.layout, layout))
        self._steps = [*self._steps[-_MOST_STEPS:], replace(step, view=view, said=said(view))]


def _renamed(layout: Layout, old: str, new: str) -> Layout:
    """The title, the link and the price are known by their names or else by coming first, and have to stay so."""

    def roles(of: Layout) -> list[str | None]:
        return [title_field(of.fields), link_field(of.fields), main_price_field(of)]

    renamed = layout.renamed({old: new})
    moved = Layout(record=layout.record, fields={new: renamed.fields[new]} | renamed.fields)
    wanted = [new if name == old else name for name in roles(layout)]
    for each in (renamed, moved):
        if all(role in (None, now) for role, now in zip(wanted, roles(each))):
            return each
    raise RecordmonError("with that name, another field would be taken for the title, the link or the price")
