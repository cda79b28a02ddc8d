"""Which keys of a list in JSON or a feed become fields, and under which names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from monitor.extract.wrapper import Field
from monitor.fields.price_roles import role_by_markup
from monitor.fields.registry import type_named
from monitor.interpret.selectors.path_steps import literal
from monitor.pages.data.markup import NUMBER
from monitor.pages.dom import text_of
from monitor.pages.lexicon import is_marked, listed
from monitor.pages.page import Element

Keys = tuple[str, ...]  # "" stands for an array's items
DEEPEST = 4
_USUAL_FIELDS = 14
_MOST_FIELDS = 60
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]00:00[0:.]*Z?)?")  # a time of day would be lost in a date
_LONG_FRACTION = re.compile(r"-?\d+\.\d{7,}.*")


@dataclass(eq=False)
class _Column:
    keys: Keys
    elements: list[Element]

    @cached_property
    def texts(self) -> list[str]:
        return list(filter(None, map(text_of, self.elements)))

    @cached_property
    def naming_keys(self) -> Keys:
        """Without those that only hold a value."""
        keys = tuple(filter(None, self.keys))
        return keys[:-1] if len(keys) > 1 and is_marked("holder_key", keys[-1]) else keys

    @property
    def key(self) -> str:
        return self.naming_keys[-1] if self.naming_keys else "title"

    @property
    def is_link(self) -> bool:
        return all(each.tag == "a" for each in self.elements if each.text)

    @property
    def is_number(self) -> bool:
        return all(each.get(NUMBER) is not None for each in self.elements if each.text)

    @property
    def is_distinct(self) -> bool:
        return len(set(self.texts)) > 0.8 * len(self.texts)

    @property
    def xpath(self) -> str:
        return "/".join(f"*[@class={literal(key)}]" if key else "li[1]" for key in self.keys) or "."

    def reads_as(self, kind: str) -> bool:
        return all(type_named(kind).can_read(text) for text in self.texts)


def columns_of(records: Sequence[Element]) -> list[_Column]:
    found: dict[Keys, _Column] = {}

    def gather(element: Element, keys: Keys) -> None:
        if not len(element) or (element.tag == "ul" and not len(element[0])):
            found.setdefault(keys, _Column(keys, [])).elements.append(element)
        elif len(keys) < DEEPEST and element.tag == "ul":
            gather(element[0], (*keys, ""))
        elif len(keys) < DEEPEST:
            for place, each in enumerate(element[:200], 1):
                gather(each, (*keys, each.get("class", f"#{place}")))

    for record in records:
        gather(record, ())
    return sorted(found.values(), key=lambda column: len(column.naming_keys) + ("" in column.keys))


class DataFields:
    """Which columns become fields, and under which names."""

    def __init__(self, columns: Sequence[_Column], count: int, is_item: bool, is_feed: bool, takes_all: bool) -> None:
        self._all, self._count, self._is_feed = columns, count, is_feed
        takes_all = is_item or (takes_all and not is_feed)
        self.columns = [each for each in columns if each.texts and not _is_restless(each)]
        roles = {"title": self._title(), "url": self._url(), "price": self._price(), "in_stock": self._stock()}
        roles["image"] = self._first(lambda each: each.is_link and is_marked("picture_field", " ".join(each.keys)))
        self.chosen = {name: column for name, column in roles.items() if column}
        self.identity: tuple[str, ...] = ()
        if not is_item and (id_column := self._id()):
            url = self.chosen.get("url")
            if url is None or len(set(url.texts)) < count:
                self.identity = ("id",)
            if url is None or url.texts != id_column.texts:  # it outlasts a link that is made from the title
                self.chosen["id"] = id_column
        title = self.chosen.get("title")
        depth = len(title.naming_keys) if title else 1
        for column in sorted(self.columns, key=lambda each: not _is_state(each)):
            has_room = len(self.chosen) < (_MOST_FIELDS if takes_all else _USUAL_FIELDS)
            is_near = len(column.naming_keys) <= depth or column.key.rpartition("_")[2] in listed("field_names")
            if has_room and self._may_be_watched(column) and (takes_all or (is_near and self._says_more(column))):
                name = column.key if column.key not in self.chosen else "_".join(column.naming_keys)
                self.chosen.setdefault(name[:64], column)

    def field(self, name: str, start: str) -> Field:
        column = self.chosen[name]
        xpath = start + re.sub(r"\*\[@class='#(\d+)'\]", r"*[\1]", column.xpath)
        kind: str = "text"
        if column.is_link:
            kind, xpath = "url", f"{xpath}/@href"
        elif name == "in_stock" and "" in column.keys and {"true", "false"} >= set(column.texts):  # of any variant
            wanted = "false" if is_marked("sold_out", column.key) else "true"
            kind, xpath = "stock", f"{xpath.replace('li[1]', 'li')} = '{wanted}'"
        elif name == "price" and "" in column.keys:  # the lowest of its variants, as of a range
            way_down = _Column(column.keys[column.keys.index("") :], []).xpath.replace("li[1]", "li")
            way_up = "../" * (len(column.keys) - column.keys.index(""))
            kind, xpath = "price", f"{xpath.replace('li[1]', 'li')}[text()][not(. > {way_up}{way_down})]"
        elif name == "in_stock":
            kind, xpath = "stock", f"{xpath} = 'false'" if is_marked("sold_out", column.key) else xpath
        elif name == "price" and (sale := self._sale_beside(column)):
            on_sale = f"{start}{sale.xpath}[. > 0]"
            kind, xpath = "price", f"{on_sale} | self::*[not({on_sale})]/{xpath}"
        elif name == "price":
            kind = "price"
        elif name not in ("title", "id") and column.is_number:
            kind = "number"
        elif name != "title" and (all(map(_ISO_DAY.fullmatch, column.texts)) or (self._is_feed and name == "date")):
            kind = "date"
        is_needed = name in ("title", "url", "price", "id") or len(column.texts) == self._count > 4
        return Field(xpath=xpath, type=kind, optional=not is_needed and not start)

    def _first(self, test: Callable[[_Column], object]) -> _Column | None:
        return next(filter(test, self.columns), None)

    def _title(self) -> _Column | None:
        full = [each for each in self.columns if len(each.texts) > 0.8 * self._count and not each.is_link]
        named = (each for each in full if is_marked("title_key", each.key) and "" not in each.keys)
        worded = [each for each in full if each.is_distinct and not each.is_number and not each.reads_as("date")]
        brief = [each for each in worded if max(map(len, each.texts)) < 200]
        wordiest = max(brief, key=lambda each: sum(min(text.count(" "), 3) for text in each.texts), default=None)
        return next(named, None) or wordiest or next(iter(worded or full[: self._count > 1]), None)

    def _url(self) -> _Column | None:
        links = [each for each in self.columns if each.is_link and each.is_distinct]
        links = [each for each in links if not is_marked("picture_field", " ".join(each.keys)) and "" not in each.keys]
        return min(
            links, key=lambda each: is_marked("id_key", each.key) - is_marked("link_key", each.key), default=None
        )

    def _price(self) -> _Column | None:
        prices = [each for each in self.columns if is_marked("price", each.key) and not role_by_markup(each.key)]
        prices = [each for each in prices if each.is_number or each.reads_as("price")]
        return min(prices, key=lambda each: (len(each.texts) < self._count / 2, each.key != "price"), default=None)

    def _sale_beside(self, price: _Column) -> _Column | None:
        """What is paid while it is filled."""
        beside = (each for each in self._all if each.keys[:-1] == price.keys[:-1] and each is not price)
        sales = (each for each in beside if is_marked("price", each.key) and is_marked("current_price", each.key))
        return next((each for each in sales if each.texts != price.texts), None)

    def _stock(self) -> _Column | None:
        named = [each for each in self.columns if is_marked("stock_field", each.key) or is_marked("sold_out", each.key)]
        flags = (each for each in named if {"true", "false"}.issuperset(each.texts) and each.key != "status")
        full = (each for each in named if len(each.texts) == self._count and not is_marked("sold_out", each.key))
        sure = (each for each in flags if re.search(r"^(?:is_?)?(?:in|out|sold|avail)", each.key, re.I))
        return next(sure, None) or next(
            (each for each in full if each.key != "status" and each.reads_as("stock")), None
        )

    def _id(self) -> _Column | None:
        """Numbers that only count the rows are none."""
        rows = ([str(row + start) for row in range(self._count)] for start in (0, 1))
        ids = (each for each in self.columns if is_marked("id_key", each.key) and len(each.naming_keys) == 1)
        found = next((each for each in ids if len(set(each.texts)) == self._count), None)
        return None if found is None or (self._count > 2 and found.texts in rows) else found

    def _may_be_watched(self, column: _Column) -> bool:
        is_plumbing = column.key.startswith("_") or column.key == "slug" or is_marked("id_key", column.key)
        return not (is_plumbing or column.is_link or "" in column.keys or column in self.chosen.values())

    def _says_more(self, column: _Column) -> bool:
        """Than the fields so far. A state that all the records share today may yet change."""
        if is_marked("buy", column.key) or (is_marked("price", column.key) and "price" in self.chosen):
            return False
        if len(set(column.texts)) == 1 and len(column.texts) == self._count > 2:
            return self._is_feed or _is_state(column) or {"true", "false"} >= set(column.texts)
        return all(column.texts != other.texts for other in self.chosen.values())


def _is_state(column: _Column) -> bool:
    return is_marked("stock_field", column.key) or is_marked("state_key", column.key)


def _is_restless(column: _Column) -> bool:
    if is_marked("stock_field", column.key) or is_marked("price", column.key):
        return False
    is_computed = column.is_number and any(map(_LONG_FRACTION.fullmatch, column.texts))
    return is_computed or any(is_marked("restless_key", key) for key in column.keys)
