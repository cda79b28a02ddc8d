"""Work on pages runs in child processes. An XPath cannot be interrupted, but a process can be killed."""

import asyncio
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from monitor.errors import PageError, RecordmonError
from monitor.sandbox.children import Child, ForkServer, Spawner

P = ParamSpec("P")
T = TypeVar("T")
SECONDS = 30  # for one call
MEGABYTES = 2000
_LANES = min(max((os.cpu_count() or 1) - 1, 1), 4)  # quick calls at once, which leaves a core for the event loop
_PROCESSES = _LANES + 3
_QUICK = 0.25  # seconds, after which a call gives up its lane, and is overtaken in another process
_IS_LINUX = sys.platform == "linux"


def prepare() -> None:
    """To be called before the process has threads."""
    _starter.cache_clear()
    _starter()


async def run(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    pool = _pool(asyncio.get_running_loop())
    async with pool.places:
        async with pool.lanes:
            child = pool.take()
            call = asyncio.get_running_loop().run_in_executor(pool.threads, child.call, (function, args, kwargs))
            call.add_done_callback(lambda _: pool.idle.append(child))
            await asyncio.wait([call], timeout=_QUICK)
        result, error = await asyncio.shield(call)
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def rest(after: float) -> None:
    """End the processes that have had nothing to do for this many seconds."""
    idle = _pool(asyncio.get_running_loop()).idle
    for child in [child for child in idle if time.monotonic() - child.used > after]:
        idle.remove(child)
        child.end()


class _Child:
    def __init__(self, started: Child) -> None:
        self._pipe, self._kill = started
        self.used = time.monotonic()

    @property
    def is_alive(self) -> bool:
        """Of an idle one, which has nothing to say but that its pipe has ended."""
        return not (self._pipe.closed or self._pipe.poll())

    def call(self, message: object) -> tuple[Any, Exception | None]:
        try:
            self._pipe.send(message)
            if self._pipe.poll(SECONDS):
                return self._pipe.recv()  # type: ignore[no-any-return]
            self._kill()
            why = f"the selectors or the repair took longer than {SECONDS:g} s on this page"
        except (EOFError, OSError):
            why = "the process that read the page was killed, perhaps for lack of memory"
        finally:
            self.used = time.monotonic()
        self.end()
        return None, PageError(why)

    def end(self) -> None:
        self._pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.places, self.lanes = asyncio.Semaphore(_PROCESSES), asyncio.Semaphore(_LANES)
        self.threads = ThreadPoolExecutor(2 * _PROCESSES)
        self.idle: list[_Child] = []

    def take(self) -> _Child:
        while self.idle:
            if (child := self.idle.pop()).is_alive:
                return child
        return _Child(_starter().child())


@cache
def _starter() -> ForkServer | Spawner:
    return ForkServer(_serve) if _IS_LINUX else Spawner(_serve)


@lru_cache(maxsize=1)
def _pool(loop: asyncio.AbstractEventLoop) -> _Pool:
    return _Pool()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lets running checks end
    if _IS_LINUX:
        _limit_memory()
    while True:
        try:
            function, args, kwargs = pipe.recv()
            pipe.send(_outcome(function, args, kwargs))
        except (EOFError, OSError):
            os._exit(0)


def _outcome(function: Callable[..., object], args: Any, kwargs: Any) -> tuple[object, Exception | None]:
    try:
        if _IS_LINUX:
            signal.alarm(int(SECONDS) + 5)  # in case the parent is no longer there to kill it
        return function(*args, **kwargs), None
    except RecordmonError as error:
        return None, error
    except MemoryError:
        return None, PageError(f"reading the page took more than {MEGABYTES} MB of memory")
    except Exception:
        return None, RuntimeError(traceback.format_exc())
    finally:
        if _IS_LINUX:
            signal.alarm(0)


def _limit_memory() -> None:
    import resource

    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    if ceiling == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (mapped + MEGABYTES * 1_000_000, ceiling))
