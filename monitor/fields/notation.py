"""How a site writes numbers, dates and links, as far as that is known."""

from dataclasses import dataclass, field
from functools import cached_property

from babel import Locale, UnknownLocaleError


class Unreadable(ValueError):
    """A text gives no value with certainty. The message says why."""


@dataclass(frozen=True)
class Notation:
    locale: str | None = None  # from the config
    page_language: str = ""  # its `lang`, which may be no more than a template's default
    decimal_mark: str | None = None  # as the page's other amounts show it
    base: str = field(default="", compare=False)  # the address that links start from

    @property
    def language(self) -> str:
        return (self.locale or self.page_language).lower().replace("_", "-").partition("-")[0]

    @cached_property
    def page_locale(self) -> str | None:
        for name in (self.page_language.replace("-", "_"), self.language):
            try:
                return str(Locale.parse(name))
            except (ValueError, UnknownLocaleError):
                continue
        return None


ANY_WAY = Notation("en")  # for asking only whether a text can be read at all
