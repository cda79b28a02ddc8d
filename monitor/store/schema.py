"""The database's tables. A released migration is never edited: add the next one below it."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote_plus

from sqlite_utils import Database, Migrations

migrations = Migrations("recordmon")

_FIRST_TABLES = """
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    number INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    cause TEXT NOT NULL,
    wrapper TEXT NOT NULL,
    restores INTEGER,
    report TEXT,
    written INTEGER NOT NULL DEFAULT 1,
    verified_at TEXT,
    undone_at TEXT,
    UNIQUE (site, number)
);
CREATE TABLE signatures (
    version_id INTEGER PRIMARY KEY REFERENCES versions (id),
    updated_at TEXT NOT NULL,
    layouts TEXT NOT NULL
);
CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    started_at TEXT NOT NULL,
    seconds REAL NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    records INTEGER NOT NULL,
    complete INTEGER NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    report TEXT
);
CREATE INDEX checks_of_site ON checks (site);
CREATE TABLE searches (
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    check_id INTEGER NOT NULL REFERENCES checks (id),
    records INTEGER,
    version_id INTEGER REFERENCES versions (id),
    page_size INTEGER,
    layout TEXT,
    scope TEXT,
    baseline_checks INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (site, keyword)
);
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    raw TEXT,
    notes TEXT,
    version_id INTEGER NOT NULL REFERENCES versions (id),
    check_id INTEGER NOT NULL REFERENCES checks (id),
    replaces INTEGER REFERENCES records (id),
    ended_check_id INTEGER REFERENCES checks (id),
    misses INTEGER NOT NULL DEFAULT 0,
    in_view INTEGER NOT NULL DEFAULT 1,
    withdrawn_at TEXT
);
CREATE INDEX records_in_view ON records (site, keyword, in_view)
    WHERE ended_check_id IS NULL AND withdrawn_at IS NULL;
CREATE INDEX records_by_name ON records (site, name) WHERE ended_check_id IS NULL AND withdrawn_at IS NULL;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    check_id INTEGER NOT NULL REFERENCES checks (id),
    kind TEXT NOT NULL,
    record_id INTEGER NOT NULL REFERENCES records (id),
    fields TEXT,
    repeated INTEGER NOT NULL,
    withdrawn_at TEXT
);
CREATE INDEX changes_of_site ON changes (site);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    saved_at TEXT NOT NULL,
    url TEXT NOT NULL,
    html TEXT NOT NULL
);
CREATE TABLE repairs (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    created_at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 1,
    problems TEXT NOT NULL,
    confidence REAL,
    threshold REAL NOT NULL,
    similarity REAL,
    scores TEXT,
    wrapper TEXT,
    signatures TEXT,
    from_version_id INTEGER NOT NULL REFERENCES versions (id),
    to_version_id INTEGER REFERENCES versions (id),
    page_id INTEGER REFERENCES pages (id) ON DELETE SET NULL,
    report TEXT
);
CREATE INDEX repairs_of_version ON repairs (from_version_id);
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    status TEXT NOT NULL,
    message TEXT,
    opened_at TEXT NOT NULL,
    in_a_row INTEGER NOT NULL DEFAULT 0,
    ran_dry INTEGER NOT NULL DEFAULT 0,
    told TEXT,
    alerts INTEGER NOT NULL DEFAULT 0,
    alerted_at TEXT,
    report TEXT,
    closed_at TEXT
);
CREATE UNIQUE INDEX open_incidents ON incidents (site, keyword) WHERE closed_at IS NULL;
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    site TEXT NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    created_at TEXT NOT NULL,
    due_at TEXT,
    alert TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT
);
CREATE VIEW current_records AS
    SELECT records.id, records.site, records.keyword, data, raw, started_at AS since, number AS wrapper_version
    FROM records JOIN checks ON checks.id = check_id JOIN versions ON versions.id = records.version_id
    WHERE ended_check_id IS NULL AND withdrawn_at IS NULL AND in_view = 1;
