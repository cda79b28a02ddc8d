"""What `alert_when` announces, and how often."""

import pytest
from pages import WRAPPER, books, classic, page
from receivers import checks

JAVA = books("java")


def priced(*prices, sign="$"):
    return [book | {"price": price, "sign": sign} for book, price in zip(JAVA, prices)]


@pytest.mark.parametrize(
    ("condition", "pages", "titles"),
    [
        ("{ below = 10 }", [priced(9, 20, 30), priced(9, 20, 31), priced(9, 8, 31)], ["1 new", "1 changed"]),
        ("{ drop_percent = 10 }", [priced(100, 50), priced(95, 45), priced(99, 49)], ["1 changed"]),
        ("{ drop_percent = 10 }, { below = 20 }", [priced(100, 50), priced(10, 5, sign="€")], []),
        ("{ below = 10 }", [priced(p, 50) for p in (12, 9.49, 9.79, 9.59, 9.29)], ["1 changed"] * 2),
        ("{ below = 10 }", [priced(p, 50) for p in (12, 9, 11, 9.5)], ["1 changed"] * 2),
        ("{ above = 10 }", [priced(p, 5) for p in (9, 12, 11, 13)], ["1 changed"] * 2),
        ('{ below = 10, kinds = ["new"] }', [priced(20, 30), priced(9, 30), priced(9, 30, 8)], ["1 new"]),
        ("{ below = 10 }", [priced(20, 30, 9), *[priced(20, 30)] * 2, priced(20, 30, 9)], ["1 new"] * 2),
        ('{ below = 10, kinds = ["removed"] }', [priced(20, 30, 9), *[priced(20, 30)] * 2], ["1 removed"]),
        ('{ kinds = ["new"] }', [priced(1, 2), priced(3, 2), priced(3, 2, 1)], ["1 new"]),
        (f'{{ contains = ["{JAVA[3]["title"].upper()}"] }}', [JAVA[:2], JAVA[:3], JAVA], ["1 new"]),
        ('{ field = "title", excludes = ["java"] }', [JAVA[:2], JAVA], []),
    ],
)
def test_conditions(space, hook, condition, pages, titles):
    space.configure(f"alert_when = [{condition}]" + hook.target())
    checks(space, *pages)
    assert hook.titles() == [f"shop: {title}" for title in titles]


def stocked(*offers):
    """A list whose first items have these prices and stock."""
    offers = [*offers, *[(f"£{90 + i}.00", "In stock" if i % 2 else "Sold out") for i in range(6)]]
    rows = (
        f'<li class="result"><h2><a href="/book/{book["id"]}">{book["title"]}</a></h2>'
        f'<span class="price">{price}</span><p class="stock">{stock}</p></li>'
        for book, (price, stock) in zip(JAVA, offers)
    )
    return page(f"<ul>{''.join(rows)}</ul>")


@pytest.fixture
def watch(space, hook):
    space.wrapper.write_text(
        'record = { css = "li.result" }\n[fields]\ntitle = ".//h2"\nurl = { css = "h2 a", type = "url" }\n'
        'price = { css = ".price", type = "price" }\nstock = { css = ".stock" }'
    )
    return lambda conditions, **more: space.configure(f"alert_when = [{conditions}]" + hook.target(), **more)


@pytest.mark.parametrize(
    ("condition", "offers", "told"),
    [
        (
            '{ below = 35, contains = ["in stock"] }',
            [("£30.00", "Sold out"), ("£30.00", "In stock"), ("£30.00", "In stock (2 left)"), ("£30.00", "Sold out"), ("£31.00", "In stock")],
            ["Sold out → In stock"] * 2,
        ),
        ("{ below = 35 }", [("£40.00", "In stock"), ("Sold out", "Sold out"), ("£30.00", "In stock")], ["Sold out → £30.00"]),
        ("{ drop_percent = 20 }", [("£40.00", "In stock"), ("Sold out", "Sold out"), ("£30.00", "In stock")], ["Sold out → £30.00"]),
        ("{ drop_percent = 20 }", [("£40.00", "In stock"), ("Sold out", "Sold out"), ("£39.00", "In stock")], []),
    ],
)  # fmt: skip
def test_a_record_is_announced_whichever_field_makes_it_match(space, hook, watch, condition, offers, told):
    watch(condition, keywords=["a", "b"])
    checks(space, *map(stocked, offers))
    assert hook.titles() == ["shop: 1 changed"] * len(told)
    assert all(words in message["message"] for words, message in zip(told, hook))


