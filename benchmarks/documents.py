"""The CPU of whole commands on large JSON, feeds, texts and imports, start-up included."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

rng = random.Random(1)
WORDS = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)]
served = {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, body = served.get(self.path, ("text/plain", ""))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def words(count):
    return " ".join(rng.choices(WORDS, k=count))


def product(number):
    return {
        "id": 70_000 + 7 * number,
        "name": words(4).title(),
        "url": f"https://shop.example/p/{number}",
        "price": rng.randrange(100, 99_999) / 100,
        "in_stock": rng.random() < 0.9,
        "brand": {"id": number % 40, "name": WORDS[number % 40]},
        "description": words(110),
        "tags": rng.sample(WORDS, 3),
        "score": rng.random(),
    }


def as_json(products):
    return "application/json", json.dumps({"took": rng.random(), "total": len(products), "results": products})


def as_feed(products):
    item = "<item><title>{name}</title><link>{url}</link><description>{price} {description}</description></item>"
    return "text/xml", f"<rss><channel>{''.join(item.format(**each) for each in products)}</channel></rss>"


def as_text(products):
    paragraphs = "".join(f"<p>{each['description']} {each['price']}.</p>" for each in products)
    return "text/html", f"<h1>Terms</h1>{paragraphs}"


def cpu(folder, *arguments):
    """With that of the processes in which it reads pages."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "monitor", *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/it"
    print("| Source | Size | `add` | First check | Unchanged | Ten changes |\n|---|---|---|---|---|---|")
    for form, count in (
        (as_json, 50),
        (as_json, 10_000),
        (as_feed, 50),
        (as_feed, 1000),
        (as_text, 10),
        (as_text, 1000),
    ):
        products = list(map(product, range(count)))
        served["/it"] = form(products)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "config.toml").write_text('[defaults]\nfetcher = "http"\ndelay = 0\n')
            times = [cpu(folder, "add", "it", url), cpu(folder, "run"), cpu(folder, "run")]
            for each in rng.sample(products, 10):
                each["price"] += 1
            served["/it"] = form(products)
            times.append(cpu(folder, "run"))
        size = f"{len(served['/it'][1]) / 1e6:.2f} MB"
        print(f"| {form.__name__[3:]}, {count:,} | {size} |", " | ".join(f"{each:.1f}" for each in times), "|")
    with tempfile.TemporaryDirectory() as folder:
        jobs = (f"name: {words(2)}\nurl: {url}/{number}\nfilter:\n- css: li.result\n" for number in range(500))
        Path(folder, "urls.yaml").write_text("---\n".join(jobs))
        print(f"Importing 500 watches: {cpu(folder, 'import', 'urls.yaml'):.1f} s")


if __name__ == "__main__":
    main()
