"""Being asked to stop."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress


def on_stop(handler: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows has no handlers in its event loop
            asyncio.get_running_loop().add_signal_handler(number, handler)
