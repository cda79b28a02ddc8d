"""The signs of further pages, and the selector that `add` writes for them."""

import pytest
from pages import books, classic

from monitor.extract.cells import find
from monitor.extract.pager import Pager
from monitor.extract.wrapper import Field
from monitor.interpret.selectors.next_page_selector import next_page_selector
from monitor.pages.page import Page


def listed(after):
    page = Page("https://shop.example/search?q=java", classic(books("java", 10), after), "java")
    return page, page.root.findall(".//li[@class='result']")


def numbers(present, item):
    return "".join(item(n, n == present) for n in (1, 2, 3))


PAGERS = {
    "a word": lambda n: f'<a href="?p={n - 1}">Zurück</a>' * (n > 1) + f'<a href="?p={n + 1}">Weiter</a>' * (n < 3),
    "an arrow": lambda n: f'<a href="?p={n + 1}">»</a>' * (n < 3),
    "an icon": lambda n: f'<a class="pager-next" href="?p={n + 1}"><svg></svg></a>' * (n < 3),
    "a stated label": lambda n: f'<a aria-label="Page suivante" href="?p={n + 1}"><i></i></a>' * (n < 3),
    "a link element": lambda n: f'<link rel="next" href="?p={n + 1}">' * (n < 3),
    "bare numbers": lambda n: numbers(n, lambda i, on: f"<b>{i}</b>" if on else f'<a href="?p={i}">{i}</a>'),
    "marked numbers": lambda n: numbers(n, lambda i, on: f'<p class="{"active" * on}"><a href="?p={i}">{i}</a></p>'),
}


@pytest.mark.parametrize("kind", PAGERS)
def test_the_selector_leads_on_to_the_last_page_and_no_further(kind):
    pages = [listed(f'<div class="turn">{PAGERS[kind](number)}</div>') for number in (1, 2, 3)]
    link = Field(xpath=next_page_selector(*pages[0]).expression, type="url")
    assert [cell and cell.text for cell in (find(link, page.root) for page, _ in pages)] == ["?p=2", "?p=3", None]


@pytest.mark.parametrize(
    "sign",
    [
        "<p>Page 1 of 4</p>",
        "<p>1–10 of 37</p>",
        "<p><b>1.204</b> Treffer</p>",
        "<button>Load more</button>",
        "<p>Showing 10 of 57</p>",
        '<div class="pager"><button>1</button><button>2</button></div>',
        '<form><input type="submit" value="Next"></form>',
    ],
)
def test_other_signs(sign):
    assert Pager(*listed(sign)).has_more(is_full=True)


@pytest.mark.parametrize(
    "other",
    [
        "<p>Page 1 of 1</p>",
        "<p>10 results</p>",
        "<p>Show 50 results per page</p>",
        '<link rel="next" href="/contact/">',
        '<a class="next disabled" href="?p=2">Next</a>',
        '<a href="/blog/2027/next-steps">Next</a>',
        '<div><a href="?rooms=1">1</a> <a href="?rooms=2">2</a></div>',
        '<div class="carousel"><button>Next</button></div>',
        "<footer>More than 50,000 products</footer>",
    ],
)
def test_what_is_no_sign(other):
    pager = Pager(*listed(other))
    assert (pager.next_link(), pager.has_more(is_full=True)) == (None, False)


@pytest.mark.parametrize(
    ("pager", "onward"),
    [
        ('<a href="?p=3">3</a> <a href="?p=4">4</a> <b>5</b> <a href="?p=6">6</a> <a href="?p=7">7</a>', "?p=6"),
        ('<a href="?p=1">1</a> <a href="?p=2">2</a> <b>5</b>', None),
        ('<link rel="next" href="?p=6"><link rel="prev" href="?p=4"><a href="?p=4">Previous</a>', None),
        ('<a class="next" href="?p=4">Newer posts</a> <a class="previous" href="?p=6">Older posts</a>', "?p=6"),
    ],
)
def test_on_a_later_page(pager, onward):
    link = Pager(Page("https://shop.example/?p=5", f'<div class="pager">{pager}</div>'), []).next_link()
    assert (None if link is None else link.get("href")) == onward


def test_a_next_button_in_a_pager_that_stands_well_below_the_list():
    rows = "<div><div><table><tbody><tr><td>One<tr><td>Two</table></div></div>"
    page = Page(
        "https://a.example/", f'{rows}<div class="paging"><button>1</button><button aria-label="Next">›</button></div>'
    )
    assert Pager(page, page.root.xpath("//tr")).button().text == "›"
