"""A shop on loopback for the benchmarks. It prints its address, and serves until its standard input closes.

/plain?q=K     a 200 KB page with 40 results; &n= gives another number of them
/scripted?q=K  the same, filled in by a script from /api, which takes 150 ms
/reprice       changes one price on every page
/redesign      changes the results' markup
/log           when each search's page was asked for
"""

import json
import random
import sys
import threading
import time
from collections import defaultdict
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

WORDS = "walnut brass folding linen garden double heavy narrow copper padded winter round".split()
RESULT = (
    '<li class="product"><img src="/pictures/{id}.svg" width="160" height="120" alt=""><h3><a href="/p/{id}">'
    '{title}</a></h3><b class="amount">${price:.2f}</b><p class="blurb">{blurb}</p><button>Buy</button></li>'
)
WRAPPER = """record = { css = "li.product" }
[fields]
title = { css = "h3 a" }
url = { css = "h3 a", type = "url" }
price = { css = ".amount", type = "price" }
"""
REDESIGN = {'<li class="product"': '<li class="tile"', "h3>": "h2>", "amount": "cost", "blurb": "about"}
SCRIPTED_RESULT = RESULT.replace("{", "${").replace(":.2f", ".toFixed(2)")
FILL = (
    f"const row = ({{ id, title, price, blurb }}) => `{SCRIPTED_RESULT}`;"
    "fetch('/api' + location.search).then(a => a.json()).then(a => { products.innerHTML = a.hits.map(row).join('') })"
)
ASSETS = {
    "/site.js": "".join(
        f"function helper{n}(a) {{ return [a, {n}].map(x => x * {n} % 97).join('-') }}\n" for n in range(2000)
    )
    + "for (let n = 0; n < 300; n++) window['helper' + n](n)",
    "/site.css": "#products { display: flex; flex-wrap: wrap } .product { width: 280px } nav ol { columns: 5 }"
    + "".join(f".m{n} {{ padding: {n % 4}px }}" for n in range(600)),
}
MENU = "".join(
    f'<li class="m{n}"><a href="/c/{n}" data-menu="{n}">{WORDS[n % 12]} goods {n}</a></li>' for n in range(500)
)
SETTINGS = json.dumps({f"option{n}": WORDS for n in range(1100)})


@lru_cache(maxsize=4096)
def items(keyword, count, discount):
    rng = random.Random(keyword)
    return [
        {
            "id": f"{keyword}-{n}",
            "title": f"{' '.join(rng.choices(WORDS, k=4)).capitalize()} {keyword}",
            "price": round(rng.uniform(100, 900) - discount * (n == 0), 2),
            "blurb": " ".join(rng.choices(WORDS, k=30)),
        }
        for n in range(count)
    ]


@lru_cache(maxsize=4096)
def results(*wanted):
    return "".join(RESULT.format(**item) for item in items(*wanted))


def page(products, script):
    return (
        '<!doctype html><title>Shop</title><link rel="stylesheet" href="/site.css"><script src="/site.js"></script>'
        f'<ul id="products">{products}</ul><nav><ol>{MENU}</ol></nav>'
        f'<script type="application/json">{SETTINGS}</script><script>{script}</script>'
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    is_redesigned, discount, asked = False, 0, defaultdict(list)

    def do_GET(self):
        _, _, path, query, _ = urlsplit(self.path)
        query = dict(parse_qsl(query))
        wanted = query.get("q", ""), int(query.get("n", 40)), self.discount
        if path in ("/plain", "/scripted"):
            self.asked[wanted[0]].append(time.time())
            self.send("text/html", page(results(*wanted), "") if path == "/plain" else page("", FILL))
        elif path == "/api":
            time.sleep(0.15)
            self.send("application/json", json.dumps({"hits": items(*wanted)}))
        elif path in ASSETS:
            self.send("text/css" if path.endswith("css") else "text/javascript", ASSETS[path], "max-age=86400")
        elif path.startswith("/pictures/"):
            self.send("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>', "max-age=86400")
        else:
            Handler.discount += path == "/reprice"
            Handler.is_redesigned |= path == "/redesign"
            self.send("text/plain", json.dumps(self.asked) if path == "/log" else "")

    def send(self, kind, text, caching="no-cache"):
        for old, new in REDESIGN.items() if self.is_redesigned else ():
            text = text.replace(old, new)
        body = text.encode()
        self.send_response(200)
        for header in {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": len(body),
            "Cache-Control": caching,
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    sys.stdin.read()
