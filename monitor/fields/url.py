"""Links, made absolute."""

import re
from urllib.parse import urljoin, urlsplit

from monitor.fields.field_type import FieldType
from monitor.fields.notation import Notation, Unreadable

_PLAIN_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:/[\w%~-][\w%~.-]*)*/?", re.ASCII)


class Url(FieldType):
    description = "a link"

    def read(self, text: str, notation: Notation) -> str:
        return read_url(text, notation.base)


URL = Url()


def read_url(text: str, base: str) -> str:
    if _PLAIN_ADDRESS.fullmatch(text):  # which is much quicker to tell than to join
        return text
    try:
        url = urljoin(base, text)
        runs_code = urlsplit(url).scheme in ("javascript", "vbscript", "data")
    except ValueError as error:
        raise Unreadable(f"not a URL ({error})") from None
    if runs_code:
        raise Unreadable("not an address")
    return url
