"""RSS and Atom feeds, as the data that a JSON list of their entries would be."""

import io
import re
from datetime import datetime
from typing import Any

from lxml import etree

from monitor.errors import PageError

MAX_ENTRIES = 20_000
_FEED = re.compile(
    r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?\])?>\s*)*+<(?:\w+:)?(?:rss|feed|RDF)[\s>]", re.S
)
_ENTITIES = re.compile(r"<!DOCTYPE[^\[>]*\[")
_DECLARATION = re.compile(r"^\s*<\?xml\s[^>]*>")


def is_feed(source: str) -> bool:
    return bool(_FEED.match(source, endpos=20_000))


def parse_feed(source: str) -> dict[str, Any]:
    import feedparser  # a workspace without feeds does not pay for its import

    if _ENTITIES.search(source, endpos=20_000):
        raise PageError("the feed declares entities of its own, which are not read")
    xml = _DECLARATION.sub("", source).lstrip().encode(errors="replace")
    _require_whole(xml)
    # Given a text, it would take that for an address or a file's name.
    parsed = feedparser.parse(io.BytesIO(xml), sanitize_html=False, resolve_relative_uris=False)
    following = (link.get("href") for link in parsed.feed.get("links", ()) if link.get("rel") == "next")
    return {
        "title": parsed.feed.get("title"),
        "next": next(following, None),
        "entries": list(map(_entry, parsed.entries)),
    }


def _require_whole(xml: bytes) -> None:
    """feedparser would make what it can of a feed that breaks off, and the entries after that would count as gone."""
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise PageError(f"the feed is malformed: {error.msg}") from None
    if sum(1 for _ in root.iter("{*}item", "{*}entry")) > MAX_ENTRIES:
        raise PageError(f"the feed has more than {MAX_ENTRIES:,} entries")


def _entry(entry: Any) -> dict[str, Any]:
    moment = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")
    files = [*entry.get("media_thumbnail", ()), *entry.get("media_content", ()), *entry.get("enclosures", ())]
    pictures = (each.get("url") or each.get("href") for each in files if each.get("type", "image").startswith("image"))
    return {
        "title": entry.get("title"),
        "url": entry.get("link") or next((each.get("href") for each in entry.get("enclosures", ())), None),
        "date": datetime(*moment[:5]).isoformat(" ", "minutes") if moment else None,
        "author": entry.get("author"),
        "summary": entry.get("summary"),
        "image": next(pictures, None),
        "id": entry.get("id"),
        "extensions": {key: each for key, each in entry.items() if "_" in key and type(each) is str},
    }
