"""learn, discover and add."""

import re

import pytest
from pages import CARD, ROW, WRAPPER, books, cards, classic, each, expected, page, table

from monitor.errors import UsageError
from monitor.extract.records import extract
from monitor.interpret import creation
from monitor.interpret.candidates.key_phrases import key_phrases, ranked_phrases, regions
from monitor.interpret.creation_tasks import discovery_tasks
from monitor.interpret.page_index import PageIndex
from monitor.manage.new_site import template_of
from monitor.pages.page import Page

JAVA, RUST = books("java"), books("rust")
ENTRIES = [JAVA[1]["title"], JAVA[4]["title"], RUST[2]["title"], "Terms of sale", "Café Society"]


@pytest.fixture
def bare(space):
    space.wrapper.unlink()
    space.configure(keywords=["java", "rust"])
    return space


def column(space, name):
    return [[record[name] for record in line["records"]] for line in space.run_all()]


def test_learning_from_a_few_partly_wrong_labels(bare):
    (bare.folder / "titles.txt").write_text("\n".join(ENTRIES))
    assert bare.call("learn", "--site", "shop", "--dictionary", "title=titles.txt").code == 0
    assert bare.column("SELECT cause FROM versions") == ["learned"]
    assert len(bare.reports("learned")) == 1
    bare.site.show(cards)  # the signature was stored at once, so even the first check can repair
    assert column(bare, "title") == [[book["title"] for book in stock] for stock in (JAVA, RUST)]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + "\r\n\r\n".join(ENTRIES).encode(),
        "\n".join(f"  {entry.upper().replace(' ', '  ')}\t" for entry in ENTRIES).encode(),
        "\r\n".join(f'"{entry}"' for entry in ["Title", *ENTRIES]).encode("cp1252"),
        "\n".join(ENTRIES).encode("utf-16"),
    ],
    ids=["BOM and blank lines", "case and spaces", "CSV", "UTF-16"],
)
def test_a_dictionary_as_people_save_it(bare, saved):
    wrappers = []
    for content in ("\n".join(ENTRIES).encode(), saved):
        (bare.folder / "titles.txt").write_bytes(content)
        assert bare.call("learn", "--site", "shop", "--dictionary", "title=titles.txt", "--force").code == 0
        wrappers.append(bare.wrapper.read_text())
    assert wrappers[0] == wrappers[1]


def test_fields_are_learned_jointly_through_highlighting_and_gaps(bare, site):
    def stock(keyword):
        return [book | {"author": book["author"] * (n != 3)} for n, book in enumerate(books(keyword))]

    site.answer(lambda request: cards(stock(request.keyword)).replace("Java", "<b>Java</b>"))
    labels = [
        "--example",
        f"title={JAVA[2]['title']}",
        "--pattern",
        r"price=\$\d+\.\d\d",
        "--pattern",
        "author=.* Press",
    ]
    assert bare.call("learn", "--site", "shop", *labels).code == 0
    assert bare.run_all()[0]["records"] == [
        r | {"author": r["author"] or None} for r in expected(stock("java"), site.url)
    ]


def test_a_value_with_no_element_gets_delimiters(bare, site):
    row = ROW.replace("{author}", "{author} (no. {id}), hardback")
    site.answer(lambda request: page(f"<ul>{each(row, books(request.keyword))}</ul>"))
    labels = [
        "--example",
        f"title={JAVA[0]['title']}",
        "--example",
        f"number={JAVA[0]['id']}",
        "--example",
        f"number={RUST[5]['id']}",
    ]
    assert bare.call("learn", "--site", "shop", *labels).code == 0
    assert column(bare, "number")[1] == [str(book["id"]) for book in RUST]


def test_pages_about_one_item(bare, site):
    def item(request):
        book = books(request.keyword)[0]
        trail = f"<ol><li><a href='/'>Books</a></li><li><a href='#'>{book['title']}</a></li></ol>"
        return page(
            f"{trail}<h1>{book['title']}</h1><p>Price: <b>${book['price']:.2f}</b></p>", each(CARD, books("other", 4))
        )

    site.answer(item)
    labels = ["--example", f"title={JAVA[0]['title']}", "--example", f"price=${JAVA[0]['price']:.2f}"]
    assert bare.call("learn", "--site", "shop", *labels).code == 0
    assert bare.run_all()[1]["records"] == [{"title": RUST[0]["title"], "price": RUST[0]["price"]}]


