"""Finding a control again. Acting on the wrong one cannot be undone, so rules have the last word over the score."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from monitor.extract.cells import select
from monitor.extract.next_link import NextLinks
from monitor.extract.wrapper import Selector
from monitor.interpret.selectors.path_steps import hooks_of, literal
from monitor.pages.dom import tag_of, text_of
from monitor.pages.lexicon import LEXICON
from monitor.pages.page import Element, Page
from monitor.scoring import Features, Model, shipped, softmax
from monitor.signature.controls import Controls, ControlSignature, origin_of
from monitor.signature.tree_matching import similarity

_PURPOSES = ("search", "next", "more", "log_in")
_MOST = 200
_UNLIKELY = 0.15
_HOPELESS = -4.0  # the evidence, from an outline alone, below which a control is not looked at
_DOUBTFUL = -1.0  # the evidence below which a selector's match is taken for another control


@dataclass(frozen=True)
class Control:
    """What is known of one."""

    selector: Selector
    signature: ControlSignature | None = None


@dataclass(frozen=True)
class ControlRepair:
    problem: str
    control: Control  # the successor
    confidence: float
    label: str
    objection: str = ""  # why only a person can accept it


def locate(
    page: Page, control: Control, usable: Callable[[Element], bool], secret: bool = False
) -> tuple[Element | None, ControlSignature | None]:
    """The element that the selector matches, if that is still the control, and its signature if that is news."""
    controls = Controls(page)
    was = control.signature
    match = next(filter(usable, select(control.selector, page.root)), None)
    if match is None or (was and not _is_still(was, controls.described(match), secret)):
        return None, None
    is_known = was is not None and was.identity == controls.outline(match).identity
    return match, None if is_known else controls.signature(match)


def repair_control(
    page: Page,
    control: Control,
    usable: Callable[[Element], bool],
    secret: bool = False,
    turns_pages: bool = False,
) -> ControlRepair | None:
    """For one that was not located."""
    controls = Controls(page)
    was = control.signature
    matches = select(control.selector, page.root)
    match = next(filter(usable, matches), None)
    # One that is there but hidden or disabled has not been replaced.
    if was is None or (match is None and any(_is_still(was, controls.described(m), secret) for m in matches[:5])):
        return None
    options = successors(controls, was, usable, turns_pages)
    element, chance = likeliest(options, shipped("next link" if turns_pages else "control"))
    if chance <= _UNLIKELY:
        chance, element = 0.0, match
    if element is None:
        return None
    new = controls.signature(element)
    is_next_link = bool(options.get(element, {}).get("paging.next_link"))
    objection = _objection(was, new, origin_of(page.url), secret, is_next_link)
    problem = "matches nothing" if match is None else f"now matches “{controls.label(match)[:60]}”, another control"
    return ControlRepair(
        problem,
        Control(selector_for(element, controls, usable), new),
        0.0 if objection else chance,
        controls.label(element)[:80] or new.name,
        objection,
    )


def _is_still(was: ControlSignature, now: ControlSignature, secret: bool) -> bool:
    if was.identity == now.identity:
        return True
    if was.role != now.role or now.identity in was.rivals or (secret and not _is_same_field(was, now)):
        return False
    has_purpose = any(LEXICON.has_purpose(purpose, was.label) for purpose in _PURPOSES)
    if was.role == "button" and has_purpose and now.label and not _agreement(was.label, now.label):
        return False
    return _evidence(was, now) > _DOUBTFUL


def successors(
    controls: Controls, was: ControlSignature, usable: Callable[[Element], bool], turns_pages: bool
) -> dict[Element, Features]:
    """One of each set of twins that might be the control, with the evidence."""
    link = NextLinks(controls.page).best() if turns_pages else None
    next_link = None if link is None else controls.outline(link)
    found: dict[int, tuple[Element, bool]] = {}
    for element, outline in controls.all.items():
        is_next = outline == next_link or (link is not None and link.tag == "link" and _leads_as(element, link))
        if outline.role == was.role and (is_next or _evidence(was, outline) > _HOPELESS) and usable(element):
            found.setdefault(outline.identity, (element, is_next and "0" not in outline.label))
    return {
        element: {
            **_features(was, controls.described(element)),
            "paging.next_link": is_next,
            "paging.other_link": turns_pages and not is_next and bool(controls.outline(element).target),
        }
        for element, is_next in list(found.values())[:_MOST]
    }


def likeliest(options: Mapping[Element, Features], model: Model) -> tuple[Element | None, float]:
    """Links that lead to the same page are no rivals."""
    chances = dict(zip(options, softmax([*(model.score(each) for each in options.values()), 0.0])))
    best = max(chances, key=chances.__getitem__, default=None)
    if best is None or not options[best]["paging.next_link"]:
        return best, 0.0 if best is None else chances[best]
    return best, sum(chance for each, chance in chances.items() if _leads_as(each, best))


def _leads_as(element: Element, link: Element) -> bool:
    return element.get("href") == link.get("href")


def _evidence(was: ControlSignature, now: ControlSignature) -> float:
    """Log odds that it is the same control."""
    return shipped("control").score(_features(was, now))


def _features(was: ControlSignature, now: ControlSignature) -> Features:
    said = _agreement(was.label, now.label)
    has_targets = bool(was.target and now.target)
    return {
        "base.found": 1.0,
        "label.agrees": said,
        "label.differs": bool(was.label and now.label and not said),
        "markup.same_name": bool(was.name and was.name == now.name),
        "markup.same_target": has_targets and was.target == now.target,
        "markup.other_target": has_targets and was.target != now.target,
        "markup.form": _overlap(was.company, now.company),
        "markup.words": _overlap(was.marks, now.marks),
        "markup.context": _overlap(was.around, now.around),
        "tree.around": similarity(was.tree, now.tree) if was.tree and now.tree else 0,
        "known.rival": now.identity in was.rivals,
    }


def _objection(was: ControlSignature, now: ControlSignature, page_origin: str, secret: bool, is_next_link: bool) -> str:
    """A link to the list's next page does no harm, whatever it says."""
    if now.origin not in ("", was.origin, page_origin):
        return f"it leads to {now.origin}"
    if secret and not _is_same_field(was, now):
        return "it is not clearly the same field, and the text is a secret"
    if was.role in ("button", "toggle") and not is_next_link:
        unlabelled = not (was.label or now.label) and was.target and (was.name, was.target) == (now.name, now.target)
        if not unlabelled and (_agreement(was.label, now.label) < 1 or was.label == "0"):
            return "it is not clearly the same control"
    return ""


