"""Wrappers: what a wrapper file says, checked."""

import builtins
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from pydantic import Field as Constraint
from pydantic import field_validator, model_validator

from monitor.fields.field_type import FieldType
from monitor.fields.number import Number
from monitor.fields.registry import type_named
from monitor.fields.text import PlainText
from monitor.fields.url import Url
from monitor.models import Strict, Text
from monitor.pages.lexicon import is_marked, listed

ItemFact = Literal["title", "price", "former_price", "in_stock", "not_sold_out", "heading", "text"]
_TYPE_OF_FACT = {"price": "price", "former_price": "price", "in_stock": "stock", "not_sold_out": "stock"}
_XPATH_FUNCTIONS = re.compile(
    "last|position|count|id|(local-)?name|namespace-uri|string(-length)?|concat|starts-with|contains|"
    "substring(-before|-after)?|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|ceiling|round|"
    "text|node|comment|processing-instruction|and|or|div|mod"
)


@lru_cache(maxsize=8192)
def compile_xpath(expression: str) -> etree.XPath:
    return etree.XPath(expression, regexp=False)


@lru_cache(maxsize=8192)
def _css_to_xpath(css: str) -> str:
    return HTMLTranslator().css_to_xpath(css)


def _try_xpath(expression: str) -> object:
    """Raise what would otherwise go unnoticed until a page reaches that part of the expression."""
    bare = re.sub("'[^']*'|\"[^\"]*\"", "", expression)
    if re.fullmatch(r"[a-z][a-z\d]*(?:\.[A-Za-z_][\w-]*)+", expression):
        raise ValueError(f'{expression!r} looks like CSS; write {{ css = "{expression}" }}')
    for name in re.findall(r"([A-Za-z][\w.-]*)\s*\(", bare):
        if not _XPATH_FUNCTIONS.fullmatch(name):
            raise ValueError(f'XPath 1.0 has no function {name}(); for CSS write {{ css = "..." }}')
    try:
        return compile_xpath(expression)(etree.Element("html"))
    except etree.XPathError as error:
        raise ValueError(f'{expression!r} is not valid XPath ({error}); for CSS write {{ css = "..." }}') from None


