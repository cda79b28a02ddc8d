"""What a repair looks for on a page, and what the signature says of each candidate list."""

import math
from collections.abc import Collection, Hashable, Sequence
from functools import cache, cached_property

from monitor.extract.cells import select
from monitor.extract.notices import no_results_notices
from monitor.extract.shapes import plain, words_of
from monitor.extract.wrapper import Layout
from monitor.interpret.candidates.key_phrases import all_regions, regions
from monitor.interpret.candidates.lists import Group, agreement, candidate_lists, without_ads
from monitor.interpret.features.alignment import Alignment
from monitor.interpret.features.item_facts import ItemFacts
from monitor.interpret.features.list_shape import across_pages, by_page, outline, regularity, share_of_content, sizes_of
from monitor.interpret.features.wanted import Wanted
from monitor.interpret.labels.noisy import likelihood
from monitor.interpret.page_index import Node, PageIndex
from monitor.interpret.ranking import SAMPLE
from monitor.interpret.refusals import Refusal
from monitor.interpret.sources import Sources
from monitor.pages.dom import names_of, spread
from monitor.pages.page import Page
from monitor.scoring import Features, Models
from monitor.signature.frame import frame_of, markup_beside, markup_of, share_of_frame, vacant_list
from monitor.signature.layout import Signature
from monitor.signature.observation import record_context, record_markup
from monitor.signature.profile import cosine
from monitor.signature.tree_matching import similarity, subtree

TREE_THRESHOLD = 0.6  # the similarity at which a subtree is taken for a record


