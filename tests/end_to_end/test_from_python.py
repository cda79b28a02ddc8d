"""The functions at the top of the package, and the spider that shows them."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from pages import books, cards, classic
from receivers import checks

import monitor

JAVA, URL = books("java"), "https://shop.example/search?q=java"
SPIDER = Path(__file__).parents[2] / "examples" / "spider.py"


def test_pages():
    extractor = monitor.discover(classic(JAVA).encode(), URL, "java")
    first = monitor.extract_records(extractor, classic(JAVA), URL, "java")
    assert [(each["title"], each["price"]) for each in first.records] == [
        (each["title"], each["price"]) for each in JAVA
    ]
    broken = monitor.extract_records(extractor, cards(JAVA), URL, "java")
    assert (broken.status, broken.records) == ("broken", [])
    mended = monitor.repair(extractor, cards(JAVA), URL, "java")
    assert (mended.status, mended.records) == ("repaired", first.records)
    assert monitor.extract_records(mended.extractor, cards(books("rust")), URL, "rust").status == "ok"
    with pytest.raises(monitor.RecordmonError, match="no wrapper was found"):
        monitor.discover("<p></p>", URL)


def test_a_workspace(space):
    checks(space, JAVA, [JAVA[0] | {"price": 1.5}, *JAVA[1:]])
    assert sorted(each["price"] for each in monitor.read_records(space.folder, "shop"))[0] == 1.5
    (change,) = monitor.read_changes(space.folder, "shop")
    assert change["fields"] == {"price": {"before": JAVA[0]["price"], "after": 1.5}}
    assert monitor.read_changes(space.folder, "shop", since=datetime.now(UTC)) == []
    assert monitor.repair(monitor.Extractor.load(space.wrapper), cards(JAVA), URL, "java").status == "repaired"


def test_the_spider(site, tmp_path):
    options = [
        "-a",
        f"url={site.url}/search?q=java",
        "-a",
        "keyword=java",
        "-O",
        "books.json",
        "-s",
        "TELNETCONSOLE_ENABLED=0",
    ]
    for design in (classic, cards):
        site.show(design)
        subprocess.run(
            [sys.executable, "-m", "scrapy", "runspider", SPIDER, *options],
            cwd=tmp_path,
            check=True,
            capture_output=True,
        )
        assert [each["title"] for each in json.loads((tmp_path / "books.json").read_text())] == [
            each["title"] for each in JAVA
        ]
