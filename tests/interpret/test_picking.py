"""From a click on a page to its list and its fields."""

import pytest
from lxml import etree
from pages import CARD, ROW, books, cards, classic, each, page, table

from monitor.errors import RecordmonError
from monitor.extract.records import extract
from monitor.extract.wrapper import Layout
from monitor.interpret.picking.picker import Click, Picker
from monitor.pages.page import Page

JAVA = books("java")


class Pointer:
    def __init__(self, html, keyword=""):
        self.page = Page("http://shop.example/", html, keyword)
        self.picker = Picker(self.page)

    def at(self, text):
        elements = enumerate(self.page.root.iter(etree.Element))
        place, run = next((place, run) for place, each in elements for run in each.xpath("text()") if text in run)
        return Click(place, str(run))

    def with_field(self, text, record="//li[@class='result']"):
        layout = self.picker.field_at(Layout(record=record, fields={"title": ".//h2 | .//h1"}), self.at(text))
        return list(layout.fields)[-1], layout


def values(layout, html, name):
    return [record.values[name] for record in extract(layout, Page("", html)).records(None)]


def listed(rows):
    return page(f"<ul>{rows}</ul>")


RUNS = '<dt><a href="{link}">{title}</a></dt><dd><i>{author}</i> ${price:.2f}</dd>'


@pytest.mark.parametrize("design", [classic, cards, table, lambda stock: page(f"<dl>{each(RUNS, stock)}</dl>")])
@pytest.mark.parametrize("name", ["title", "author"])
def test_a_click_on_one_value_finds_the_list_and_that_value_in_each_record(design, name):
    pointer = Pointer(design(JAVA))
    layout = pointer.picker.list_at(None, pointer.at(JAVA[2][name]))
    columns = [values(layout, design(books("rust")), field) for field in layout.fields]
    assert [book[name] for book in books("rust")] in columns


def test_what_a_field_reads_in_some_records_is_not_offered_as_another():
    marked = "<li><h2>{title}</h2><p><b>{author}</b></p><i>${price:.2f}</i></li>"
    html = listed(each(marked, JAVA[:3]) + each(marked.replace("b>", "u>"), JAVA[3:]))
    offered = Pointer(html).picker.choices(Layout(record="//ul/li", fields={"title": ".//h2", "author": ".//p"}))
    assert f"${JAVA[0]['price']:.2f}" in [choice.samples[0] for choice in offered]
    assert not {book["author"] for book in JAVA} & {sample for choice in offered for sample in choice.samples}


def test_a_lesser_list_can_be_chosen():
    others = books("garden", 3)
    pointer = Pointer(classic(JAVA, f"<aside><h4>Popular</h4>{each(CARD, others)}</aside>"))
    layout = pointer.picker.list_at(None, pointer.at(others[1]["title"]))
    assert values(layout, pointer.page.source, "title") == [book["title"] for book in others]
    with pytest.raises(RecordmonError, match="outside the marked records"):
        pointer.picker.field_at(layout, pointer.at(JAVA[0]["title"]))
    with pytest.raises(RecordmonError, match="that is title already"):
        pointer.picker.field_at(layout, pointer.at(others[0]["title"]))


@pytest.mark.parametrize("text", ["$", "7.50", f"{JAVA[3]['price']:.2f}"])
def test_any_part_of_a_price_gives_the_price_that_holds_during_a_sale(text):
    row = ROW.replace("{sign}{price:.2f}", "{amount}")
    plain = '<span class="n"><span class="sign">$</span>{:.2f}</span>'.format

    def html(sale):
        def amount(book):
            return (
                f"<del>{plain(book['price'])}</del> <ins>{plain(7.5)}</ins>"
                if book["id"] == sale
                else plain(book["price"])
            )

        return listed(each(row, JAVA, amount=amount))

    name, layout = Pointer(html(JAVA[1]["id"])).with_field(text)
    assert values(layout, html(JAVA[5]["id"]), name) == [7.5 if book is JAVA[5] else book["price"] for book in JAVA]


@pytest.mark.parametrize(
    ("markup", "clicked", "expected"),
    [
        ("<p><b>Press:</b> {author} Ltd</p>", " Ltd", "{author} Ltd"),
        ("<p>All about <mark>java</mark> by {author}</p>", "java", "All about java by {author}"),
        ("<p>In stock</p><p class='x1'>Ships from {author}</p>", "Ships", "Ships from {author}"),
    ],
)
def test_a_value_is_taken_whole_and_without_its_label(markup, clicked, expected):
    html = listed(
        each(ROW.replace("</li>", f"{markup}</li>").replace('<span class="author">{author}</span>', ""), JAVA)
    )
    name, layout = Pointer(html, "java").with_field(clicked)
    later = html.replace("In stock", "Sold out", 1)
    assert values(layout, later, name) == [expected.format(**book) for book in JAVA]


def test_what_one_record_alone_has_is_null_in_the_others():
    html = listed(
        each(ROW, JAVA).replace('<span class="author">', '<span class="note">Signed</span> <span class="author">', 1)
    )
    name, layout = Pointer(html).with_field("Signed")
    assert values(layout, html, name) == ["Signed", *[None] * 7]


def test_a_record_is_left_out_by_what_it_says_and_not_by_a_class_that_others_may_gain():
    stock = [JAVA[0] | {"title": 'It\'s "free"'}, *JAVA[1:]]
    rows = '<li class="result"><h3>Today</h3><span class="price">3 offers</span></li>' + each(ROW, stock)
    pointer = Pointer(listed(rows.replace('"author"', '"author sale"', 1)))
    layout = Layout(record={"css": "li.result"}, fields={"title": ".//h2", "more": {"css": ".price"}})
    for text in ("Today", "free"):
        layout = pointer.picker.without(layout, pointer.at(text))
    later = listed(rows.replace("Today", "Tomorrow").replace('"author"', '"author sale"'))
    assert values(layout, later, "title") == [book["title"] for book in JAVA[1:]]


def test_a_record_in_another_box_takes_that_box_with_it():
    def html(popular):
        return page(f'<ul class="hits">{each(ROW, JAVA)}</ul><ul class="strip">{each(ROW, books(popular, 3))}</ul>')

    pointer = Pointer(html("garden"))
    layout = pointer.picker.without(
        Layout(record={"css": "li.result"}, fields={"title": ".//h2"}), pointer.at("Garden")
    )
    assert values(layout, html("sea"), "title") == [book["title"] for book in JAVA]


def test_one_items_page():
    html = page(
        '<h1>Oak table</h1><p class="price">$90.00</p><button>Add to cart</button><p>Made by <a class="by" href="/m">Dunmore</a></p>'
    )
    pointer = Pointer(html)
    layout = pointer.picker.field_at(pointer.picker.as_item(), pointer.at("Dunmore"))
    (record,) = pointer.picker.view(layout).records
    assert list(record.values.values()) == ["Oak table", 90, None, True, "Dunmore"]
    with pytest.raises(RecordmonError, match="not in a list"):
        pointer.picker.list_at(None, pointer.at("Oak table"))
