"""Signatures: what a layout's records looked like while all was well."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import AliasChoices
from pydantic import Field as Stored

from monitor.extract.shapes import words_of
from monitor.extract.wrapper import Field, Layout, Wrapper
from monitor.signature.profile import Bag, Profile
from monitor.signature.tree_matching import Tree

_ONCE_FURNITURE = Stored(validation_alias=AliasChoices("boilerplate", "furniture"))  # its name in 0.2.0


@dataclass(frozen=True)
class FieldSignature:
    selector: Field
    profile: Profile = field(default_factory=Profile)
    tree: Tree | None = None  # the subtree around the value
    places: tuple[int, ...] = ()  # digests of the markup and labels that it has stood in
    known: tuple[str, ...] = ()  # recent values
    side_prices: bool = False  # it has held what look like former, shipping, unit or instalment prices
    several: bool = False  # its selector has matched more than one text in a record


@dataclass(frozen=True)
class Signature:
    record: str  # the record selector, as XPath
    fields: dict[str, FieldSignature]
    checks: int = 0
    most: int = 0  # records on the fullest page
    fewest: int = 0
    size: float = 0.0  # of a record's text, as a logarithm
    trees: tuple[Tree, ...] = ()
    markup: Bag = field(default_factory=dict)  # words that name a record's element
    context: Bag = field(default_factory=dict)  # and the elements around it
    places: tuple[int, ...] = ()
    container_tag: str = "*"
    containers: tuple[int, ...] = ()
    strays: float = 0.0  # the largest share of look-alikes that the selector has left out
    ads: float = 0.0  # the share of ads on its first page. A person's selector that took any goes on doing so
    marked: bool | None = None  # its own records bear what is elsewhere an ad's mark
    aside: bool = False  # the records have stood in what looks like a box of suggestions
    frame: tuple[int, ...] = ()  # digests of the markup outside the records
    boilerplate: Annotated[tuple[int, ...], _ONCE_FURNITURE] = ()  # and of the text there
    notices: tuple[int, ...] = ()  # "no results" texts, login boxes and captchas that stand on healthy pages too

    @property
    def single(self) -> bool:
        """One record a page, which is the page."""
        tag = self.trees[0].tag if self.trees and self.most == 1 else "li"
        return tag in ("html", "body", "main") or (self.size > 7.5 and tag != "li")

    def fitted_to(self, layout: Layout) -> "Signature | None":
        """The part of it that still stands once a person has edited selectors."""
        if layout.record.expression != self.record:
            return None
        kept = {name: was for name, was in self.fields.items() if _same_selector(was.selector, layout.fields.get(name))}
        return replace(self, fields=kept)

    def renamed(self, names: Mapping[str, str]) -> "Signature":
        return replace(self, fields={names.get(name, name): was for name, was in self.fields.items()})

    def portable(self) -> "Signature":
        private = {word for was in self.fields.values() for text in was.known for word in words_of(text)}
        bare = {
            name: replace(was, profile=was.profile.anonymous(private), known=()) for name, was in self.fields.items()
        }
        return replace(self, fields=bare, boilerplate=(), frame=tuple(sorted(self.frame)[:100]))


def _same_selector(a: Field, b: Field | None) -> bool:
    others = {"type", "optional", "gone"}
    return b is not None and a.model_dump(exclude=others) == b.model_dump(exclude=others)


def signature_for(layout: Layout, signatures: Iterable[Signature]) -> Signature | None:
    fitting = filter(None, (signature.fitted_to(layout) for signature in signatures))
    return max(fitting, key=lambda signature: len(signature.fields), default=None)


def signatures_for(wrapper: Wrapper, signatures: Sequence[Signature]) -> list[Signature]:
    """One for each layout that has any. Where several fit equally, the earliest."""
    return [signature for layout in wrapper.layouts if (signature := signature_for(layout, signatures))]
