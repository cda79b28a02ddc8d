"""The facts of languages and currencies that scripts/cldr_tables.py gathers from Unicode CLDR."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


def table(name: str) -> Any:
    return _tables()[name]


@cache
def _tables() -> Any:
    return json.loads(files(__package__).joinpath("cldr.json").read_bytes())
