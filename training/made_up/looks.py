"""Made-up shops, job boards and tender lists, each in a random layout."""

import random
from dataclasses import replace
from html import escape

from lxml import html as lxml_html

from training.samples import Sample, markup_of, wrapper_of

WORDS = (
    "amber basic bright classic coastal compact daily deluxe digital eastern field folding general grand harbour heavy "
    "indoor junior light main modern natural northern outdoor plain portable public quiet regional rural senior silver "
    "simple small solid spare standard steel travel urban valley winter wireless wooden"
).split()
KEYWORDS = "lamp chair kettle nurse engineer bridge cleaning boots camera driver roofing software".split()
_LABELS = {
    "price": ["Price", "Now", "Our price"],
    "seller": ["Seller", "Sold by", "Shop"],
    "company": ["Company", "Employer"],
    "location": ["Location", "Where", "Town"],
    "date": ["Posted", "Date", "Published"],
    "reference": ["Reference", "Ref.", "Number"],
    "snippet": ["Description", "Summary"],
    "title": ["Title", "Name"],
}
TRADES = [
    ["price", "seller"],
    ["price", "snippet"],
    ["company", "location", "date"],
    ["reference", "date", "snippet"],
    ["company"],
]
_HEADINGS = ["You may also like", "Popular now", "Recently viewed", "Latest from us", "This week", ""]


def made_up_record(rng, keyword):
    def words(low, high):
        return rng.sample(WORDS, rng.randint(low, high))

    title = words(2, 6)
    if keyword and rng.random() < 0.85:
        title.insert(rng.randrange(len(title) + 1), keyword)
    return {
        "id": rng.randrange(10**5),
        "title": " ".join(title).title(),
        "amount": rng.randrange(300, 30000) / 100,
        "seller": "".join(words(2, 2)).title(),
        "company": " ".join(words(1, 2)).title() + rng.choice([" Ltd", " Group", " & Co", " Trust"]),
        "location": rng.choice(WORDS[:9]).title() + rng.choice(["ton", "ford", "by"]),
        "day": rng.randint(1, 28),
        "reference": f"T-{rng.randint(20, 27)}/{rng.randrange(10**4):04}",
        "snippet": " ".join(words(12, 28)).capitalize() + ".",
    }


