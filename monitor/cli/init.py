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
    print("To watch a search, a list or one item's page:")
    print('  recordmon add NAME "ADDRESS" [--keyword "WHAT TO SEARCH FOR"]')
    print("To try the example first, take the # off its lines in the config, and start `recordmon demo --shop`.")
