"""A simulated year of hourly checks on 100 searches: the database's size, and the commands' time before and after.

    python benchmarks/a_year.py

The first two checks are real. The year's rows are copies of theirs: a row in `checks` for each search and hour, and
for each search and day one record in a new state, with its change.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITES, KEYWORDS, RECORDS, DAYS = 20, 5, 20, 365
WRAPPER = """record = "//li"
[fields]
title = "a"
url = { css = "a", type = "url" }
price = { css = "b", type = "price" }
"""
A_YEAR = f"""
CREATE TEMP TABLE hours AS
    WITH RECURSIVE n (hour) AS (SELECT 1 UNION ALL SELECT hour + 1 FROM n WHERE hour < 24 * {DAYS}) SELECT hour FROM n;
INSERT INTO checks (site, keyword, started_at, seconds, status, records, complete, version_id)
    SELECT site, keyword, started_at, seconds, status, records, complete, version_id
    FROM hours CROSS JOIN checks WHERE id <= {SITES * KEYWORDS};
INSERT INTO records (site, keyword, name, address, item_id, data, raw, version_id, check_id, replaces, ended_check_id)
    SELECT site, keyword, name, address, item_id, data, raw, version_id, check_id, replaces, check_id
    FROM hours CROSS JOIN records WHERE hour <= {DAYS} AND replaces IS NOT NULL;
INSERT INTO changes (site, keyword, check_id, kind, record_id, fields, repeated)
    SELECT site, keyword, check_id, kind, record_id, fields, repeated
    FROM hours CROSS JOIN changes WHERE hour <= {DAYS};
"""


class Shop(BaseHTTPRequestHandler):
    first_price = 10

    def do_GET(self):
        row = '<li><a href="/item/{0}/{1}">Item number {1} of the range {0}</a> <b>${2}.50</b></li>'
        rows = (row.format(self.path[1:], n, 20 + n if n else self.first_price) for n in range(RECORDS))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"<ul>{''.join(rows)}</ul>".encode())

    def log_message(self, *args):
        pass


def seconds(folder, *command, times=5):
    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "monitor", *command], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(times))


def report(label, folder):
    commands = [["status"], ["history", "--site", "s0"], ["run", "--site", "s0"]]
    times = ", ".join(f"{command[0]} {seconds(folder, *command):.2f} s" for command in commands)
    print(f"{label}: {(folder / 'recordmon.db').stat().st_size / 1e6:.1f} MB, {times}")


def main():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder, config = Path(scratch), ['[defaults]\nfetcher = "http"\ndelay = 0']
        (folder / "wrappers").mkdir()
        for site in (f"s{number}" for number in range(SITES)):
            url = f"http://127.0.0.1:{server.server_port}/{{keyword}}"
            config.append(f'[sites.{site}]\nurl = "{url}"\nkeywords = {[f"k{n}" for n in range(KEYWORDS)]}')
            (folder / "wrappers" / f"{site}.toml").write_text(WRAPPER)
        (folder / "config.toml").write_text("\n".join(config))
        for Shop.first_price in (10, 9):
            seconds(folder, "run", times=1)
        report("day one", folder)
        with closing(sqlite3.connect(folder / "recordmon.db")) as db:
            db.executescript(A_YEAR)
        report("a year on", folder)
        daily = sum(path.stat().st_size for path in (folder / "reports").iterdir())
        print(f"the year's change reports: {DAYS * daily / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
