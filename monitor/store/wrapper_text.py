"""The text of wrapper files. Edits touch only what changed, so comments and order stay."""

from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomlkit

from monitor import toml_files
from monitor.extract.wrapper import Layout, Selector, Wrapper

Table = MutableMapping[str, Any]


@lru_cache(maxsize=4096)
def parse_wrapper(text: str, path: Path | str = "wrapper") -> Wrapper:
    return toml_files.validated(Wrapper, toml_files.parse(text, path), path)


def rewritten(text: str, wrapper: Wrapper) -> str:
    """The text of a wrapper file, or nothing for a new one, changed to say what this wrapper does."""

    old = parse_wrapper(text) if text else None
    document = tomlkit.parse(text)
    _write_layout(document, old, wrapper)
    tables = document.pop("fallback", None) or []
    for key, selector in wrapper.controls.items():
        if old is None or old.controls.get(key) != selector:
            _write_selector(document.setdefault("controls", {}), key, selector)
    kept = dict(zip((layout.model_dump_json() for layout in (old.fallback if old else ())), tables))
    sections = [tomlkit.dumps(document).rstrip("\n") + "\n"]
    for layout in wrapper.fallback:
        table = kept.get(layout.model_dump_json())
        if not isinstance(table, tomlkit.items.Table):
            _write_layout(table := tomlkit.table(), None, layout)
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
