"""Another tool's watch, in our terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from monitor.extract.wrapper import Layout, Selector, item_layout, text_layout
from monitor.interpret.selectors.path_steps import literal

_JSON_STEP = re.compile(r"""(\.\.?)([\w$-]+|\*)|\.?\[(?:['"]([^'"]*)['"]|(\d+)|\*?)\]""")


@dataclass
class Watch:
    url: str
    title: str = ""
    settings: dict[str, Any] = field(default_factory=dict)  # of its site
    selectors: list[Selector] = field(default_factory=list)
    without: list[Selector] = field(default_factory=list)
    is_item: bool = False
    targets: Sequence[str] = ()  # Apprise URLs
    left_behind: list[str] = field(default_factory=list)  # its settings that have no counterpart
    refusal: str = ""  # why it cannot be carried over at all

    def select(self, language: str, text: str, is_left_out: bool = False) -> None:
        """In CSS, XPath or, for JSON, a plain path of keys."""
        xpath = _json_xpath(text.strip()) if language == "json" else text.strip()
        try:
            selector = Selector(css=text.strip()) if language == "css" else Selector(xpath=xpath)
            text_layout(without=selector.expression if is_left_out else None)
            (self.without if is_left_out else self.selectors).append(selector)
        except ValidationError:
            self.left_behind.append(f"the selector {text[:80]!r}")

    @property
    def layout(self) -> Layout:
        if self.is_item:
            return item_layout()
        xpath, without = (" | ".join(each.expression for each in part) for part in (self.selectors, self.without))
        css = self.selectors[0].css if len(self.selectors) == 1 else None
        return text_layout(css=css, xpath=None if css else xpath, without=without)


@dataclass
class Watches:
    watches: list[Watch]
    left_behind: list[str] = field(default_factory=list)  # of the settings for all of them


def _json_xpath(path: str) -> str | None:
    """None for one with filters or functions."""
    rest = path.removeprefix("$") if path != "." else ""
    if _JSON_STEP.sub("", rest):
        return None
    steps = []
    for dots, name, quoted, place in _JSON_STEP.findall(rest):
        key = quoted or name.strip("*")
        test = f"[@class={literal(key)}]" if key else f"[{int(place) + 1}]" if place else ""
        steps.append(f"{'/' * max(len(dots), 1)}*{test}")
    return "/html/body/*" + "".join(steps)
