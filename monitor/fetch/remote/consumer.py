"""`recordmon worker`: it fetches what it is told to, with a warm browser and no workspace."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import dramatiq
from dramatiq.asyncio import async_to_sync
from dramatiq.middleware import AsyncIO, CurrentMessage, Retries, TimeLimit, TimeLimitExceeded
from dramatiq.results import Results
from redis import RedisError

from monitor import sandbox
from monitor.config.settings import Browser
from monitor.errors import PageError, RecordmonError
from monitor.fetch.local import LocalBackend
from monitor.fetch.policy.pacing import WORTH_WAITING, Unpaced
from monitor.fetch.remote import wire
from monitor.fetch.remote.open_sites import OpenSites
from monitor.fetch.remote.wire import Order, Result, TurnRequest

log = logging.getLogger(__name__)
_DRAIN_SECONDS = 10  # that running fetches get to end, once a stop is asked for


class Worker(dramatiq.Middleware):
    """Its coroutines run in Dramatiq's event loop, which has a thread of its own."""

    def __init__(self, url: str, browser: Browser) -> None:
        self._redis = wire.connect(url)
        self._machine = LocalBackend(browser)
        self._sites = OpenSites(self._machine)
        self._tasks: set[asyncio.Task[Any] | None] = set()
        results = Results(backend=wire.results_of(url), store_results=True, result_ttl=1000 * wire.KEPT_SECONDS)  # type: ignore[no-untyped-call]
        retries = Retries(max_retries=2, min_backoff=500)
        self._broker = wire.broker_of(url, [AsyncIO(), CurrentMessage(), TimeLimit(), retries, results, self], True)
        declare = dramatiq.actor(
            actor_name=wire.ACTOR, queue_name=wire.QUEUE, broker=self._broker, throws=TimeLimitExceeded
        )
        declare(self._fetch)

    async def work(self, stopping: asyncio.Event) -> None:
        try:
            self._broker.client.ping()
        except RedisError as error:
            raise RecordmonError(f"the queue's Redis cannot be used: {error}") from None
        sandbox.prepare()
        self._broker.emit_after("process_boot")
        engine = dramatiq.Worker(self._broker, worker_threads=self._machine.tabs, worker_timeout=100)
        engine.queue_prefetch = self._machine.tabs + 1
        engine.start()
        async_to_sync(self._begin)()
        log.info("Taking checks, %d at a time. Stop with Ctrl-C.", self._machine.tabs)
        await stopping.wait()
        await asyncio.to_thread(engine.stop, 1000 * _DRAIN_SECONDS)

    def after_worker_shutdown(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        async_to_sync(self._end)()

    async def _begin(self) -> None:
        self._tasks |= {asyncio.create_task(self._say_alive()), asyncio.create_task(self._tidy())}

    async def _end(self) -> None:
        """Fetches are called off first, so that another worker gets them and none fails for want of a browser."""
        tasks = list(filter(None, self._tasks))
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=_DRAIN_SECONDS)
        await self._machine.aclose()
        await self._redis.aclose()

    async def _fetch(self, order: str) -> str | None:
        message = CurrentMessage.get_current_message()
        assert message
        tries = await self._claim(message)
        if not tries:
            message.options["store_results"] = False
            return None
        self._tasks.add(task := asyncio.current_task())
        try:
            if tries > wire.MOST_TRIES:
                result = Result(error=("", f"{wire.MOST_TRIES} workers in a row were lost during this check"))
            else:
                result = await self._result_of(order, message.message_id)
        finally:
            self._tasks.discard(task)
        await self._redis.expire(wire.ticket_key(message.message_id), wire.DEAD_SECONDS)  # in case the result is lost
        return result.packed()

    async def _claim(self, message: dramatiq.Message[Any]) -> int:
        """Which try this is, or 0 for a copy or a job that is no longer wanted. A recovered message keeps its id."""
        ticket, options = wire.ticket_key(message.message_id), message.options
        holder, own = f"holder {options.get('retries', 0)}", options["redis_message_id"]
        steps = self._redis.pipeline().hsetnx(ticket, holder, own).hmget(ticket, wire.WANTED, holder)
        _, (is_wanted, first), _ = await steps.expire(ticket, int(options["time_limit"] / 1000) + 60).execute()
        if not is_wanted or first.decode() != own:
            return 0
        return int(await self._redis.hincrby(ticket, "tries"))

    async def _result_of(self, text: str, id: str) -> Result:
        result = Result()
        try:
            order = Order.model_validate_json(text)
            async with self._sites.use(order) as opened:
                delay = opened.site.delay
                pace = _ServedPace(self._redis, id, result.notes, delay) if delay else Unpaced()
                result.fetched = await opened.run(order.job, pace)
        except (RedisError, dramatiq.Retry):
            raise
        except RecordmonError as error:
            result.error = type(error).__name__, str(error)
        except Exception:
            log.exception("A fetch failed unexpectedly.")
            result.error = PageError.__name__, "internal error on a worker, whose log has the details"
        return result

    async def _say_alive(self) -> None:
        while True:
            with suppress(RedisError):
                await self._redis.set(wire.ALIVE, 1, ex=wire.DEAD_SECONDS)
            await asyncio.sleep(1)

    async def _tidy(self) -> None:
        while True:
            await self._sites.close_idle()
            await self._machine.rest(3600)
            sandbox.rest(60)
            await asyncio.sleep(1)


@dataclass
class _ServedPace:
    redis: Any
    id: str
    notes: list[wire.Note]
    delay: float

    @asynccontextmanager
    async def turn(self, crawl_delay: float = 0) -> AsyncIterator[None]:
        request = TurnRequest(answer_to=f"recordmon:turn:{uuid.uuid4()}", crawl_delay=crawl_delay, notes=self.notes)
        await wire.push(self.redis, wire.turns_key(self.id), request.model_dump_json())
        self.notes.clear()
        ends = time.monotonic() + 3 * max(WORTH_WAITING, self.delay)
        while not await self.redis.blpop([request.answer_to], timeout=1):
            if not await self.redis.hexists(wire.ticket_key(self.id), wire.WANTED):
                raise dramatiq.Retry("given up or sent anew; the next try sees which")
            if time.monotonic() > ends:
                raise RedisError("the request for a turn was lost")
        yield

    def note(self, strained: bool, retry_after: str | None = None) -> None:
        self.notes.append((strained, retry_after))
