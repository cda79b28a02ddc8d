"""A database that an earlier version wrote opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from pages import books, cards, expected


def test_a_database_of_0_1_0_with_a_waiting_proposal(space, site):
    with closing(sqlite3.connect(space.folder / "recordmon.db")) as db:
        db.executescript((Path(__file__).parent / "database-0.1.0.sql").read_text())
    before = [space.sql(f"SELECT * FROM {table}") for table in ("records", "changes", "versions", "signatures")]
    assert "a repair is waiting" in space.call("status").out
    assert [space.sql(f"SELECT * FROM {table}") for table in ("records", "changes", "versions", "signatures")] == before
    assert len(space.call("export").out.splitlines()) == 9
    assert space.call("repair", "--site", "shop", "--accept").code == 0
    site.show(cards)
    line = space.run()
    assert (line["status"], line["records"]) == ("ok", expected(books("java"), site.url))
