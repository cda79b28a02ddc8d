"""Wrapper inductors and the enumeration of their wrappers (Dalvi, Kumar and Soliman, "Automatic Wrappers for Large
Scale Web Extraction").

An inductor is given by its features: the rule for some labels is the features that they all have, and it extracts
every item that has those. A set of items is an integer with one bit for each.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import heappop, heappush

from monitor.interpret.page_index import Node
from monitor.interpret.selectors.path_steps import FRAGILE, Hook, hooks_of

Rule = frozenset[Hashable]
LEVELS = 12  # ancestors that an XPATH rule looks at
LONGEST_DELIMITER = 16
START, END = "\x02", "\x03"


class Inductor:
    def __init__(self, items: Iterable[Iterable[Hashable]]) -> None:
        """Each item is given as its features."""
        self._features = [frozenset(features) for features in items]
        self.having: defaultdict[Hashable, int] = defaultdict(int)
        for place, features in enumerate(self._features):
            for feature in features:
                self.having[feature] |= 1 << place
        self.calls = 0

    def induce(self, labels: int) -> Rule:
        self.calls += 1
        return frozenset.intersection(*(self._features[place] for place in members(labels)))

    def extract(self, rule: Rule) -> int:
        found = (1 << len(self._features)) - 1
        for feature in rule:
            found &= self.having[feature]
        return found


def members(items: int) -> Iterator[int]:
    while items:
        yield (items & -items).bit_length() - 1
        items &= items - 1


def top_down(inductor: Inductor, labels: int, limit: int = 5000) -> dict[int, Rule]:
    """Every wrapper that a subset of the labels gives, by its output, in one call each, up to the limit."""
    subsets = {labels}
    # The widest splits come first, so that what a limit leaves out is the narrow rules.
    for part in sorted(
        {items & labels for items in inductor.having.values()}, key=lambda part: (-part.bit_count(), part)
    ):
        if len(subsets) < limit:
            subsets |= {subset & part for subset in subsets}
    return {inductor.extract(rule): rule for rule in map(inductor.induce, sorted(subsets - {0}))}


def bottom_up(inductor: Inductor, labels: int) -> dict[int, Rule]:
    """The same wrappers with the inductor as a black box, in at most as many calls as wrappers times labels."""
    wrappers: dict[int, Rule] = {}
    waiting, seen = [(0, 0)], {0}
    while waiting:
        _, subset = heappop(waiting)
        for place in members(labels & ~subset):
            rule = inductor.induce(subset | 1 << place)
            wrappers[output := inductor.extract(rule)] = rule
            if (closure := output & labels) not in seen:
                seen.add(closure)
                heappush(waiting, (closure.bit_count(), closure))
    return wrappers


def xpath_features(node: Node) -> Iterator[tuple[int, str | int | Hook]]:
    """The tag, position and attributes of the node and of each ancestor, by height."""
    above: Node | None = node
    for level in range(LEVELS):
        if above is None or above.tag == "html":
            break
        yield level, above.tag
        yield level, above.nth
        yield from ((level, hook) for hook in hooks_of(above.element)[:3] if hook.cost <= FRAGILE + 0.5)
        above = above.parent


def as_xpath(rule: Rule) -> str:
    """An XPATH rule as a wrapper file takes it."""
    tests: defaultdict[int, list[object]] = defaultdict(list)
    for feature in rule:
        assert isinstance(feature, tuple)
        tests[feature[0]].append(feature[1])
    steps = []
    for level in range(max(tests, default=0), -1, -1):
        tag = next((test for test in tests[level] if isinstance(test, str)), None)
        position = [f"[{test}]" for test in tests[level] if isinstance(test, int) and tag]
        steps.append("".join([tag or "*", *position, *sorted(t.xpath for t in tests[level] if isinstance(t, Hook))]))
    return "//" + "/".join(steps)


def lr_features(text: str, start: int, end: int) -> Iterator[tuple[str, str]]:
    """The delimiters of each length on either side of a stretch of text."""
    left, right = START + text[:start], text[end:] + END
    yield from (("after", left[-size:]) for size in range(1, min(len(left), LONGEST_DELIMITER) + 1))
    yield from (("before", right[:size]) for size in range(1, min(len(right), LONGEST_DELIMITER) + 1))


def as_delimiters(rule: Rule) -> Sequence[str]:
    """An LR rule's longest left and right delimiters. START and END stand for the text's ends."""
    pairs = [feature for feature in rule if isinstance(feature, tuple)]
    return [max((text for each, text in pairs if each == side), key=len, default="") for side in ("after", "before")]
