"""Finding a control again. Acting on the wrong one cannot be undone, so rules have the last word over the score."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from monitor.extract.cells import select
from monitor.extract.dom import tag_of, text_of
from monitor.extract.lexicon import LEXICON
from monitor.extract.page import Element, Page
from monitor.extract.wrapper import Selector
from monitor.induce.selectors.path_steps import hooks_of, literal
from monitor.scoring import softmax
from monitor.signature.controls import Controls, ControlSignature, origin_of
from monitor.signature.tree_matching import similarity

_PURPOSES = ("search", "next", "more", "log_in")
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
    page: Page, control: Control, usable: Callable[[Element], bool], secret: bool = False
) -> ControlRepair | None:
    """For one that was not located."""
    controls = Controls(page)
    was = control.signature
    matches = select(control.selector, page.root)
    match = next(filter(usable, matches), None)
    # One that is there but hidden or disabled has not been replaced.
    if was is None or (match is None and any(_is_still(was, controls.described(m), secret) for m in matches[:5])):
        return None
    element, chance = _successor(controls, was, usable, match)
    if element is None:
        return None
    new = controls.signature(element)
    objection = _objection(was, new, origin_of(page.url), secret)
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


def _successor(
    controls: Controls, was: ControlSignature, usable: Callable[[Element], bool], match: Element | None
) -> tuple[Element | None, float]:
    twins: dict[int, Element] = {}
    for element, outline in controls.all.items():
        if outline.role == was.role and _evidence(was, outline) > -3 and usable(element):
            twins.setdefault(outline.identity, element)
    elements = list(twins.values())[:200]
    *chances, _ = softmax([*(_evidence(was, controls.described(element)) for element in elements), 0.0])
    chance, place = max(zip(chances, range(len(chances))), default=(0.0, 0))
    return (elements[place], chance) if chance > 0.15 else (match, 0.0)


def _evidence(was: ControlSignature, now: ControlSignature) -> float:
    """Log odds that it is the same control. The weights are set by reasoning, and not fitted."""
    said = _agreement(was.label, now.label)
    return (
        -2.5
        + (4 * said if said or not (was.label and now.label) else -1.5)
        + 3 * bool(was.name and was.name == now.name)
        + (0 if not (was.target and now.target) else 1.5 if was.target == now.target else -1)
        + 1.5 * _overlap(was.company, now.company)
        + 2 * _overlap(was.marks, now.marks)
        + _overlap(was.around, now.around)
        + (0.5 * similarity(was.tree, now.tree) if was.tree and now.tree else 0)
        - 6 * (now.identity in was.rivals)
    )


def _objection(was: ControlSignature, now: ControlSignature, page_origin: str, secret: bool) -> str:
    if now.origin not in ("", was.origin, page_origin):
        return f"it leads to {now.origin}"
    if secret and not _is_same_field(was, now):
        return "it is not clearly the same field, and the text is a secret"
    if was.role in ("button", "toggle"):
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
