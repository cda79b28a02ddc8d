"""Getting data out: CSV, JSON Lines and Atom."""

import csv
import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TextIO

from lxml import etree
from lxml.builder import ElementMaker
from w3lib.url import safe_url_string

from monitor.clock import stamp
from monitor.config import Config
from monitor.fields.amounts import currency_of
from monitor.report.change_entries import is_web_link
from monitor.report.excerpts import differing_parts
from monitor.store.rows import LoggedChange, StoredRecord
from monitor.store.workspace import Workspace

Rows = Callable[[], Iterable[StoredRecord]]  # read afresh on each call, so that nothing need be held in memory
_COLUMNS = {"records": ("since",), "history": ("since", "until"), "changes": ("at", "kind", "fields")}
SUBJECTS = _COLUMNS.keys()
_TIMES = ("since", "until", "at")
_BARE_NUMBER = re.compile(r"[-−]?[\d\s.,'’]+")
_ATOM = "http://www.w3.org/2005/Atom"


def write(
    workspace: Workspace, sites: Sequence[str], subject: str, form: str, out: TextIO, since: str = "", until: str = "~"
) -> None:
    records = workspace.records
    if form == "atom":
        changes = (change for name in sites for change in records.changes(name, since, until))
        out.write(atom_feed(changes, sites, workspace.config))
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
        if isinstance(row, LoggedChange) and row.fields:
            last["fields"] = changed_fields(row)
        theirs = {f"record_{name}" if name in first | last else name: value for name, value in _with_wording(row)}
        yield first | theirs | last


def _with_wording(row: StoredRecord) -> Iterator[tuple[str, object]]:
    record = row.record
    for name, value in record.values.items():
        yield name, value
        if isinstance(value, int | float) and (currency := currency_of(str(record.raw[name]))):
            yield f"{name}_currency", currency
        if _says_more(record.raw[name], value):
            yield f"{name}_text", record.raw[name]


def changed_fields(change: LoggedChange) -> dict[str, dict[str, object]]:
    """Values before and after, and the site's words too where the values alone would mislead."""
    fields: dict[str, dict[str, object]] = json.loads(change.fields or "{}")
    for name, (old, new) in change.differences.items():
        pair = fields[name]
        is_amount = isinstance(pair["after"], int | float)
        is_other_currency = is_amount and currency_of(str(old)) != currency_of(str(new))
        if is_other_currency or _says_more(old, pair["before"]) or _says_more(new, pair["after"]):
            pair |= {"before_text": old, "after_text": new}
    return fields


def _says_more(text: object, value: object) -> bool:
    """Than a number and its currency do, as "Sold out", "Free" and "from £9" all do."""
    if not isinstance(text, str) or isinstance(value, str | bool):
        return False
    return value is None or not _BARE_NUMBER.fullmatch(text.replace(currency_of(text) or "", "", 1))


def write_json_lines(rows: Rows, subject: str, out: TextIO) -> None:
    out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in flattened(rows(), subject))


def write_csv(rows: Rows, subject: str, out: TextIO) -> None:
    names = dict.fromkeys(name for row in flattened(rows(), subject) for name in row if name not in _COLUMNS[subject])
    header = [*(names or ("site", "keyword")), *_COLUMNS[subject]]
    writer = csv.writer(out)
    writer.writerow(map(_cell, header))
    times = [name for name in _COLUMNS[subject] if name in _TIMES]
    for row in flattened(rows(), subject):
        # Spreadsheets take a time with a T or a zone for text.
        row |= {name: str(row[name])[:19].replace("T", " ") for name in times if row[name]}
        writer.writerow([_cell(row.get(name)) for name in header])


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run it as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ")[:1] in tuple("=+-@\t\r＝＋－＠") else value


def atom_feed(changes: Iterable[LoggedChange], sites: Sequence[str], config: Config) -> str:
    make = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})

    def identifier(*parts: object) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(map(str, ("recordmon", *parts)))).urn

    def entry(change: LoggedChange) -> etree._Element:
        record, differences = change.record, change.differences
        values = record.values
        lines = []
        for name, texts in differences.items():
            old, new = differing_parts(*texts, 300)
            lines.append(f"{name}: {old or '(none)'} → {new or '(none)'}")
        for name, text in record.raw.items():
            if text and name not in differences:
                lines.append(f"{name}: {values[name] if is_web_link(values[name]) else text}")
        links = [values.get("url"), *values.values(), config.link_to(change.site, change.keyword)]
        link = next(filter(is_web_link, links), None)
        title = values.get("title") or next((v for v in values.values() if isinstance(v, str)), change.name)
        return make.entry(
            make.id(identifier(change.site, change.id, change.at)),
            make.title(f"{change.kind.capitalize()}: {title}"),
            make.updated(change.at),
            make.category(term=change.site),
            *([make.link(href=safe_url_string(str(link)))] if link else []),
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