def test_learning_from_saved_pages_and_from_other_sites(space, site):
    space.run()
    space.configure(f'[sites.second]\nurl = "{site.url}/second"')
    (space.folder / "saved.html").write_text(table(JAVA[:3] + RUST))
    assert space.call("learn", "--site", "second", "--page", "saved.html").code == 0
    site.routes["/second"] = table(RUST)
    assert column(space, "title")[0] == [book["title"] for book in RUST]


def test_nothing_is_written_without_confidence_or_replaced_without_force(space, site):
    for command in (["discover"], ["learn", "--example", "title=x"]):
        result = space.call(*command, "--site", "shop")
        assert (result.code, "--force" in result.err) == (1, True)
    site.answer(classic([]))
    for command in (["discover"], ["learn", "--example", "title=Absent"]):
        result = space.call(*command, "--site", "shop", "--force")
        assert (result.code, "no new wrapper" in result.out) == (1, True)
    assert space.wrapper.read_text() == WRAPPER
    site.show(cards)
    assert space.call("discover", "--site", "shop", "--force").code == 0
    space.call("rollback", "--site", "shop")
    assert space.wrapper.read_text() == WRAPPER


def test_discovery_names_and_types_the_fields_it_can_tell(bare, site):
    card = """<div class="hit"><img src="/covers/{id}.jpg"><h3><a href="{link}">{title}</a></h3>
    <p>From {author} comes a patient guide, number {id} in the series, that starts from nothing.</p>
    <s>$99.00</s> <span>${price:.2f}</span> <time>{day} March 2026</time></div>"""
    site.answer(lambda request: page(each(card, books(request.keyword), day=lambda book: book["id"] % 28 + 1)))
    assert bare.call("discover").code == 0
    book, record = JAVA[0], bare.run_all()[0]["records"][0]
    assert record.pop("snippet").startswith(f"From {book['author']}")
    assert record == {
        "title": book["title"],
        "url": f"{site.url}/book/{book['id']}",
        "price": book["price"],
        "date": f"2026-03-{book['id'] % 28 + 1:02}",
        "image": f"{site.url}/covers/{book['id']}.jpg",
    }


def titles_found(pages):
    tasks = discovery_tasks({name: [each] for name, each in pages.items()}, ())
    made = {name: creation.create(task) for name, task in tasks}
    return {name: made[name] and extract(made[name].layout, pages[name]).texts("title") for name in pages}


def test_the_papers_three_bookshops():
    shops = {
        "a": ["Java 2: A Beginner's Guide", "Head First Java", "Core Java"],
        "b": ["Java (SparkCharts)", "Java in Easy Steps", "Head First Java"],
        "c": ["JavaScript: The Definitive Guide", "Core Java", "Head First Java"],
    }
    pages = {
        name: Page("", "<table>" + "".join(f"<tr><td>{t}" for t in titles), "Java") for name, titles in shops.items()
    }
    ranks = ranked_phrases(key_phrases(PageIndex([each])).values() for each in pages.values())
    assert ranks.most_common(2) == [("headfirstjava", 3), ("corejava", 2)]
    assert len(ranks) == 6
    assert titles_found(pages) == shops


def test_regions_take_in_runs_of_siblings_and_records_that_lack_the_keyword():
    run = '<dt><a href="{link}">{title}</a></dt><dd>{author}</dd>'
    stock = [*JAVA[:4], JAVA[4] | {"title": "J2EE in a Nutshell"}]
    index = PageIndex([Page("", page(f"<dl>{each(run, stock)}</dl><ul>{each(ROW, JAVA[5:])}</ul>"), "java")])
    assert [[node.tag for node in region] for region in regions(index, {})] == [["dt"] * 5, ["li"] * 3]


def shop_with_decoy(number, stock):
    """Beside its books, a longer list of events that holds the keyword just as often."""
    events = [book | {"title": f"{book['title']} Meetup {number}"} for book in books(f"java{' ' * number}", 9)]
    lists = [f'<div class="{name}">{each(CARD, items)}</div>' for name, items in (("left", events), ("right", stock))]
    return Page("", page("".join(lists)), "java")


