"""`serve`'s side: it sends a job, gives out its host's turns, and waits for its first result."""

import asyncio
import logging
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from dramatiq import Message
from dramatiq.results import ResultFailure
from redis import RedisError

from monitor.config import Config
from monitor.config.settings import Queue
from monitor.config.site import Site
from monitor.errors import PageError
from monitor.fetch.job import Job
from monitor.fetch.policy.pacing import WORTH_WAITING, Pace
from monitor.fetch.remote import wire
from monitor.fetch.remote.wire import Order, Result, TurnRequest
from monitor.fetch.session import Run
from monitor.verify.inputs import Fetched

log = logging.getLogger(__name__)
GRACE_SECONDS = 30  # without Redis or any worker, after which checks fail
_LONGEST_IN_QUEUE = 3600


class RemoteBackend:
    def __init__(self, settings: Queue) -> None:
        self.tabs = self.connections = settings.in_flight
        self._redis = wire.connect(settings.url)
        self._broker = wire.broker_of(settings.url, [], recovers=False)
        self._results: Any = wire.results_of(settings.url)
        self._trouble = ""
        self._last_fine = time.monotonic()
        self._watching = asyncio.create_task(self._watch_workers())

    @asynccontextmanager
    async def open(self, name: str, config: Config) -> AsyncIterator[Run]:
        yield partial(self._run, name, config)

    async def rest(self, after: float) -> None:
        pass

    async def aclose(self) -> None:
        self._watching.cancel()
        await asyncio.wait([self._watching], timeout=2)
        await self._redis.aclose()

    async def _run(self, name: str, config: Config, job: Job, pace: Pace) -> Fetched:
        order = Order(name=name, site=config.tables[name], job=job)
        options = {"time_limit": 1000 * time_limit(config.settings.sites[name], job)}
        message: Message[str] = Message(wire.QUEUE, wire.ACTOR, (order.model_dump_json(),), {}, options)
        try:
            result = await self._result_of(message, pace)
        except ResultFailure as failure:
            raise PageError(f"the worker gave the fetch up: {failure.orig_exc_type}") from None
        except (ValueError, zlib.error):
            raise PageError("a worker's answer could not be read; do all machines run the same version?") from None
        finally:
            with suppress(RedisError):
                await self._redis.delete(wire.ticket_key(message.message_id))
        for note in result.notes:
            pace.note(*note)
        if result.fetched is None:
            kind, why = result.error or ("", "the worker gave no result")
            raise wire.ERRORS.get(kind, PageError)(why)
        return result.fetched

    async def _result_of(self, message: Message[str], pace: Pace) -> Result:
        """The result is popped, since `get_result` would take a thread for each job and leave the pages in Redis."""
        result_key, turns_key = self._results.build_message_key(message), wire.turns_key(message.message_id)
        is_sent = False
        sendings = 0
        while not self._has_given_up:
            try:
                if not is_sent:
                    await self._send(message)
                    is_sent = True
                    sendings += 1
                key, value = await self._redis.blpop([result_key, turns_key], timeout=1) or (b"", b"")
                if key.decode() == result_key:
                    return Result.unpacked(self._results.unwrap_result(self._results.encoder.decode(value)))
                if key.decode() == turns_key:
                    await self._give_turn(TurnRequest.model_validate_json(value), pace)
                else:
                    is_sent = await self._redis.hexists(wire.ticket_key(message.message_id), wire.WANTED)
            except RedisError:
                await asyncio.sleep(0.5)
            if not is_sent and sendings == wire.MOST_TRIES:
                raise PageError(f"Redis has lost this check {sendings} times")
        raise PageError(self._trouble)

    async def _send(self, message: Message[str]) -> None:
        ticket = wire.ticket_key(message.message_id)
        steps = self._redis.pipeline().delete(ticket).hset(ticket, wire.WANTED, 1)
        await steps.expire(ticket, _LONGEST_IN_QUEUE).execute()
        await asyncio.to_thread(self._broker.enqueue, message)

    async def _give_turn(self, request: TurnRequest, pace: Pace) -> None:
        for note in request.notes:
            pace.note(*note)
        async with pace.turn(request.crawl_delay):
            await wire.push(self._redis, request.answer_to, "go")

    async def _watch_workers(self) -> None:
        while True:
            try:
                trouble = "" if await self._redis.exists(wire.ALIVE) else wire.NO_WORKER
            except RedisError as error:
                trouble = f"the queue's Redis cannot be used: {error}"
            if trouble and trouble != self._trouble:
                log.warning("Checks are waiting: %s.", trouble)
            elif self._trouble and not trouble:
                log.info("Workers are taking checks.")
            self._trouble = trouble
            if not trouble:
                self._last_fine = time.monotonic()
            await asyncio.sleep(1)

    @property
    def _has_given_up(self) -> bool:
        return bool(self._trouble) and time.monotonic() - self._last_fine > GRACE_SECONDS


def time_limit(site: Site, job: Job) -> float:
    """Seconds. Each page has a deadline of its own, so only a worker that hangs comes to this one."""
    steps = 2 * len(site.steps) + (len(site.login.steps) if site.login else 0)
    requests = 2 + steps + len(job.repeat) + (site.max_pages if site.has_pages else 1)
    return requests * (2 * site.timeout + 3 * max(site.delay, WORTH_WAITING))
