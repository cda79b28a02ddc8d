"""A documentation site whose search runs in JavaScript, built with Sphinx and then rebuilt with MkDocs."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

TOPICS = {
    "planting": (
        "Planting out seedlings",
        "Dig compost into the bed a week before the seedlings leave the cold frame.",
    ),
    "heaps": ("Building a heap", "Good compost needs green and brown layers, air, and a little water in dry weeks."),
    "pots": ("Growing in pots", "Fill each pot with fresh compost and keep it away from the wind on a balcony."),
    "mulch": ("Mulching in autumn", "Spread a thick layer of compost over bare soil before the first frost arrives."),
    "worms": ("Keeping worms", "A wormery turns kitchen scraps into rich compost within about three months."),
    "tools": ("Caring for tools", "Wipe blades with oil after use and store them somewhere dry through the winter."),
}
SPHINX_WRAPPER = """record = { css = "ul.search > li" }
[fields]
title = "a"
url = { xpath = "a/@href", type = "url" }
snippet = { css = "p.context" }
"""


def build_both(folder):
    for name in ("rst", "docs"):
        (folder / name).mkdir()
    for name, (title, text) in TOPICS.items():
        (folder / "rst" / f"{name}.rst").write_text(f":orphan:\n\n{title}\n{'=' * len(title)}\n\n{text}\n")
        (folder / "docs" / f"{name}.md").write_text(f"Title: {title}\n\n{text}\n")
    (folder / "rst" / "index.rst").write_text("Garden\n======\n")
    (folder / "docs" / "index.md").write_text("# Garden\n")
    (folder / "mkdocs.yml").write_text(
        "site_name: Garden\nuse_directory_urls: false\ntheme: {name: readthedocs, highlightjs: false}\n"
    )
    subprocess.run([sys.executable, "-m", "sphinx", "-qC", "rst", "live"], cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-qd", "rebuilt"], cwd=folder, check=True)


def test_sphinx_is_replaced_by_mkdocs(space):
    build_both(space.folder)
    handler = partial(SimpleHTTPRequestHandler, directory=space.folder / "live")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        space.config.write_text(
            f'[sites.shop]\nurl = "{url}/search.html?q={{keyword}}"\nkeywords = ["compost"]\ndelay = 0'
        )
        space.wrapper.write_text(SPHINX_WRAPPER)
        before = space.run()
        (space.folder / "live").rename(space.folder / "old")
        (space.folder / "rebuilt").rename(space.folder / "live")
        after = space.run()
        server.shutdown()
    hits = {title: (f"{url}/{name}.html", text) for name, (title, text) in TOPICS.items() if "compost" in text}
    assert (before["status"], after["status"]) == ("ok", "repaired")
    assert {record["title"] for record in before["records"]} == hits.keys()
    assert {record["title"]: (record["url"], record["snippet"]) for record in after["records"]} == hits
