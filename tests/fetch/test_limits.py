"""Past a stated limit, a check fails and says why, and the next one works. Below it, any page gives a status."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import html
from pages import WRAPPER, books, cards, classic, table

from monitor import sandbox

JAVA = books("java")
BOMB = gzip.compress(b" " * 30_000_000)
DEEP = "<script>let at = document.head; for (let n = 0; n < 2000; n++) at = at.appendChild(document.createElement('i'))</script>"
WIDE = "<script>document.head.innerHTML = '<meta>'.repeat(510000)</script>"
LONG = "<script>document.head.append('x'.repeat(21000000))</script>"


@pytest.mark.parametrize(
    ("fetcher", "answer", "why"),
    [
        ("http", (200, BOMB, {"Content-Encoding": "gzip"}), "larger than 20 MB"),
        ("http", (200, gzip.compress(BOMB), {"Content-Encoding": "gzip, gzip"}), "not asked for"),
        ("http", "<div>" * 100_000, "deeper than 400"),
        ("http", "<br>" * 510_000, "more than 500,000 nodes"),
        ("browser", DEEP, "deeper than 400"),
        ("browser", WIDE, "more than 500,000 nodes"),
        ("browser", LONG, "larger than 20 MB"),
    ],
    ids=["compressed", "twice compressed", "deep", "wide", "deep DOM", "wide DOM", "long DOM"],
)
def test_a_page_past_a_limit(space, site, fetcher, answer, why):
    site.answer(lambda request: answer if request.keyword == "big" else classic(JAVA))
    space.configure(keywords=["big", "java"], fetcher=fetcher)
    big, fine = space.run_all()
    assert (big["status"], why in big["message"], fine["status"]) == ("failed", True, "ok")


@pytest.mark.parametrize(
    ("limit", "value", "selector", "why"),
    [
        ("SECONDS", 2, "self::*[count(//b[count(//b[count(//b) > 0]) > 0]) >= 0]", "longer than 2 s"),
        ("MEGABYTES", 200, f"concat({', '.join(['string(//q)'] * 250)})", "of memory"),
    ],
    ids=["time", "memory"],
)
def test_a_selector_past_a_limit(space, site, monkeypatch, limit, value, selector, why):
    monkeypatch.setattr(sandbox, limit, value)
    site.answer(
        lambda request: classic(JAVA, f"{'<b></b>' * 3000}<q>{'x' * 2_000_000}</q>" * (request.keyword == "big"))
    )
    space.wrapper.write_text(f'{WRAPPER}extra = "{selector}"\n')
    space.configure(keywords=["big", "java"])
    big, fine = space.run_all()
    assert (big["status"], fine["status"]) == ("failed", "ok")
    assert why in big["message"].lower()


def mutated(layout, edits):
    root = html.fromstring(layout(JAVA))
    for kind, at, other, text in edits:
        elements = list(root.find("body").iter())[1:]
        if not elements:
            break
        element, second = elements[at % len(elements)], elements[other % len(elements)]
        match kind:
            case "drop":
                element.drop_tree()
            case "unwrap":
                element.drop_tag()
            case "rename":
                element.tag = second.tag
            case "move" if element is not second and element not in second.iterancestors():
                second.append(element)
            case "text":
                element.text = text
            case "class" | "href" | "rel" | "action" | "colspan":
                for each in root.iter(element.tag):
                    each.set(kind, text)
    return html.tostring(root, encoding="unicode")


TEXTS = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), max_size=20) | st.sampled_from(
    ["http://[", "next", "$1e999", "'\""]
)
KINDS = st.sampled_from(["drop", "unwrap", "rename", "move", "text", "class", "href", "rel", "action", "colspan"])
EDITS = st.lists(st.tuples(KINDS, st.integers(0, 200), st.integers(0, 200), TEXTS), min_size=1, max_size=8)
WITH_PAGER = st.sampled_from([classic, cards, table]).map(
    lambda layout: lambda stock: layout(stock).replace("</footer>", '<a id="n" href="?p=2">Next</a></footer>')
)
PIECES = st.sampled_from(
    [
        "<li class='result'>",
        "<h2><a href='",
        "'>",
        "</a>",
        "<base href='",
        "<table>",
        "<!--",
        "<svg>",
        "<frameset>",
        "<plaintext>",
    ]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.binary(max_size=200) | st.lists(PIECES | TEXTS).map("".join) | st.builds(mutated, WITH_PAGER, EDITS))
def test_any_page_and_any_mutation_gives_a_status(space, site, answer):
    if not site.requests:
        space.configure('next_page = "//a[@id]"\nrepair = "review"')
        site.answer(classic(JAVA, '<a id="n" href="?p=2">Next</a>'))
        assert space.run()["status"] == "ok"
    site.answer((200, answer, {}))
    assert "internal error" not in space.run().get("message", "")
