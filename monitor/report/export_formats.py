"""Getting data out: CSV, JSON Lines and Atom."""

import csv
import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

from lxml import etree
from lxml.builder import ElementMaker

from monitor.clock import stamp
from monitor.extract.amounts import currency_of
from monitor.report.change_entries import is_web_link
from monitor.store.record_states import Records
from monitor.store.rows import LoggedChange, StoredRecord

Rows = Callable[[], Iterable[StoredRecord]]  # read afresh on each call, so that nothing need be held in memory
_COLUMNS = {"records": ("since",), "history": ("since", "until"), "changes": ("at", "kind", "fields")}
SUBJECTS = _COLUMNS.keys()
_ATOM = "http://www.w3.org/2005/Atom"


def write(
    records: Records, sites: Sequence[str], subject: str, form: str, out: TextIO, since: str = "", until: str = "~"
) -> None:
    if form == "atom":
        out.write(atom_feed((change for name in sites for change in records.changes(name, since, until)), sites))
        return
    readers: dict[str, Callable[[str, str, str], Iterator[StoredRecord]]]
    readers = {"records": records.current, "history": records.states, "changes": records.changes}

    def rows() -> Iterator[StoredRecord]:
        return (row for name in sites for row in readers[subject](name, since, until))

    (write_csv if form == "csv" else write_json_lines)(rows, subject, out)


def encoding_of(form: str) -> str:
    """For a file. Excel reads CSV as UTF-8 only if it starts with a byte order mark."""
    return "utf-8-sig" if form == "csv" else "utf-8"


def flattened(rows: Iterable[StoredRecord], subject: str) -> Iterator[dict[str, object]]:
    """One flat row each. A field that is named like one of our columns becomes record_NAME."""
    for row in rows:
        first = {"site": row.site, "keyword": row.keyword or None}
        last = {name: getattr(row, name) for name in _COLUMNS[subject]}
        if last.get("fields"):
            last["fields"] = json.loads(last["fields"])
        theirs = {f"record_{name}" if name in first | last else name: value for name, value in _with_currencies(row)}
        yield first | theirs | last


def _with_currencies(row: StoredRecord) -> Iterator[tuple[str, object]]:
    record = row.record
    for name, value in record.values.items():
        yield name, value
        if isinstance(value, int | float) and (currency := currency_of(str(record.raw[name]))):
            yield f"{name}_currency", currency


def write_json_lines(rows: Rows, subject: str, out: TextIO) -> None:
    out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in flattened(rows(), subject))


def write_csv(rows: Rows, subject: str, out: TextIO) -> None:
    names = dict.fromkeys(name for row in flattened(rows(), subject) for name in row if name not in _COLUMNS[subject])
    header = [*(names or ("site", "keyword")), *_COLUMNS[subject]]
    writer = csv.writer(out)
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(row.get(name)) for name in header] for row in flattened(rows(), subject))


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run it as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ")[:1] in tuple("=+-@\t\r＝＋－＠") else value


def atom_feed(changes: Iterable[LoggedChange], sites: Sequence[str]) -> str:
    make = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})

    def identifier(*parts: object) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(map(str, ("recordmon", *parts)))).urn

    def entry(change: LoggedChange) -> etree._Element:
        values, fields = json.loads(change.data), json.loads(change.fields or "{}")
        lines = [f"{name}: {each['before']} → {each['after']}" for name, each in fields.items()]
        lines += [f"{name}: {value}" for name, value in values.items() if value is not None and name not in fields]
        link = next(filter(is_web_link, [values.get("url"), *values.values()]), None)
        title = values.get("title") or next((v for v in values.values() if isinstance(v, str)), change.name)
        return make.entry(
            make.id(identifier(change.site, change.id, change.at)),
            make.title(f"{change.kind.capitalize()}: {title}"),
            make.updated(change.at),
            make.category(term=change.site),
            *([make.link(href=link)] if link else []),
            make.content("\n".join(lines), type="text"),
        )

    news = sorted(changes, key=lambda change: -change.id)
    feed = make.feed(
        make.id(identifier(*sites)),
        make.title(f"recordmon: {', '.join(sites) if len(sites) < 4 else f'{len(sites)} sites'}"),
        make.updated(max((change.at for change in news), default=stamp())),
        make.author(make.name("recordmon")),
        *map(entry, news),
    )
    return etree.tostring(feed, xml_declaration=True, encoding="utf-8", pretty_print=True).decode()
