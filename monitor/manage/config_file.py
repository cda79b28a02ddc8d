"""Changing config.toml for a person. Its comments stay, and it is written only if it is still valid."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable, Item, Table

from monitor import toml_files
from monitor.config import Config, parse_config
from monitor.errors import RecordmonError, UsageError
from monitor.store.files import free_path, write_whole

Entry = MutableMapping[str, Any]


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = toml_files.read_text(path) if path.exists() else ""

    def check(self) -> Config:
        """As it would be if it were saved now. Its secrets need not be at hand."""
        return parse_config(self.text, self.path, "none")

    def require_valid(self) -> Config:
        try:
            return self.check()
        except UsageError as error:
            raise FaultyFile(str(error)) from None

    def put(self, place: tuple[str, ...], values: Mapping[str, object]) -> None:
        """Sets these keys of a table, which is added if it is not there. None takes a key out."""
        document = tomlkit.parse(self.text)
        above = _table_at(document, place[:-1])
        given = {key: _inline(value) for key, value in values.items() if value is not None}
        if place[-1] in above:
            with _remarks_kept_last(above[place[-1]]) as table:
                for key in values.keys() - given.keys():
                    table.pop(key, None)
                table.update(given)
        elif isinstance(above, InlineTable):
            above[place[-1]] = given
        else:  # at the end, where it cannot come between a table and its comments
            for key in reversed(place):
                given = {key: given}
            self.text = "\n".join(filter(str.strip, [self.text.rstrip("\n") + "\n", tomlkit.dumps(given)]))
            return
        self.text = tomlkit.dumps(document)

    def revise_list(
        self, place: tuple[str, ...], key: str, entries: Sequence[Entry], kept: Sequence[bool], added: Sequence[Entry]
    ) -> None:
        """The entries are those in force. Where the table has them itself, the comments among them stay."""
        document = tomlkit.parse(self.text)
        own = _table_at(document, place).get(key)
        if own is None:
            self.put(place, {key: [*compress(entries, kept), *added]})
            return
        for at in reversed(range(len(kept))):
            if not kept[at]:
                del own[at]
        own.extend(added if isinstance(own, AoT) else map(_inline, added))
        self.text = tomlkit.dumps(document)

    def remove(self, place: tuple[str, ...]) -> None:
        """The comments at a table's end are mostly about what follows, so they stay."""
        document = tomlkit.parse(self.text)
        above = _table_at(document, place[:-1])
        remarks = "".join(each.as_string() for each in _take_remarks(above[place[-1]]))
        del above[place[-1]]
        rest = tomlkit.dumps(document)
        # What is the same at the end of both texts is what followed the table.
        kept, following = rest.splitlines(keepends=True), 0
        for old, new in zip(reversed(self.text.splitlines(keepends=True)), reversed(kept)):
            if old != new:
                break
            following += 1
        kept.insert(len(kept) - following, remarks.lstrip("\n"))
        self.text = "".join(kept)

    def save(self) -> None:
        write_whole(self.path, self.check().text)


class FaultyFile(UsageError):
    """The file had a mistake before any change was made to it."""


def require_no_variable(*values: object) -> None:
    """What is typed into a form, or found on a page, must not make the daemon send its environment anywhere."""
    if "${" in str(values):
        raise RecordmonError("a text with ${…} in it can only be written into the settings file itself")


def restore(config: Config) -> Path | None:
    """Puts this config's text back into its file. Returns where the file's own is kept."""
    aside = config.path.replace(free_path(config.path.with_suffix(".toml.refused"))) if config.path.exists() else None
    write_whole(config.path, config.text)
    return aside


def _table_at(document: Entry, place: tuple[str, ...]) -> Entry:
    for key in place:
        document = document.get(key, {})
    return document


@contextmanager
def _remarks_kept_last(table: Entry) -> Iterator[Entry]:
    """tomlkit would put a new key below them, and so between the next table and its comment."""
    remarks = _take_remarks(table)
    yield table
    if remarks:
        _last_table(table).value.body.extend((None, each) for each in remarks)


def _take_remarks(table: Entry) -> list[Item]:
    """The comments and blank lines after its last key."""
    remarks: list[Item] = []
    body = _last_table(table).value.body if isinstance(table, Table) else []
    while body and body[-1][0] is None:
        remarks.insert(0, body.pop()[1])
    return remarks


def _last_table(table: Any) -> Table:
    last = table.value.body[-1][1] if table.value.body else None
    last = last[-1] if isinstance(last, AoT) else last
    return _last_table(last) if isinstance(last, Table) else table


def _inline(value: object) -> object:
    """A form, a step or a condition stays in its site's table."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list) and value and isinstance(value[0], dict):
        entries = tomlkit.array().multiline(True)
        entries.extend(map(_inline, value))
        return entries
    return value