class Selector(Strict):
    xpath: Text | None = None
    css: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _plain_text_is_xpath(cls, value: Any) -> Any:
        return {"xpath": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        if (self.xpath is None) == (self.css is None):
            raise ValueError("give one of xpath and css")
        try:
            _try_xpath(self.expression)
        except (SelectorError, RecursionError) as error:
            raise ValueError(f"{self.css!r} is not a usable CSS selector ({error})") from None
        return self

    @property
    def expression(self) -> str:
        return self.xpath or _css_to_xpath(self.css or "")

    def __str__(self) -> str:
        return self.xpath or self.css or ""

    def plain(self) -> str | dict[str, Any]:
        """The shortest way to write it in a wrapper file."""
        settings = self.model_dump(mode="json", exclude_defaults=True)
        return settings["xpath"] if list(settings) == ["xpath"] else settings


class Field(Selector):
    item: ItemFact | None = None  # in place of a selector: this is read from wherever the record says it
    attribute: Text | None = None
    without: Text | None = None  # XPath, from the match, of elements whose text is left out
    run: Annotated[int, Constraint(ge=1)] | None = None  # only this stretch of the text between child elements
    after: Text | None = None
    occurrence: Annotated[int, Constraint(ge=1)] = 1  # of `after`
    before: Text | None = None
    pattern: re.Pattern[str] | None = None  # only its first group, or else its match, is taken
    type: str = "text"
    optional: bool = False  # where it is gone or looks wrong it is null, and the check is healthy all the same
    lost: bool = False  # a repair found no successor: the value is null, and each check looks for it again
    gone: bool = False  # it is lost because the site no longer shows it, which is no trouble

    @model_validator(mode="before")
    @classmethod
    def _a_fact_needs_no_selector(cls, value: Any) -> Any:
        if not (isinstance(value, dict) and isinstance(value.get("item"), str)):
            return value
        if value["item"] == "text":  # it may be held to a part of the page
            return value if "css" in value else {"xpath": "."} | value
        if value.get("css") or value.get("xpath", ".") != ".":
            raise ValueError("give item or a selector, not both")
        return {"xpath": ".", "type": _TYPE_OF_FACT.get(value["item"], "text")} | value

    @model_validator(mode="before")
    @classmethod
    def _what_is_gone_is_lost(cls, value: Any) -> Any:
        return value | {"lost": True} if isinstance(value, dict) and value.get("gone") is True else value

    @field_validator("type")
    @classmethod
    def _type_exists(cls, name: str) -> str:
        type_named(name)
        return name

    @property
    def kind(self) -> FieldType:
        """The type that it names."""
        return type_named(self.type)

    def is_a(self, kind: "builtins.type[FieldType]") -> bool:
        return isinstance(self.kind, kind)

    @property
    def is_number(self) -> bool:
        return self.is_a(Number)

    def as_lost(self, gone: bool = False) -> "Field":
        return self.model_copy(update={"lost": True, "gone": gone})

    def as_found(self) -> "Field":
        return self.model_copy(update={"lost": False, "gone": False})

    def plain(self) -> str | dict[str, Any]:
        settings = super().plain()
        if self.gone and isinstance(settings, dict):
            del settings["lost"]
        if self.item and isinstance(settings, dict):
            usual = [("xpath", "."), ("type", _TYPE_OF_FACT.get(self.item, "text"))]
            return {name: each for name, each in (settings | {"type": self.type}).items() if (name, each) not in usual}
        return settings

    @property
    def is_whole_text(self) -> bool:
        """Whether it takes all of its match's text."""
        cuts = (self.item, self.attribute, self.without, self.run, self.after, self.before, self.pattern)
        return not any(cuts) and "text()" not in self.expression

    @model_validator(mode="after")
    def _without_compiles(self) -> Self:
        if self.without and not isinstance(_try_xpath(self.without), list):
            raise ValueError("without must select elements")
        return self


class Layout(Strict):
    """The selectors for one generation of a site's markup."""

    record: Selector
    fields: dict[Text, Field] = Constraint(min_length=1, max_length=100)

    @property
    def is_of_page(self) -> bool:
        """The page itself is its one record."""
        return self.record.xpath == "/html"

    @property
    def text_field(self) -> str | None:
        """The one that holds the page's text, if that is what is watched."""
        return next((name for name, field in self.fields.items() if field.item == "text"), None)

    def with_fields(self, fields: Mapping[str, Field]) -> "Layout":
        return Layout(record=self.record, fields={**self.fields, **fields})

    def renamed(self, names: Mapping[str, str]) -> "Layout":
        return Layout(record=self.record, fields={names.get(name, name): each for name, each in self.fields.items()})

    @model_validator(mode="after")
    def _selects_records(self) -> Self:
        if not isinstance(_try_xpath(self.record.expression), list):
            raise ValueError("record must select elements, not compute a value")
        if not self.is_of_page and {each.item for each in self.fields.values()} - {None, "in_stock", "not_sold_out"}:
            raise ValueError('any item but "in_stock" and "not_sold_out" needs record = "/html"')
        return self


def item_layout() -> Layout:
    """It needs no selectors."""
    fields = {name: Field.model_validate({"item": name}) for name in ("title", "price", "former_price", "in_stock")}
    return Layout(record=Selector(xpath="/html"), fields=fields)


def text_layout(**part: str | None) -> Layout:
    """Of the page's main text or, with xpath, css or without, of a part of it."""
    text = Field.model_validate({"item": "text"} | {key: each for key, each in part.items() if each})
    return Layout(
        record=Selector(xpath="/html"), fields={"title": Field.model_validate({"item": "heading"}), "text": text}
    )


def title_field(fields: Mapping[str, Field]) -> str:
    """The one that names a record."""
    texts = [name for name, field in fields.items() if field.is_a(PlainText)]
    return next((name for name in listed("title_fields") if name in texts), next(iter(texts or fields)))


def link_field(fields: Mapping[str, Field]) -> str | None:
    """The one that leads to a record's item."""
    links = [name for name, field in fields.items() if field.is_a(Url) and not is_marked("picture_field", name)]
    return "url" if "url" in links else next(iter(links), None)


def naming_fields(layout: Layout) -> set[str]:
    """Those by which its records are recognised from one check to the next."""
    return set(filter(None, [title_field(layout.fields), link_field(layout.fields)]))


def is_named_alike(before: Layout, after: Layout) -> bool:
    """The same fields tell their records apart, if under other names."""
    return naming_fields(before.renamed(renamed_fields(before, after))) <= after.fields.keys()


def picture_field(fields: Mapping[str, Field]) -> str | None:
    return next((name for name, f in fields.items() if f.is_a(Url) and is_marked("picture_field", name)), None)


class Wrapper(Layout):
    fallback: tuple[Layout, ...] = ()
    empty: Selector | None = None  # matches only on the site's "no results" page
    pending: bool = False  # the search has found nothing yet, so the selectors are still to be learned
    leave_out: tuple[str, ...] = ()  # the titles of records that are not wanted
    controls: dict[Text, Selector] = {}  # for a selector of the config's steps or next_page, the one that replaces it

    @property
    def layouts(self) -> list[Layout]:
        """Each has the fields of the first. One that a fallback lacks is lost there."""
        lost = {name: field.as_lost(field.gone) for name, field in self.fields.items() if self.fallback}
        others = (
            Layout.model_construct(
                record=each.record, fields={name: each.fields.get(name, lost[name]) for name in lost}
            )
            for each in self.fallback
        )
        return [Layout.model_construct(record=self.record, fields=self.fields), *others]

    def with_layouts(self, layouts: list[Layout]) -> "Wrapper":
        first, *others = layouts
        return Wrapper.model_validate(dict(self) | {"record": first.record, "fields": first.fields, "fallback": others})

    def revised(self, layout: Layout) -> "Wrapper":
        """With a person's edit of its first layout. The others have each field under its new name."""
        names = renamed_fields(self, layout)
        return self.with_layouts([layout, *(each.renamed(names) for each in self.fallback)])


def renamed_fields(before: Layout, after: Layout) -> dict[str, str]:
    """By their old names. A field is renamed if its selector has gone from one name to a new one."""

    def selector(field: Field) -> str:
        return field.model_dump_json(exclude={"type"})

    new = {selector(field): name for name, field in after.fields.items() if name not in before.fields}
    old = {selector(field): name for name, field in before.fields.items() if name not in after.fields}
    return {name: new[each] for each, name in old.items() if each in new}
