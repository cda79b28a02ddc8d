"""Deriving, from the JSON that a page asks for, the records that its script would show."""
