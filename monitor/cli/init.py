"""`recordmon init`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import ConfigOption, config_path


def init(
    folder: Annotated[Path | None, typer.Argument(file_okay=False, help="[default: the current folder]")] = None,
    config: ConfigOption = None,
) -> None:
    """Start a workspace from the commented example."""
    from monitor.store.files import copy_example

    path = folder / "config.toml" if folder else config_path(config)
    for written in copy_example(path):
        print(f"Wrote {written}")
    print("Its example site is the shop that `recordmon demo --shop` serves. To watch a site of your own:")
    print('  recordmon add NAME "URL OF A SEARCH" --keyword "WHAT YOU SEARCHED FOR"')