def test_only_the_cross_site_ranking_finds_the_list_among_decoys():
    stocks = {f"shop{n}": books("java", 12)[2 * n : 2 * n + 6] for n in (1, 2, 3)}
    pages = {name: shop_with_decoy(int(name[-1]), stock) for name, stock in stocks.items()}
    right = {name: [book["title"] for book in stock] for name, stock in stocks.items()}
    assert all(titles_found({name: pages[name]})[name] != right[name] for name in pages)
    assert titles_found(pages) == right


@pytest.mark.parametrize(
    ("url", "keyword", "template"),
    [
        ("/s?k=Head+First&cat=head", "head first", "/s?k={keyword}&cat=head"),
        ("/java/s?q=java&lang=javanese", "java", "/java/s?q={keyword}&lang=javanese"),
        ("/search/caf%C3%A9%20noir/1", "café noir", "/search/{keyword}/1"),
        ("/#/find?q=c%2B%2B", "c++", "/#/find?q={keyword}"),
        ('/s?f={"a":1}&q=title%3Ajava', "java", '/s?f=%7B"a":1%7D&q=title%3A{keyword}'),
    ],
)
def test_an_address_becomes_a_template(url, keyword, template):
    assert template_of("https://java.example" + url, keyword) == "https://java.example" + template


def test_an_address_without_a_clear_place_for_the_keyword():
    with pytest.raises(UsageError, match="cannot tell where"):
        template_of("https://a.example/java-books/java-7", "java")
    assert template_of("https://java.example/s?id=7", "java") is None


def test_add_keeps_the_configs_comments(space, site):
    before = "# Mine.\n" + space.config.read_text() + "# [alerts.later]\n"
    space.config.write_text(before)
    assert space.call("add", "none", f"{site.url}/missing?q=rust", "--keyword", "rust").code == 1
    assert space.config.read_text() == before
    result = space.call("add", "books", f"{site.url}/search?q=rust", "--keyword", "rust", "--keyword", "go")
    assert (result.code, RUST[0]["title"] in result.out) == (0, True)
    assert space.config.read_text().startswith(before)
    assert [(line["keyword"], line["status"], len(line["records"])) for line in space.run_all("--site", "books")] == [
        ("go", "ok", 8),
        ("rust", "ok", 8),
    ]
    assert space.call("add", "books", f"{site.url}/search?q=go", "--keyword", "go").code == 1
    assert space.call("add", "../up", f"{site.url}/search").code == 2


def test_add_starts_a_workspace_and_learns_from_an_example_in_the_browser(space, site):
    space.config.unlink()
    assert (
        space.call(
            "add", "books", f"{site.url}/search?q=java", "--keyword", "java", "--example", f"name={JAVA[0]['title']}"
        ).code
        == 0
    )
    assert column(space, "name") == [[book["title"] for book in JAVA]]


def test_init_replaces_nothing(space):
    assert space.call("init").code == 1
    assert space.call("init", "fresh").code == 0
    config = space.folder / "fresh" / "config.toml"
    config.write_text(re.sub(r"(?m)^# (?=\[sites|url = \"http|keywords)", "", config.read_text()))
    assert "demo-shop" in space.call("status", "--config", "fresh/config.toml").out
    assert "demo-shop" in space.call("--config", "fresh", "status").out


@pytest.mark.parametrize(
    "year", [["--example", f"year={JAVA[0]['id'] % 90 + 1930}"], ["--pattern", r"year=\((\d{4})\)"]]
)
def test_one_example_does_not_end_up_in_a_delimiter(bare, site, year):
    row = '<li class="film"><a href="{link}">{title} ({year})</a></li>'
    site.answer(
        lambda request: page(f"<ul>{each(row, books(request.keyword), year=lambda b: b['id'] % 90 + 1930)}</ul>")
    )
    assert bare.call("learn", "--site", "shop", "--example", f"title={JAVA[0]['title']}", *year).code == 0
    assert [(r["title"], r["year"]) for r in bare.run_all()[1]["records"]] == [
        (b["title"], str(b["id"] % 90 + 1930)) for b in RUST
    ]
    assert ("pattern" in bare.wrapper.read_text()) == ("--pattern" in year)
