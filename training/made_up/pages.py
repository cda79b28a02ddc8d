"""Made-up pages for a first reading: small ones of every kind, as intranets, tools and plain sites have them."""

import random
from dataclasses import replace

from training.made_up import items
from training.made_up.looks import KEYWORDS, TRADES, WORDS, Look, made_up_record
from training.samples import Sample, wrapper_of

_WALLS = (
    '<h1>Sign in</h1><form method="post"><input name="user"><input type="password" name="word"></form>',
    '<p>Members only. Please log in.</p><form><input name="mail"><input type="password"><button>Go</button></form>',
    '<h1>One more step</h1><p>Please verify that you are human.</p><div class="g-recaptcha"></div>',
    "<h2>Before you continue</h2><p>We use cookies.</p><button>Accept all</button><button>Reject all</button>",
)
_OUTAGES = (
    "<h1>Down for maintenance</h1><p>We will be back soon.</p>",
    "<h1>Service unavailable</h1>",
    "<p>Something went wrong. Please try again later.</p>",
    "<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder da.</p>",
)
_NO_RESULTS = ("No results for {}.", "Nothing was found.", "0 hits", "Engar niðurstöður fyrir {}.", "")


def made_up_samples():
    makers = {
        _listing: 130,
        _outshone: 70,
        _table: 50,
        _shop: 90,
        _files: 8,
        _text: 70,
        _changelog: 10,
        _obstacle: 50,
        _blank: 40,
    }
    for maker, count in makers.items():
        for number in range(count):
            site = f"made-up{maker.__name__}-{number}"
            yield maker(site, random.Random(site))


def _words(rng, fewest, most):
    return " ".join(rng.choices(WORDS, k=rng.randint(fewest, most))).capitalize()


def _links(rng, count, around="{}"):
    return "".join(around.format(f'<a href="/{word}">{word.title()}</a> ') for word in rng.sample(WORDS, count))


def _framed(rng, content):
    """Return a page with the content, and perhaps a menu and a footer."""
    top = rng.choice(["", f"<header><nav>{_links(rng, 4)}</nav></header>", f"<ul>{_links(rng, 6, '<li>{}</li>')}</ul>"])
    bottom = rng.choice(["", f"<footer><ul>{_links(rng, 3, '<li>{}</li>')}</ul></footer>"])
    tag = rng.choice(["main", "div"])
    return f"<html><title>{_words(rng, 1, 3)}</title><body>{top}<{tag}>{content}</{tag}>{bottom}</body></html>"


def _teasers(rng):
    teaser = '<li><a href="/more/{}">{}</a></li>'
    teasers = "".join(teaser.format(number, _words(rng, 3, 7)) for number in range(rng.randint(2, 5)))
    return rng.choice(["", f"<aside><ul>{teasers}</ul></aside>", f"<h2>{_words(rng, 1, 2)}</h2><ul>{teasers}</ul>"])


def _listing(site, rng):
    keyword = rng.choice([rng.choice(KEYWORDS), ""])
    records = [made_up_record(rng, keyword) for _ in range(rng.choice([2, 3, 4, 6, 8, 12, 20]))]
    look = Look(site, rng, rng.choice(TRADES))
    look.is_box_related = False
    if look.other_amount == "member":  # which only earlier prices can tell from the price
        look.other_amount = ""
    return look.page(rng, keyword, records, len(records) > 5 and rng.random() < 0.4)


def _outshone(site, rng):
    """Return a few results, of which some hold the keyword, beside a longer and richer list that lacks it."""
    keyword = rng.choice(KEYWORDS)
    look, other = (
        Look(site, rng, rng.choice([["reference", "date"], *TRADES[:3]])),
        Look(site, rng, ["snippet", "date"]),
    )
    look.other_amount = ""
    look.form = rng.choice([look.form, "table"])
    records = [made_up_record(rng, keyword * (rng.random() < 0.4)) for _ in range(rng.randint(3, 6))]
    records[0]["title"] += f" {keyword}"
    sample = look.page(rng, keyword, records, False)
    others = other.listing([made_up_record(rng, "") for _ in range(rng.randint(6, 12))], real=False)
    html = sample.html.replace("</body>", f"<h2>{_words(rng, 1, 2)}</h2>{others}</body>")
    return replace(sample, html=html.replace(f"Search: {keyword}", rng.choice(["Results", f"Search: {keyword}"])))


def look_alikes():
    """Yield pages with two like lists, of which only titles from other sites tell the wanted one."""
    for number in range(30):
        site = f"made-up-look-alikes-{number}"
        rng = random.Random(site)
        look = Look(site, rng, rng.choice(TRADES))
        keyword = rng.choice(KEYWORDS)
        sample = look.page(rng, keyword, [made_up_record(rng, keyword) for _ in range(rng.randint(4, 9))], False)
        yield look.with_look_alike(rng, sample)


