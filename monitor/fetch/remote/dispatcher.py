"""`serve`'s side. A job is sent until a result comes, and only its first result counts."""

import asyncio
import logging
import time
import uuid
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from dramatiq import Message
from pydantic import ValidationError
from redis import RedisError

from monitor.config import Config
from monitor.config.settings import Queue
from monitor.errors import PageError
from monitor.fetch.job import Job
from monitor.fetch.policy.pacing import Pace
from monitor.fetch.remote import wire
from monitor.fetch.remote.wire import Order, Reply
from monitor.fetch.session import Run
from monitor.verify.inputs import Fetched

log = logging.getLogger(__name__)
GRACE_SECONDS = 30  # without Redis or any worker, after which checks fail
_RESEND_SECONDS = 10  # a job that nobody has begun may have died in a worker's prefetch
_MOST_DEATHS = 4


@dataclass
class _Pending:
    order: Order
    replies: asyncio.Queue[Reply] = field(default_factory=asyncio.Queue)
    sent: float = field(default_factory=time.monotonic)
    deaths: int = 0

    def fail(self, why: str) -> None:
        self.replies.put_nowait(Reply(id=self.order.id, kind="done", error=(PageError.__name__, why)))


class RemoteBackend:
    def __init__(self, settings: Queue) -> None:
        self.tabs = self.connections = settings.in_flight
        self._redis, self._broker = wire.connect(settings.url)
        self._reply_to = f"recordmon:replies:{uuid.uuid4()}"
        self._pending: dict[str, _Pending] = {}
        self._trouble, self._last_fine = "", time.monotonic()
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._supervise())]

    @asynccontextmanager
    async def open(self, name: str, config: Config) -> AsyncIterator[Run]:
        yield partial(self._run, name, config)

    async def rest(self, after: float) -> None:
        pass

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks, timeout=2)
        await self._redis.aclose()

    async def _run(self, name: str, config: Config, job: Job, pace: Pace) -> Fetched:
        if self._has_given_up:
            raise PageError(self._trouble)
        site = config.tables[name]
        order = Order(id=uuid.uuid4().hex, reply_to=self._reply_to, name=name, site=site, job=job)
        self._pending[order.id] = pending = _Pending(order)
        try:
            await self._send(pending, anew=True)
            while True:
                reply = await pending.replies.get()
                for note in reply.notes:
                    pace.note(*note)
                if reply.error:
                    raise wire.ERRORS.get(reply.error[0], PageError)(reply.error[1])
                if reply.fetched:
                    return reply.fetched
                async with pace.turn():
                    await self._let_go(order.id)
        finally:
            del self._pending[order.id]
            with suppress(RedisError):
                await self._redis.delete(wire.lease_key(order.id))

    async def _let_go(self, id: str) -> None:
        while not self._has_given_up:
            with suppress(RedisError):
                await wire.push(self._redis, wire.turn_key(id), "go")
                return
            await asyncio.sleep(0.5)

    async def _send(self, pending: _Pending, anew: bool) -> None:
        key, pending.sent = wire.lease_key(pending.order.id), time.monotonic()
        message: Message[None] = Message(wire.QUEUE, wire.ACTOR, (pending.order.model_dump_json(),), {}, {})
        with suppress(RedisError):  # its lease is then missing, so it is sent again
            if anew:
                await self._redis.set(key, wire.QUEUED, ex=3600)
            await asyncio.to_thread(self._broker.enqueue, message)

    async def _listen(self) -> None:
        while True:
            try:
                if popped := await self._redis.blpop([self._reply_to], timeout=1):
                    reply = Reply.unpacked(popped[1])
                    if pending := self._pending.get(reply.id):  # otherwise it is late, or a second copy
                        pending.replies.put_nowait(reply)
            except RedisError:
                await asyncio.sleep(0.5)
            except (ValidationError, zlib.error):
                log.error("A worker's reply could not be read. Do all machines run the same version?")

    async def _supervise(self) -> None:
        while True:
            waiting = [each for each in self._pending.values() if time.monotonic() - each.sent > 1]
            try:
                alive, *leases = await self._redis.mget(
                    [wire.ALIVE, *(wire.lease_key(each.order.id) for each in waiting)]
                )
                self._note("" if alive else wire.NO_WORKER)
                for pending, lease in zip(waiting, leases) if alive else ():
                    await self._keep_going(pending, lease)
            except RedisError as error:
                self._note(f"the queue's Redis cannot be used: {error}")
            for pending in self._pending.values() if self._has_given_up else ():
                pending.fail(self._trouble)
            await asyncio.sleep(1)

    async def _keep_going(self, pending: _Pending, lease: bytes | None) -> None:
        if pending.order.id not in self._pending:
            return
        if lease is None and pending.deaths == _MOST_DEATHS:
            pending.fail(f"{_MOST_DEATHS + 1} workers in a row were lost during this check")
        elif lease is None:  # its worker has died, or Redis has lost it
            pending.deaths += 1
            await self._send(pending, anew=True)
        elif lease == wire.QUEUED and time.monotonic() - pending.sent > _RESEND_SECONDS:
            await self._send(pending, anew=False)

    def _note(self, trouble: str) -> None:
        if trouble != self._trouble:
            log.warning("Checks are waiting: %s.", trouble) if trouble else log.info("Workers are taking checks.")
        self._trouble, self._last_fine = trouble, self._last_fine if trouble else time.monotonic()

    @property
    def _has_given_up(self) -> bool:
        return bool(self._trouble) and time.monotonic() - self._last_fine > GRACE_SECONDS
