"""Texts, which are their own values."""

from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation


class PlainText(FieldType):
    description = "a text"

    def read(self, text: str, notation: Notation) -> str:
        return text


TEXT = PlainText()
