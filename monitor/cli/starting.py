"""init and demo."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import ConfigOption, config_path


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


def demo(
    shop: Annotated[bool, typer.Option("--shop", help="Only serve the shop that the example config watches.")] = False,
) -> None:
    """Watch recordmon repair its wrapper when a local shop is redesigned."""
    import asyncio
    from functools import partial

    from monitor.cli import logs, output
    from monitor.demo.shop import EXAMPLE_PORT, Shop
    from monitor.demo.story import play

    if shop:
        with Shop(EXAMPLE_PORT) as server:
            print(
                f"The shop is at {server.url}/search?q=garden. Open {server.url}/redesign to change its look.",
                flush=True,
            )
            server.serve_forever()
    logs.start_logging(str)
    asyncio.run(
        play(
            lambda text: output.say(output.safe(text, "bold")),
            partial(output.show_outcome, timed=True),
            output.show_records,
        )
    )
