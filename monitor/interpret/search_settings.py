"""The settings by which a site is searched, from a page that has its search box."""

from urllib.parse import quote_plus, urlencode

from monitor.errors import RecordmonError
from monitor.extract.search_box import search_box
from monitor.fields.stock import is_concealed
from monitor.interpret.control_repair import selector_for
from monitor.pages.dom import is_disabled, lineage, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element, Page
from monitor.signature.controls import Controls, origin_of

_PLACE = "{keyword}"
_ADVICE = "search there yourself, and give the address of the results"


def search_settings(page: Page, can_click: bool) -> dict[str, object]:
    """An address where there is one. Anything is posted or typed only where it is clearly the site's own search."""
    box = search_box(page)
    if box is None:
        raise RecordmonError(f"the address lacks the keyword, and its page has no search box; {_ADVICE}")
    action = box.action(page)
    if action and not box.is_posted:
        query = urlencode(box.fields(_PLACE)).replace(quote_plus(_PLACE), _PLACE)
        return {"url": f"{action.partition('?')[0]}?{query}"}
    if not box.is_clear or (action and origin_of(action) != origin_of(page.url)):
        raise RecordmonError(f"the address lacks the keyword, and no box is clearly the site's search; {_ADVICE}")
    if action and box.form is not None and not any(map(_is_one_time, box.form.iter("input"))):
        return {"url": action, "form": dict(box.fields(_PLACE))}
    if not can_click:
        raise RecordmonError("this search box works only in a browser; add --fetcher browser")
    typing = {"fill": _xpath(box.element, page), "text": _PLACE}
    return {"steps": [*past_banner(page), typing, {"press": "Enter"}]}


def past_banner(page: Page) -> list[dict[str, object]]:
    """The step that closes a cookie banner, by refusing if that is offered."""
    buttons = [
        each for each in page.root.xpath("//button | //a[@role='button']") if not any(map(is_concealed, lineage(each)))
    ]
    for meaning in ("no_consent", "consent"):
        for button in buttons:
            if (
                len(label := text_of(button)) < 40
                and LEXICON.says(meaning, label)
                and not LEXICON.says("settings", label)
            ):
                return [{"click": _xpath(button, page), "optional": True}]
    return []


def _is_one_time(field: Element) -> bool:
    """A token that the next visit would not accept."""
    return field.get("type") == "hidden" and len(field.get("value", "")) >= 16 and " " not in field.get("value", "")


def _xpath(element: Element, page: Page) -> str:
    return str(selector_for(element, Controls(page), lambda each: not is_disabled(each)))
