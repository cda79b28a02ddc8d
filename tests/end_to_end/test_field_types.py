"""A type of field that another package adds."""

import json
import os
import subprocess
import sys
from pathlib import Path

from pages import ROW, WRAPPER, books, each, page

EXAMPLE = Path(__file__).parents[2] / "examples" / "stars"


def rated(first):
    stock = [book | {"stars": "★★☆☆☆" if place else first} for place, book in enumerate(books("java"))]
    return page(f"<ul>{each(ROW.replace('</li>', '<i>{stars}</i></li>'), stock)}</ul>")


def test_the_example_package_adds_a_type(space, site, hook, tmp_path_factory):
    installed = tmp_path_factory.mktemp("installed")
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", installed, EXAMPLE]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    space.wrapper.write_text(WRAPPER + 'rating = { css = "i", type = "stars" }\n')
    space.configure('alert_when = [{ field = "rating", above = 3 }]' + hook.target())

    def run(first):
        site.answer(rated(first))
        command = [sys.executable, "-m", "monitor", "run", "--json"]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(installed)}, capture_output=True, text=True)
        return [record["rating"] for record in json.loads(done.stdout)["records"][:2]]

    assert [run(first) for first in ("★☆☆☆☆", "★★★☆☆", "★★★★★", "Not rated")] == [[1, 2], [3, 2], [5, 2], [None, 2]]
    assert hook.titles() == ["shop: 1 changed"]


def test_a_type_that_is_not_installed_is_named(space):
    space.wrapper.write_text(WRAPPER + 'rating = { css = "i", type = "stars" }\n')
    result = space.call("run")
    assert "there is no type 'stars'; the types are text, price, number, date, url, stock" in " ".join(
        (result.out + result.err).split()
    )
