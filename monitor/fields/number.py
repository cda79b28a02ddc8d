"""Numbers, and how a page writes them."""

from collections.abc import Iterable

from monitor.fields.amounts import amounts_in, decimal_mark_in
from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation, Unreadable
from monitor.pages.page import Page


class Number(FieldType):
    description = "one number"

    def read(self, text: str, notation: Notation) -> int | float:
        amounts = amounts_in(text)
        if any(amount.multiplier for amount in amounts):  # "1.2k" is no count, and "5 m" may be a length
            raise Unreadable("the number is abbreviated")
        values = {amount.value(notation) for amount in amounts}
        if len(values) != 1:
            raise Unreadable("more than one number" if values else "no number")
        return values.pop()


NUMBER = Number()


def notation_of(page: Page, amounts: Iterable[str], locale: str | None) -> Notation:
    """Return a page's notation. Amounts that can be read in only one way show how to read the others."""
    marks = {decimal_mark_in(each.digits) for text in amounts for each in amounts_in(text)} - {"", None}
    language = next(page.root.iter("html"), page.root).get("lang", "")
    return Notation(locale, language, marks.pop() if len(marks) == 1 else None, page.base)
