"""The steps that selectors are made of, each with a cost: the more a person would trust it, the lower."""

import re
from dataclasses import dataclass
from functools import lru_cache

from monitor.pages.dom import HEADINGS, is_naming
from monitor.pages.page import Element

_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_MODULE_CLASS = re.compile(r"([A-Za-z][\w-]*?[a-z]_{2,3})(?=[\w-]*[A-Z\d])[\w-]{5,6}", re.ASCII)
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion)-|^_|[a-z]\d+[a-z]|\d{3}|^[a-z]{0,2}[A-Z]{2}|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]"
)
_PRESENTATION = re.compile(
    r"(?:^|[-_])(?:[mp][trblxy]?|[wh]|d|f\d|col|xs|sm|md|lg|xl|flex|grid|text|font|bg|border|align|justify|float|clear\w*|"
    r"pull|size|colou?r|spacing|left|right|center|bold|small|large|inline|block|relative|hidden|\d+[a-z]{0,2})(?:[-_]|$)"
)
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|first|last|active|selected|current|alt|open|hover|loaded|is|has)(?:[-_]|$)", re.I
)
_TELLING_TAGS = HEADINGS | {"a", "img", "time", "article", "main", "cite", "address", "dt", "dd", "ins", "header"}
FRAGILE = 5.0  # the cost of a name that a machine made up


@dataclass(frozen=True)
class Hook:
    """A test of one attribute."""

    xpath: str
    css: str
    cost: float


@dataclass(frozen=True, eq=False)  # each is made once, so identity is enough, and quick
class Step:
    xpath: str
    css: str | None
    cost: float


Path = tuple[Step, ...]


def literal(text: str) -> str:
    """Text as an XPath string, whatever quotes it holds."""
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')" if '"' in text else f'"{text}"'


def hooks_of(element: Element) -> tuple[Hook, ...]:
    """Cheapest first."""
    return _hooks(tuple([item for item in element.items() if is_naming(item[0])]))


@lru_cache(maxsize=16384)
def _hooks(attributes: tuple[tuple[str, str], ...]) -> tuple[Hook, ...]:
    hooks = []
    for name, value in attributes:
        if name == "class":
            hooks += [_class_hook(token) for token in value.split()[:12] if _IDENTIFIER.fullmatch(token)]
        elif re.fullmatch(r"[\w .:-]{1,60}", value):
            css = f"#{value}" if name == "id" and _IDENTIFIER.fullmatch(value) else f"[{name}='{value}']"
            cost = FRAGILE + 1 if re.search(r"\d\d|\d$", value) else 1.5 if name in ("role", "rel", "name") else 1
            hooks.append(Hook(f"[@{name}='{value}']", css, cost))
    return tuple(sorted(hooks, key=lambda hook: hook.cost))


@lru_cache(maxsize=16384)
def _class_hook(token: str) -> Hook:
    if module := _MODULE_CLASS.fullmatch(token):
        return Hook(f"[contains(@class,'{module[1]}')]", f"[class*='{module[1]}']", 2.2)
    made_up, styling = _GENERATED.search(token), _PRESENTATION.search(token) or not re.search("[A-Za-z]{3}", token)
    cost = FRAGILE + 2 if _STATE.search(token) else FRAGILE if made_up else 3.2 if styling else 1.5
    return Hook(
        f"[contains(concat(' ',normalize-space(@class),' '),' {token} ')]", f".{token}", cost + len(token) / 200
    )


@lru_cache(maxsize=65536)
def descendant(tag: str, hook: Hook | None = None) -> Step:
    if hook:
        return Step(f"//{tag}{hook.xpath}", f" {tag}{hook.css}", hook.cost)
    return Step(f"//{tag}", f" {tag}", 1.2 if tag in _TELLING_TAGS else 2.8)


@lru_cache(maxsize=65536)
def child(tag: str, nth: int = 0, hook: Hook | None = None) -> Step:
    if hook:
        return Step(f"/{tag}{hook.xpath}", f" > {tag}{hook.css}", hook.cost + 0.2)
    if nth:
        return Step(f"/{tag}[{nth}]", f" > {tag}:nth-of-type({nth})", 2.0 if tag == "td" else 2.6)
    return Step(f"/{tag}", f" > {tag}", 1.3 if tag in _TELLING_TAGS else 1.8)


@lru_cache(maxsize=65536)
def with_only_class(tag: str, name: str, cost: float) -> Step:
    return Step(f"//{tag}[@class='{name}']", f" {tag}[class='{name}']", cost)


@lru_cache(maxsize=65536)
def xpath_step(xpath: str, cost: float) -> Step:
    """A step that CSS cannot say."""
    return Step(xpath, None, cost)


def cost_of(path: Path) -> float:
    return sum(step.cost for step in path)


def spelled(path: Path, relative: bool) -> dict[str, str]:
    """As CSS where that is the easier to read, which is where it tests classes; otherwise as XPath."""
    xpath = "".join(step.xpath for step in path)
    css = [step.css for step in path if step.css]
    if "@class" in xpath and len(css) == len(path) and not css[0].startswith(" >"):
        return {"css": "".join(css).strip()}
    if relative:
        xpath = xpath[1:] if re.match(r"/[\w-]+::", xpath) else f".{xpath}"
    return {"xpath": xpath}
