"""A type of field for ratings such as ★★★☆☆."""

from monitor.fields import Notation, Number, Unreadable


class Stars(Number):
    description = "a row of stars"

    def read(self, text: str, notation: Notation) -> int:
        if text.strip("★☆ "):
            raise Unreadable("it is no row of stars")
        return text.count("★")
