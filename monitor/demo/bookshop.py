"""A small bookshop on loopback, which a script renders and which can be redesigned."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

EXAMPLE_PORT = 8751  # as in the example config
# Title, author and price in pence, of books that are out of copyright.
_BOOKS = [
    ("The Secret Garden", "Frances Hodgson Burnett", 699),
    ("The Garden Party", "Katherine Mansfield", 850),
    ("A Child's Garden of Verses", "Robert Louis Stevenson", 1200),
    ("Elizabeth and Her German Garden", "Elizabeth von Arnim", 925),
    ("Peter Pan in Kensington Gardens", "J. M. Barrie", 1499),
    ("Wood and Garden", "Gertrude Jekyll", 2250),
    ("The Sea-Wolf", "Jack London", 799),
    ("Twenty Thousand Leagues Under the Seas", "Jules Verne", 1150),
    ("The Mirror of the Sea", "Joseph Conrad", 895),
    ("Toilers of the Sea", "Victor Hugo", 1375),
    ("The Lady from the Sea", "Henrik Ibsen", 650),
    ("Sea and Sardinia", "D. H. Lawrence", 1050),
]


class Shop(ThreadingHTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.redesigned = False


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        keyword = parse_qs(url.query).get("q", [""])[0].casefold()
        if url.path == "/redesign":
            self.server.redesigned = not self.server.redesigned
            self._reply("text/plain", "The shop has its other look now.")
        elif url.path == "/books":
            books = [
                {"id": 100 + number, "title": title, "author": author, "pence": pence}
                for number, (title, author, pence) in enumerate(_BOOKS)
                if keyword in title.casefold()
            ]
            self._reply("application/json", json.dumps(books))
        else:
            page = files(__package__).joinpath("after.html" if self.server.redesigned else "before.html")
            self._reply("text/html", page.read_text(encoding="utf-8"))

    def _reply(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
