import pytest

from monitor.errors import PageError
from monitor.extract.records import extract
from monitor.extract.wrapper import Layout
from monitor.pages.page import Page, decode
from monitor.signature.tree_matching import Tree, clustered_matching, comparable, similarity, simple_matching


def field(selector, html):
    layout = Layout(record="//div", fields={"x": selector, "always": "'.'"})
    return extract(layout, Page("https://shop.example/search", html)).records(None)[0]


@pytest.mark.parametrize(
    ("selector", "html", "value"),
    [
        (".//a", "<div><a> Two\n <b>words</b><script>x()</script></a><a>second</a></div>", "Two words"),
        (".//p", "<div><p>one<br>two</p></div>", "one two"),
        (".//i", "<div>text</div>", None),
        ({"css": ".b"}, "<div><p class='ab'>no</p><p class='a b'>yes</p></div>", "yes"),
        ("substring-after(., ':')", "<div>Case: 12</div>", "12"),
        ("count(p)", "<div><p>a</p><p>b</p></div>", "2"),
        ("following-sibling::p[1]", "<div>a</div><p>b</p>", "b"),
        ("text()[2]", "<div>a<!-- -->b</div>", "b"),
        ({"css": "a", "type": "url"}, "<base href='/x/'><div><a href=' y '>t</a></div>", "https://shop.example/x/y"),
        ({"css": "a", "type": "url"}, "<div><a>Details</a></div>", None),
        ({"css": "a", "attribute": "data-id"}, "<div><a data-id='7'>t</a></div>", "7"),
        ({"xpath": ".", "after": "(", "before": ")"}, "<div>Ratatouille (2007)</div>", "2007"),
        ({"xpath": ".", "after": "No."}, "<div>no delimiter</div>", None),
        ({"xpath": "a", "without": "span"}, "<div><a><span>home › books</span>Title</a></div>", "Title"),
        ({"xpath": ".", "run": 2}, "<div>one<br>the <b>second</b> line<br>three</div>", "the second line"),
        ({"xpath": ".", "type": "price"}, "<div>$8<sup>55</sup></div>", 8.55),
        ({"xpath": ".", "type": "price"}, "<div><span>$8</span><span>55</span></div>", None),
        (".//p", "<div><script>'<noscript>'</script><!-- <noscript> --><p>kept</p></div>", "kept"),
        ({"xpath": ".", "after": " · ", "before": " · ", "occurrence": 2}, "<div>a · b · c · d</div>", "c"),
        ({"xpath": ".", "pattern": r"\((\d{4})\)"}, "<div>Night Nurse (Restored) (1931)</div>", "1931"),
        ("table/tbody/tr/td", "<div><table><tr><td>cell</table></div>", "cell"),
    ],
)
def test_fields(selector, html, value):
    assert field(selector, html).values["x"] == value


def test_an_unreadable_value_is_null_and_keeps_its_text():
    record = field({"xpath": ".", "type": "price"}, "<div>Call us</div>")
    assert (record.values["x"], record.raw["x"], record.notes) == (None, "Call us", {"x": "no price"})


@pytest.mark.parametrize("html", ["", "\0", "<?xml version='1.0'?><a:b c:d='1' @e>\x0c</a:b>", "<!-- only -->"])
def test_any_text_is_a_page(html):
    assert Page("", html).root.tag == "html"


@pytest.mark.parametrize(
    ("html", "why"),
    [("<div>" * 500, "deeper"), ("<div>" * 200_000, "deeper"), ("x" * 21_000_000, "larger")],
    ids=range(3),
)
def test_a_page_past_a_limit_is_refused(html, why):
    with pytest.raises(PageError, match=why):
        _ = Page("", html).root


def test_encodings():
    assert "é" in decode("<meta charset=latin1>é".encode("latin1"))[1]
    assert decode("日本".encode("shift_jis"), "text/html; charset=Shift_JIS")[1] == "日本"


def tree(tag, *children):
    return Tree(tag, (), tuple(child if isinstance(child, Tree) else Tree(child) for child in children))


def test_figure_2_of_the_paper():
    a = tree("a", tree("b", "d", "e"), tree("c", "f"), tree("b", "e", "d"), tree("c", tree("g", "h", "i", "j")))
    b = tree("a", tree("b", "d", "e"), tree("c", tree("g", "h"), "f"))
    assert simple_matching(a, b) == 7
    assert clustered_matching(a, b) == clustered_matching(b, a) == pytest.approx(3 / 8)
    assert clustered_matching(a, a) == 1


def test_comparable_tags_attributes_and_added_wrappers():
    row, card = tree("tr", tree("td", "a"), "td"), tree("div", tree("div", "a"), "div")
    assert clustered_matching(row, card) == 0
    assert clustered_matching(row, card, comparable) > 0.6
    assert comparable(Tree("p", ("price",)), Tree("p", ("price",))) > comparable(
        Tree("p", ("price",)), Tree("p", ("x",))
    )
    assert similarity(tree("li", "h2", "p"), tree("li", tree("li", "h2", "p"))) == 1