def _is_same_field(was: ControlSignature, now: ControlSignature) -> bool:
    same_form = was.target == now.target or was.company == now.company
    named_alike = (was.name and was.name == now.name) or (was.label and was.label == now.label)
    return bool(was.role == now.role and was.origin == now.origin and same_form and named_alike)


def _agreement(a: str, b: str) -> float:
    """1 for labels that say the same, and at most 0.7 for those that only share words."""
    first, second = (set(LEXICON.telling_words(label)) for label in (a, b))
    same_purpose = any(LEXICON.has_purpose(each, a) and LEXICON.has_purpose(each, b) for each in _PURPOSES)
    if (a and a == b) or (first and first == second) or same_purpose:
        return 1.0
    return 0.7 * _overlap(first, second)


def _overlap(a: Collection[str], b: Collection[str]) -> float:
    return 2 * len(set(a) & set(b)) / (len(a) + len(b)) if a and b else 0.0


def selector_for(element: Element, controls: Controls, usable: Callable[[Element], bool]) -> Selector:
    wanted, tag = controls.outline(element).identity, tag_of(element)
    contexts = (f"//{tag_of(above)}{hook.xpath}" for above in element.iterancestors() for hook in hooks_of(above)[:1])
    for context in ("", *contexts):
        for test in _tests(element):
            selector = Selector(xpath=f"{context}//{tag}{test}")
            found = filter(usable, select(selector, controls.page.root))
            if {controls.outline(each).identity for each in found} == {wanted}:
                return selector
    return Selector(xpath=element.getroottree().getpath(element))


def _tests(element: Element) -> Iterator[str]:
    """What it says comes before its classes, which the link to the previous page will share."""
    for name in ("rel", "name", "aria-label", "placeholder", "title", *["value"] * (element.get("type") == "submit")):
        value = element.get(name, "")
        if 0 < len(value) < 80 and not re.search(r"\d", value) and (name != "rel" or "next" in value):
            yield f"[@{name}={literal(value)}]"
    text = text_of(element)[:80]
    if element.tag not in ("select", "textarea") and (words := max(re.split(r"\d+", text), key=len).strip()):
        yield f"[normalize-space()={literal(text)}]" if words == text else f"[contains(., {literal(words)})]"
    yield from (hook.xpath for hook in hooks_of(element))
