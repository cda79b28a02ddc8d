"""Made-up pages of small shops, which the real ones lack: short, with stale or no declarations, or with no price."""

import json

GOODS = "Oak bench|Steel kettle, 1.7 l|Lamp|Linen tea towel, set of two|Wool blanket|Copper pan with lid".split("|")
SIGNS = ("£{:.2f}", "${:.2f}", "{:.2f} €")


def page(chance):
    """Its HTML, and its right prices. Those are None for a list."""
    money = chance.choice(SIGNS).format
    name, price = chance.choice(GOODS), chance.randrange(500, 20000) / 100
    named = chance.choice([' class="price"', ' class="price"', ""])
    button = chance.choice(["<button>Add to basket</button>", "<button>Add to cart</button>", ""])
    cards = "".join(
        f'<li class="card"><a href="/p/{n}">{chance.choice(GOODS)}</a>'
        f"<span{named}>{money(n * 7 + 3.49)}</span>{button}</li>"
        for n in range(chance.randrange(2, 9))
    )
    basket = f'<a class="basket" href="/basket">{money(0)}</a>'
    top = f'<header><a href="/">Shop</a> {basket} Free delivery over {money(50)}</header>'
    if chance.random() < 0.3:
        heading = chance.choice(["Kitchen", "Results for oak", "New in this week's range", "Offers"])
        return f"<title>{heading}</title>{top}<main><h1>{heading}</h1><ul>{cards}</ul></main>", None
    if chance.random() < 0.15:
        return _article(chance, top, money(price)), None
    state = chance.choice(["usual", "usual", "sale", "sale", "sold out", "no price", "by script"])
    former = round(price * 1.25, 2)
    was = chance.choice([f"<del>{money(former)}</del> ", f'<span class="was">Was {money(former)}</span> '])
    offer = f"<p>{was if state == 'sale' else ''}<span{named}>{money(price)}</span></p>"
    if state == "sale" and chance.random() < 0.25:
        offer = f"<p><span{named}>{money(former)}</span> <span{named}>Now {money(price)}</span></p>"
    offer *= state not in ("no price", "by script")
    offer += chance.choice(["", f"<p>Delivery {money(3.95)}</p>"])
    offer += chance.choice(["", "", f"<label><input type=checkbox> Add a cover <span>{money(4.5)}</span></label>"])
    offer += "<p>Sold out</p>" if state in ("sold out", "no price") else chance.choice(["<p>In stock</p>", ""]) + button
    declared = former if state == "sale" and chance.random() < 0.6 else price
    data = json.dumps({"@type": "Product", "name": name, "offers": {"price": declared}})
    is_declared = state == "by script" or (state != "no price" and chance.random() < 0.5)
    script = f'<script type="application/ld+json">{data}</script>' * is_declared
    related = chance.choice(["", f"<h2>{chance.choice(['You may also like', 'More'])}</h2><ul>{cards}</ul>"])
    html = f"<title>{name} | Shop</title>{script}{top}<main><div><h1>{name}</h1>{offer}</div>{related}</main>"
    return html, [] if state == "no price" else [price]


def _article(chance, top, amount):
    heading = chance.choice(["Fares are to rise in the spring", "The new library opens at last", "About us"])
    declared = chance.choice(["", '<meta property="og:type" content="article">'])
    mention = chance.choice([f"<p>It will cost {amount}.</p>", f"<p>A ticket is now {amount}.</p>", ""])
    offer = chance.choice(["", f"<aside><b>{amount}</b> <a href='/join'>Subscribe</a></aside>"])
    text = "<p>The council met on Monday, and spoke of this for most of the evening.</p>" * chance.randrange(1, 9)
    return f"<title>{heading}</title>{declared}{top}<main><h1>{heading}</h1>{mention}{text}</main>{offer}"
