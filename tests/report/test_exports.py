"""What exports and feeds keep of the site's words."""

import csv
import io
import json
from datetime import datetime

import pytest
from lxml import etree
from pages import books, classic

JAVA = books("java")
ATOM = {"a": "http://www.w3.org/2005/Atom"}


@pytest.mark.parametrize(
    ("after", "columns"),
    [
        ("€47.50", {"price": 47.5, "price_currency": "€"}),
        ("Sold out", {"price": None, "price_text": "Sold out"}),
        ("Free", {"price": 0, "price_text": "Free"}),
        ("From £40.00", {"price": 40, "price_currency": "£", "price_text": "From £40.00"}),
    ],
)
def test_currency_and_words_are_kept(space, site, after, columns):
    html = classic([book | {"sign": "£"} for book in [JAVA[0] | {"price": 47.5, "link": "/a b.pdf"}, *JAVA[1:]]])
    for text in ("£47.50", after):
        site.answer(html.replace("£47.50", text))
        space.run()
    row = json.loads(space.call("export", "changes", "--format", "jsonl").out)
    assert {name: value for name, value in row.items() if name.startswith("price")} == columns
    assert row["fields"]["price"] == {
        "before": 47.5,
        "after": columns["price"],
        "before_text": "£47.50",
        "after_text": after,
    }
    feed = etree.fromstring(space.call("export", "--format", "atom").out.encode())
    assert f"price: £47.50 → {after}\n" in feed.findtext("a:entry/a:content", namespaces=ATOM)
    assert feed.find("a:entry/a:link", ATOM).get("href") == f"{site.url}/a%20b.pdf"


def test_csv_times_are_in_the_form_that_spreadsheets_read(space):
    space.run()
    row = next(csv.DictReader(io.StringIO(space.call("export", "history").out)))
    stored = datetime.fromisoformat(space.column("SELECT started_at FROM checks")[0])
    assert (row["since"], row["until"]) == (f"{stored:%Y-%m-%d %H:%M:%S}", "")
