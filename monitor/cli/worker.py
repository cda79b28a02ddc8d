"""`recordmon worker`."""

from typing import Annotated

import typer

from monitor.cli.options import LogFormat
from monitor.errors import needing_extra


def worker(
    queue: Annotated[
        str, typer.Option(envvar="RECORDMON_QUEUE", metavar="URL", help="The Redis of `serve`'s [queue].")
    ],
    tabs: Annotated[int, typer.Option(min=1, max=64, help="Fetches at a time.")] = 4,
    log_format: LogFormat = "text",
) -> None:
    """Fetch pages for a `serve` on another machine, until stopped."""
    import asyncio

    from monitor import toml_files
    from monitor.cli.logs import start_logging
    from monitor.config.settings import Browser, Queue
    from monitor.stopping import on_stop

    with needing_extra("queue"):
        from monitor.fetch.remote.consumer import Worker

    async def work(url: str) -> None:
        stopping = asyncio.Event()
        on_stop(stopping.set)
        await Worker(url, Browser(tabs=tabs)).work(stopping)

    start_logging(str, log_format)
    asyncio.run(work(toml_files.validated(Queue, {"url": queue}, "--queue").url))
