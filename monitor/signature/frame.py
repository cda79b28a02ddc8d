"""What stands around a list on healthy pages, and what another page has kept of it."""

import re
from collections.abc import Hashable, Iterable
from itertools import islice

from monitor.digests import digest
from monitor.extract.cells import select
from monitor.extract.wrapper import Layout
from monitor.pages.dom import lineage, shown_texts, tag_of
from monitor.pages.page import Element, Page
from monitor.signature.layout import Signature


def frame_of(nodes: Iterable[Element]) -> set[int]:
    return {digest(f"{tag_of(node)}.{names}") for node in nodes if (names := node.get("class"))}


def share_of_frame(root: Element, signature: Signature) -> float:
    """How much of the markup that stood around the records the page still has."""
    return len(frame_of(root.iter()).intersection(signature.frame)) / (len(signature.frame) + 2)


def is_restyled(signature: Signature, same_frame: float, kept: float = 0.5) -> bool:
    return len(signature.frame) >= 10 and same_frame < kept


def container_digest(element: Element | None) -> int:
    return 0 if element is None else digest(spelled_markup(lineage(element)) + element.get("id", ""))


def spelled_markup(elements: Iterable[Element]) -> str:
    return re.sub(r"\d+", "", " ".join(f"{tag_of(element)}.{element.get('class', '')}" for element in elements))


def vacant_list(root: Element, signature: Signature) -> Element | None:
    """The records' container, if it is where it was, with nothing new in it but at most one plain message."""
    containers = [node for node in root.iter(signature.container_tag) if container_digest(node) in signature.containers]
    boilerplate = set(signature.boilerplate)
    new = [node for container in containers for node, text in shown_texts(container) if digest(text) not in boilerplate]
    is_vacant = containers and len(new) <= 1 and not any(node.xpath("ancestor-or-self::a") for node in new)
    return containers[0] if is_vacant else None


def short_message(root: Element, signature: Signature) -> str:
    """The little text that is new, on a page that has lost its list."""
    boilerplate = set(signature.boilerplate)
    new = [(node, text) for node, text in shown_texts(root) if digest(text) not in boilerplate and node.tag != "title"]
    message = " ".join(text for _, text in new)
    links = sum(bool(node.xpath("ancestor-or-self::a")) for node, _ in new[:40])
    return message if len(message) < 400 and links < 2 else ""


def has_frame(root: Element, signature: Signature) -> bool:
    """Whether the page has some of the text that healthy ones have around their records."""
    boilerplate = set(signature.boilerplate)
    return len({digest(text) for _, text in shown_texts(root)} & boilerplate) > min(3, len(boilerplate) / 2)


def markup_beside(layout: Layout, healthy: Page) -> set[Hashable]:
    """Return the markup that a healthy page has only beside its records, and neither in them nor around them."""
    records = select(layout.record, healthy.root)
    related = {each for record in records for each in (*record.iterancestors(), *record.iter())}
    return {markup_of(each) for each in healthy.root.iter("*") if each not in related} - set(map(markup_of, related))


def markup_of(element: Element) -> Hashable:
    """Return the tags and classes of an element and of the two around it."""
    return tuple((tag_of(each), each.get("class")) for each in islice(lineage(element), 3))
