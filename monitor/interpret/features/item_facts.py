"""What a few records' own pages say of their titles and prices, in their structured data and in what they show."""

from collections.abc import Mapping
from functools import cached_property

from monitor.extract.item.item_page import item_page
from monitor.extract.item.item_parts import Fact
from monitor.extract.shapes import words_of
from monitor.interpret.candidates.column import Column
from monitor.interpret.features.likeness import likeness
from monitor.interpret.page_index import Node
from monitor.pages.page import Page
from monitor.scoring import Features


class ItemFacts:
    def __init__(self, items: Mapping[str, Page], own: Page | None) -> None:
        """A page that is its one record is its own."""
        self._own = item_page(own.root) if own else None
        self._items = {link: item_page(page.root) for link, page in items.items()}

    def of_column(self, fact: str | None, column: Column) -> Features:
        """The fact is the one that the field stands for, if any."""
        pairs = [(self._fact(fact, record), cell) for record, cell in zip(column.records, column.cells) if fact]
        least = 0.9 if fact == "price" else 0.75
        agreed = [bool(cell and likeness(told.text, cell.text) > least) for told, cell in pairs if told]
        return {
            "item.agrees": agreed.count(True) / (len(agreed) + 0.5),
            "item.differs": agreed.count(False) / (len(agreed) + 0.5),
        }

    def declares(self, names: frozenset[str], column: Column) -> float:
        """How like its value is to what the page's own <meta> elements give under one of these names."""
        return max((likeness(text, column.first.text) for words, text in self._meta if words & names), default=0) ** 4

    @cached_property
    def _meta(self) -> list[tuple[frozenset[str], str]]:
        tags = self._own.root.iter("meta") if self._own else ()
        named = ((tag.get("name") or tag.get("property") or tag.get("itemprop"), tag.get("content")) for tag in tags)
        return [(words_of(name), text) for name, text in named if name and text]

    def _fact(self, name: str, record: Node) -> Fact | None:
        links = (link.get("href", "") for link in (record.element.iter("a") if self._items else ()))
        item = next((self._items[link] for link in links if link in self._items), self._own)
        if item is None:
            return None
        return item.price if name == "price" else item.title
