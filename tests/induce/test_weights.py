"""The shipped weights were fitted on the features that the code has."""

from collections import defaultdict

from pages import WRAPPER, books, cards, classic, page

from monitor import scoring
from monitor.extract.item.item_page import item_page
from monitor.extract.next_link import NextLinks
from monitor.extract.page import Page
from monitor.extract.wrapper import Selector
from monitor.induce import control_repair, creation, ranking, repair
from monitor.induce.features import wanted
from monitor.induce.labels.annotators import Annotator
from monitor.signature.controls import Controls
from monitor.store.wrapper_text import parse_wrapper
from monitor.verify.layout_reading import LayoutReading

STOCK = books("java")
ITEM = "<h1>Garden table</h1><p class='{}'>Dunmore Press</p>" + "".join(f"<p>Remark {n}</p>" for n in range(50))


def repair_of(wrapper, before, after):
    layout = parse_wrapper(wrapper).layouts[0]
    signature = LayoutReading(Page("", before), layout, None).seen.signature()
    assert repair.repair(Page("", after), layout, signature, 0, [None])


def make_every_kind_of_choice():
    repair_of(WRAPPER, classic(STOCK), cards(STOCK))
    repair_of('record = "/html"\n[fields]\nmaker = ".//p"', page(ITEM.format("maker")), page(ITEM.format("by")))
    more = '<p>On 3 May 2026</p><img src="/{0}.jpg"><p>A long text, number {0}, that says what there is to say.</p>'
    rich = cards(STOCK)
    for number in range(len(STOCK)):
        rich = rich.replace("</div></article>", f"</div>{more.format(number)} </article>", 1)
    assert dict(creation.discover({"shop": [Page("", rich, "java")]}))["shop"]
    titles = Annotator()
    titles.add_entries([book["title"] for book in STOCK[:3]])
    assert creation.learn([Page("", rich, "java")], {"title": titles})
    pager = Page("http://shop.example/", '<a rel="next" href="/?page=2">Next</a>')
    control = control_repair.Control(Selector(css=".gone"), Controls(pager).signature(pager.root.find(".//a")))
    for turns_pages in (True, False):
        assert control_repair.repair_control(pager, control, lambda _: True, turns_pages=turns_pages)


def test_each_feature_has_a_weight_and_each_weight_a_feature(monkeypatch):
    shipped = scoring.shipped_weights()
    kinds = {id(weights): kind for kind, weights in shipped.items()}
    used = defaultdict(set)

    def score(weights, features):
        used[kinds[id(weights)]] |= features.keys()
        return scoring.score(weights, features)

    for module in (control_repair, creation, ranking, repair, wanted):
        monkeypatch.setattr(module, "score", score)
    make_every_kind_of_choice()
    assert used == {kind: set(weights) for kind, weights in shipped.items() if kind != "list prior"}, "run `make fit`"


def test_so_do_those_for_an_items_page_and_the_next_link():
    declared = (
        '<script type="application/ld+json">{"@type": "Product", "name": "Lamp", "offers": {"price": 5}}</script>'
    )
    declared += '<meta property="og:type" content="product"><meta property="og:price:amount" content="5">'
    item = Page(
        "http://a.test/", declared + '<h1>Lamp</h1><p itemprop="price">$5</p><a rel="next" href="?p=2">Next</a>'
    )
    read = item_page(item.root)
    used = {
        "item page": [read.page_features],
        "item price": read.pricing.options.values(),
        "next page": NextLinks(item).options.values(),
    }
    assert {kind: set().union(*options) for kind, options in used.items()} == {
        kind: set(weights) for kind, weights in scoring.shipped_weights("extract").items()
    }, "run `make fit`"
