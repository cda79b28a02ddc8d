"""`recordmon demo`."""

from typing import Annotated

import typer


def demo(
    shop: Annotated[bool, typer.Option("--shop", help="Only serve the shop that the example config watches.")] = False,
) -> None:
    """Watch recordmon repair its wrapper when a local shop is redesigned."""
    import asyncio
    from functools import partial

    from monitor.cli import logs, output
    from monitor.demo.bookshop import EXAMPLE_PORT, Shop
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