class Look:
    """One generation of a made-up site's markup. Marks (data-x) say what is right, and are taken out before use."""

    def __init__(self, site, rng, fields):
        self.site = site
        self.seed, self.fields = rng.random(), ["title", *rng.sample(fields, len(fields))]
        self.form = rng.choice(["list", "cards", "cards", "wrapped", "table", "runs"])
        self.naming = rng.choice(["telling", "telling", "made up", "none"])
        self.labelled, self.trail = rng.random() < 0.3, rng.random() < 0.2
        self.heading = rng.choice(["h2", "h3", "div"])
        self.link = rng.choice(["/item/{}", "/p/{}.html", "/view?id={}"])
        self.dates = rng.choice(["{} March 2027", "2027-03-{:02}", "03/{:02}/2027", "Mar {}"])
        self.extras = rng.sample(["Add to list", "In stock", "Details", "4.5 stars", "Save"], rng.randint(0, 2))
        self.other_amount = rng.choice(["", "", "struck", "shipping", "instalment", "recommended", "member"])
        self.box = rng.choice(["aside", "div", "section"])
        self.box_heading = rng.choice(_HEADINGS)
        self.is_box_related = rng.random() < 0.3  # to the keyword
        self.is_other_first = rng.random() < 0.5
        self.styles = self._styles(random.Random(self.seed))
        self.price_name = self.named("price", *_LABELS["price"])
        self.other_name = self.named("note", "extra", "club")

    def _styles(self, rng):
        """Of the price and the other amount, as a browser's snapshot notes them. Some shops draw the other larger."""
        if rng.random() < 0.4:
            return "", ""
        other = f"font-size:{rng.choice([11, 12, 12, 13, 14, 16, 16, 20])}px"
        if self.other_amount == "recommended":
            other = rng.choice([other, "text-decoration:line-through", "display:none"])
        return ' _style=";font-size:16px"', f' _style=";{other}"'

    def named(self, *choices):
        rng = random.Random(f"{self.seed} {choices}")
        name = rng.choice(choices).lower().replace(" ", "-").strip(".") + rng.choice(["", "", "-box", "-text"])
        return {"telling": f' class="{name}"', "made up": f' class="x{rng.randrange(16**5):x}"', "none": ""}[
            self.naming
        ]

    def record(self, record, real):
        values = record | {"price": f"${record['amount']:.2f}", "date": self.dates.format(record["day"])}
        mark = (lambda name: f' data-x="{name}"') if real else lambda name: ""
        link = f'<a{mark("url")} href="{self.link.format(record["id"])}">'
        title = f"<span{mark('title')}>{escape(record['title'])}</span>"
        cells = []
        for name in self.fields[1:]:
            label = random.Random(self.seed).choice(_LABELS[name])
            shown = self.labelled and self.form != "table" and name != "snippet"
            style = self.styles[0] * (name == "price")
            named = self.price_name if name == "price" else self.named(name, *_LABELS[name])
            value = f"<span{named}{mark(name)}{style}>{escape(values[name])}</span>"
            if name == "price":
                value = " ".join([value, self._other_amount(record)][:: -1 if self.is_other_first else 1])
            cells.append(f"<span>{label}:</span> " * shown + value)
        cells += [f"<span{self.named(extra)}>{extra}</span>" for extra in self.extras]
        trail = (
            f"<div{self.named('trail', 'category')}>Home › {record['location']} › {record['seller']}</div>" * self.trail
        )
        inner = "".join(f"<div>{cell}</div>" for cell in cells)
        own = self.named("result", "card", "item", "hit") + mark("record")
        head = f"<{self.heading}{self.named('title', 'name', 'heading')}>{{}}</{self.heading}>".format
        return {
            "list": f"<li{own}>{trail}{head(f'{link}{title}</a>')}{inner}</li>",
            "cards": f"<div{own}>{link}{head(title)}</a>{trail}<div>{inner}</div></div>",
            "wrapped": f"<div{own}>{link}{head(title)}{inner}</a></div>",
            "table": f"<tr{own}><td>{link}{title}</a></td>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>",
            "runs": f"<dt{own}>{link}{title}</a></dt><dd>{inner}</dd>",
        }[self.form]

    def _other_amount(self, record):
        amount = record["amount"]
        text = {
            "": "",
            "struck": f"<s>${amount * 1.25:.2f}</s>" * (record["id"] % 3 == 0),
            "shipping": f"+ ${record['id'] % 7 + 2}.95 shipping",
            "former": f"Was ${amount + 5:.2f}",
            "rate": f"${amount / 4:.2f} / kg",
            "member": f"${amount * 0.9:.2f}",
            "instalment": f"${amount / 12:.2f}",
            "recommended": f"${record.get('former', amount * 1.3):.2f}",
        }[self.other_amount]
        return f"<span{self.other_name}{self.styles[1]}>{text}</span>" if text else ""

    def item_pages(self, rng, records):
        """A few show another price than the list, as one for a variant is."""
        pages = {}
        for record in records:
            amount = record["amount"] * (1 if rng.random() < 0.9 else 1.1)
            offer = f'<p class="price">${amount:.2f}</p><button>Add to cart</button>' * ("price" in self.fields)
            heading = record["title"] if rng.random() < 0.9 else "Details"
            pages[self.link.format(record["id"])] = f"<title>{heading}</title><main><h1>{heading}</h1>{offer}</main>"
        return pages

    def listing(self, records, real):
        rows = "".join(self.record(record, real) for record in records)
        header = "".join(f"<th>{random.Random(self.seed).choice(_LABELS[name])}</th>" for name in self.fields)
        tag = {"list": "ul", "table": "table", "runs": "dl"}.get(self.form, "div")
        named = self.named("results", "grid", "listing") if real else self.named("strip", "related", "more")
        return f"<{tag}{named}>{f'<tbody><tr>{header}</tr>{rows}</tbody>' if tag == 'table' else rows}</{tag}>"

    def page(self, rng, keyword, records, decoy):
        menu = "".join(
            f'<li><a href="/{word}">{word.title()}</a></li>' for word in random.Random(self.seed).sample(WORDS, 9)
        )
        others = self.listing(
            [made_up_record(rng, keyword * self.is_box_related) for _ in range(rng.randint(3, 6))], real=False
        )
        beside = f"<{self.box}><h4>{self.box_heading}</h4>{others}</{self.box}>" * decoy
        heading = f"Search: {keyword}" if keyword else rng.choice(WORDS).title()
        html = (
            f"<html><body><div{self.named('menu')}><ul>{menu}</ul></div><h1>{heading}</h1>"
            f"<div{self.named('content', 'main')}>{self.listing(records, real=True) if records else ''}</div>{beside}"
            f"<div{self.named('footer')}><a href='/terms'>Terms of use</a> <a href='/help'>Help</a></div></body></html>"
        )
        return self._unmarked(html, keyword, f"{rng.random():.6f}")

    def with_look_alike(self, rng, sample):
        """Return one of its pages with a second list, which holds the keyword as often and is no result."""
        others = self.listing([made_up_record(rng, sample.keyword) for _ in range(rng.randint(5, 14))], real=False)
        start = rng.choice(["<h1>", "</body>"])
        return replace(sample, html=sample.html.replace(start, f"<section>{others}</section>{start}"))

    def _unmarked(self, html, keyword, id):
        root = lxml_html.document_fromstring(html)
        path = root.getroottree().getpath
        wrapper = None
        if records := root.xpath("//*[@data-x='record']"):
            scope, fields = [records[0], *records[0].xpath("self::dt/following-sibling::dd[1]")], {}
            for top, lead in zip(scope, (".", "following-sibling::dd[1]")):
                for node in top.xpath(".//*[@data-x]"):
                    fields[node.get("data-x")] = (
                        lead + path(node).removeprefix(path(top)) + "/@href" * (node.tag == "a")
                    )
            step = "tr[td]" if self.form == "table" else records[0].tag
            ordered = {name: fields[name] for name in ["title", "url", *sorted(self.fields[1:])]}
            wrapper = wrapper_of(
                f"{path(records[0].getparent()).replace('/div[2]', '/h1/following-sibling::div[1]', 1)}/{step}", ordered
            )
        for node in root.xpath("//*[@data-x]"):
            del node.attrib["data-x"]
        return Sample(
            self.site, f"{self.site} {id}", markup_of(root), "list" if records else "no results", keyword, wrapper
        )
