"""JSON as markup: a key becomes a class, an array a list, and an address a link."""

import html
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from babel.numbers import get_currency_precision
from w3lib.url import add_or_replace_parameters

from monitor.errors import PageError
from monitor.pages.lexicon import is_marked

FORMAT = "data-recordmon-format"  # on the root: json, feed or text
NUMBER = "data-recordmon-number"  # on an element whose text is a number as JSON writes it, whatever the locale
MAX_VALUES = 2_000_000
MAX_DEPTH = 100

_JSON = re.compile(r"""\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*,))""")
_ADDRESS = re.compile(r"(?:https?:/)?/\S+")
_HAS_MARKUP = re.compile(r"</\w+>|<br\b|&#?\w+;")
_UNSHOWN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|t[dhr]|h\d)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_STYLE = (
    "body{font:15px/1.5 system-ui,sans-serif;margin:16px}body [class]{display:block;margin-left:14px}"
    "body [class]::before{content:attr(class) ': ';color:#777}ul{list-style-type:circle}li{margin:8px 0}"
)


class Number(str):
    """As it was written, so that no digit is lost."""


_TEXTS = {str, Number}


def is_json(source: str) -> bool:
    return bool(_JSON.match(source))


def parse_json(source: str) -> Any:
    try:
        return json.loads(source, parse_int=Number, parse_float=Number, parse_constant=str, strict=False)
    except RecursionError:
        raise PageError(f"the JSON nests deeper than {MAX_DEPTH} levels") from None
    except json.JSONDecodeError as error:
        raise PageError(f"the JSON is malformed at line {error.lineno}, column {error.colno}: {error.msg}") from None


def markup_of(data: Any, format_name: str, url: str, next_link: str = "") -> str:
    parts: list[str] = []
    _write(data, "", parts, 0)
    next_link = next_link or next(_next_links(data, url), "")
    link = f'<link rel="next" href="{html.escape(next_link)}"/>' if next_link else ""
    return (
        f'<html {FORMAT}="{format_name}"><head>{link}<style>{_STYLE}</style></head><body>{"".join(parts)}</body></html>'
    )


def as_plain_text(text: str) -> str:
    """Feeds and APIs give many of their texts as HTML."""
    if not _HAS_MARKUP.search(text):
        return text
    return html.unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", _UNSHOWN.sub(" ", text))))


def _write(value: Any, naming: str, parts: list[str], depth: int, tag: str = "div") -> None:
    kind = type(value)
    if kind is str:
        text = html.escape(as_plain_text(value), quote=False) if "<" in value or "&" in value or ">" in value else value
        if tag == "div" and _ADDRESS.fullmatch(value):
            parts.append(f'<a{naming} href="{html.escape(value)}">{text}</a>')
        else:
            parts.append(f"<{tag}{naming}>{text}</{tag}>")
    elif kind is Number:
        parts.append(f'<{tag}{naming} {NUMBER}="">{value}</{tag}>')
    elif kind is bool or value is None:
        parts.append(f"<{tag}{naming}>{'' if value is None else str(value).lower()}</{tag}>")
    elif depth > MAX_DEPTH:
        raise PageError(f"the JSON nests deeper than {MAX_DEPTH} levels")
    elif len(parts) + len(value) > MAX_VALUES:
        raise PageError(f"the JSON has more than {MAX_VALUES:,} values")
    elif kind is list:
        tag = "ul" if tag == "div" else tag
        parts.append(f"<{tag}{naming}>")
        for each in value:
            _write(each, "", parts, depth + 1, "li")
        parts.append(f"</{tag}>")
    else:
        parts.append(f"<{tag}{naming}>")
        for key, each in _in_whole_units(_with_named_rows(value) if depth < 3 else value).items():
            _write(each, _naming(key), parts, depth + 1)
        parts.append(f"</{tag}>")


@lru_cache(maxsize=4096)
def _naming(key: str) -> str:
    return f' class="{html.escape(" ".join(key.split()))}"'


def _with_named_rows(table: dict[str, Any]) -> dict[str, Any]:
    """Rows that are arrays take their keys from the columns that are named beside them."""
    names = next((table[key] for key in ("columns", "fields", "headers", "header") if key in table), None)
    if not (names and isinstance(names, list) and all(isinstance(name, str) for name in names)):
        return table

    def is_rows(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(row, list) and len(row) == len(names) for row in value)

    return {key: [dict(zip(names, row)) for row in each] if is_rows(each) else each for key, each in table.items()}


def _in_whole_units(members: dict[str, Any]) -> dict[str, Any]:
    """Many shops count in cents, and say so by a key."""
    amounts, scale, currency = _minor_units(tuple(members))
    if not amounts:
        return members
    digits = str(members[scale] if scale else get_currency_precision(str(members.get(currency)).upper()))
    counts = {key: members[key] for key in amounts if re.fullmatch("[0-9]{1,20}", str(members[key]))}
    if not re.fullmatch("[0-4]", digits):
        return members
    return members | {key: Number(Decimal(count).scaleb(-int(digits))) for key, count in counts.items()}


@lru_cache(maxsize=1024)
def _minor_units(keys: tuple[str, ...]) -> tuple[list[str], str, str]:
    """The keys of such amounts, of their number of decimals, and of their currency."""
    scale = next((key for key in keys if is_marked("minor_unit_key", key)), "")
    amounts = [key for key in keys if is_marked("cents_key", key) or (scale and is_marked("price", key))]
    return amounts, scale, next((key for key in keys if key.lower().startswith("currency")), "")


def _next_links(value: Any, url: str, depth: int = 0) -> Iterator[str]:
    for key, each in value.items() if isinstance(value, dict) and depth < 3 else ():
        link = each.get("href") if isinstance(each, dict) else each
        if is_marked("next", key) and isinstance(link, str) and (_ADDRESS.fullmatch(link) or link.startswith("?")):
            yield link
        elif is_marked("parameters_key", key) and isinstance(each, dict) and set(map(type, each.values())) <= _TEXTS:
            yield from [add_or_replace_parameters(url, each)] * bool(each)
        yield from _next_links(each, url, depth + 1)
