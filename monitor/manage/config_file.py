"""Changing config.toml for a person. Its comments stay, and it is written only if it is still valid."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from itertools import compress, takewhile
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, InlineTable, Item

from monitor import toml_files
from monitor.config import Config, parse_config
from monitor.errors import UsageError
from monitor.store.files import free_path, write_whole

Entry = MutableMapping[str, Any]
_MARK = " #\ue000"  # a comment that no file has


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
        given = {key: _inline(value) for key, value in values.items() if value is not None}
        with self._table(place[:-1]) as above:
            if place[-1] in above:
                _update(above[place[-1]], given, values.keys() - given.keys())
                return
            if isinstance(above, InlineTable):
                above[place[-1]] = given
                return
        self.append(place[0], {place[1]: values})

    def append(self, section: str, tables: Mapping[str, Mapping[str, object]]) -> None:
        """New tables of [sites] or [alerts], at the end."""
        written = (
            tomlkit.dumps({section: {name: {key: _inline(each) for key, each in table.items() if each is not None}}})
            for name, table in tables.items()
        )
        self.text = "\n".join(filter(str.strip, [self.text.rstrip("\n") + "\n", *written]))

    def revise_list(
        self, place: tuple[str, ...], key: str, entries: Sequence[Entry], kept: Sequence[bool], added: Sequence[Entry]
    ) -> None:
        """The entries are those in force. Where the table has them itself, the comments among them stay."""
        with self._table(place) as table:
            if key not in table:
                table[key] = _inline([*compress(entries, kept), *added])
                return
            own = table[key]
            for at in reversed(range(len(kept))):
                if not kept[at]:
                    del own[at]
            own.extend(added if isinstance(own, AoT) else map(_inline, added))

    def remove(self, place: tuple[str, ...]) -> None:
        with self._table(place[:-1]) as above:
            del above[place[-1]]

    @contextmanager
    def _table(self, place: tuple[str, ...]) -> Iterator[Entry]:
        bare, remarks = _without_remarks(self.text)
        table = document = tomlkit.parse(bare)
        for key in place:
            table = table.get(key, {})
        yield table
        self.text = _with_remarks(tomlkit.dumps(document), remarks)

    def save(self) -> None:
        write_whole(self.path, self.check().text)


class FaultyFile(UsageError):
    """The file had a mistake before any change was made to it."""


def require_no_variable(*values: object) -> None:
    """What is typed into a form, or found on a page, must not make the daemon send its environment anywhere."""
    if "${" in str(values):
        raise UsageError("a text with ${…} in it can only be written into the settings file itself")


def restore(config: Config) -> Path | None:
    """Puts this config's text back into its file. Returns where the file's own is kept."""
    aside = config.path.replace(free_path(config.path.with_suffix(".toml.refused"))) if config.path.exists() else None
    write_whole(config.path, config.text)
    return aside


def _update(table: Entry, given: Entry, removed: Iterable[str]) -> None:
    """A list is changed entry by entry, and a key that goes leaves its comment to the one that comes."""
    gone = [table.pop(key) for key in removed if key in table]
    remarks = [each.trivia.comment for each in gone if isinstance(each, Item) and each.trivia.comment]
    for key, value in given.items():
        if isinstance(present := table.get(key), Array) and isinstance(value, list):
            for at in reversed(range(len(present))):
                if present[at] not in value:
                    del present[at]
            present.extend([each for each in value if each not in present])
            if present == value:
                continue
        table[key] = tomlkit.item(value).comment(remarks.pop()) if remarks and key not in table else value


def _without_remarks(text: str) -> tuple[str, list[str]]:
    """The comments above each header, and at the end, are set aside. tomlkit takes them for the table's before."""
    lines: list[str] = []
    remarks: list[list[str]] = [[]]
    for line in text.removesuffix("\n").split("\n") if text else ():
        if line.lstrip()[:1] in ("", "#"):
            remarks[-1].append(f"{line}\n")
        elif line.lstrip()[0] == "[":
            lines.append(f"{line}{_MARK}{len(remarks) - 1}\n")
            remarks.append([])
        else:
            lines += [*remarks[-1], f"{line}\n"]
            remarks[-1] = []
    return "".join(lines), list(map("".join, remarks))


def _with_remarks(text: str, remarks: list[str]) -> str:
    """Those of a table that has gone stay in its place."""
    lines = [line.partition(_MARK) for line in text.rstrip("\n").split("\n")]
    kept = {int(number) for *_, number in lines if number}

    def above(number: int) -> str:
        orphans = list(takewhile(lambda earlier: earlier not in kept, reversed(range(number))))
        return "".join(remarks[each] for each in reversed(orphans) if remarks[each].strip()) + remarks[number]

    whole = (f"{above(int(number)) if number else ''}{line}\n" for line, _, number in lines)
    return ("".join(whole) if text.strip() else "") + above(len(remarks) - 1)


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