def _table(site, rng):
    """Return a table without links, which may be made of divs."""
    keyword = rng.choice([rng.choice(KEYWORDS), "", ""])
    names = rng.sample(["reference", "company", "location", "price", "status"], rng.choice([0, 1, 2, 3, 3, 4]))
    names.insert(rng.randint(0, min(len(names), 1)), "title")
    records = [made_up_record(rng, keyword) for _ in range(rng.choice([3, 4, 8, 15]))]
    money = rng.choice(["${:,.2f}", "{:.2f} €", "{:.2f}"])
    rows = [
        each | {"price": money.format(each["amount"]), "status": rng.choice(["Open", "Closed"])} for each in records
    ]
    whole, row, header, cell = rng.choice(
        [("table", "tr", "th", "td")] * 2
        + [('div role="grid"', 'div role="row"', 'div role="columnheader"', 'div role="gridcell"')]
    )

    def element(tag, content):
        return f"<{tag}>{content}</{tag.split()[0]}>"

    lines = [element(row, "".join(element(header, name.title()) for name in names))] * (len(names) > 1)
    lines += [element(row, "".join(element(cell, each[name]) for name in names)) for each in rows]
    note = rng.choice(
        ["", f"<h1>{_words(rng, 1, 3)}</h1>", f"<h1>{_words(rng, 1, 2)}</h1><p>{_words(rng, 6, 14)}.</p>"]
    )
    fields = {name: f"*[{names.index(name) + 1}]" for name in ("title", "price") if name in names}
    wrapper = wrapper_of("//tr[td] | //div[div/@role='gridcell']", fields)
    return Sample(site, site, _framed(rng, note + element(whole, "".join(lines))), "list", keyword, wrapper)


def _shop(site, rng):
    html, prices = items.page(rng)
    if prices is not None:
        return Sample(site, site, html, "item", rng.choice(["", "", "", "oak"]))
    if 'class="card"' not in html:
        return Sample(site, site, html, "text")
    return Sample(site, site, html, wrapper=wrapper_of("//li", {"title": "a", "url": "a/@href", "price": "span"}))


def _files(site, rng):
    stem, ending = rng.choice(WORDS), rng.choice([".pdf", ".tar.gz", ".csv"])
    names = [f"{stem}-{2020 + number}.{rng.randint(1, 12)}{ending}" for number in range(rng.randint(3, 20))]
    links = "".join(f'<a href="/files/{name}">{name}</a><br>' for name in names)
    wrapper = wrapper_of("//a[starts-with(@href, '/files/')]", {"title": ".", "url": "@href"})
    return Sample(site, site, _framed(rng, f"<h1>{_words(rng, 1, 3)}</h1>{links}"), wrapper=wrapper)


def _text(site, rng):
    def block():
        points = "".join(f"<li>{_words(rng, 2, 9)}</li>" for _ in range(3))
        paragraph = f"<p>{_words(rng, 4, rng.choice([10, 20, 60]))}.</p>"
        return rng.choice(
            [paragraph] * 4 + [f"<h2>{_words(rng, 1, 4)}</h2>{paragraph}", f"{paragraph}<ul>{points}</ul>"]
        )

    blocks = [block() for _ in range(rng.choice([1, 1, 2, 3, 5, 9]))]
    content = f"<h1>{_words(rng, 1, 7)}</h1>{''.join(blocks)}{_teasers(rng) * (len(blocks) > 2)}"
    return Sample(site, site, _framed(rng, content), "text")


def _changelog(site, rng):
    def release(number):
        notes = "".join(f"<li>{_words(rng, 3, 9)}</li>" for _ in range(rng.randint(1, 5)))
        return f"<h2>1.{number}.0 (2026-{number:02}-{rng.randint(10, 28)})</h2><ul>{notes}</ul>"

    releases = "".join(map(release, range(rng.randint(3, 12), 0, -1)))
    return Sample(site, site, _framed(rng, f"<h1>{_words(rng, 1, 2)}</h1>{releases}"), "text")


def _obstacle(site, rng):
    kind, messages = rng.choice([("wall", _WALLS), ("outage", _OUTAGES)])
    return Sample(site, site, _framed(rng, rng.choice(messages)), kind, rng.choice(["", *KEYWORDS[:1]]))


def _blank(site, rng):
    keyword = rng.choice(KEYWORDS)
    if rng.random() < 0.5:
        look = Look(site, rng, rng.choice(TRADES))
        look.is_box_related = False
        return look.page(rng, keyword, [], decoy=True)
    content = f"<p>{rng.choice(_NO_RESULTS).format(keyword)}</p>{_teasers(rng)}"
    return Sample(site, site, _framed(rng, content), "no results", keyword)
