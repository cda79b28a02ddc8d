"""The text of wrapper files. Edits touch only what changed, so comments and order stay."""

from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomlkit

from monitor import toml_files
from monitor.extract.wrapper import Layout, Selector, Wrapper, renamed_fields

Table = MutableMapping[str, Any]


@lru_cache(maxsize=4096)
def parse_wrapper(text: str, path: Path | str = "wrapper") -> Wrapper:
    return toml_files.validated(Wrapper, toml_files.parse(text, path), path)


def rewritten(text: str, wrapper: Wrapper) -> str:
    """The text of a wrapper file, or nothing for a new one, changed to say what this wrapper does."""

    old = parse_wrapper(text) if text else None
    document = tomlkit.parse(text)
    for key in ("pending", "leave_out"):
        if not getattr(wrapper, key):
            document.pop(key, None)
        elif old is None or getattr(old, key) != getattr(wrapper, key):
            document[key] = wrapper.model_dump(mode="json")[key]
    _write_layout(document, old, wrapper)
    tables = document.pop("fallback", None) or []
    for key, selector in wrapper.controls.items():
        if old is None or old.controls.get(key) != selector:
            _write_selector(document.setdefault("controls", {}), key, selector)
    unused = [each for each in zip(old.fallback if old else (), tables) if isinstance(each[1], tomlkit.items.Table)]
    sections = [tomlkit.dumps(document).rstrip("\n") + "\n"]
    for layout in wrapper.fallback:
        places = (at for at, (was, _) in enumerate(unused) if was.renamed(renamed_fields(was, layout)) == layout)
        was, table = (None, tomlkit.table()) if (place := next(places, None)) is None else unused.pop(place)
        _write_layout(table, was, layout)
        array = tomlkit.aot()
        array.append(table)
        sections.append(tomlkit.dumps({"fallback": array}).strip("\n") + "\n")
    result = "\n".join(sections)
    assert parse_wrapper(result).model_dump() == wrapper.model_dump(), "the rewritten file must say what was meant"
    return result


def _write_layout(table: Table, old: Layout | None, new: Layout) -> None:
    if old is None or old.record.plain() != new.record.plain():
        _write_selector(table, "record", new.record)
    fields = table.setdefault("fields", {})
    if old and (names := renamed_fields(old, new)):  # the order stays, since it decides which field is the title
        items = {names.get(name, name): fields.pop(name) for name in list(fields)}
        fields.update({name: items[name] for name in new.fields if name in items})
        old = old.renamed(names)
    for name in [name for name in fields if name not in new.fields]:
        del fields[name]
    for name, field in new.fields.items():
        if old is None or name not in old.fields or old.fields[name].plain() != field.plain():
            _write_selector(fields, name, field)


def _write_selector(table: Table, key: str, selector: Selector) -> None:

    plain, present = selector.plain(), table.get(key)
    if isinstance(present, dict) and not isinstance(present, tomlkit.items.InlineTable):  # written as [fields.title]
        settings = {"xpath": plain} if isinstance(plain, str) else plain
        present.update(settings)
        for name in present.keys() - settings.keys():
            del present[name]
    elif isinstance(plain, str):
        table[key] = plain
    else:
        table[key] = tomlkit.value(selector_text(selector))


def selector_text(selector: Selector) -> str:
    """As it stands in a wrapper file."""

    plain = selector.plain()
    if isinstance(plain, str):
        return tomlkit.item(plain).as_string()
    return "{ " + ", ".join(f"{name} = {tomlkit.item(value).as_string()}" for name, value in plain.items()) + " }"
