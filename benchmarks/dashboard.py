"""Each page of the dashboard with 500 sites and a million changes, at rest and while a repair runs.

Two checks of each search are real. The history is copies of their rows, half of it on one site, which also has
5,000 current records.
"""

import re
import sqlite3
import statistics
import time
from collections import defaultdict
from contextlib import closing
from urllib.request import urlopen

import httpx
import lxml.html
import rig
from rig import RECORDMON, cost

SITES, KEYWORDS, CHANGES = 500, 2, 1_000_000
HISTORY = f"""
CREATE TEMP TABLE n AS WITH RECURSIVE n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < {CHANGES // 2})
    SELECT n FROM n;
CREATE TEMP TABLE copies AS
    SELECT id, check_id, record_id FROM (SELECT n FROM n LIMIT {CHANGES // 2 // SITES // KEYWORDS}) CROSS JOIN changes
    UNION ALL SELECT id, check_id, record_id FROM n CROSS JOIN (SELECT * FROM changes WHERE site = 'large');
INSERT INTO checks (site, keyword, started_at, seconds, status, records, complete, version_id)
    SELECT site, keyword, started_at, seconds, status, records, complete, version_id
    FROM copies CROSS JOIN checks ON checks.id = check_id;
INSERT INTO records (site, keyword, name, address, item_id, data, raw, version_id, check_id, ended_check_id)
    SELECT site, keyword, name, address, item_id, data, raw, version_id, records.check_id, records.check_id
    FROM copies CROSS JOIN records ON records.id = record_id;
INSERT INTO changes (site, keyword, check_id, kind, record_id, fields, repeated)
    SELECT site, keyword, changes.check_id, kind, changes.record_id, fields, repeated
    FROM copies CROSS JOIN changes ON changes.id = copies.id;
"""
PAGES = [
    "/",
    "/?page=10",
    "/news",
    "/news?before=300000",
    "/alerts",
    "/sites/s7",
    "/sites/large",
    "/sites/large?sort=price&order=down&page=50",
    "/sites/large?q=walnut+brass",
    "/sites/large/changes",
    "/sites/large/changes?before=300000",
    "/sites/large/checks",
    "/sites/large/wrapper",
    "/sites/large/settings",
    "/sites/large/alerts?preview&kind=new&kind=changed&below=300",
    "/sites/large/alerts?preview&kind=changed&drop_percent=1",
    "/sites/large/records/{record}",
    "/sites/large/feed.atom",
    "/repairs/1",
    "/repairs/1/choose?field=price",
    "/add",
    "/metrics",
    "/api/status",
    "/api/sites/large/records?limit=1000",
    "/api/sites/large/changes?after=0&limit=1000",
]


def filled_workspace(shop):
    large = f'[sites.large]\nurl = "{shop}/plain?n=5000"'
    folder = rig.workspace(f"{shop}/plain?q={{keyword}}", SITES, KEYWORDS, large, fetcher="http", repair="review")
    (folder / "wrappers" / "large.toml").write_text(rig.WRAPPER)
    for _ in range(2):
        cost(RECORDMON, "run", cwd=folder)
        urlopen(f"{shop}/reprice").close()
    with closing(sqlite3.connect(folder / "recordmon.db")) as db:
        db.executescript(HISTORY)
    urlopen(f"{shop}/redesign").close()
    return folder


def time_the_picker(client, shop):
    """On a page of 500 KB. Each round has a page that has not been seen."""
    times = defaultdict(list)
    for number in range(5):
        draft = client.post("/add", data={"url": f"{shop}/plain?n=730&q=pick{number}"}).headers["location"]
        picker = client.post(f"{draft}/pick").headers["location"]
        copy = lxml.html.fromstring(client.get(f"{picker}/page").text)
        title, blurb = (
            copy.xpath(path)[0] for path in ("//ul/li[5]//a/@data-recordmon", "//ul/li[5]/p/@data-recordmon")
        )
        client.post(picker, data={"do": "item"})
        for aim, place in (("list", title), ("field:title", blurb), ("without", title)):
            start = time.perf_counter()
            form = {"do": "click", "aim": aim, "place": place}
            client.post(picker, data=form, headers={"X-Refresh": "yes"}).raise_for_status()
            times[aim].append(1000 * (time.perf_counter() - start))
    for aim, each in times.items():
        print(f"{statistics.median(each):5.0f} ms, at most {max(each):4.0f}  a click in the picker: {aim}")


def main():
    with rig.shop() as shop:
        folder = filled_workspace(shop)
        print(f"{rig.value(folder, 'SELECT count(*) FROM changes'):,} changes")
        record = rig.value(folder, "SELECT id FROM records WHERE site = 'large' AND replaces NOTNULL")
        with rig.running("serve", cwd=folder) as daemon:
            link = re.search(r"Dashboard: (\S+)/\?token=(\S+)", daemon.log.read_text())
            client = httpx.Client(base_url=link[1], headers={"Authorization": f"Bearer {link[2]}"})

            def timed(path):
                start = time.perf_counter()
                client.get(path.format(record=record)).raise_for_status()
                return 1000 * (time.perf_counter() - start)

            def is_repaired(site):
                return rig.value(folder, f"SELECT count(*) FROM repairs WHERE site = '{site}'")

            client.post("/api/sites/s7/check")
            rig.wait_until(lambda: is_repaired("s7"))
            for path in PAGES:
                times = [timed(path) for _ in range(9)]
                print(f"{statistics.median(times):5.0f} ms, at most {max(times):4.0f}  {path}")
            time_the_picker(client, shop)
            client.post("/api/sites/large/check")
            times = []
            while not is_repaired("large"):
                times.append(timed("/sites/s7"))
            print(f"/sites/s7 during the repair of 5,000 records: {statistics.median(times):.0f} ms, ", end="")
            print(f"at most {max(times):.0f}, in {len(times)} requests")


if __name__ == "__main__":
    main()
