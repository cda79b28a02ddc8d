"""Redesigns of made-up sites. Real ones seldom are of shops, or show a tempting list in place of the results."""

import random
from dataclasses import replace

from monitor.extract.wrapper import Field, Wrapper
from monitor.verify.first_results import NONSENSE
from training.made_up.looks import KEYWORDS, TRADES, Look, made_up_record
from training.redesigns import Redesign


def _later(rng, records, look):
    """Some prices have moved. Where the look has room for a former price, a sale may have begun."""
    if look.other_amount == "recommended" and rng.random() < 0.5:
        return [each | {"former": each["amount"], "amount": round(each["amount"] * 0.8, 2)} for each in records]
    return [each | {"amount": round(each["amount"] * rng.choice([1, 1, 1, 1, 0.9]), 2)} for each in records]


def made_up_redesigns(count):
    for number in range(count):
        rng, site = random.Random(number), f"made-up-{number}"
        fields = rng.choice(TRADES)
        old, new = Look(site, rng, fields), Look(site, rng, fields[:-1] if number % 7 == 0 else fields)
        keyword, other, third = rng.sample(KEYWORDS, 3)
        stock = [made_up_record(rng, keyword) for _ in range(rng.randint(4, 20))]
        before = old.page(rng, keyword, stock, decoy=old.is_box_related or rng.random() < 0.3)
        if number % 5 == 1:
            look, keyword, records = rng.choice([old, old, new]), rng.choice([keyword, other]), []
        elif number % 5 in (0, 2):
            look, records = new, [*_later(rng, stock[1:], new), made_up_record(rng, keyword)]
        else:
            look, keyword, records = (
                new,
                other,
                [made_up_record(rng, other) for _ in range(rng.choice([1, 2, 5, 8, 12, 20]))],
            )
        look.is_box_related &= look is old
        decoy = not records or rng.random() < 0.5
        more = {}
        if records and number % 4 == 0:
            turned_over = [*records[len(records) // 3 :], *(made_up_record(rng, keyword) for _ in range(3))]
            others = (keyword, turned_over) if number % 8 else (third, [made_up_record(rng, third) for _ in range(6)])
            more["beside"] = [look.page(rng, *others, decoy)]
        if number % 3 == 0:
            more |= {"blank": look.page(rng, NONSENSE, [], decoy), "items": look.item_pages(rng, records[:4])}
        yield Redesign("made-up", [before], look.page(rng, keyword, records, decoy), **more)


def prices_renamed(count):
    """Yield redesigns in which another amount takes over the class that the wrapper finds the price by."""
    for number in range(count):
        site = f"made-up-renamed-{number}"
        rng = random.Random(site)
        old, new = (Look(site, rng, TRADES[0]) for _ in range(2))
        old.other_amount = ""
        new.other_amount = rng.choice(["shipping", "former", "rate", "member"])
        old.price_name = new.other_name = ' class="price"'
        new.price_name = rng.choice(["", ' class="x1f"', ' class="cost"'])
        keyword, other = rng.sample(KEYWORDS, 2)
        stock = [made_up_record(rng, keyword) for _ in range(rng.randint(4, 12))]
        before = old.page(rng, keyword, stock, decoy=False)
        if old.form != "runs":
            wrapper = before.wrapper.with_fields({"price": Field(css=".price", type="price")})
            before = replace(before, wrapper=Wrapper(record=wrapper.record, fields=wrapper.fields))
        if new.other_amount != "member" and number % 2:
            keyword, stock = other, [made_up_record(rng, other) for _ in stock]
        yield Redesign("made-up", [before], new.page(rng, keyword, stock, decoy=False))


def look_alike_lists(count):
    """Yield redesigns with two like lists, of which only one has known records."""
    for number in range(count):
        site = f"made-up-two-lists-{number}"
        rng = random.Random(site)
        fields = rng.choice(TRADES)
        old, new = (Look(site, rng, fields) for _ in range(2))
        keyword = rng.choice(KEYWORDS)
        stock = [made_up_record(rng, keyword) for _ in range(rng.randint(4, 10))]
        before = old.page(rng, keyword, stock, decoy=False)
        yield Redesign("made-up", [before], new.with_look_alike(rng, new.page(rng, keyword, stock[1:], decoy=False)))


def strips_in_the_old_look(count):
    """Yield redesigns after which a short strip still shows known records as the results used to look."""
    for number in range(count):
        site = f"made-up-strip-{number}"
        rng = random.Random(site)
        fields = rng.choice(TRADES)
        old, new = (Look(site, rng, fields) for _ in range(2))
        keyword = rng.choice(KEYWORDS)
        stock = [made_up_record(rng, keyword) for _ in range(rng.randint(18, 26))]
        before = old.page(rng, keyword, stock[:10], decoy=False)
        page = new.page(rng, keyword, stock[rng.randint(6, 9) :], decoy=False)
        strip = f"<section><h2>{old.box_heading}</h2>{old.listing(stock[: rng.randint(3, 6)], real=False)}</section>"
        start = rng.choice(["<h1>", "</body>"])
        yield Redesign("made-up", [before], replace(page, html=page.html.replace(start, strip + start)))
