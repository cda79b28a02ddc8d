"""A made-up shop's stock, and the layouts that it is shown in."""

import random
from html import escape

WRAPPER = """# Our wrapper.
record = "//li[@class='result']"  # one for each book

[fields]
title = ".//h2/a"  # the full title
url = { xpath = ".//h2/a/@href", type = "url" }
author = { css = ".author" }
price = { css = ".price", type = "price" }
"""
_OPENINGS = [
    "Learning",
    "Practical",
    "The Art of",
    "A Short History of",
    "Mastering",
    "Notes on",
    "Effective",
    "Inside",
]
_ENDINGS = [
    "in Depth",
    "for Beginners",
    "at Work",
    "by Example",
    "Revisited",
    "and Its Uses",
    "Step by Step",
    "Unbound",
]
_PRESSES = ["Alder", "Birchwood", "Cedar Hill", "Dunmore", "Elmstead", "Fernside", "Greystone", "Harbour", "Ivy Lane"]


def books(keyword, count=8):
    rng = random.Random(keyword)
    names = rng.sample([(a, b) for a in _OPENINGS for b in _ENDINGS], min(count, 64))
    return [
        {
            "id": rng.randrange(10_000, 99_999),
            "title": f"{names[n % 64][0]} {keyword.title()} {names[n % 64][1]}" + f" {n}" * (n >= 64),
            "author": f"{rng.choice(_PRESSES)} {rng.choice(['Press', 'Collective', 'Institute'])}",
            "price": rng.randrange(500, 9000) / 100,
        }
        for n in range(count)
    ]


def page(content, aside=""):
    return f"""<!doctype html><html><head><title>Books</title></head><body>
    <header class="top"><nav><a href="/">Home</a> <a href="/new">New books</a> <a href="/help">Help</a></nav></header>
    <div id="content">{content}</div>{aside}
    <footer class="bottom"><ul><li><a href="/about">About this shop</a></li><li><a href="/terms">Terms of sale</a></li>
    <li><a href="/privacy">Privacy notice</a></li></ul></footer></body></html>"""


def each(template, stock, **more):
    safe = [
        {name: escape(value) if isinstance(value, str) else value for name, value in book.items()} for book in stock
    ]
    return "\n".join(
        template.format(**{"link": f"/book/{book['id']}", "sign": "$", **book}, **{k: f(book) for k, f in more.items()})
        for book in safe
    )


ROW = """<li class="result"><h2><a href="{link}">{title}</a></h2>
<span class="author">{author}</span> <span class="price">{sign}{price:.2f}</span></li>"""
CARD = """<article class="card"><a href="{link}"><h3 class="name">{title}</h3></a>
<div class="meta"><p class="writer">{author}</p><p class="cost">{sign}{price:.2f}</p></div></article>"""


def classic(stock, after=""):
    return page(f'<ul id="results">{each(ROW, stock)}</ul>{after}' if stock else "<p>No results for your search.</p>")


def cards(stock, after=""):
    return page(f'<section class="grid">{each(CARD, stock)}</section>{after}')


def table(stock):
    row = '<tr><td>${price:.2f}</td><td><a href="{link}">{title}</a></td><td>{author}</td></tr>'
    return page(f'<table id="books"><tr><th>Price</th><th>Title</th><th>Author</th></tr>{each(row, stock)}</table>')


def expected(stock, base=""):
    return [
        {"title": book["title"], "url": f"{base}/book/{book['id']}", "author": book["author"], "price": book["price"]}
        for book in stock
    ]