def test_a_new_or_edited_condition_announces_once_what_meets_it(space, hook, watch):
    shop = stocked(("£30.00", "In stock"), ("£45.00", "In stock"))
    for conditions in (
        "",
        "{ below = 35 }",
        "{ below = 35 }, { drop_percent = 5 }",
        "{ below = 50 }",
        "",
        "{ below = 50 }",
    ):
        watch(conditions, keywords=["a", "b"])
        checks(space, shop, shop)
    assert hook.titles() == ["shop: 1 matching", "shop: 2 matching", "shop: 2 matching"]
    assert hook[0]["message"].startswith(f"Matching: {JAVA[0]['title']} · £30.00")


def test_conditions_from_an_earlier_release_announce_only_what_is_news(space, hook, watch):
    watch("{ below = 35 }")
    checks(space, stocked(("£30.00", "In stock"), ("£31.00", "In stock"), ("£45.00", "In stock")))
    space.sql("UPDATE searches SET conditions = NULL")
    space.sql("DELETE FROM matches")
    checks(space, *[stocked(("£30.00", "In stock"), ("£32.00", "In stock"), ("£33.00", "In stock"))] * 2)
    assert hook.titles() == ["shop: 2 new", "shop: 1 changed"]


@pytest.mark.parametrize(
    ("condition", "terms", "is_told"),
    [
        ('{ contains = ["remote"] }', "Remote work", True),
        ('{ contains = ["remote"], kinds = ["new"] }', "Remote work", True),
        (f'{{ contains = ["{JAVA[7]["title"]}"], excludes = ["senior"] }}', "For juniors", True),
        (f'{{ contains = ["{JAVA[7]["title"]}"], excludes = ["senior"] }}', "For a senior", False),
    ],
)
def test_a_page_that_is_read_late_still_counts(space, site, hook, condition, terms, is_told):
    (space.folder / "wrappers" / "job.toml").write_text('record = "/html"\n[fields]\nterms = { css = ".terms" }')
    space.configure(
        f'follow = {{ wrapper = "job" }}\nalert_when = [{condition}]' + hook.target() + 'topics = ["changes"]'
    )
    for book in JAVA:
        words = terms if book is JAVA[7] else f"Office {book['id']}"
        site.routes[f"/book/{book['id']}"] = page(f'<h1>{book["title"]}</h1><p class="terms">{words}</p>')
    late = f"/book/{JAVA[7]['id']}"
    own_page, site.routes[late] = site.routes[late], (500, "", {})
    checks(space, JAVA[:7], JAVA)
    assert not hook
    site.routes[late] = own_page
    checks(space, JAVA, JAVA)
    assert [JAVA[7]["title"] in message["message"] for message in hook] == [True] * is_told


def test_a_default_condition_is_for_the_sites_that_have_its_field(space, site, hook):
    space.configure(f'[sites.jobs]\nurl = "{site.url}/search"' + hook.target())
    defaults = '[defaults]\nalert_when = [{ below = 1 }]\nignore = ["price"]'
    space.config.write_text(space.config.read_text().replace("[defaults]", defaults))
    priceless = "\n".join(line for line in WRAPPER.splitlines() if not line.startswith("price"))
    (space.folder / "wrappers" / "jobs.toml").write_text(priceless)
    checks(space, classic(JAVA[:7]), classic(JAVA))
    assert hook.titles() == ["jobs: 1 new"]
    assert "the default conditions on price do not apply" in space.call("doctor").out
