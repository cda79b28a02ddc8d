"""`recordmon worker`: it fetches what it is told to, with a warm browser and no workspace."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import dramatiq
from redis import RedisError

from monitor import sandbox, toml_files
from monitor.config.secrets import Secrets
from monitor.config.settings import Browser
from monitor.config.site import Site
from monitor.errors import PageError, RecordmonError
from monitor.fetch.local import LocalBackend
from monitor.fetch.policy.pacing import WORTH_WAITING, Unpaced
from monitor.fetch.remote import wire
from monitor.fetch.remote.wire import Order, Reply
from monitor.fetch.session import Run

log = logging.getLogger(__name__)
_OPEN_SECONDS = 20  # that a site's idle context stays open
_MOST_OPEN = 8
_JOBS_A_CONTEXT = 200


@dataclass(eq=False)
class _OpenSite:
    key: str
    run: Run
    site: Site
    closing: AsyncExitStack
    users: int = 0
    jobs: int = 0
    used: float = field(default_factory=time.monotonic)


class Worker:
    def __init__(self, url: str, browser: Browser) -> None:
        self._redis, self._broker = wire.connect(url)
        self._machine = LocalBackend(browser)
        self._sites: list[_OpenSite] = []
        self._running: dict[str, asyncio.Task[Any]] = {}

    async def work(self, stopping: asyncio.Event) -> None:
        try:
            await self._redis.ping()
        except RedisError as error:
            raise RecordmonError(f"the queue's Redis cannot be used: {error}") from None
        loop = asyncio.get_running_loop()

        def fetch(order: str) -> None:
            asyncio.run_coroutine_threadsafe(self._take(order), loop).result()

        dramatiq.actor(actor_name=wire.ACTOR, queue_name=wire.QUEUE, broker=self._broker)(fetch)
        consumer = dramatiq.Worker(self._broker, worker_threads=self._machine.tabs, worker_timeout=100)
        consumer.queue_prefetch = self._machine.tabs + 1
        async with aclosing(self._machine):
            upkeep = [asyncio.create_task(each) for each in (self._renew_leases(), self._tidy())]
            consumer.start()
            log.info("Taking checks, %d at a time. Stop with Ctrl-C.", self._machine.tabs)
            await stopping.wait()
            await asyncio.to_thread(consumer.stop, 10_000)
            for task in upkeep:
                task.cancel()
        await self._redis.aclose()

    async def _take(self, text: str) -> None:
        """Whatever fails here leaves the job's lease to run out, and `serve` sends it again."""
        header = json.loads(text)
        id, key = header["id"], wire.lease_key(header["id"])
        with suppress(RedisError, asyncio.CancelledError):
            if await self._redis.set(key, wire.RUNNING, ex=wire.LEASE_SECONDS, xx=True, get=True) != wire.QUEUED:
                return  # it is no longer wanted, or another worker has it
            self._running[id] = doing = asyncio.create_task(self._do(id, text))
            try:
                await wire.push(self._redis, header["reply_to"], (await doing).packed())
            finally:
                self._running.pop(id, None)

    async def _do(self, id: str, text: str) -> Reply:
        reply = Reply(id=id, kind="done")
        try:
            order = Order.model_validate_json(text)
            async with self._site(order) as opened:
                pace = (
                    _ServedPace(self._redis, order, reply.notes, delay) if (delay := opened.site.delay) else Unpaced()
                )
                reply.fetched = await opened.run(order.job, pace)
        except RedisError:
            raise
        except RecordmonError as error:
            reply.error = type(error).__name__, str(error)
        except Exception as error:
            log.exception("A fetch failed unexpectedly.")
            reply.error = PageError.__name__, f"internal error on a worker: {type(error).__name__}"
        return reply

    @asynccontextmanager
    async def _site(self, order: Order) -> AsyncIterator[_OpenSite]:
        key = json.dumps([order.name, order.site])
        opened = next((each for each in self._sites if each.key == key and each.jobs < _JOBS_A_CONTEXT), None)
        if opened is None:
            secrets, closing = Secrets("on a worker"), AsyncExitStack()
            site = toml_files.validated(Site, secrets.expanded(order.site, f"sites.{order.name}"), "on a worker")
            # Workspaces that share this worker may use one name for different sites.
            run = await closing.enter_async_context(self._machine.session(f"{order.name} {site.url}", site, secrets))
            self._sites.append(opened := _OpenSite(key, run, site, closing))
        opened.users, opened.jobs = opened.users + 1, opened.jobs + 1
        try:
            yield opened
        finally:
            opened.users, opened.used = opened.users - 1, time.monotonic()

    async def _renew_leases(self) -> None:
        while True:
            with suppress(RedisError):
                await self._redis.set(wire.ALIVE, 1, ex=wire.LEASE_SECONDS)
                for id, doing in list(self._running.items()):
                    if not await self._redis.expire(wire.lease_key(id), wire.LEASE_SECONDS):
                        doing.cancel()  # `serve` has its result, has given up, or is sending it again
            await asyncio.sleep(1)

    async def _tidy(self) -> None:
        while True:
            idle = sorted((each for each in self._sites if not each.users), key=lambda each: -each.used)
            old = idle[_MOST_OPEN:] + [
                each for each in idle[:_MOST_OPEN] if time.monotonic() - each.used > _OPEN_SECONDS
            ]
            self._sites = [each for each in self._sites if each not in old]
            await asyncio.gather(*(each.closing.aclose() for each in old), return_exceptions=True)
            await self._machine.rest(3600)
            sandbox.rest(60)
            await asyncio.sleep(1)


@dataclass
class _ServedPace:
    """`serve` alone knows what the other workers ask of a host."""

    redis: Any
    order: Order
    notes: list[tuple[bool, str | None]]
    delay: float

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await wire.push(
            self.redis, self.order.reply_to, Reply(id=self.order.id, kind="turn", notes=self.notes).packed()
        )
        self.notes.clear()
        ends = time.monotonic() + 3 * max(WORTH_WAITING, self.delay)
        while not await self.redis.blpop([wire.turn_key(self.order.id)], timeout=2):
            if time.monotonic() > ends:
                raise RedisError("the request for a turn was lost")
        yield

    def note(self, strained: bool, retry_after: str | None = None) -> None:
        self.notes.append((strained, retry_after))
