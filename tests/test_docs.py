"""The docs cover what there is."""

import re
import sqlite3
from pathlib import Path

import pytest
import typer

from monitor.cli import app
from monitor.config import settings, site
from monitor.config.condition import Condition
from monitor.extract.wrapper import Field, Wrapper

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def test_every_command_and_option():
    rows = (ROOT / "docs" / "commands.md").read_text().splitlines()
    for name, command in typer.main.get_command(app).commands.items():
        (row,) = (row for row in rows if row.startswith(f"| `recordmon {name}"))
        options = {param.opts[0] for param in command.params if param.opts[0].startswith("--")} - {"--config"}
        assert set(re.findall(r"--[a-z-]+", row)) == options


@pytest.mark.parametrize(
    "model",
    [
        site.Site,
        site.Step,
        site.Login,
        site.Follow,
        settings.Target,
        settings.Browser,
        settings.Storage,
        settings.Web,
        settings.Queue,
        settings.Heartbeat,
        Condition,
        Field,
        Wrapper,
    ],
)
def test_every_key(model):
    text = "".join(page.read_text() for page in PAGES)
    assert [key for key in model.model_fields if not re.search(rf"[`.[]{key}[` \]]|\n{key} =", text)] == []


def test_every_table(space):
    space.run()
    text = (ROOT / "docs" / "database.md").read_text()
    names = space.column("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB '_*'")
    assert [name for name in names if name not in text] == []
    for query in re.findall(r"SELECT .*;", text):
        space.sql(
            query.replace("data ->> 'title', data ->> 'price'", "data")
            if sqlite3.sqlite_version_info < (3, 38)
            else query
        )


def test_every_link():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower().replace("'", ""), (
                f"{page.name}: {anchor}"
            )
