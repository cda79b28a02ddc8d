"""The properties that the paper on noisy labels needs of an inductor, and proves of its enumerations."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.extract.cells import between
from monitor.interpret.labels.inductors import (
    Inductor,
    as_delimiters,
    as_xpath,
    bottom_up,
    lr_features,
    members,
    top_down,
    xpath_features,
)
from monitor.interpret.page_index import PageIndex
from monitor.pages.page import Page

markup = st.recursive(
    st.just("text"),
    lambda inner: st.builds(
        lambda tag, name, children: f'<{tag} class="{name}">{"".join(children)}</{tag}>',
        st.sampled_from(["div", "section", "span"]),
        st.sampled_from(["", "one", "two", "one two"]),
        st.lists(inner, min_size=1, max_size=4),
    ),
    max_leaves=14,
).map(lambda html: PageIndex([Page("", f"<div>{html}</div><div><span>text</span></div>")]))
xpath_inductors = markup.map(lambda index: Inductor(map(xpath_features, index.nodes[3:])))
lr_inductors = st.text("ab(): ", min_size=2, max_size=7).map(
    lambda text: Inductor(
        lr_features(text, start, end) for start in range(len(text)) for end in range(start + 1, len(text) + 1)
    )
)
inductors = xpath_inductors | lr_inductors


def some_labels(data, inductor):
    count = inductor.extract(frozenset()).bit_count()
    return sum(1 << place for place in data.draw(st.sets(st.integers(0, count - 1), min_size=1, max_size=7)))


def output(inductor, labels):
    return inductor.extract(inductor.induce(labels))


@given(inductors, st.data())
def test_fidelity_closure_and_monotonicity(inductor, data):
    labels, more = some_labels(data, inductor), some_labels(data, inductor)
    found = output(inductor, labels)
    assert labels & ~found == 0
    assert all(output(inductor, labels | 1 << place) == found for place in members(found))
    assert found & ~output(inductor, labels | more) == 0


@given(inductors, st.data())
def test_both_enumerations_equal_brute_force_within_their_call_counts(inductor, data):
    labels = some_labels(data, inductor)
    subsets = map(sum, product(*((0, 1 << place) for place in members(labels))))
    space = {output(inductor, subset) for subset in subsets if subset}
    inductor.calls = 0
    assert top_down(inductor, labels).keys() == space
    assert inductor.calls == len(space)
    inductor.calls = 0
    assert bottom_up(inductor, labels).keys() == space
    assert inductor.calls <= len(space) * labels.bit_count()


@pytest.mark.parametrize("enumerate_wrappers", [top_down, bottom_up])
@pytest.mark.parametrize("n", [2, 3, 5])
def test_a_fully_labelled_table(enumerate_wrappers, n):
    index = PageIndex([Page("", "<table>" + ("<tr>" + "<td>x" * n) * n)])
    inductor = Inductor(xpath_features(node) for node in index.nodes if node.tag == "td")
    assert len(enumerate_wrappers(inductor, 2 ** (n * n) - 1)) == n * n + 2 * n + 1


@given(markup, st.data())
def test_an_xpath_rule_as_written_selects_its_output(index, data):
    nodes = index.nodes[3:]
    inductor = Inductor(map(xpath_features, nodes))
    labels = some_labels(data, inductor)
    selected = set(index.page.root.xpath(as_xpath(inductor.induce(labels))))
    assert {nodes[place].element for place in members(output(inductor, labels))} <= selected


def test_an_lr_rule_as_written():
    inductor = Inductor([lr_features("Up (2009) film", 4, 8), lr_features("Cars (2006), film", 6, 10)])
    after, before = as_delimiters(inductor.induce(0b11))
    assert (after, before, between("Coco (2017)", after, before)) == (" (", ")", "2017")