class RepairTask:
    choice = "repair"
    reach = 6.0
    cuts = ()

    def __init__(
        self,
        page: Page,
        layout: Layout,
        signature: Signature,
        models: Models,
        faulty: Collection[str | None] = (),
        refused: Sequence[Refusal] = (),
        sources: Sources | None = None,
    ) -> None:
        self.layout, self.signature, self.models = layout, signature, models
        self.faulty = faulty  # fields by name, and None for the record selector
        self.refused = [each for each in refused if select(each.record, page.root)]
        self.sources = sources = sources or Sources()
        self.present = layout.fields
        known = (*sources.titles, *(text for was in signature.fields.values() for text in was.known))
        self.index = PageIndex(
            [page] if signature.single else [page, *sources.beside],
            {plain(text) for text in known if len(text) > 11},
            set(signature.boilerplate),
        )
        self.alignment = Alignment(sources.healthy, layout, signature, self.index)
        self.item_facts = ItemFacts(sources.items, page if signature.single else None)
        self.known_in = cache(self._known_in)
        seen = {name: was for name, was in signature.fields.items() if was.profile.values}
        wanted = (Wanted(name, was, self) for name, was in seen.items())
        self.targets = sorted(wanted, key=lambda target: target.is_address)  # a link is judged by its text
        self._frame = set(signature.frame)
        self._linked = max((was.profile["link"] * was.profile.fill for was in seen.values()), default=0)
        self._texts = sum(target.fill for target in self.targets if not target.is_address)
        self._keyword_share = max(
            (was.profile["keyword"] for was in seen.values() if not was.profile["attribute"]), default=0
        ) * bool(page.keyword)
        self._outlines: dict[Group, Features] = {}

    @property
    def title(self) -> str:
        return max(self.targets, key=lambda target: target.is_title).name

    def _known_in(self, wanted: Wanted, record: Node) -> list[str]:
        whole = plain(self.index.text(record))
        return [text for text in wanted.own_values if len(text) > 5 and text in whole]

    @cached_property
    def kept(self) -> Group:
        """The records by the present selector."""
        if self.signature.single:
            return (self.index.root,)
        return tuple(node for node in self.index.select(self.layout.record) if node.size)

    @cached_property
    def _kept_without_ads(self) -> Group:
        return without_ads(self.kept, self.index)

    def is_kept(self, group: Group) -> bool:
        return group in (self.kept, self._kept_without_ads)

    def groups(self) -> list[Group]:
        return candidate_lists(self.index, [*self._grown, self.kept], self._tree_matches())

    @cached_property
    def _grown(self) -> list[Group]:
        """From the key phrases, as discovery does it, with known values as the best seeds."""
        return list(all_regions(regions(self.index, dict.fromkeys(self.index.known, 2))))

    def _tree_matches(self) -> Group:
        """The paper's candidates: the subtrees that are like the stored record."""
        stored = self.signature.trees[0]
        size = math.expm1(self.signature.size)
        near = [node for node in self.index.nodes if node.tag == stored.tag and size / 3 < node.size < size * 3]
        near = [node for node in near if abs(len(node.children) - len(stored.children)) <= 1 + len(stored.children) / 2]
        return tuple(
            node
            for node in near
            if len(near) < 100 * len(self.index.pages) and similarity(stored, subtree(node.element)) >= TREE_THRESHOLD
        )

    def sample(self, group: Group) -> list[Node]:
        return spread(group, SAMPLE)

    def outline(self, group: Group) -> Features:
        if group not in self._outlines:
            self._outlines[group] = {
                **outline(group, self.index, self._linked > 0.97),
                **across_pages(group, self.index),
                **self._likeness(group),
            }
        return self._outlines[group]

    def _likeness(self, group: Group) -> Features:
        signature, count, middle = self.signature, len(group), group[len(group) // 2]
        size = math.log1p(sorted(sizes_of(group))[count // 2])
        marks = frame_of([middle.element, *(inner.element for inner in middle.children[:3])])
        counts = [len(each) for each in by_page(group, self.index)]
        per_page = count / len(counts)
        labelled = sum([node.known > 0 for node in group])
        return {
            "base.kept": self.is_kept(group) and None not in self.faulty,
            "paper.likelihood": math.log1p(max(likelihood(labelled, count - labelled), 0)) / 4,
            "list.share_of_content": share_of_content(group, self.index),
            "list.usual_count": sum(signature.fewest <= each <= signature.most for each in counts) / len(counts),
            "list.more_than_ever": max(0.0, math.log(per_page / max(signature.most, 1))),
            "list.fewer_than_ever": min(max(0.0, math.log(max(signature.fewest, 1) / per_page)), 1),
            "list.unlinked": max(0.0, self._linked - sum([node.links > 0 for node in group]) / count),
            "list.too_few_texts": sum([node.texts < self._texts / 2 + 0.1 for node in group])
            / count
            * (middle.tag != "dt"),
            "phrase.lost": max(0.0, self._keyword_share - sum([node.keyword > 0 for node in group]) / count),
            "profile.smaller": min(max(0.0, signature.size - size), 3),
            "profile.larger": min(max(0.0, size - signature.size), 3),
            "markup.record": cosine(signature.markup, record_markup([middle.element])),
            "markup.as_before_left_out": 1 - min(self._as_before(group) / len(self._named_as_before), 1)
            if self._named_as_before
            else 0,
            "markup.was_frame": len(marks & self._frame) / len(marks) if marks else 0,
        }

    @cached_property
    def _named_as_before(self) -> set[Node]:
        """The elements that have the records' tag and all the words that every record's own markup had."""
        tag, words = self.signature.trees[0].tag, words_of(" ".join(self.signature.trees[0].marks))
        always = {word for word in words if self.signature.markup.get(word, 0) > 0.95}
        named = (node for node in self.index.nodes if always and node.tag == tag and node.size)
        return {node for node in named if always <= words_of(names_of(node.element))}

    def _as_before(self, group: Group) -> int:
        return len(self._named_as_before.intersection(group))

    def structure(self, group: Group) -> Features:
        alike, outlined = self.record_similarity(group), self.outline(group)
        return self.alignment.of_list(self.sample(group)) | {
            "tree.record": alike,
            "phrase.absent": self._keyword_share > 0.6 and not outlined["phrase.records"],
            "tree.regular": regularity(group),
            "paper.suggested": agreement(group, self._grown),
            "markup.container": cosine(self.signature.context, record_context([n.element for n in spread(group, 2)])),
            # Where the rest of the page is as it was, the records seldom look new.
            "markup.stranger": self.same_frame * (1 - (outlined["markup.record"] + alike) / 2),
            "markup.few_in_old_frame": self.same_frame * (len(group) < min(3, self.signature.fewest / 2)),
            "markup.stood_beside": self._stood_beside(group),
            "list.left_out_as_before": min(outlined["list.look_alikes_left"], self.signature.strays),
        }

    def _stood_beside(self, group: Group) -> float:
        """Return the share of its records whose markup stood outside the records on the last healthy page."""
        sample = spread(group, 4)
        return sum(markup_of(node.element) in self._markup_beside for node in sample) / len(sample)

    @cached_property
    def _markup_beside(self) -> set[Hashable]:
        return markup_beside(self.layout, self.sources.healthy) if self.sources.healthy else set()

    def record_similarity(self, group: Group) -> float:
        trees = [subtree(node.element, 1 if self.signature.single else 6) for node in spread(group, 2)]
        return max(similarity(old, new) for old in self.signature.trees[:2] for new in trees)

    @cached_property
    def same_frame(self) -> float:
        return share_of_frame(self.index.page.root, self.signature)

    def nothing(self) -> Features:
        return self.emptiness

    @cached_property
    def emptiness(self) -> Features:
        """The evidence that the page has no records at all."""
        root, pages, signature = self.index.root, self.index.sources, self.signature
        return {
            "base.says_none": all(no_results_notices(page).keys() - set(signature.notices) for page in pages),
            "base.same_frame": self.same_frame,
            "base.little_content": 1 - min(math.log1p(self.index.content / len(pages) / 200) / 3, 1),
            "base.keyword_around": min(math.log1p(root.keyword / len(pages)) / 3, 1),
            "markup.vacant": all(vacant_list(page.root, signature) is not None for page in pages),
            "known.all_boilerplate": root.boilerplate / max(root.size, 1),
        }
