"""The box in which a site is searched, and what its form would send."""

from dataclasses import dataclass
from urllib.parse import urldefrag, urljoin

from monitor.fields.stock import is_concealed
from monitor.pages.dom import is_disabled, lineage, names_of, text_of
from monitor.pages.lexicon import LEXICON, is_marked
from monitor.pages.page import Element, Page

_ENOUGH = 2.0
_CLEAR = 3.5  # enough to post its form, or to type into it


@dataclass(frozen=True)
class SearchBox:
    element: Element
    evidence: float

    @property
    def name(self) -> str | None:
        return self.element.get("name") or None

    @property
    def form(self) -> Element | None:
        return next(self.element.iterancestors("form"), None)

    @property
    def is_clear(self) -> bool:
        return self.evidence >= _CLEAR

    @property
    def is_posted(self) -> bool:
        return self.form is not None and self.form.get("method", "").lower() == "post"

    def action(self, page: Page) -> str | None:
        """Where its form goes, unless only a script knows."""
        if self.form is None or not self.name:
            return None
        action = self.form.get("action", "").strip()
        try:
            url = urldefrag(urljoin(page.base, action) if action else page.url).url
        except ValueError:
            return None
        return url if url.startswith(("http://", "https://")) and action != "#" else None

    def fields(self, keyword: str) -> list[tuple[str, str]]:
        """As a browser sends them when Enter is pressed in the box."""
        assert self.form is not None
        controls = [each for each in self.form.iter("input", "select", "textarea", "button") if not is_disabled(each)]
        default_button = next(filter(_submits, controls), None)
        sent = (each for each in controls if each is default_button or not _is_button(each))
        values = ((each.get("name"), keyword if each is self.element else _value(each)) for each in sent)
        return [(name, value) for name, value in values if name and value]


def search_box(page: Page) -> SearchBox | None:
    boxes = [SearchBox(each, _evidence(each)) for each in page.root.iter("input") if _takes_text(each)]
    best = max(boxes, key=lambda box: (box.evidence >= _ENOUGH, bool(box.name), min(box.evidence, 5)), default=None)
    return best if best and best.evidence >= _ENOUGH else None


def _evidence(box: Element) -> float:
    form = next(box.iterancestors("form"), None)
    own = f"{box.get('name', '')} {box.get('id', '')}"
    prompt = " ".join(box.get(name, "") for name in ("placeholder", "value", "title", "aria-label", "alt"))
    around = list(lineage(box))[1:4] if form is None else [form]
    fields = [] if form is None else list(form.iter("input", "textarea"))
    is_whole_page = form is not None and len(form.xpath("descendant::a[position() < 40]")) > 30
    if is_whole_page:  # one form around everything says nothing of the box
        around, fields = list(lineage(box))[1:3], []
    buttons = [each for node in around for each in node.iter("button", "input") if _is_button(each)]
    action = "" if form is None or is_whole_page else form.get("action", "")
    return (
        2.5 * (box.get("type") == "search" or box.get("role") == "searchbox")
        + 2.0 * is_marked("search_box", own)
        + 1.0 * is_marked("search_box", box.get("class", ""))
        + 2.0 * bool(LEXICON.says("search_box", prompt))
        + 1.5 * any(is_marked("search_box", names_of(node)) for node in around)
        + 1.0 * bool(LEXICON.says("search_box", action))
        + 1.5 * any(map(_says_search, buttons[:6]))
        + 0.5 * (form is not None and form.get("method", "get").lower() == "get")
        - 3.0 * (is_marked("other_box", own) or "@" in prompt)
        - 4.0 * any(each.get("type") in ("password", "email") or each.tag == "textarea" for each in fields)
        - 0.3 * min(sum(map(_takes_text, fields)) - 1 if fields else 0, 4)
        - 0.4 * any(map(is_concealed, lineage(box)))
    )


def _says_search(button: Element) -> bool:
    label = " ".join(
        [text_of(button), *(button.get(name, "") for name in ("value", "alt", "title", "aria-label", "src"))]
    )
    return bool(LEXICON.says("search_box", label[:200])) or is_marked("search_box", names_of(button))


def _takes_text(field: Element) -> bool:
    return field.tag == "input" and field.get("type", "text").lower() in ("text", "search", "")


def _is_button(field: Element) -> bool:
    return field.tag == "button" or field.get("type", "").lower() in ("submit", "image", "button", "reset")


def _submits(field: Element) -> bool:
    return field.get("type", "submit" if field.tag == "button" else "").lower() == "submit"


def _value(field: Element) -> str:
    if field.tag == "select":
        option = next(iter(field.xpath(".//option[@selected]") or field.xpath(".//option")), None)
        return "" if option is None else str(option.get("value", text_of(option)))
    if field.get("type", "").lower() in ("checkbox", "radio"):
        return field.get("value", "on") if field.get("checked") is not None else ""
    return field.get("value", "")