CREATE VIEW change_log AS
    SELECT changes.id, changes.site, changes.keyword, started_at AS at, kind, name, data, raw, fields, repeated
    FROM changes JOIN checks ON checks.id = changes.check_id JOIN records ON records.id = record_id
    WHERE changes.withdrawn_at IS NULL
"""


@migrations()
def first_tables(db: Database) -> None:
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)


_SECOND_TABLES = """
ALTER TABLE pages ADD COLUMN live INTEGER NOT NULL DEFAULT 0;
ALTER TABLE repairs ADD COLUMN samples TEXT;
ALTER TABLE repairs ADD COLUMN by_hand INTEGER NOT NULL DEFAULT 0;
ALTER TABLE searches ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checks ADD COLUMN shortcut TEXT;
CREATE TABLE controls (
    site TEXT NOT NULL,
    selector TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (site, selector)
);
CREATE TABLE items (
    site TEXT NOT NULL,
    link TEXT NOT NULL,
    tried_at TEXT NOT NULL,
    version_id INTEGER REFERENCES versions (id),
    record TEXT,
    PRIMARY KEY (site, link)
);
CREATE TABLE shortcuts (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    keyword TEXT NOT NULL,
    kind TEXT,
    check_id INTEGER REFERENCES checks (id),
    checks_left INTEGER NOT NULL DEFAULT 0,
    misses INTEGER NOT NULL DEFAULT 0,
    audited_at TEXT,
    http_failed_at TEXT,
    barred_until TEXT,
    proof TEXT,
    UNIQUE (site, keyword)
);
CREATE INDEX records_replacing ON records (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX repairs_of_site ON repairs (site)
"""


@migrations()
def controls_items_and_shortcuts(db: Database) -> None:
    for statement in _SECOND_TABLES.split(";"):
        db.execute(statement)


_THIRD_TABLES = """
ALTER TABLE records ADD COLUMN item_id INTEGER REFERENCES records (id);
ALTER TABLE records ADD COLUMN repeats INTEGER REFERENCES records (id);
ALTER TABLE records ADD COLUMN address TEXT;
ALTER TABLE records ADD COLUMN lapsed TEXT;
ALTER TABLE records ADD COLUMN ad INTEGER NOT NULL DEFAULT 0;
ALTER TABLE repairs ADD COLUMN refused TEXT;
ALTER TABLE searches ADD COLUMN watched INTEGER NOT NULL DEFAULT 1;
ALTER TABLE searches ADD COLUMN redirected INTEGER;
ALTER TABLE searches ADD COLUMN noise TEXT;
ALTER TABLE searches ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
ALTER TABLE searches ADD COLUMN doubt_checks INTEGER NOT NULL DEFAULT 0;
ALTER TABLE searches ADD COLUMN reread INTEGER NOT NULL DEFAULT 0;
UPDATE searches SET reread = 1;
UPDATE searches SET doubt = 'all ran dry'
    WHERE (site, keyword) IN (SELECT site, keyword FROM incidents WHERE ran_dry AND closed_at IS NULL);
ALTER TABLE incidents DROP COLUMN ran_dry;
UPDATE shortcuts SET kind = NULL, proof = NULL;
CREATE TABLE healthy_pages (
    site TEXT NOT NULL,
    record TEXT NOT NULL,
    keyword TEXT NOT NULL,
    saved_at TEXT NOT NULL,
    url TEXT NOT NULL,
    live INTEGER NOT NULL,
    html BLOB NOT NULL,
    PRIMARY KEY (site, record)
);
DROP INDEX records_by_name;
CREATE INDEX records_by_name ON records (site, name);
CREATE INDEX records_by_address ON records (site, address);
CREATE INDEX records_of_item ON records (item_id);
CREATE INDEX open_records_of_item ON records (item_id) WHERE ended_check_id IS NULL AND withdrawn_at IS NULL;
CREATE INDEX records_repeating ON records (repeats) WHERE repeats IS NOT NULL;
DROP INDEX records_replacing;
CREATE VIEW listed_records AS
    SELECT records.* FROM records JOIN searches USING (site, keyword)
    WHERE ended_check_id IS NULL AND withdrawn_at IS NULL AND in_view = 1 AND misses = 0 AND watched;
CREATE VIEW listed_items AS
    SELECT * FROM listed_records AS own WHERE NOT EXISTS (
        SELECT 1 FROM listed_records AS other WHERE other.item_id = own.item_id
        AND (coalesce(other.repeats, other.id), own.id) > (coalesce(own.repeats, own.id), other.id));
DROP VIEW current_records;
CREATE VIEW current_records AS
    SELECT own.id, own.site, own.keyword, data, raw, started_at AS since, number AS wrapper_version, item_id,
        (SELECT json_group_array(DISTINCT keyword) FROM listed_records WHERE item_id = own.item_id) AS keywords
    FROM listed_items AS own JOIN checks ON checks.id = check_id JOIN versions ON versions.id = own.version_id;
DROP VIEW change_log;
CREATE VIEW change_log AS
    SELECT changes.id, changes.site, changes.keyword, started_at AS at, kind, name, data, raw, fields, repeated, item_id
    FROM changes JOIN checks ON checks.id = changes.check_id JOIN records ON records.id = record_id
    WHERE changes.withdrawn_at IS NULL AND NOT repeated
"""


@migrations()
def items_doubts_and_healthy_pages(db: Database) -> None:
    for statement in _THIRD_TABLES.split(";"):
        db.execute(statement)
    db.conn.executemany("UPDATE records SET item_id = ?, repeats = ? WHERE id = ?", list(_items(db)))


def _items(db: Database) -> Iterator[tuple[int, int | None, int]]:
    """A state belongs to the item of the state it replaces, or else to one with its name and link, or its values."""
    items: dict[int, int] = {}
    by_key: dict[tuple[str, str, str], int] = {}
    newest: dict[int, tuple[int, str, str, int | None]] = {}
    sql = "SELECT id, site, keyword, name, data, replaces, check_id, ended_check_id FROM records ORDER BY id"
    for id, site, keyword, name, data, replaces, began, ended in db.execute(sql):
        values = json.loads(data)
        said = json.dumps([value for value in values.values() if not str(value).startswith("http")])
        link = re.sub(rf"(?<==){re.escape(quote_plus(keyword))}(?=&|$)", "", values.get("url") or "") or said
        item = items.get(replaces) or by_key.get((site, name, link), id)
        first, its_keyword, its_values, its_end = newest.get(item, (id, "", "", 0))
        is_open = its_end is None or its_end > began
        if not replaces and is_open and its_keyword == keyword and link == said:  # a twin in the same list
            item, is_open = id, False
        repeats = first if is_open and its_values == said else None
        items[id] = by_key[site, name, link] = item
        newest[item] = (repeats or id, keyword, said, ended)
        yield item, repeats, id


_FOURTH_TABLES = """
ALTER TABLE outbox ADD COLUMN reached TEXT;
ALTER TABLE outbox ADD COLUMN unanswered INTEGER NOT NULL DEFAULT 0;
ALTER TABLE searches ADD COLUMN conditions TEXT;
CREATE TABLE matches (
    site TEXT NOT NULL,
    condition TEXT NOT NULL,
    item_id INTEGER NOT NULL REFERENCES records (id),
    number REAL,
    version_id INTEGER NOT NULL REFERENCES versions (id),
    PRIMARY KEY (site, condition, item_id)
)
"""


@migrations()
def recipients_and_matches(db: Database) -> None:
    for statement in _FOURTH_TABLES.split(";"):
        db.execute(statement)


_FIFTH_TABLES = """
ALTER TABLE versions ADD COLUMN continues INTEGER REFERENCES versions (id);
ALTER TABLE repairs ADD COLUMN corrects INTEGER REFERENCES repairs (id);
ALTER TABLE repairs ADD COLUMN misread TEXT
"""


@migrations()
def corrections(db: Database) -> None:
    for statement in _FIFTH_TABLES.split(";"):
        db.execute(statement)


@migrations()
def samples_for_shortcuts(db: Database) -> None:
    db.execute("CREATE TABLE shortcut_samples (site TEXT, keyword TEXT, samples TEXT, PRIMARY KEY (site, keyword))")
    db.execute("UPDATE shortcuts SET kind = NULL, proof = NULL")
