"""The types of fields, one class for each. What cannot be read with certainty is refused with a reason."""

from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation, Unreadable
from monitor.fields.number import Number

__all__ = ["FieldType", "Notation", "Number", "Unreadable"]  # for a package that adds a type
