"""What a layout that a person has made reads on a page, and whether that can be right."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from monitor.errors import RecordmonError
from monitor.extract.records import Record, extract
from monitor.extract.wrapper import Layout, Wrapper, renamed_fields
from monitor.pages.page import Page
from monitor.signature.layout import Signature
from monitor.verify.explanation import Explanation
from monitor.verify.layout_reading import first_reading


@dataclass(frozen=True)
class Edit:
    """What a person has made of the layout that they saw."""

    seen: Layout
    wanted: Layout
    leave_out: Sequence[str] | None = None  # titles, unless they stay as they are
    is_other_list: bool = False

    def leaving_out(self, wrapper: Wrapper) -> Wrapper:
        return wrapper if self.leave_out is None else wrapper.model_copy(update={"leave_out": tuple(self.leave_out)})


def corrected(
    page: Page, before: Layout, layout: Layout, signature: Signature, locale: str | None
) -> tuple[Explanation, list[str]]:
    """The reading, and the fields for which the earlier layout gave other values."""
    names = renamed_fields(before, layout)
    known = {name: was for name, was in signature.renamed(names).fields.items() if name in layout.fields}
    if (first := first_reading(page, layout, replace(signature, fields=known), locale)) is None:
        raise RecordmonError("with that choice, no field has any value")
    require_readable(layout, first[0].records, changed_fields(before, layout))
    old, new = extract(before, page), extract(layout, page)
    misread = []
    for name in before.fields.keys() - names.keys():
        were, are = set(old.texts(name)), set(new.texts(name))
        if were and len(were & are) <= min(len(were), len(are)) / 2:
            misread.append(name)
    return first[0], sorted(misread)


def merged(seen: Layout, wanted: Layout, present: Layout) -> Layout:
    """The present layout, with what was changed from the seen one to the wanted one."""
    if seen.model_dump() == present.model_dump():
        return wanted
    if not seen.record == wanted.record == present.record:
        raise RecordmonError("the list has been changed elsewhere meanwhile, so this choice no longer fits it")
    names = renamed_fields(seen, wanted)
    seen, present = seen.renamed(names), present.renamed(names)
    dropped = seen.fields.keys() - wanted.fields.keys()
    kept = {name: field for name, field in present.fields.items() if name not in dropped}
    changed = {name: wanted.fields[name] for name in changed_fields(seen, wanted)}
    return Layout(record=present.record, fields=kept | changed)


def changed_fields(before: Layout, layout: Layout) -> list[str]:
    return [name for name, field in layout.fields.items() if field != before.fields.get(name)]


def require_readable(layout: Layout, records: Sequence[Record], names: Collection[str]) -> None:
    """A field whose texts mostly give no value would be null in checks that look healthy."""
    for name in names:
        field = layout.fields[name]
        filled = [record for record in records if record.raw.get(name)]
        unread = [record for record in filled if record.values[name] is None]
        if len(unread) > len(filled) / 2:
            raise RecordmonError(f"“{(unread[0].raw[name] or '')[:60]}” cannot be read as {field.kind.description}")
        if not (filled or field.lost or field.item):
            raise RecordmonError(f"with that choice, no record has a value for {name}")
