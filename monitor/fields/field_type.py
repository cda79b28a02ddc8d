"""What a type of field has to answer, for a list's record, an item's page and JSON alike."""

from collections.abc import Collection

from monitor.fields.notation import ANY_WAY, Notation, Unreadable
from monitor.pages.dom import text_of
from monitor.pages.page import Element

Value = str | bool | int | float | None


class FieldType:
    """The base of all types. A subclass of another type is treated as that type is, wherever it does not differ."""

    description = "a value"  # as in "cannot be read as a value"

    def read(self, text: str, notation: Notation) -> Value:
        """Return the value of a text, or raise `Unreadable` with the reason."""
        raise NotImplementedError

    def text_of(self, element: Element, without: Collection[Element]) -> str:
        """Return the text to read from a selector's match, without that of some elements in it."""
        return text_of(element, without)

    def same(self, before: str, now: str) -> bool:
        """Return whether two texts agree in whatever their values leave out."""
        return True

    def value_of(self, text: str, notation: Notation = ANY_WAY) -> Value:
        """Return the value of a text, or None if it has no certain one."""
        try:
            return self.read(text, notation)
        except Unreadable:
            return None

    def can_read(self, text: str, notation: Notation = ANY_WAY) -> bool:
        return self.value_of(text, notation) is not None
